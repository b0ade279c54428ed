//! A field's host arithmetic, constants and conversions, against num-bigint.

use std::collections::HashSet;

use bytemuck::{CheckedBitPattern, NoUninit, Zeroable};
use gpu_field::Error;
use gpu_field::prelude::*;

use super::operands::operands;
use crate::support::{element, elements};

pub fn check<F: PrimeField + NoUninit + Zeroable + CheckedBitPattern>() {
    arithmetic::<F>();
    powers_and_roots::<F>();
    constants::<F>();
    conversions::<F>();
    stored_bytes::<F>();
}

fn arithmetic<F: PrimeField>() {
    let (p, [xs, ys]) = (F::modulus(), operands::<F>(1000));
    for (x, y) in xs.iter().zip(&ys) {
        let (a, b): (F, F) = (element(x), element(y));
        let found =
            [a + b, a - b, a * b, -a, a.double(), a.square()].map(|result| result.to_biguint());
        assert_eq!(
            found,
            [x + y, x + &p - y, x * y, &p - x, x * 2u32, x * x].map(|result| result % &p),
            "{x}, {y}"
        );
        let mut assigned = a;
        assigned += b;
        assigned *= a;
        assigned -= b;
        assert_eq!(assigned.to_biguint(), ((x + y) * x + &p - y) % &p);
        assert_eq!((a == b, a.is_zero()), (x == y, *x == BigUint::ZERO));
    }
    let tail = &xs[xs.len() - 20..];
    assert_eq!(
        elements::<F>(tail).iter().sum::<F>().to_biguint(),
        tail.iter().sum::<BigUint>() % &p
    );
    assert_eq!(
        elements::<F>(tail).into_iter().product::<F>().to_biguint(),
        tail.iter().product::<BigUint>() % &p
    );
    assert_eq!(
        elements::<F>(&xs).into_iter().collect::<HashSet<_>>().len(),
        xs.iter().collect::<HashSet<_>>().len()
    );
}

fn powers_and_roots<F: PrimeField>() {
    let (p, [xs, ys]) = (F::modulus(), operands::<F>(430));
    for (x, y) in xs.iter().zip(&ys).skip(380) {
        let (a, b): (F, F) = (element(x), element(y));
        assert_eq!(a.inverse().map(|inverse| inverse.to_biguint()), x.modinv(&p), "{x}");
        assert_eq!(a.pow(&y.to_u64_digits()).to_biguint(), x.modpow(y, &p), "{x}^{y}");
        if let Some(inverse) = y.modinv(&p) {
            let mut quotient = a;
            quotient /= b;
            assert_eq!([a / b, quotient], [element::<F>(&(x * inverse % &p)); 2]);
        }
        let is_square = x.modpow(&(&p >> 1u32), &p) != &p - 1u32;
        assert_eq!(
            a.sqrt().map(|root| root.to_biguint().pow(2) % &p),
            is_square.then(|| x.clone()),
            "{x}"
        );
    }
    assert_eq!(F::ZERO.inverse(), None);
    assert_eq!(
        [F::ZERO.pow(&[]), F::ZERO.pow(&[0, 0]), F::ZERO.pow(&[0, 1])],
        [F::ONE, F::ONE, F::ZERO]
    );
}

fn constants<F: PrimeField>() {
    let (p, minus_one) = (F::modulus(), F::modulus() - 1u32);
    assert_eq!([F::ZERO, F::default(), F::ONE].map(|x| x.to_u64()), [Some(0), Some(0), Some(1)]);
    assert_eq!(
        (u64::from(F::BITS), Some(u64::from(F::TWO_ADICITY))),
        (p.bits(), minus_one.trailing_zeros())
    );
    let generator = F::GENERATOR.to_biguint();
    assert_eq!(generator.modpow(&(&p >> 1u32), &p), minus_one);
    for log in 0..=F::TWO_ADICITY.min(usize::BITS - 1) {
        assert_eq!(
            F::root_of_unity(1 << log).unwrap().to_biguint(),
            generator.modpow(&(&minus_one >> log), &p)
        );
    }
    assert_eq!(
        F::ROOT_OF_UNITY.to_biguint(),
        generator.modpow(&(&minus_one >> F::TWO_ADICITY), &p)
    );
    for n in [0, 3, 6, 2usize.checked_shl(F::TWO_ADICITY).unwrap_or(0)] {
        assert_eq!(F::root_of_unity(n), None, "{n}");
    }
}

