//! From an assignment to the scalars of a key's `h` bases.

use ark_ff::PrimeField;
use gpu_field::{Column, FieldElement, Ntt, Order, Result, SparseMatrix, groth16};

/// The constraints on a device. Each matrix has a row for each point of the domain.
#[allow(clippy::large_enum_variant, reason = "a prover has one")]
pub(crate) enum Qap<F> {
    /// The scalars are the coefficients of (AB - C) / Z.
    Arkworks { a: SparseMatrix<F>, b: SparseMatrix<F>, c: SparseMatrix<F> },
    /// C is taken to be AB on the domain. The scalars are AB - C on the coset of `shift`, whose square generates the domain.
    Circom { a: SparseMatrix<F>, b: SparseMatrix<F>, shift: F },
}

impl<F: PrimeField + FieldElement<PrimeSubfield = F>> Qap<F> {
    pub fn h_scalars(&self, assignment: &Column<F>) -> Result<Column<F>> {
        match self {
            Self::Arkworks { a, b, c } => {
                groth16::quotient(&a.mul(assignment)?, &b.mul(assignment)?, &c.mul(assignment)?)
            }
            Self::Circom { a, b, shift } => {
                let domain =
                    Ntt::new(a.height())?.root(shift.square()).coefficients(Order::BitReversed);
                let coset = domain.clone().coset(*shift);
                let (mut a, mut b) = (a.mul(assignment)?, b.mul(assignment)?);
                let mut c = a.mul(&b)?;
                for values in [&mut a, &mut b, &mut c] {
                    domain.inverse(values)?;
                    coset.forward(values)?;
                }
                a.mul_assign(&b)?;
                a.sub_assign(&c).map(|()| a)
            }
        }
    }

    /// AB - C for each constraint, where C is known. The rows for the inputs give zero.
    pub fn residuals(&self, assignment: &Column<F>) -> Result<Option<Column<F>>> {
        let Self::Arkworks { a, b, c } = self else { return Ok(None) };
        a.mul(assignment)?.mul(&b.mul(assignment)?)?.sub(&c.mul(assignment)?).map(Some)
    }
}
