//! CKKS with a secret key and hybrid key switching, on primes of 30 bits. Every key and ciphertext holds values.
//!
//! It is no audited scheme: its randomness is not cryptographic, and nobody has judged its parameters.

use std::f64::consts::PI;

use fastrand::Rng;
use gpu_field::Result;
use gpu_field::prelude::*;
use gpu_field::rings::{Polynomials, Ring, primes};

/// The real numbers in a ciphertext. They are a polynomial's values at the points psi^(5^j) of a small subring.
pub const SLOTS: usize = 8;
const PRIME_BITS: u32 = 30;
/// The primes in the scale, and so in a rescale.
const SCALE_PRIMES: usize = 2;

#[derive(Clone, Copy)]
pub struct Parameters {
    pub n: usize,
    /// The primes in a fresh ciphertext's modulus, Q.
    pub primes: usize,
    /// Those in each digit of a key switch, and in its special modulus, P.
    pub digit_primes: usize,
}

pub struct Ciphertext {
    /// [b, a], where b + a * s is the message times the scale, with some noise.
    pub parts: Polynomials,
    scale: f64,
}

/// For each digit, an encryption modulo Q * P of another secret times P, in that digit's channels alone.
type SwitchingKey = Vec<Polynomials>;

pub struct Ckks {
    parameters: Parameters,
    rng: Rng,
    /// Modulo Q * P.
    secret: Polynomials,
    relinearisation: SwitchingKey,
    rotation: SwitchingKey,
}

/// What coefficient k of the subring contributes to a slot.
fn weight(slot: usize, k: usize) -> f64 {
    (PI * (5usize.pow(slot as u32) * k % (4 * SLOTS)) as f64 / (2 * SLOTS) as f64).cos()
}

fn halves(parts: &Polynomials) -> Result<[Polynomials; 2]> {
    Ok([parts.select([0])?, parts.select([1])?])
}

impl Ckks {
    pub fn new(device: &Device, parameters: Parameters, mut rng: Rng) -> Result<Self> {
        let mut moduli =
            primes(parameters.n, PRIME_BITS, parameters.primes + parameters.digit_primes)?;
        // P gets the greatest, so that no digit exceeds it.
        moduli.reverse();
        let ternary: Vec<i8> = (0..parameters.n).map(|_| rng.i8(-1..=1)).collect();
        let mut secret =
            Ring::new(parameters.n, &RnsBasis::new(&moduli)?)?.upload_integers(device, &ternary)?;
        secret.forward()?;
        let mut scheme =
            Self { parameters, rng, secret, relinearisation: Vec::new(), rotation: Vec::new() };
        scheme.relinearisation = scheme.switching_key(&scheme.secret.mul(&scheme.secret)?)?;
        scheme.rotation = scheme.switching_key(&scheme.secret.automorphism(5)?)?;
        Ok(scheme)
    }

    fn switching_key(&mut self, other_secret: &Polynomials) -> Result<SwitchingKey> {
        let (Parameters { primes, digit_primes, .. }, ring) =
            (&self.parameters, other_secret.ring());
        let (modulus, moduli) = (ring.modulus(), ring.moduli());
        let special: BigUint = moduli[*primes..].iter().product();
        let factor = |digit: &[u64]| {
            let own: BigUint = digit.iter().product();
            let others = &modulus / &own;
            BigInt::from(others.modinv(&own).expect("the primes differ") * others * &special)
        };
        let factors: Vec<BigInt> = moduli[..*primes].chunks(*digit_primes).map(factor).collect();
        factors.iter().map(|factor| self.masked(&other_secret.scale(factor)?)).collect()
    }

    /// [message + noise - a * s, a], for a uniform a.
    fn masked(&mut self, message: &Polynomials) -> Result<Polynomials> {
        let (ring, device, rng) = (message.ring(), message.device(), &mut self.rng);
        let moduli =
            ring.moduli().into_iter().flat_map(|modulus| std::iter::repeat_n(modulus, ring.n()));
        let mask = ring
            .upload_values(device, &moduli.map(|modulus| rng.u64(..modulus)).collect::<Vec<_>>())?;
        let noise: Vec<i32> =
            (0..ring.n()).map(|_| rng.u64(..1 << 42).count_ones() as i32 - 21).collect();
        let secret = self.secret.select_channels(0..ring.channel_count())?;
        let body = message.add(&ring.upload_integers(device, &noise)?)?.sub(&mask.mul(&secret)?)?;
        Polynomials::concat([&body, &mask])
    }

