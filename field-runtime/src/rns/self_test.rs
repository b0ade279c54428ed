//! Known answers for the RNS kernels. Moduli are data, so one basis serves for each width.

use gpu_field_templates::kernel::rns::{Kernel, Operation, Width};
use num_bigint::{BigInt, BigUint};

use super::RnsBasis;
use super::residues::Residues;
use crate::device::{SelfTest, TEST_WAITING};
use crate::{Device, Result};

/// `Horner` stands for an upload of integers, and `Words` for their reconstruction.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RnsTest {
    width: Width,
    kernel: Kernel,
}

impl RnsTest {
    pub fn new(basis: &RnsBasis, kernel: Kernel) -> Self {
        Self { width: basis.width(), kernel }
    }

    /// The results, as residues or as integers.
    async fn answers(
        &self,
        device: &Device,
        basis: &RnsBasis,
        xs: &[u64],
        ys: &[u64],
    ) -> Result<Vec<BigUint>> {
        let (mut x, y) =
            (Residues::upload(device, basis, xs)?, Residues::upload(device, basis, ys)?);
        let other =
            |operation| (!matches!(operation, Operation::Neg | Operation::Scale)).then_some(&y);
        let results = match self.kernel {
            Kernel::Apply(operation) => x.apply(operation, other(operation), ys)?,
            Kernel::Assign(operation) => x.assign(operation, other(operation), ys).map(|()| x)?,
            Kernel::Sum => x.sum()?,
            Kernel::Horner => {
                let integers: Vec<BigInt> =
                    Device::cpu().upload_residues(basis, xs)?.to_bigints()?;
                let [residues, _] = Residues::of_integers(device, basis, &integers)?;
                residues
            }
            Kernel::Digits | Kernel::Words => return x.integers(TEST_WAITING, |x| x).await,
        };
        Ok(results.residues(TEST_WAITING).await?.into_iter().map(BigUint::from).collect())
    }
}

impl SelfTest for RnsTest {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let top = u64::MAX >> (64 - 32 * self.width.words());
        let basis = RnsBasis::new(&[top, top / 2 + 1, top - 2, 65_521])?;
        let operands = |period: usize| -> Vec<u64> {
            let residue =
                move |item: usize, m: u64| [m / 89 * 55, m - 1, m / 2, 1, 0][item / period % 5];
            (0..25).flat_map(|item| basis.moduli().iter().map(move |&m| residue(item, m))).collect()
        };
        let (xs, ys) = (operands(1), operands(5));
        let found = self.answers(probe, &basis, &xs, &ys).await?;
        let expected = self.answers(&Device::cpu(), &basis, &xs, &ys).await?;
        Ok(found.iter().zip(&expected).position(|(x, y)| x != y).map(|index| {
            format!(
                "in {:?} with {basis:?}, the residues {xs:?} and {ys:?} gave {} at index {index}, and not {}",
                self.kernel, found[index], expected[index]
            )
        }))
    }
}
