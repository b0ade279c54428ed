//! Holds a small run of each operation against the CPU back end's.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use gpu_field_runtime::algorithm::{Computable, SelfTest, TEST_WAITING};
use gpu_field_runtime::{Column, Device, Result};

use super::{Points, defects, multiples_of};
use crate::launch::storage;
use crate::point::{Point, negated};
use crate::samples;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Add,
    Neg,
    Mul,
    Multiples,
    Sum,
    Check,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct PointsTest<C>(Operation, PhantomData<C>);

impl<C: Point> Hash for PointsTest<C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0, TypeId::of::<C>()).hash(state);
    }
}

impl<C: Point> PointsTest<C> {
    pub fn new(operation: Operation) -> Self {
        Self(operation, PhantomData)
    }

    /// The words of its results.
    async fn run(&self, device: &Device) -> Result<Vec<u32>> {
        let (mut samples, scalars) =
            (samples::points::<C>(), device.upload(&samples::scalars::<C>())?);
        let points = device.upload(&samples)?;
        let results: Column<C> = match self.0 {
            Operation::Add => {
                samples.rotate_left(1);
                Points::sub(&points, &device.upload(&samples.map(negated))?)?
            }
            Operation::Neg => Points::neg(&points)?,
            Operation::Mul => Points::mul(&points, &scalars)?,
            Operation::Multiples => multiples_of(samples[0], &scalars)?,
            Operation::Sum => device.filled(Points::sum(&points)?, 1)?,
            Operation::Check => {
                let [x, y] = samples[5].__xy();
                samples[5] = C::__from_xy([Computable::host_add(x, y), y]);
                return read(&defects(&device.upload(&samples)?)?).await;
            }
        };
        read(&results).await
    }
}

async fn read<T: gpu_field_runtime::Element>(column: &Column<T>) -> Result<Vec<u32>> {
    let mut words = vec![0; column.len() * size_of::<T>() / 4];
    storage(column).read(bytemuck::cast_slice_mut(&mut words), TEST_WAITING).await.map(|()| words)
}

impl<C: Point> SelfTest for PointsTest<C> {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let (found, expected) = (self.run(probe).await?, self.run(&Device::cpu()).await?);
        let index = found.iter().zip(&expected).position(|(found, expected)| found != expected);
        Ok(index.map(|index| {
            format!(
                "in {:?} on {}, word {index} was {:#x}, and not {:#x}",
                self.0,
                std::any::type_name::<C>(),
                found[index],
                expected[index]
            )
        }))
    }
}
