//! Reads a result into the vector that held its input. New memory would take longer to touch than to fill.

use rayon::prelude::*;

use crate::field::plain;
use crate::{Column, Element, Result};

/// Makes `values` the column's elements. After an error it is as it was.
pub(super) fn overwrite<T: Element>(values: &mut Vec<T>, column: &Column<T>) -> Result<()> {
    let (device, old_len, len) = (column.device(), values.len(), column.len());
    let gpu = device.as_gpu().filter(|gpu| gpu.can_read_whole(len * size_of::<T>()));
    let Some(gpu) = gpu.filter(|_| values.try_reserve_exact(len.saturating_sub(old_len)).is_ok())
    else {
        return column.to_vec().map(|elements| *values = elements);
    };
    values.par_extend(rayon::iter::repeat_n(plain::zero::<T>(), len.saturating_sub(old_len)));
    let spans = column.storage.spans();
    let outcome =
        device.block("to_vec_async", gpu.read_whole(&spans, plain::bytes_mut(&mut values[..len])));
    values.truncate(if outcome.is_ok() { len } else { old_len });
    outcome
}
