//! Any field's arithmetic on big integers: slow, and independent of both kernels and field types.

use gpu_field_templates::spec::{Binomial, FieldSpec};
use num_bigint::BigUint;

/// An element as the integers of its coordinates.
pub type Integers = Vec<BigUint>;

/// A field's arithmetic on [`Integers`].
#[derive(Debug)]
pub struct Reference<'a> {
    spec: &'a FieldSpec,
    /// The integer that is stored as 1.
    unit: BigUint,
}

impl<'a> Reference<'a> {
    /// That of a field.
    pub fn new(spec: &'a FieldSpec) -> Self {
        Self { spec, unit: spec.to_canonical(&BigUint::ONE) }
    }

    /// The size of a stored element.
    pub fn element_bytes(&self) -> usize {
        4 * self.spec.words()
    }

    /// The elements that these bytes store.
    pub fn decode(&self, bytes: &[u8]) -> Vec<Integers> {
        let coordinate =
            |bytes: &[u8]| BigUint::from_bytes_le(bytes) * &self.unit % self.spec.modulus();
        let element =
            |bytes: &[u8]| bytes.chunks(4 * self.spec.prime_words()).map(coordinate).collect();
        bytes.chunks(self.element_bytes()).map(element).collect()
    }

    /// The bytes that store these elements.
    pub fn encode(&self, elements: &[Integers]) -> Vec<u8> {
        let words =
            elements.iter().flatten().flat_map(|x| self.spec.split(&self.spec.to_stored(x)));
        words.flat_map(u32::to_le_bytes).collect()
    }

    /// The element that is congruent to x.
    pub fn integer(&self, x: u32) -> Integers {
        let mut element = vec![BigUint::ZERO; self.spec.dimension()];
        element[0] = BigUint::from(x) % self.spec.modulus();
        element
    }

    /// x + y.
    pub fn add(&self, x: &[BigUint], y: &[BigUint]) -> Integers {
        x.iter().zip(y).map(|(x, y)| (x + y) % self.spec.modulus()).collect()
    }

    /// x - y.
    pub fn sub(&self, x: &[BigUint], y: &[BigUint]) -> Integers {
        let p = self.spec.modulus();
        x.iter().zip(y).map(|(x, y)| (x + p - y) % p).collect()
    }

    /// x * y.
    pub fn mul(&self, x: &[BigUint], y: &[BigUint]) -> Integers {
        self.mul_in(self.spec.tower(), x, y)
    }

    /// x^`exponent`.
    pub fn pow(&self, x: &[BigUint], exponent: &BigUint) -> Integers {
        (0..exponent.bits()).rfold(self.integer(1), |power, bit| {
            let square = self.mul(&power, &power);
            if exponent.bit(bit) { self.mul(&square, x) } else { square }
        })
    }

    /// 1 / x, or zero for zero.
    pub fn inverse(&self, x: &[BigUint]) -> Integers {
        match x {
            [x] => vec![x.modinv(self.spec.modulus()).unwrap_or_default()],
            _ => self.pow(x, &(self.spec.order() - 2u32)),
        }
    }

    fn mul_in(&self, tower: &[Binomial], x: &[BigUint], y: &[BigUint]) -> Integers {
        let [base @ .., Binomial { degree, nonresidue, .. }] = tower else {
            return vec![&x[0] * &y[0] % self.spec.modulus()];
        };
        let len = x.len() / degree;
        let mut sums = vec![vec![BigUint::ZERO; len]; 2 * degree];
        for (i, x) in x.chunks(len).enumerate() {
            for (sum, y) in sums[i..].iter_mut().zip(y.chunks(len)) {
                *sum = self.add(sum, &self.mul_in(base, x, y));
            }
        }
        let pairs = sums.iter().zip(&sums[*degree..]);
        pairs.flat_map(|(low, high)| self.add(low, &self.mul_in(base, high, nonresidue))).collect()
    }

    /// Sixteen operands. Half are stored as words at which carries and reductions change, and half
    /// are of full size with no pattern.
    pub fn samples(&self) -> Vec<Integers> {
        let (p, dimension) = (self.spec.modulus(), self.spec.dimension());
        let top = BigUint::ONE << (p.bits() - 1);
        let extremes = [
            p - 1u32,
            &top - 1u32,
            p >> 1u32,
            top,
            p - 2u32,
            u32::MAX.into(),
            BigUint::ONE,
            BigUint::ZERO,
        ];
        let mut state = p * 618_033_989u32 / 1_000_000_007u32;
        let mut scrambled = || {
            state = (&state * &state + 0x9e37_79b9u32) % p;
            state.clone()
        };
        let random: Vec<Integers> =
            (0..8).map(|_| (0..dimension).map(|_| scrambled()).collect()).collect();
        random
            .into_iter()
            .chain(extremes.map(|stored| vec![stored * &self.unit % p; dimension]))
            .collect()
    }
}
