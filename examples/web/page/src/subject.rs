//! The two jobs, from stored bytes to stored bytes, with or without a field's type.

use std::pin::Pin;

use bytemuck::{CheckedBitPattern, NoUninit};
use gpu_field::__private::{Description, Direction, Transform, UntypedColumn};
use gpu_field::Result;
use gpu_field::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Product,
    Ntt,
}

/// Stored elements, in words that align any of them.
pub type Words = Vec<u64>;

/// Runs a job on two operands of one length. An NTT ignores the second.
type Run = for<'a> fn(&'a Device, &'a Description, Job, [&'a [u64]; 2]) -> Running<'a>;
type Running<'a> = Pin<Box<dyn Future<Output = Result<Words>> + 'a>>;

pub struct Subject {
    pub field: Description,
    /// What does the work on the CPU.
    pub rival: &'static str,
    pub run: Run,
}

impl Subject {
    pub fn typed<F: PrimeField + NoUninit + CheckedBitPattern>() -> Self {
        let run: Run = |device, _, job, operands| Box::pin(typed::<F>(device, job, operands));
        Self { field: F::description(), rival: "CPU", run }
    }

    /// The CPU back end computes with big integers where there is no type.
    pub fn untyped(field: Description) -> Self {
        let run: Run =
            |device, field, job, operands| Box::pin(untyped(device, field, job, operands));
        Self { field, rival: "num-bigint", run }
    }
}

async fn typed<F: PrimeField + NoUninit + CheckedBitPattern>(
    device: &Device,
    job: Job,
    [xs, ys]: [&[u64]; 2],
) -> Result<Words> {
    let upload = |words| device.upload::<F>(bytemuck::checked::cast_slice(words));
    let mut column = upload(xs)?;
    match job {
        Job::Product => column.mul_assign(&upload(ys)?)?,
        Job::Ntt => Ntt::new(column.len())?.forward(&mut column)?,
    }
    Ok(bytemuck::pod_collect_to_vec(&column.to_vec_async().await?))
}

async fn untyped(
    device: &Device,
    field: &Description,
    job: Job,
    [xs, ys]: [&[u64]; 2],
) -> Result<Words> {
    let upload = |words| UntypedColumn::upload(device, field, bytemuck::cast_slice(words));
    let (mut column, mut results) = (upload(xs)?, vec![0; xs.len()]);
    match job {
        Job::Product => column.mul_assign(&upload(ys)?)?,
        Job::Ntt => {
            let transform = Transform::on_subgroup(field, 2 * xs.len() / field.spec().words())?;
            column.transform(&transform, Direction::Forward)?;
        }
    }
    column.read_into_async(bytemuck::cast_slice_mut(&mut results)).await.map(|()| results)
}
