//! A `.zkey` file.

use std::fmt;
use std::io::{Read, Seek};

use ark_ff::{BigInteger, FftField, Field, PrimeField};
use ark_groth16::{ProvingKey, VerifyingKey};
use gpu_field::Device;
use rayon::prelude::*;

use super::sections::{Id, Section, Sections};
use super::stored::{Stored, StoredScalar};
use super::{CircomPairing, Curve};
use crate::qap::Qap;
use crate::{Error, Prover, Result};

const PROTOCOL: Id = Id(1, "the protocol");
const HEADER: Id = Id(2, "the header");
const PUBLIC_BASES: Id = Id(3, "the verifier's points");
const COEFFICIENTS: Id = Id(4, "the coefficients");
const A_BASES: Id = Id(5, "the points of A");
const B_G1_BASES: Id = Id(6, "the points of B in G1");
const B_G2_BASES: Id = Id(7, "the points of B in G2");
const L_BASES: Id = Id(8, "the points of C");
const H_BASES: Id = Id(9, "the points of H");

/// snarkjs's roots of unity are powers of this on both curves, where arkworks has 7 on BLS12-381.
const NONRESIDUE: u64 = 5;
const OFF_CURVE: &str = "no point of the curve";

/// A Groth16 key of snarkjs, in the host's memory. [`Prover::from_zkey`] takes it to a device.
pub struct Zkey<E: CircomPairing> {
    /// Its `h_query` has a point for each of the domain's.
    points: ProvingKey<E>,
    entries: Vec<Entry<E::Scalar>>,
}

#[derive(Clone, Copy, Default)]
struct Entry<F> {
    /// B's rows follow A's.
    row: u32,
    signal: u32,
    coefficient: F,
}

/// The header, after its primes.
fn header<R: Read + Seek>(sections: &mut Sections<R>) -> Result<(Curve, Section<'_, R>)> {
    let other = |protocol| {
        Error::bad_file(format_args!(
            "this key is for {protocol}, not Groth16; `snarkjs groth16 setup` makes one that is"
        ))
    };
    match sections.open(PROTOCOL)?.number()? {
        1 => {}
        2 => return Err(other("PLONK")),
        10 => return Err(other("FFLONK")),
        _ => return Err(other("an unknown protocol")),
    }
    let mut header = sections.open(HEADER)?;
    let (base, order) = (header.prime()?, header.prime()?);
    let has_base = |curve: &Curve| match curve {
        Curve::Bn254 => base == ark_bn254::Fq::MODULUS.to_bytes_le(),
        Curve::Bls12_381 => base == ark_bls12_381::Fq::MODULUS.to_bytes_le(),
    };
    let curve = Curve::with_order(&order).filter(has_base);
    Ok((curve.ok_or_else(|| Error::bad_file("its curve is neither BN254 nor BLS12-381"))?, header))
}

fn point<P: Stored>(header: &mut Section<impl Read>) -> Result<P> {
    P::decode(&header.bytes(P::BYTES)?)
        .ok_or_else(|| header.error(format_args!("one of its points is {OFF_CURVE}")))
}

fn points<P: Stored>(
    sections: &mut Sections<impl Read + Seek>,
    id: Id,
    count: u32,
) -> Result<Vec<P>> {
    sections.open(id)?.items(count, P::BYTES, OFF_CURVE, P::decode)
}

impl Curve {
    /// The curve of a `.zkey` file, from its first few bytes.
    pub fn of_zkey(file: impl Read + Seek) -> Result<Self> {
        Ok(header(&mut Sections::new(file, "zkey")?)?.0)
    }
}

