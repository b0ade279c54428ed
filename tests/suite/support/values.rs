//! Seeded operands as big integers, which are the oracle, and assertions. The browser's tests use them too.

use fastrand::Rng;
use gpu_field::prelude::*;

pub const SMALL_BINDING: usize = 64 << 10;

pub fn random_bits(rng: &mut Rng, bits: u64) -> BigUint {
    let mut bytes = vec![0; bits.div_ceil(8) as usize];
    rng.fill(&mut bytes);
    BigUint::from_bytes_le(&bytes) % (BigUint::ONE << bits)
}

pub fn random_below(rng: &mut Rng, p: &BigUint) -> BigUint {
    random_bits(rng, p.bits() + 64) % p
}

/// Integers below p at which carries and reductions change.
pub fn extremes(p: &BigUint) -> Vec<BigUint> {
    let top = BigUint::ONE << (p.bits() - 1);
    let word = BigUint::ONE << 32u32;
    [
        BigUint::ZERO,
        BigUint::ONE,
        p - 1u32,
        p - 2u32,
        p >> 1u32,
        (p >> 1u32) + 1u32,
        &top - 1u32,
        top,
        &word - 1u32,
        word,
    ]
    .map(|x| x % p)
    .into()
}

pub fn element<F: PrimeField>(integer: &BigUint) -> F {
    F::from_biguint(integer).unwrap()
}

pub fn elements<F: PrimeField>(integers: &[BigUint]) -> Vec<F> {
    integers.iter().map(element).collect()
}

pub fn random<F: PrimeField>(len: usize, seed: u64) -> Vec<F> {
    let (mut rng, p) = (Rng::with_seed(seed), F::modulus());
    match u64::try_from(&p) {
        Ok(p) => (0..len).map(|_| F::from(rng.u64(..p))).collect(),
        Err(_) => (0..len).map(|_| element(&random_below(&mut rng, &p))).collect(),
    }
}

/// Names the first difference, where `assert_eq` would print both slices whole.
#[track_caller]
pub fn assert_same<T: PartialEq + std::fmt::Debug>(
    found: &[T],
    expected: &[T],
    context: impl std::fmt::Display,
) {
    assert_eq!(found.len(), expected.len(), "{context}: the lengths differ");
    if let Some(i) = found.iter().zip(expected).position(|(found, expected)| found != expected) {
        panic!("{context}: element {i} is {:?}, not {:?}", found[i], expected[i]);
    }
}

pub const LAYOUTS: [Layout; 2] = [Layout::RowMajor, Layout::ColumnMajor];

/// The elements of a matrix with these columns.
pub fn laid_out<T: Copy>(columns: &[Vec<T>], layout: Layout) -> Vec<T> {
    match layout {
        Layout::ColumnMajor => columns.concat(),
        Layout::RowMajor => (0..columns[0].len())
            .flat_map(|row| columns.iter().map(move |column| column[row]))
            .collect(),
        _ => panic!("{layout:?} is not among `LAYOUTS`"),
    }
}

/// Natural-order values in `order`. Their count is a power of two.
pub fn ordered<T: Copy>(values: &[T], order: Order) -> Vec<T> {
    let reversed = |i: usize| i.reverse_bits().unbounded_shr(usize::BITS - values.len().ilog2());
    (0..values.len())
        .map(|i| values[if order == Order::Natural { i } else { reversed(i) }])
        .collect()
}

/// Fields with no spare top bit, in which no sum can be left unreduced for free.
pub mod full {
    #[gpu_field::gpu_field(modulus = "2^32 - 5")]
    pub struct Bits32;
    #[gpu_field::gpu_field(modulus = "2^64 - 59")]
    pub struct Bits64;
    #[gpu_field::gpu_field(modulus = "2^192 - 2^64 - 1")]
    pub struct Bits192;
}

pub fn integers<F: PrimeField>(elements: &[F]) -> Vec<BigUint> {
    elements.iter().map(F::to_biguint).collect()
}

/// The message of a call that must fail by the caller's mistake.
#[track_caller]
pub fn mistake<T>(outcome: gpu_field::Result<T>) -> String {
    let error = outcome.err().expect("the call must fail");
    assert!(!error.is_device_fault(), "{error}");
    error.to_string()
}

/// Checks that a call fails by the caller's mistake, with these words in its message.
#[track_caller]
pub fn assert_refused<T>(outcome: gpu_field::Result<T>, words: &str) {
    let message = mistake(outcome);
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
