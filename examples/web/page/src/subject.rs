//! The two jobs, from stored bytes to stored bytes, with or without a field's type.

use std::pin::Pin;

use bytemuck::{CheckedBitPattern, NoUninit};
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
type Run = for<'a> fn(&'a Device, &'a DynField, Job, [&'a [u64]; 2]) -> Running<'a>;
type Running<'a> = Pin<Box<dyn Future<Output = Result<Words>> + 'a>>;

pub struct Subject {
    pub field: DynField,
    /// What does the work on the CPU.
    pub rival: &'static str,
    pub run: Run,
}

impl Subject {
    pub fn typed<F: PrimeField + NoUninit + CheckedBitPattern>() -> Result<Self> {
        let run: Run = |device, _, job, operands| Box::pin(typed::<F>(device, job, operands));
        Ok(Self { field: DynField::of::<F>()?, rival: "CPU", run })
    }

    /// The CPU back end computes with big integers where there is no type.
    pub fn dynamic(field: DynField) -> Self {
        let run: Run =
            |device, field, job, operands| Box::pin(dynamic(device, field, job, operands));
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

async fn dynamic(
    device: &Device,
    field: &DynField,
    job: Job,
    [xs, ys]: [&[u64]; 2],
) -> Result<Words> {
    let upload = |words| device.upload_stored(field, bytemuck::cast_slice(words));
    let (mut column, mut results) = (upload(xs)?, vec![0; xs.len()]);
    match job {
        Job::Product => column.mul_assign(&upload(ys)?)?,
        Job::Ntt => DynNtt::new(field, column.len())?.forward(&mut column)?,
    }
    column.read_stored_async(bytemuck::cast_slice_mut(&mut results)).await.map(|()| results)
}
