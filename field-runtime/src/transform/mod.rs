//! Number-theoretic transforms and circle FFTs, and what is built on them.

mod circle;
mod circle_twiddles;
mod description;
pub mod groth16;
mod host;
mod ntt;
mod passes;
mod plan;
mod tables;

pub use circle::CircleFft;
pub use description::{Coset, Direction, Domain, Transform};
pub use ntt::Ntt;
pub use plan::plan;

use crate::field::plain;
use crate::{Columns, Error, FieldElement, Result};

/// An error unless the data has 2^`bits` rows, or more where that is allowed.
fn check_height(data: &impl Columns, bits: u32, ignores_padding: bool) -> Result<()> {
    let (size, height) = (1 << bits, data.shape().height);
    if height == size || (height > size && ignores_padding) {
        Ok(())
    } else {
        Err(Error::HeightMismatch { size, height })
    }
}

/// log2 of an extension's size.
fn extended_bits(bits: u32, blowup: usize, max_bits: u32) -> Result<u32> {
    let bits = bits + Error::check_power_of_two("the blowup", blowup)?;
    let max_bits = max_bits.min(usize::BITS - 1);
    if bits > max_bits { Err(Error::TransformTooLarge { bits, max_bits }) } else { Ok(bits) }
}

fn run<F: FieldElement>(
    transform: &Transform,
    direction: Direction,
    data: &mut impl Columns<Element = F>,
) -> Result<()> {
    let shape = data.shape();
    let _span =
        tracing::debug_span!("transform", ?direction, bits = transform.bits, %shape).entered();
    if data.storage().device().as_gpu().is_some() {
        return plan(transform, direction, data.storage_mut(), shape);
    }
    let coordinates = plain::cast_mut::<F, F::PrimeSubfield>(data.storage_mut().host_mut());
    host::run(transform, direction, coordinates, shape);
    Ok(())
}
