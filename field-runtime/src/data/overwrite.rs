//! Reads a result into the vector that held its input. New memory would take longer to touch than to fill.

use gpu_field_compute::Waiting;
use rayon::prelude::*;

use crate::field::plain;
use crate::{Columns, Result};

/// Makes `values` the data's elements. After an error it is as it was.
pub fn overwrite<D: Columns>(values: &mut Vec<D::Element>, data: &D) -> Result<()> {
    let storage = data.raw().0;
    let (device, old_len, len) = (storage.device(), values.len(), storage.len());
    let guard =
        device.guard().filter(|guard| guard.gpu().can_read_whole(len * storage.element_bytes()));
    let Some(guard) =
        guard.filter(|_| values.try_reserve_exact(len.saturating_sub(old_len)).is_ok())
    else {
        let mut elements = plain::zeros(len)?;
        device.block(
            "to_vec_async",
            storage.read(plain::bytes_mut(&mut elements), Waiting::Blocking),
        )?;
        *values = elements;
        return Ok(());
    };
    values.par_extend(rayon::iter::repeat_n(
        plain::zero::<D::Element>(),
        len.saturating_sub(old_len),
    ));
    let outcome = device.block("to_vec_async", async {
        guard.spot_checks.settle(guard.gpu(), Waiting::Blocking).await?;
        Ok(guard.gpu().read_whole(&storage.ranges(), plain::bytes_mut(&mut values[..len])).await?)
    });
    values.truncate(if outcome.is_ok() { len } else { old_len });
    outcome
}
