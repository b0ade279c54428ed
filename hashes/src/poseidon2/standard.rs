//! The published instances. Their round constants are derived; their diagonals came from a search.

use gpu_field_runtime::{BigUint, Error, FieldElement, Result};

use super::host::element;
use super::{ExternalBlock, Poseidon2Parameters};

const FULL_ROUNDS: u16 = 8;

/// A numerator, over 2 to a power.
type Entry = (i32, u32);

/// What most diagonals start with.
const HEAD: [Entry; 9] =
    [(-2, 0), (1, 0), (2, 0), (1, 1), (3, 0), (4, 0), (-1, 1), (-3, 0), (-4, 0)];

/// The head, then some inverse powers of two, and then some negated ones.
fn usual(positive: &[u32], negative: &[u32]) -> Vec<Entry> {
    HEAD.into_iter()
        .chain(positive.iter().map(|&bits| (1, bits)))
        .chain(negative.iter().map(|&bits| (-1, bits)))
        .collect()
}

fn powers_of_two(exponents: impl IntoIterator<Item = u32>) -> Vec<Entry> {
    [(-2, 0)].into_iter().chain(exponents.into_iter().map(|bits| (1 << bits, 0))).collect()
}

struct Family {
    power: u32,
    /// The partial rounds and the diagonal, for each width.
    instances: Vec<(u16, Vec<Entry>)>,
}

fn family(modulus: &BigUint) -> Option<Family> {
    let (power, instances) = match modulus.to_str_radix(16).as_str() {
        // BabyBear.
        "78000001" => (
            7,
            vec![
                (13, usual(&[8, 2, 3, 27], &[8, 4, 27])),
                (21, usual(&[8, 2, 3, 4, 7, 9, 27], &[8, 2, 3, 4, 5, 6, 7, 27])),
                (
                    30,
                    usual(
                        &[8, 2, 3, 4, 5, 6, 7, 9, 10, 12, 27],
                        &[8, 2, 3, 4, 5, 6, 7, 9, 10, 12, 14, 27],
                    ),
                ),
            ],
        ),
        // KoalaBear.
        "7f000001" => (
            3,
            vec![
                (20, usual(&[8, 3, 24], &[8, 3, 4, 24])),
                (23, usual(&[8, 2, 3, 4, 5, 6, 24], &[8, 3, 4, 5, 6, 7, 9, 24])),
                (
                    31,
                    usual(
                        &[8, 2, 3, 4, 5, 6, 10, 12, 14, 16, 24],
                        &[8, 3, 4, 5, 6, 7, 9, 10, 12, 14, 16, 24],
                    ),
                ),
            ],
        ),
        // Mersenne31.
        "7fffffff" => (
            5,
            vec![
                (14, powers_of_two((0..=16).filter(|bits| ![9, 11].contains(bits)))),
                (22, powers_of_two(0..=22)),
                (30, powers_of_two(0..=30)),
            ],
        ),
        // Goldilocks.
        "ffffffff00000001" => (
            7,
            vec![
                (22, HEAD.into_iter().filter(|&entry| entry != (4, 0)).collect()),
                (22, [usual(&[2], &[2]), vec![(1, 3)]].concat()),
                (22, [usual(&[3, 4, 5], &[3, 4, 5]), vec![(1, 32)]].concat()),
            ],
        ),
        // BN254's scalars.
        "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001" => {
            (5, vec![(56, vec![(1, 0), (1, 0), (2, 0)])])
        }
        _ => return None,
    };
    Some(Family { power, instances })
}

impl<F: FieldElement<PrimeSubfield = F>> Poseidon2Parameters<F> {
    /// Those of [`Poseidon2::standard`](super::Poseidon2::standard).
    pub fn standard(width: usize) -> Result<Self> {
        let field = F::description();
        let p = field.spec().modulus();
        let none = |reason| Error::BadHash {
            reason: format!("{reason}; `Poseidon2::new` takes your own parameters"),
        };
        let Family { power, instances } =
            family(p).ok_or_else(|| none(format!("there is no standard Poseidon2 modulo {p}")))?;
        let Some((partial_rounds, entries)) =
            instances.iter().find(|(_, entries)| entries.len() == width)
        else {
            let widths: Vec<usize> = instances.iter().map(|(_, entries)| entries.len()).collect();
            return Err(none(format!(
                "this field's standard Poseidon2 has the widths {widths:?}, and not {width}"
            )));
        };
        let entry = |&(numerator, bits): &Entry| {
            let magnitude =
                ((p + 1u32) / 2u32).modpow(&bits.into(), p) * numerator.unsigned_abs() % p;
            element(&if numerator < 0 { p - magnitude } else { magnitude })
        };
        let external = if width < 4 { ExternalBlock::One } else { ExternalBlock::Circulant };
        Ok(Self::with_derived_constants(
            power,
            FULL_ROUNDS,
            *partial_rounds,
            external,
            entries.iter().map(entry).collect(),
        ))
    }
}
