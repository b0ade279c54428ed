//! The part of a Groth16 prover that is field arithmetic.

use crate::quotient::Quotient;
use gpu_field_runtime::{Column, Error, FieldElement, Result};

/// The coefficients of H = (A * B - C) / Z, as arkworks computes them, without leaving the device.
///
/// The inputs are the evaluations of A, B and C, and are left unchanged. They are padded with
/// zeros to the next power of two, n, and Z is x^n - 1. H is interpolated from the coset of the
/// field's `GENERATOR` g, and has n coefficients.
///
/// It is an error if the inputs are empty or differ in length, or if g^n = 1.
pub fn quotient<F: FieldElement<PrimeSubfield = F>>(
    a: &Column<F>,
    b: &Column<F>,
    c: &Column<F>,
) -> Result<Column<F>> {
    let _span = tracing::debug_span!("quotient", len = a.len()).entered();
    for other in [b, c] {
        a.device().check_same(other.device())?;
        Error::check_same_len(a.len(), other.len())?;
    }
    let quotient = Quotient::new(&F::description(), a.len())?;
    quotient.run(|operand| match [a, b, c][operand as usize] {
        column if column.len() == quotient.len() => column.try_clone(),
        column => column.resized(quotient.len()),
    })
}
