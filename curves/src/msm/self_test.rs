//! Holds a small MSM, which runs every pipeline of a large one, against plain multiples on the host.

use std::any::{TypeId, type_name};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use gpu_field_runtime::algorithm::{SelfTest, TEST_WAITING};
use gpu_field_runtime::{Device, Error, Result};

use super::Msm;
use crate::point::{Integers, Point};
use crate::samples;
use crate::xyzz::Xyzz;

/// Enough for a bucket to span slices.
const REPEATS: usize = 9;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct MsmTest<C>(pub PhantomData<C>);

impl<C: Point> Hash for MsmTest<C> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        TypeId::of::<C>().hash(state);
    }
}

impl<C: Point> SelfTest for MsmTest<C> {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let (points, scalars, integers) =
            (samples::points::<C>(), samples::scalars::<C>(), Integers::new());
        let once = points
            .iter()
            .zip(scalars)
            .map(|(&point, k)| Xyzz::multiple(point, &integers.words(k)))
            .fold(Xyzz::identity(), Xyzz::add);
        let expected = Xyzz::multiple(once.to_affine(), &[REPEATS as u32]).to_affine();
        let msm = Msm::new(&probe.upload(&points.repeat(REPEATS))?)?;
        Ok(match msm.start(&probe.upload(&scalars.repeat(REPEATS))?)?.read(TEST_WAITING).await {
            Ok(found) => (found != expected).then(|| {
                format!("an MSM on {} gave {found:?}, and not {expected:?}", type_name::<C>())
            }),
            Err(error @ (Error::Verification { .. } | Error::NotOnCurve { .. })) => {
                Some(format!("on {}: {error}", type_name::<C>()))
            }
            Err(error) => return Err(error),
        })
    }
}
