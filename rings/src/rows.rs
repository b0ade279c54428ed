//! Where a batch's rows lie, on each back end. An element of its storage is a whole polynomial.

use std::borrow::Cow;
use std::ops::Range;

use gpu_field_compute::Buffer;
use gpu_field_runtime::Result;
use gpu_field_runtime::algorithm::{MIN_TASK_LEN, Storage, zeros};
use gpu_field_templates::kernel::rns::Width;
use rayon::prelude::*;

use crate::Ring;

/// Residues as a device keeps them.
pub(crate) fn stored(residues: &[u64], width: Width) -> Result<Cow<'_, [u32]>> {
    if width == Width::Wide {
        return Ok(Cow::Borrowed(bytemuck::cast_slice(residues)));
    }
    let mut words = zeros::<u32>(residues.len())?;
    words
        .par_iter_mut()
        .zip(residues)
        .with_min_len(MIN_TASK_LEN)
        .for_each(|(word, &residue)| *word = residue as u32);
    Ok(Cow::Owned(words))
}

/// Which row.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub polynomial: usize,
    pub channel: usize,
}

/// A batch on the CPU back end. Unlike its storage, it can go to other threads in a browser too.
#[derive(Clone, Copy)]
pub(crate) struct HostRows<'a> {
    bytes: &'a [u8],
    ring: &'a Ring,
}

impl<'a> HostRows<'a> {
    pub fn new(storage: &'a Storage, ring: &'a Ring) -> Self {
        Self { bytes: storage.host_bytes(), ring }
    }

    /// A lone polynomial stands for each of a batch.
    pub fn row(self, Row { polynomial, channel }: Row) -> Cow<'a, [u64]> {
        let Self { bytes, ring } = self;
        let start = polynomial % (bytes.len() / ring.polynomial_bytes()) * ring.residues()
            + channel * ring.n();
        match ring.width() {
            Width::Narrow => bytemuck::cast_slice::<_, u32>(bytes)[start..][..ring.n()]
                .iter()
                .map(|&word| word.into())
                .collect(),
            Width::Wide => Cow::Borrowed(&bytemuck::cast_slice(bytes)[start..][..ring.n()]),
        }
    }
}

/// Changes every row on the CPU back end.
pub(crate) fn update_rows(
    storage: &mut Storage,
    ring: &Ring,
    update: impl Fn(Row, &mut [u64]) + Sync,
) {
    let (bytes, count) = (storage.host_bytes_mut(), ring.channel_count());
    let rows = bytes
        .par_chunks_mut(ring.polynomial_bytes() / count)
        .with_min_len(MIN_TASK_LEN.div_ceil(ring.n()));
    rows.enumerate().for_each_init(Vec::new, |residues, (index, bytes)| {
        let row = Row { polynomial: index / count, channel: index % count };
        if ring.width() == Width::Wide {
            return update(row, bytemuck::cast_slice_mut(bytes));
        }
        let words: &mut [u32] = bytemuck::cast_slice_mut(bytes);
        residues.clear();
        residues.extend(words.iter().map(|&word| u64::from(word)));
        update(row, residues);
        words.iter_mut().zip(&*residues).for_each(|(word, &residue)| *word = residue as u32);
    });
}

/// Cuts a result's polynomials on a GPU into runs that lie in one buffer of it, and in one of each operand.
pub(crate) fn runs(
    result: &Storage,
    operands: &[&Storage],
) -> impl Iterator<Item = Range<usize>> + use<> {
    let len = result.len();
    // Each of these is a power of two, or the whole length.
    let counts = operands
        .iter()
        .chain([&result])
        .filter(|one| one.len() == len)
        .filter_map(|one| one.chunks().first());
    let each = counts.map(|chunk| chunk.len).min().unwrap_or(1);
    (0..len).step_by(each).map(move |start| start..len.min(start + each))
}

/// Where a run lies.
pub(crate) struct Run<'a> {
    pub buffer: &'a Buffer,
    /// A `Place` of `modular.wgsl`.
    pub place: [u32; 2],
}

impl<'a> Run<'a> {
    /// A lone polynomial stands for each of a batch.
    pub fn new(storage: &'a Storage, ring: &Ring, run: &Range<usize>) -> Self {
        let step = if storage.len() == 1 { 0 } else { ring.residues() as u32 };
        let (buffer, position) = storage.locate(run.start % storage.len());
        Self { buffer, place: [position * step, step] }
    }
}