impl<E: CircomPairing> Zkey<E> {
    /// Reads a `.zkey` file, which needs no buffer. Every point must be on its curve.
    pub fn read(file: impl Read + Seek) -> Result<Self> {
        let mut sections = Sections::new(file, "zkey")?;
        let (curve, mut header) = header(&mut sections)?;
        if curve != E::CURVE {
            return Err(Error::bad_file(format_args!(
                "the key is for the curve {curve}, and was read as one for {}",
                E::CURVE
            )));
        }
        let (signals, public, domain) = (header.number()?, header.number()?, header.number()?);
        if public >= signals {
            return Err(
                header.error(format_args!("it claims {public} public signals of {signals}"))
            );
        }
        // The coset needs a root of twice the domain's order.
        if !domain.is_power_of_two() || domain.ilog2() >= E::Scalar::TWO_ADICITY {
            return Err(header.error(format_args!(
                "its domain has {domain} points, which is no power of two below 2^{}",
                E::Scalar::TWO_ADICITY
            )));
        }
        let (alpha_g1, beta_g1, beta_g2) =
            (point(&mut header)?, point(&mut header)?, point(&mut header)?);
        let (gamma_g2, delta_g1, delta_g2) =
            (point(&mut header)?, point(&mut header)?, point(&mut header)?);
        let gamma_abc_g1 = points(&mut sections, PUBLIC_BASES, public + 1)?;

        let mut coefficients = sections.open(COEFFICIENTS)?;
        let entry = |bytes: &[u8]| {
            let (place, coefficient) = bytes.split_at(12);
            let [matrix, row, signal] =
                [0, 1, 2].map(|index| u32::from_le_bytes(place.as_chunks().0[index]));
            let coefficient = E::Scalar::decode_coefficient(coefficient)?;
            (matrix < 2 && row < domain && signal < signals).then(|| Entry {
                row: matrix * domain + row,
                signal,
                coefficient,
            })
        };
        let count = coefficients.number()?;
        let entries = coefficients.items(count, 12 + E::Scalar::BYTES, "out of range", entry)?;
        let points = ProvingKey {
            vk: VerifyingKey { alpha_g1, beta_g2, gamma_g2, delta_g2, gamma_abc_g1 },
            beta_g1,
            delta_g1,
            a_query: points(&mut sections, A_BASES, signals)?,
            b_g1_query: points(&mut sections, B_G1_BASES, signals)?,
            b_g2_query: points(&mut sections, B_G2_BASES, signals)?,
            l_query: points(&mut sections, L_BASES, signals - public - 1)?,
            h_query: points(&mut sections, H_BASES, domain)?,
        };
        Ok(Self { points, entries })
    }

    /// What a verifier needs.
    pub fn verifying_key(&self) -> &VerifyingKey<E> {
        &self.points.vk
    }
}

impl<E: CircomPairing> Prover<E> {
    /// For a key of snarkjs. [`Prover::prove_assignment`] then takes what [`read_witness`](super::read_witness) gives.
    pub fn from_zkey(device: &Device, key: Zkey<E>) -> Result<Self> {
        Self::from_zkey_with_multiples(device, key, 0)
    }

    /// The same with multiples of the key's points, as [`Prover::with_multiples`] has.
    pub fn from_zkey_with_multiples(
        device: &Device,
        Zkey { points, mut entries }: Zkey<E>,
        max_bytes: usize,
    ) -> Result<Self> {
        let (domain, signals) = (points.h_query.len(), points.a_query.len());
        entries.par_sort_unstable_by_key(|entry| entry.row);
        let (a, b) =
            entries.split_at(entries.partition_point(|entry| (entry.row as usize) < domain));
        let upload = |entries: &[Entry<E::Scalar>]| {
            let terms: Vec<_> = entries
                .par_iter()
                .map(|entry| (entry.coefficient, entry.signal as usize))
                .collect();
            let (mut rows, mut rest) = (vec![&terms[..0]; domain], &terms[..]);
            for run in entries.chunk_by(|entry, next| entry.row == next.row) {
                (rows[run[0].row as usize % domain], rest) = rest.split_at(run.len());
            }
            device.upload_sparse(&rows, signals)
        };
        let shift =
            E::Scalar::from(NONRESIDUE).pow(E::Scalar::MODULUS_MINUS_ONE_DIV_TWO >> domain.ilog2());
        let qap = Qap::Circom { a: upload(a)?, b: upload(b)?, shift };
        drop(entries);
        Self::with_qap(device, &points, qap, max_bytes)
    }
}

impl<E: CircomPairing> fmt::Debug for Zkey<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Zkey({} signals and a domain of {} on {})",
            self.points.a_query.len(),
            self.points.h_query.len(),
            E::CURVE
        )
    }
}