fn conversions<F: PrimeField>() {
    let (p, [xs, _]) = (F::modulus(), operands::<F>(420));
    let padded = |integer: &BigUint| {
        [integer.to_bytes_le(), vec![0; 128]].concat()[..size_of::<F>()].to_vec()
    };
    for x in &xs[380..] {
        let a: F = element(x);
        assert_eq!(a.to_le_bytes().as_ref(), padded(x));
        assert_eq!(F::from_le_bytes(&padded(x)), Ok(a));
        assert_eq!(
            (a.to_string(), format!("{a:?}"), a.to_u64()),
            (x.to_string(), x.to_string(), u64::try_from(x).ok())
        );
        for text in
            [format!("{x}"), format!("\u{feff} +00{x}\r\n"), format!("{x:#x}"), format!("0X_{x:X}")]
        {
            assert_eq!(text.parse(), Ok(a), "{text}");
        }
        let unreduced = x + &p;
        assert!(matches!(F::from_biguint(&unreduced), Err(Error::NotReduced { .. })));
        assert!(matches!(unreduced.to_string().parse::<F>(), Err(Error::NotReduced { .. })));
        if unreduced.bits() <= 8 * size_of::<F>() as u64 {
            assert!(matches!(F::from_le_bytes(&padded(&unreduced)), Err(Error::NotReduced { .. })));
        }
    }
    for len in [0, size_of::<F>() - 1, size_of::<F>() + 1] {
        assert!(
            matches!(F::from_le_bytes(&vec![0; len]), Err(Error::LengthMismatch { found, .. }) if found == len)
        );
    }
    for text in ["", " ", "0x", "1 2", "1.0", "1e3", "ff", "--1", "_"] {
        assert!(matches!(text.parse::<F>(), Err(Error::NotANumber { .. })), "{text:?}");
    }
    for text in ["-1", &"9".repeat(100_000)] {
        assert!(matches!(text.parse::<F>(), Err(Error::NotReduced { .. })));
    }
    for value in [0, 1, 1 << 31, 1 << 32, u64::MAX - 1, u64::MAX] {
        assert_eq!(F::from(value).to_biguint(), value % &p);
    }
    for value in [0, 7, -7, i64::MIN, i64::MAX] {
        let modulus = BigInt::from(p.clone());
        assert_eq!(
            BigInt::from(F::from_i64(value).to_biguint()),
            (value % &modulus + &modulus) % &modulus
        );
    }
}

/// The layout is a promise: stored bytes must open in every later release.
fn stored_bytes<F: PrimeField + NoUninit + Zeroable + CheckedBitPattern>() {
    let (p, [xs, _]) = (F::modulus(), operands::<F>(420));
    let size = if p.bits() <= 32 { 4 } else { 8 * p.bits().div_ceil(64) as usize };
    let is_canonical = matches!(u64::try_from(&p), Ok(0x7fff_ffff | 0xffff_ffff_0000_0001));
    assert_eq!(size_of::<F>(), size);
    for x in &xs[380..] {
        let a: F = element(x);
        let stored = if is_canonical { x.clone() } else { (x << (8 * size)) % &p };
        assert_eq!(BigUint::from_bytes_le(bytemuck::bytes_of(&a)), stored);
        assert_eq!(bytemuck::checked::try_pod_read_unaligned(bytemuck::bytes_of(&a)), Ok(a));
    }
    let mut modulus = p.to_bytes_le();
    modulus.resize(size, 0);
    assert!(bytemuck::checked::try_pod_read_unaligned::<F>(&modulus).is_err());
    assert_eq!(F::zeroed(), F::ZERO);
}
