//! Powers, inverses and quotients, element by element.

use gpu_field_templates::kernel::elementwise::POWER;
use num_bigint::BigUint;
use rayon::prelude::*;

use super::elementwise::{Elementwise, MIN_TASK_LEN};
use crate::data::Storage;
use crate::field::{self, Description, plain};
use crate::{Column, FieldElement, Result};

impl<F: FieldElement> Column<F> {
    /// Each element to a power of any length, given lowest word first. 0^0 is 1.
    pub fn pow(&self, exponent: &[u64]) -> Result<Self> {
        let field = F::description();
        let exponent = BigUint::from_slice(bytemuck::cast_slice(exponent));
        let mut results = self.storage.like()?;
        if self.device().as_gpu().is_some() {
            plan(&field, &exponent, &mut results, &self.storage)?;
        } else {
            let exponent = shortened(&field, &exponent).to_u64_digits();
            let rows = (results.host_mut::<F>(), self.storage.host::<F>()).into_par_iter();
            rows.for_each(|(result, &x)| *result = field::power(x, field::bits_of(&exponent)));
        }
        Ok(Self::from_storage(results))
    }

    /// 1 / x for each element, and zero for zero.
    pub fn inverse(&self) -> Result<Self> {
        let mut results = self.storage.like()?;
        if self.device().as_gpu().is_some() {
            let field = F::description();
            plan(&field, &(field.spec().modulus() - 2u32), &mut results, &self.storage)?;
        } else {
            let tasks = results
                .host_mut::<F>()
                .par_chunks_mut(MIN_TASK_LEN)
                .zip(self.storage.host::<F>().par_chunks(MIN_TASK_LEN));
            tasks.for_each(|(inverses, elements)| invert_together(inverses, elements));
        }
        Ok(Self::from_storage(results))
    }

    /// x / y for each pair of elements, and zero where y is zero.
    pub fn div(&self, other: &Self) -> Result<Self> {
        self.storage.check_matches(&other.storage)?;
        let mut quotients = other.inverse()?;
        quotients.mul_assign(self)?;
        Ok(quotients)
    }

    /// [`Column::div`] in place. It needs room for one more column while it runs.
    pub fn div_assign(&mut self, other: &Self) -> Result<()> {
        self.storage.check_matches(&other.storage)?;
        self.mul_assign(&other.inverse()?)
    }
}

/// An exponent below p with the same effect. A positive one stays positive, for the sake of 0^e.
fn shortened(field: &Description, exponent: &BigUint) -> BigUint {
    if *exponent == BigUint::ZERO {
        BigUint::ZERO
    } else {
        (exponent - 1u32) % (field.spec().modulus() - 1u32) + 1u32
    }
}

/// Queues the powers of `bases`. A thread loops once for each bit of p at most.
pub fn plan(
    field: &Description,
    exponent: &BigUint,
    results: &mut Storage,
    bases: &Storage,
) -> Result<()> {
    let exponent = shortened(field, exponent);
    let (products, operand) = (exponent.bits() + exponent.count_ones(), &exponent.to_u32_digits());
    Elementwise {
        spec: field.spec(),
        shader: field,
        entry: POWER,
        elements_per_thread: 1,
        products,
        operand,
    }
    .run(results, &[bases])
}

/// Montgomery's trick: one inversion, and three products for each element that is not zero.
fn invert_together<F: FieldElement>(inverses: &mut [F], elements: &[F]) {
    let zero = plain::zero();
    let mut product = F::host_one();
    for (before, &x) in inverses.iter_mut().zip(elements) {
        (*before, product) =
            if x == zero { (zero, product) } else { (product, F::host_mul(product, x)) };
    }
    let mut inverse = F::host_inverse(product);
    for (before, &x) in inverses.iter_mut().zip(elements).rev().filter(|(_, x)| **x != zero) {
        (*before, inverse) = (F::host_mul(*before, inverse), F::host_mul(inverse, x));
    }
}
