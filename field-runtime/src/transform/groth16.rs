//! The part of a Groth16 prover that is field arithmetic.

use num_bigint::BigUint;

use super::Ntt;
use crate::field::plain;
use crate::ops::padded;
use crate::{Column, Error, FieldElement, Order, Result};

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
    a.storage.check_matches(&b.storage)?;
    a.storage.check_matches(&c.storage)?;
    if a.is_empty() {
        return Err(Error::Empty { what: "the input of a quotient" });
    }
    let n = a.len().next_power_of_two();
    let subgroup = Ntt::<F>::new(n)?.coefficients(Order::BitReversed);

    let field = F::description();
    let (spec, generator) = (field.spec(), &field.roots().generator);
    let element = |integer: &BigUint| plain::from_words::<F>(&spec.split(&spec.to_stored(integer)));
    let vanishing = generator.modpow(&n.into(), spec.modulus()) - 1u32;
    if vanishing == BigUint::ZERO {
        return Err(Error::VanishingCoset { generator: generator.clone(), size: n });
    }
    let coset = subgroup.clone().coset(element(generator));

    let interpolated = |column: &Column<F>| {
        let mut column =
            if column.len() == n { column.try_clone()? } else { padded(column, column.len(), n)? };
        subgroup.inverse(&mut column).map(|()| column)
    };
    let on_coset = |column| {
        interpolated(column).and_then(|mut column| coset.forward(&mut column).map(|()| column))
    };
    let mut h = on_coset(a)?;
    h.mul_assign(&on_coset(b)?)?;
    coset.inverse(&mut h)?;
    // Interpolation is linear and Z is constant on the coset, so C need not go there and back.
    h.sub_assign(&interpolated(c)?)?;
    h.bit_reverse()?;
    h.scale(F::host_inverse(element(&vanishing)))
}
