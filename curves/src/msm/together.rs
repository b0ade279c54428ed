//! Several sets of bases that share one sort of their scalars.

use std::marker::PhantomData;

use gpu_field_compute::{Gpu, Recorder};
use gpu_field_runtime::algorithm::Storage;
use gpu_field_runtime::{Column, Device, Error, FieldElement, Result};

use super::self_test::MsmTest;
use super::{Bases, Held, Msm, PendingSum, Windows, dispatches};
use crate::launch::storage;
use crate::point::Point;

/// Each set's.
pub(super) type Planes = std::vec::IntoIter<(Windows, Storage)>;

/// An [`Msm`] without its curve.
pub(super) trait Set {
    fn device(&self) -> &Device;

    /// The GPU, in a flavour that has passed this curve's self-test.
    fn on_gpu(&self) -> Result<Option<(&Gpu, &Bases)>>;
}

impl<C: Point> Set for Msm<C> {
    fn device(&self) -> &Device {
        &self.device
    }

    fn on_gpu(&self) -> Result<Option<(&Gpu, &Bases)>> {
        let Held::Gpu { bases, .. } = &self.held else { return Ok(None) };
        Ok(self.device.tested(&MsmTest::<C>(PhantomData))?.map(|gpu| (gpu, bases)))
    }
}

/// Queues the work of sets that each have enough bases.
pub(super) fn record<F: FieldElement>(
    sets: &[&dyn Set],
    scalars: &Column<F>,
) -> Result<Vec<(Windows, Storage)>> {
    let _span = tracing::debug_span!("msm", len = scalars.len(), sets = sets.len()).entered();
    sets.iter().try_for_each(|set| set.device().check_same(scalars.device()))?;
    // A failed test changes the flavour for those before it too.
    sets.iter().try_for_each(|set| set.on_gpu().map(drop))?;
    let (gpus, bases): (Vec<_>, Vec<_>) =
        sets.iter().filter_map(|set| set.on_gpu().transpose()).collect::<Result<_>>()?;
    let Some(gpu) = gpus.first().filter(|_| !scalars.is_empty()) else { return Ok(Vec::new()) };
    let mut recorder = Recorder::new(gpu);
    let (windows, planes) =
        dispatches::record(&mut recorder, &bases, &F::description(), storage(scalars))?;
    recorder.submit()?;
    Ok(planes.into_iter().map(|planes| (windows, planes)).collect())
}

fn check_len<C: Point>(msm: &Msm<C>, scalars: &Column<C::Multiplier>) -> Result<()> {
    Error::check_len(
        msm.len,
        scalars.len(),
        "give a scalar for each base, or call `run_prefix` for the first bases",
    )
}

/// Seals [`Msms`].
pub trait Sealed {}

/// An array or a tuple of `&`[`Msm`]s whose scalars are of the field `F`. Their curves may differ. Sealed.
///
/// ```
/// use gpu_field::curves::{Bn254G1, Msms};
/// use gpu_field::fields::Bn254Fr;
/// use gpu_field::prelude::*;
///
/// let (device, g) = (Device::new()?, Bn254G1::GENERATOR);
/// let (a, b) = (Msm::new(&device.upload(&[g])?)?, Msm::new(&device.upload(&[-g])?)?);
/// let (a, b) = (&a, &b).start(&device.upload(&[Bn254Fr::from(5)])?)?;
/// assert_eq!(a.wait()?, -b.wait()?);
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub trait Msms<F>: Sealed {
    /// A [`PendingSum`] for each.
    type Pending;

    /// [`Msm::start`] for each, with one sort of the scalars.
    fn start(&self, scalars: &Column<F>) -> Result<Self::Pending>;
}

impl<C, const N: usize> Sealed for [&Msm<C>; N] {}

impl<C: Point, const N: usize> Msms<C::Multiplier> for [&Msm<C>; N] {
    type Pending = [PendingSum<C>; N];

    fn start(&self, scalars: &Column<C::Multiplier>) -> Result<Self::Pending> {
        self.iter().try_for_each(|msm| check_len(msm, scalars))?;
        let mut planes = record(&self.map(|msm| msm as &dyn Set), scalars)?.into_iter();
        let pending: Vec<_> =
            self.iter().map(|msm| msm.pending(scalars, &mut planes)).collect::<Result<_>>()?;
        Ok(pending.try_into().expect("there is one for each"))
    }
}

macro_rules! tuples {
    ($(($($curve:ident $index:tt)*))*) => {$(
        impl<$($curve),*> Sealed for ($(&Msm<$curve>,)*) {}

        impl<F: FieldElement, $($curve: Point<Multiplier = F>),*> Msms<F> for ($(&Msm<$curve>,)*) {
            type Pending = ($(PendingSum<$curve>,)*);

            fn start(&self, scalars: &Column<F>) -> Result<Self::Pending> {
                $(check_len(self.$index, scalars)?;)*
                let mut planes = record(&[$(self.$index),*], scalars)?.into_iter();
                Ok(($(self.$index.pending(scalars, &mut planes)?,)*))
            }
        }
    )*};
}

tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4));
