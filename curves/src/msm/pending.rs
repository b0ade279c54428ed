//! An MSM's result while its work is queued.

use std::fmt;

use gpu_field_compute::Waiting;
use gpu_field_runtime::algorithm::{Storage, from_stored};
use gpu_field_runtime::{Error, Result};

use super::host;
use super::windows::Windows;
use crate::point::Point;
use crate::xyzz::Xyzz;

/// The sum of an MSM that has been started.
#[must_use = "`wait` gives the sum"]
pub struct PendingSum<C>(pub(super) State<C>);

pub(super) enum State<C> {
    Known(C),
    Queued { windows: Windows, planes: Storage, expected: Option<C> },
}

impl<C: Point> PendingSum<C> {
    /// Waits for the work that is queued, and gives the sum.
    pub fn wait(self) -> Result<C> {
        match &self.0 {
            State::Known(sum) => Ok(*sum),
            State::Queued { planes, .. } => {
                planes.device().clone().block("wait_async", self.read(Waiting::Blocking))
            }
        }
    }

    /// [`PendingSum::wait`] without blocking.
    pub async fn wait_async(self) -> Result<C> {
        self.read(Waiting::Async).await
    }

    #[expect(unsafe_code, reason = "storage has no type")]
    pub(super) async fn read(self, waiting: Waiting) -> Result<C> {
        let (windows, planes, expected) = match self.0 {
            State::Known(sum) => return Ok(sum),
            State::Queued { windows, planes, expected } => (windows, planes, expected),
        };
        let mut words = vec![0u32; planes.len() * planes.element_bytes() / 4];
        planes.read(bytemuck::cast_slice_mut(&mut words), waiting).await?;
        // SAFETY: the kernel stores reduced coordinates.
        let sums: Vec<[C::Coordinate; 4]> = words
            .chunks(planes.element_bytes() / 4)
            .map(|words| unsafe { from_stored(words) })
            .collect();
        let sum: C = host::finish(windows, &sums).to_affine();
        // The bases are on the curve, so nearly any wrong word on the way takes the sum off it.
        let mismatch = match expected {
            _ if !Xyzz::from(sum).is_on_curve() => "an MSM's sum is off the curve",
            Some(expected) if sum != expected => "an MSM's sum differs",
            _ => return Ok(sum),
        };
        Err(Error::verification(planes.device(), mismatch.to_owned()))
    }
}

impl<C> fmt::Debug for PendingSum<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PendingSum").finish_non_exhaustive()
    }
}
