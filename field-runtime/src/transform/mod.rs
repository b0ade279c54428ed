//! Number-theoretic transforms and circle FFTs, and what is built on them.

mod circle;
mod circle_twiddles;
mod description;
pub mod groth16;
mod host;
mod ntt;
mod passes;
mod plan;
mod quotient;
mod reference;
mod self_test;
mod tables;
mod twiddles;

pub use circle::CircleFft;
pub use description::{Coset, Direction, Domain, Transform};
pub use ntt::Ntt;
pub(crate) use quotient::Polynomial;
#[cfg_attr(
    not(feature = "arkworks"),
    expect(unused_imports, reason = "only that adapter has inputs on the host")
)]
pub(crate) use quotient::{Operand, Quotient};
use self_test::TransformTest;

use crate::data::{Job, Shape, Storage};
use crate::field::plain;
use crate::{Columns, Error, FieldElement, Result};

/// An error unless the data has 2^`bits` rows, or more where that is allowed.
fn check_height(data: &impl Columns, bits: u32, ignores_padding: bool) -> Result<()> {
    let (size, height) = (1 << bits, data.shape().height);
    if height == size || (height > size && ignores_padding) {
        Ok(())
    } else {
        Err(Error::HeightMismatch { expected: size, found: height })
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
    run_with(transform, direction, data.storage_mut(), shape, &|rows| {
        host::run::<F::PrimeSubfield>(
            &rows.device().clone(),
            transform,
            direction,
            plain::cast_mut(rows.host_mut::<F>()),
            shape,
        )
    })
}

/// Transforms a column of a prime field that has no Rust type.
pub(crate) fn untyped(
    transform: &Transform,
    direction: Direction,
    column: &mut Storage,
) -> Result<()> {
    column.check_element_bytes(4 * transform.field.spec().words())?;
    Error::check_len(
        1 << transform.bits,
        column.len(),
        "the column must have the transform's size",
    )?;
    run_with(transform, direction, column, Shape::column(column.len()), &|column| {
        reference::run(transform, direction, column.host_bytes_mut())
    })
}

fn run_with(
    transform: &Transform,
    direction: Direction,
    storage: &mut Storage,
    shape: Shape,
    host: &dyn Fn(&mut Storage),
) -> Result<()> {
    let _span =
        tracing::debug_span!("transform", ?direction, bits = transform.bits, %shape).entered();
    let job = Job {
        name: "a transform",
        inputs: &[],
        plan: &|gpu, rows| plan::plan(gpu, transform, direction, &rows[0], shape),
        host: &|_, rows| host(&mut rows[0]),
    };
    job.run(&TransformTest::like(transform, direction), storage)
}
