//! A key's bases on a device, and the sums over them.
//!
//! Many bases are the identity, and would cost a GPU's thread as much as any other. So each set keeps only the rest,
//! and picks their scalars from the assignment.

use ark_ec::AffineRepr;
use ark_ec::short_weierstrass::Affine;
use gpu_field::Error::{MemoryLimit, OutOfMemory, TooLarge};
use gpu_field::arkworks::{DeviceCurve, PlainAffine, upload_points};
use gpu_field::curves::{Msm, Msms, PendingSum};
use gpu_field::{Column, Device};
use rayon::prelude::*;

use crate::{DevicePairing, Error, Result};

/// The room that multiples leave for a proof, for each variable and each point of the domain.
const PROOF_SCALARS: usize = 16;
/// Bounds the attempts to fit them. Only short sums gain from more.
const MAX_COPIES: usize = 32;

/// A key's bases on the host, with ark-groth16's names. `a`, `b_g1` and `b_g2` have one for each variable.
pub(crate) struct Queries<'a, E: DevicePairing> {
    pub a: &'a [E::G1Affine],
    pub b_g1: &'a [E::G1Affine],
    pub b_g2: &'a [E::G2Affine],
    /// For the private variables, which come last.
    pub l: &'a [E::G1Affine],
    pub h: &'a [E::G1Affine],
}

pub(crate) struct Bases<E: DevicePairing> {
    a: Msm<PlainAffine<E::G1Curve>>,
    b_g1: Msm<PlainAffine<E::G1Curve>>,
    b_g2: Msm<PlainAffine<E::G2Curve>>,
    /// Those of `l` and `h`, whose sums are only ever added, and so share their buckets.
    c: Msm<PlainAffine<E::G1Curve>>,
    a_rows: Column<u32>,
    b_rows: Column<u32>,
    /// In the assignment and then the quotient.
    c_rows: Column<u32>,
}

pub(crate) struct PendingSums<E: DevicePairing> {
    a: PendingSum<PlainAffine<E::G1Curve>>,
    b_g1: PendingSum<PlainAffine<E::G1Curve>>,
    b_g2: PendingSum<PlainAffine<E::G2Curve>>,
    c: PendingSum<PlainAffine<E::G1Curve>>,
}

pub(crate) struct Sums<E: DevicePairing> {
    pub a: E::G1Affine,
    pub b_g1: E::G1Affine,
    pub b_g2: E::G2Affine,
    pub c: E::G1Affine,
}

fn rows_where(rows: std::ops::Range<usize>, is_kept: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    rows.into_par_iter().filter(|&row| is_kept(row)).map(|row| row as u32).collect()
}

fn msm<P: DeviceCurve>(
    device: &Device,
    rows: &[u32],
    copies: usize,
    base: impl Fn(usize) -> Affine<P> + Sync,
) -> Result<Msm<PlainAffine<P>>> {
    let points: Vec<Affine<P>> = rows.par_iter().map(|&row| base(row as usize)).collect();
    Ok(Msm::with_multiples(&upload_points(device, &points)?, copies * bytes::<P>(rows))?)
}

fn bytes<P: DeviceCurve>(rows: &[u32]) -> usize {
    rows.len() * size_of::<PlainAffine<P>>()
}

impl<E: DevicePairing> Bases<E> {
    /// With as many multiples of each base as `max_bytes` has room for, and the device beside a proof.
    pub fn new(
        device: &Device,
        Queries { a, b_g1, b_g2, l, h }: Queries<E>,
        max_bytes: usize,
    ) -> Result<Self> {
        let (variables, first_private) = (a.len(), a.len() - l.len());
        u32::try_from(variables + h.len()).map_err(|_| {
            Error::Device(gpu_field::Error::Unsupported {
                what: "a proof",
                context: "2^32 variables and constraints together",
            })
        })?;
        let c =
            |row: usize| if row < variables { l[row - first_private] } else { h[row - variables] };
        let a_rows = rows_where(0..variables, |row| !a[row].is_zero());
        let b_rows = rows_where(0..variables, |row| !b_g1[row].is_zero() || !b_g2[row].is_zero());
        let c_rows = rows_where(first_private..variables + h.len(), |row| !c(row).is_zero());
        let own_bytes =
            [&a_rows, &b_rows, &c_rows].map(|rows| bytes::<E::G1Curve>(rows)).iter().sum::<usize>()
                + bytes::<E::G2Curve>(&b_rows);
        let binding_bytes = device.recorder().map_or(0, |gpu| gpu.limits().binding_bytes) as usize;
        let with_copies = |copies: usize| {
            let _proof = (copies > 1)
                .then(|| device.zeros::<E::Scalar>(PROOF_SCALARS * (variables + h.len())))
                .transpose()?;
            // B's two groups share a sort only with equally many, and those of one group lie in one binding.
            let b_copies = copies.min(binding_bytes / bytes::<E::G2Curve>(&b_rows).max(1));
            Ok(Self {
                a: msm(device, &a_rows, copies, |row| a[row])?,
                b_g1: msm(device, &b_rows, b_copies, |row| b_g1[row])?,
                b_g2: msm(device, &b_rows, b_copies, |row| b_g2[row])?,
                c: msm(device, &c_rows, copies, c)?,
                a_rows: device.upload(&a_rows)?,
                b_rows: device.upload(&b_rows)?,
                c_rows: device.upload(&c_rows)?,
            })
        };
        let mut copies = max_bytes.checked_div(own_bytes).unwrap_or(0).min(MAX_COPIES);
        loop {
            match with_copies(copies) {
                Err(Error::Device(MemoryLimit { .. } | OutOfMemory { .. } | TooLarge { .. }))
                    if copies > 1 =>
                {
                    copies /= 2
                }
                outcome => return outcome,
            }
        }
    }

    pub fn start(
        &self,
        assignment: &Column<E::Scalar>,
        quotient: Column<E::Scalar>,
    ) -> Result<PendingSums<E>> {
        let c_scalars = Column::concat(&[assignment, &quotient])?.gather_by(&self.c_rows)?;
        drop(quotient);
        let c = self.c.start(&c_scalars)?;
        drop(c_scalars);
        let a = self.a.start(&assignment.gather_by(&self.a_rows)?)?;
        let (b_g1, b_g2) = (&self.b_g1, &self.b_g2).start(&assignment.gather_by(&self.b_rows)?)?;
        Ok(PendingSums { a, b_g1, b_g2, c })
    }
}

impl<E: DevicePairing> PendingSums<E> {
    pub fn wait(self) -> Result<Sums<E>> {
        let Self { a, b_g1, b_g2, c } = self;
        Ok(Sums {
            a: a.wait()?.into(),
            b_g1: b_g1.wait()?.into(),
            b_g2: b_g2.wait()?.into(),
            c: c.wait()?.into(),
        })
    }

    pub async fn wait_async(self) -> Result<Sums<E>> {
        Ok(Sums {
            a: self.a.wait_async().await?.into(),
            b_g1: self.b_g1.wait_async().await?.into(),
            b_g2: self.b_g2.wait_async().await?.into(),
            c: self.c.wait_async().await?.into(),
        })
    }
}