    pub fn encrypt(&mut self, slots: &[f64; SLOTS]) -> Result<Ciphertext> {
        let (Parameters { n, primes, .. }, scale) =
            (self.parameters, 2f64.powi(PRIME_BITS as i32 * SCALE_PRIMES as i32));
        let mut coefficients = vec![0i128; n];
        for (k, coefficient) in coefficients.iter_mut().step_by(n / (2 * SLOTS)).enumerate() {
            let sum: f64 = slots.iter().enumerate().map(|(slot, x)| x * weight(slot, k)).sum();
            *coefficient = (sum * scale / SLOTS as f64).round() as i128;
        }
        let mut message = self
            .secret
            .ring()
            .select(0..primes)?
            .upload_integers(self.secret.device(), &coefficients)?;
        message.forward()?;
        Ok(Ciphertext { parts: self.masked(&message)?, scale })
    }

    pub fn decrypt(&self, ciphertext: &Ciphertext) -> Result<[f64; SLOTS]> {
        // Three primes hold any message below 2^29.
        let channels = 0..ciphertext.parts.ring().channel_count().min(SCALE_PRIMES + 1);
        let [body, mask] = halves(&ciphertext.parts.select_channels(channels.clone())?)?;
        let coefficients =
            body.add(&mask.mul(&self.secret.select_channels(channels)?)?)?.to_bigints()?;
        let real = |x: &BigInt| {
            i128::try_from(x).expect("it has at most 90 bits") as f64 / ciphertext.scale
        };
        let subring =
            coefficients.iter().step_by(self.parameters.n / (2 * SLOTS)).map(real).enumerate();
        Ok(std::array::from_fn(|slot| subring.clone().map(|(k, x)| x * weight(slot, k)).sum()))
    }

    /// The slots' products, relinearised and rescaled. Both are at one level.
    pub fn multiply(&self, x: &Ciphertext, y: &Ciphertext) -> Result<Ciphertext> {
        let ([x0, x1], [y0, y1]) = (halves(&x.parts)?, halves(&y.parts)?);
        let linear = Polynomials::concat([
            &x0.mul(&y0)?,
            &Polynomials::sum_of_products([(&x0, &y1), (&x1, &y0)])?,
        ])?;
        let parts = linear.add(&self.switched(x1.mul(&y1)?, &self.relinearisation)?)?;
        let kept = parts.ring().channel_count().saturating_sub(SCALE_PRIMES);
        let divisor: f64 =
            parts.ring().moduli()[kept..].iter().map(|&modulus| modulus as f64).product();
        Ok(Ciphertext {
            parts: parts.rescale_to(&parts.ring().select(0..kept)?)?,
            scale: x.scale * y.scale / divisor,
        })
    }

    /// The slots, one place to the left.
    pub fn rotate(&self, x: &Ciphertext) -> Result<Ciphertext> {
        let [body, mask] = halves(&x.parts.automorphism(5)?)?;
        let [added, mask] = halves(&self.switched(mask, &self.rotation)?)?;
        Ok(Ciphertext { parts: Polynomials::concat([&body.add(&added)?, &mask])?, scale: x.scale })
    }

    /// An encryption of `factor` times the key's other secret.
    fn switched(&self, mut factor: Polynomials, key: &SwitchingKey) -> Result<Polynomials> {
        let (Parameters { primes, digit_primes, .. }, level) =
            (self.parameters, factor.ring().channel_count());
        let channels = (0..level).chain(primes..primes + digit_primes);
        let extended = self.secret.ring().select(channels.clone())?;
        factor.inverse()?;
        let digit = |first: usize| {
            let mut digit = factor
                .select_channels(first..level.min(first + digit_primes))?
                .convert_fast(&extended)?;
            digit.forward().map(|()| digit)
        };
        let digits = (0..level).step_by(digit_primes).map(digit).collect::<Result<Vec<_>>>()?;
        let lowered: SwitchingKey;
        let key = if level == primes {
            key
        } else {
            lowered = key[..digits.len()]
                .iter()
                .map(|part| part.select_channels(channels.clone()))
                .collect::<Result<_>>()?;
            &lowered
        };
        Polynomials::sum_of_products(digits.iter().zip(key))?.rescale_to(factor.ring())
    }
}
