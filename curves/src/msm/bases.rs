//! The bases on a GPU: a copy in the working form, and perhaps multiples of it.

use gpu_field_compute::{self as compute, Buffer, Origin, Recorder};
use gpu_field_runtime::algorithm::{Storage, flavour};
use gpu_field_runtime::{BigUint, Result};

use super::plan::{self, MAX_INDEX};
use super::windows::Windows;
use crate::columns::Scratch;
use crate::kernel::{BucketParameters, Buckets, ColumnParameters, Group};
use crate::launch::{Planes, buffer_len, on_threads, pieces, with_what_fits};
use crate::point::{Defect, Point, order};

pub(super) struct Bases {
    pub group: Group,
    /// With multiples there is one buffer, which has copy after copy.
    buffers: Vec<Buffer>,
    pub buffer_len: usize,
    pub len: usize,
    /// What the multiples were made for.
    pub windows: Option<Windows>,
}

/// The buffer that starts at this index.
#[derive(Hash)]
struct OffCurve(usize);

impl Origin for OffCurve {
    fn error(&self, code: u32) -> compute::Error {
        Defect::OffCurve.error(Some(self.0 + code as usize - 1)).into()
    }
}

impl Bases {
    /// The windows for the most copies that have room in `max_bytes` and in one binding, if that is more than one.
    fn windows_for<C: Point>(
        recorder: &Recorder,
        group: &Group,
        len: usize,
        max_bytes: u64,
    ) -> Option<Windows> {
        let points =
            (max_bytes.min(recorder.limits().binding_bytes) / group.point_bytes()).min(MAX_INDEX);
        let copies =
            u32::try_from(points.checked_div(len as u64)?).ok().filter(|&copies| copies > 1)?;
        Some(plan::windows(recorder.limits(), &[group], &order::<C>(), len, copies))
            .filter(|windows| windows.copies > 1)
    }

    pub fn new<C: Point>(
        recorder: &mut Recorder,
        points: &Storage,
        max_bytes: u64,
    ) -> Result<Self> {
        let (gpu, len, group) =
            (recorder.gpu(), points.len(), Group::of::<C>(flavour(recorder.limits())));
        let own_bytes = len as u64 * group.point_bytes();
        let (windows, buffers, scratch) = with_what_fits(
            max_bytes.checked_div(own_bytes).unwrap_or(0).clamp(1, 1024) as usize,
            |copies| {
                let windows =
                    Self::windows_for::<C>(recorder, &group, len, copies as u64 * own_bytes)
                        .filter(|_| points.chunks().len() == 1);
                let copies = windows.map_or(1, |windows| windows.copies.into());
                let sizes: Vec<u64> = points
                    .chunks()
                    .iter()
                    .map(|chunk| copies * chunk.len as u64 * group.point_bytes())
                    .collect();
                Ok((
                    windows,
                    gpu.allocate_all(&sizes)?,
                    windows.map(|_| Scratch::new(gpu, &group, len)).transpose()?,
                ))
            },
        )?;

        for (index, (chunk, buffer)) in points.chunks().iter().zip(&buffers).enumerate() {
            let (len, off_curve) =
                (chunk.len as u32, recorder.fault_word(OffCurve(index * points.chunks()[0].len))?);
            let dispatch = on_threads(
                recorder,
                &Buckets(group.clone()),
                "prepare",
                &BucketParameters { len, ..BucketParameters::ZERO },
                len,
            );
            dispatch
                .bind("points", &chunk.buffer)
                .bind("bases", buffer)
                .bind("off_curve", &off_curve)
                .work(group.work(len.into()));
        }
        if let Some((Windows { bits, rounds, copies, .. }, scratch)) = windows.zip(scratch) {
            let factor = Planes::single(gpu, &(BigUint::ONE << (bits * rounds)))?;
            for (copy, rows) in (1..copies as usize)
                .flat_map(|copy| pieces(len, scratch.len).map(move |rows| (copy, rows)))
            {
                let [from, to] =
                    [copy - 1, copy].map(|copy| (&buffers[0], (copy * len + rows.start) as u32));
                scratch.multiply(
                    recorder,
                    from,
                    &factor,
                    ColumnParameters {
                        bits: bits * rounds + 1,
                        is_working: true,
                        ..ColumnParameters::each(rows.len() as u32)
                    },
                );
                scratch.normalize(recorder, rows.len(), to, true);
            }
        }
        recorder.submit()?;
        Ok(Self { group, buffers, buffer_len: buffer_len(points), len, windows })
    }

    /// The buffer of a base's first copy, and its position there.
    pub fn locate(&self, index: usize) -> (&Buffer, u32) {
        (&self.buffers[index / self.buffer_len], (index % self.buffer_len) as u32)
    }

    pub fn bytes(&self) -> u64 {
        self.len as u64
            * self.group.point_bytes()
            * self.windows.map_or(1, |windows| windows.copies.into())
    }
}
