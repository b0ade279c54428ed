//! Multi-scalar multiplication, by Pippenger's buckets.

mod bases;
mod dispatches;
mod host;
mod pending;
mod plan;
mod self_test;
mod together;
mod windows;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Mutex;

use gpu_field_compute::{Recorder, lock};
use gpu_field_runtime::algorithm::flavour;
use gpu_field_runtime::{Column, Device, Error, Result};

use self::bases::Bases;
pub use self::pending::PendingSum;
use self::self_test::MsmTest;
pub use self::together::Msms;
pub use self::windows::Windows;
use crate::columns::{Operation, PointsTest, first_off_curve};
use crate::kernel::Group;
use crate::launch::storage;
use crate::point::{Defect, Point, order};

/// The sum of some bases, each times its scalar. Make it once, and run it often, from any thread.
///
/// ```
/// use gpu_field::curves::Bn254G1;
/// use gpu_field::fields::Bn254Fr;
/// use gpu_field::prelude::*;
///
/// let (device, g) = (Device::new()?, Bn254G1::GENERATOR);
/// let msm = Msm::new(&device.upload(&[g, g + g])?)?;
/// let sum = msm.run(&device.upload(&[5, 1].map(Bn254Fr::from))?)?;
/// assert_eq!(sum, g * Bn254Fr::from(7));
/// # Ok::<(), gpu_field::Error>(())
/// ```
pub struct Msm<C> {
    device: Device,
    len: usize,
    held: Held<C>,
}

enum Held<C> {
    Host(Vec<C>),
    /// A device that verifies has the bases on the host too, until the first run.
    Gpu {
        bases: Bases,
        unverified: Mutex<Option<Vec<C>>>,
    },
}

impl<C: Point> Msm<C> {
    /// Keeps a copy of the bases, on their device. If one is off the curve, this or each run is an error.
    pub fn new(bases: &Column<C>) -> Result<Self> {
        Self::with_multiples(bases, 0)
    }

    /// The same with multiples of the bases, which make each run faster. All of them take at most `max_bytes`, and less
    /// where the device has no room for that, or no gain from it.
    pub fn with_multiples(bases: &Column<C>, max_bytes: usize) -> Result<Self> {
        let (device, len) = (bases.device().clone(), bases.len());
        let _span = tracing::debug_span!("msm_new", len).entered();
        if max_bytes / 2 >= len * size_of::<C>() && len > 0 {
            device.tested(&PointsTest::<C>::new(Operation::Multiples))?;
        }
        let held = match device.tested(&MsmTest::<C>(PhantomData))? {
            Some(gpu) => {
                let unverified = Mutex::new(device.verifies().then(|| bases.to_vec()).transpose()?);
                Held::Gpu {
                    bases: Bases::new::<C>(
                        &mut Recorder::new(gpu),
                        storage(bases),
                        max_bytes as u64,
                    )?,
                    unverified,
                }
            }
            None => {
                let bases = bases.to_vec()?;
                first_off_curve(&bases).map_or(Ok(Held::Host(bases)), |index| {
                    Err(Defect::OffCurve.error(Some(index)))
                })?
            }
        };
        Ok(Self { device, len, held })
    }

    /// The count of bases.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that holds them.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The memory that they take there, with their multiples.
    pub fn bytes(&self) -> usize {
        match &self.held {
            Held::Host(bases) => size_of_val(&bases[..]),
            Held::Gpu { bases, .. } => bases.bytes() as usize,
        }
    }

    /// The sum, with a scalar for each base. It waits.
    pub fn run(&self, scalars: &Column<C::Multiplier>) -> Result<C> {
        self.device.block("run_async", async { self.start(scalars)?.wait() })
    }

    /// [`Msm::run`] without blocking.
    pub async fn run_async(&self, scalars: &Column<C::Multiplier>) -> Result<C> {
        self.start(scalars)?.wait_async().await
    }

    /// The sum over the first bases, with a scalar for each of those.
    pub fn run_prefix(&self, scalars: &Column<C::Multiplier>) -> Result<C> {
        self.device.block("run_prefix_async", async { self.start_prefix(scalars)?.wait() })
    }

    /// [`Msm::run_prefix`] without blocking.
    pub async fn run_prefix_async(&self, scalars: &Column<C::Multiplier>) -> Result<C> {
        self.start_prefix(scalars)?.wait_async().await
    }

    /// Queues [`Msm::run`], so that several columns of scalars can run before the first wait.
    pub fn start(&self, scalars: &Column<C::Multiplier>) -> Result<PendingSum<C>> {
        [self].start(scalars).map(|[pending]| pending)
    }

    /// Queues [`Msm::run_prefix`].
    pub fn start_prefix(&self, scalars: &Column<C::Multiplier>) -> Result<PendingSum<C>> {
        if scalars.len() > self.len {
            Error::check_len(self.len, scalars.len(), "there are more scalars than bases")?;
        }
        let planes = together::record(&[self], scalars)?;
        self.pending(scalars, &mut planes.into_iter())
    }
}

impl<C> fmt::Debug for Msm<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Msm").field("len", &self.len).field("device", &self.device).finish()
    }
}

impl<C: Point> Msm<C> {
    /// Takes this one's planes from those that [`together::record`] gave, which are none on the host or for no scalars.
    fn pending(
        &self,
        scalars: &Column<C::Multiplier>,
        planes: &mut together::Planes,
    ) -> Result<PendingSum<C>> {
        let on_host = |bases: &[C]| Ok::<_, Error>(host::msm(bases, &scalars.to_vec()?));
        Ok(PendingSum(match (&self.held, planes.next()) {
            (Held::Host(bases), _) => pending::State::Known(on_host(bases)?),
            (_, None) => pending::State::Known(crate::point::identity()),
            (Held::Gpu { unverified, .. }, Some((windows, planes))) => {
                let bases = lock(unverified).take();
                pending::State::Queued {
                    windows,
                    planes,
                    expected: bases.as_deref().map(on_host).transpose()?,
                }
            }
        }))
    }
}

/// Those of a sum that runs in one piece and has no multiples, for tests.
pub fn windows_of<C: Point>(device: &Device, len: usize) -> Windows {
    match device.recorder() {
        Ok(gpu) => plan::windows(
            gpu.limits(),
            &[&Group::of::<C>(flavour(gpu.limits()))],
            &order::<C>(),
            len,
            1,
        ),
        Err(_) => host::windows(&order::<C>(), len),
    }
}
