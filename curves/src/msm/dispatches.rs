//! Records an MSM. Each batch is sorted once, and then summed over each set of bases.

use std::ops::Range;

use gpu_field_compute::{Buffer, Gpu, Recorder};
use gpu_field_runtime::Result;
use gpu_field_runtime::algorithm::{Description, Storage};
use gpu_field_templates::kernel::{WORKGROUP_SIZE, divisor};

use super::bases::Bases;
use super::plan::{Job, MAX_ENTRIES, MIN_SLICE_BITS, Plan, SLICE_BYTES};
use super::windows::Windows;
use crate::kernel::{
    BucketParameters, Buckets, MAX_SLICE_BITS, SORT_THREAD_LEN, Sort, SortParameters,
};
use crate::launch::{Fold, Planes, on_threads, pieces, with_what_fits};

const TILE_LEN: u32 = SORT_THREAD_LEN * WORKGROUP_SIZE;
/// A digit's, in the units of `Dispatch::work`. It waits for memory.
const SORT_WORK: u64 = 128;
/// Each band reads its round's digits again.
const MAX_BAND_BITS: u32 = 2;

/// The buffers of the largest batch. `sort.wgsl` and `buckets.wgsl` describe them.
struct Workspace {
    plan: Plan,
    integers: Planes,
    cursors: Buffer,
    totals: Buffer,
    entries: Buffer,
    heads: Buffer,
    slices: Buffer,
    sums: Buffer,
}

/// Some rounds of a piece.
struct Batch {
    rows: Range<usize>,
    rounds: Range<usize>,
    buckets: u32,
    entries: usize,
    slices: u32,
}

/// Returns, for each set, what [`super::host::finish`] takes. There is at least one scalar.
pub(super) fn record(
    recorder: &mut Recorder,
    sets: &[&Bases],
    field: &Description,
    scalars: &Storage,
) -> Result<(Windows, Vec<Storage>)> {
    let (gpu, groups) = (recorder.gpu(), sets.iter().map(|set| &set.group).collect::<Vec<_>>());
    // Every set starts with its plain bases, so those serve where the multiples differ.
    let windows = sets[0].windows.filter(|_| {
        sets.iter().all(|set| (set.windows, set.len) == (sets[0].windows, sets[0].len))
    });
    let buffer_len = sets.iter().map(|set| set.buffer_len).fold(usize::MAX, usize::min);
    let job = Job {
        groups: &groups,
        order: field.spec().modulus(),
        len: scalars.len(),
        buffer_len,
        windows,
    };
    let (workspace, results) =
        with_what_fits(MAX_ENTRIES.max(scalars.len().min(2 * MAX_ENTRIES)), |max_entries| {
            let plan = Plan::new(gpu.limits(), job, max_entries);
            let planes = scalars.len().div_ceil(plan.piece_len) * plan.planes();
            let results = groups.iter().map(|group| {
                Storage::new(scalars.device(), planes, 2 * group.point_bytes() as usize)
            });
            Ok((Workspace::new(gpu, plan)?, results.collect::<Result<Vec<_>>>()?))
        })?;

    let (plan, windows) = (workspace.plan, workspace.plan.windows);
    for (piece, rows) in pieces(scalars.len(), plan.piece_len).enumerate() {
        workspace.integers.record(recorder, field, scalars, rows.clone(), &windows.offset());
        for rounds in pieces(windows.rounds as usize, plan.batch_rounds as usize) {
            let (entries, first_plane) = (
                plan.entries(rows.len(), rounds.len() as u32),
                piece * plan.planes() + rounds.start * windows.bits as usize,
            );
            let batch = Batch {
                buckets: (rounds.len() * windows.buckets()) as u32,
                entries,
                slices: plan.slices(entries) as u32,
                rows: rows.clone(),
                rounds,
            };
            workspace.sort(recorder, &batch, sets[0].len);
            for (set, results) in sets.iter().zip(&results) {
                workspace.accumulate(recorder, &batch, set);
                workspace.reduce(recorder, &batch, set, results, first_plane);
            }
        }
    }
    Ok((windows, results))
}

impl Workspace {
    fn new(gpu: &Gpu, plan: Plan) -> Result<Self> {
        let entries = plan.entries(plan.piece_len, plan.batch_rounds);
        let (buckets, slices) = (
            u64::from(plan.batch_rounds) * plan.windows.buckets() as u64,
            plan.slices(entries) as u64,
        );
        Ok(Self {
            plan,
            sums: gpu.allocate((buckets + slices) * plan.sum_bytes)?,
            entries: gpu.allocate(4 * entries as u64)?,
            integers: Planes::new(
                gpu,
                plan.piece_len,
                (plan.windows.count * plan.windows.bits).into(),
            )?,
            cursors: gpu.allocate(4 * buckets)?,
            heads: gpu.allocate(4 * buckets)?,
            totals: gpu.allocate(4 * (1 + buckets.div_ceil(TILE_LEN.into())))?,
            slices: gpu.allocate(slices * SLICE_BYTES)?,
        })
    }

    fn sort(&self, recorder: &mut Recorder, batch: &Batch, copy_len: usize) {
        let (Windows { bits, count, copies, rounds }, len) =
            (self.plan.windows, batch.rows.len() as u32);
        let band_len = recorder.limits().card.scattered_bytes as usize / 4;
        let bands = self.plan.entries(batch.rows.len(), 1).div_ceil(band_len);
        let max_band_bits = bands.next_power_of_two().ilog2().min(MAX_BAND_BITS).min(bits - 1);
        let parameters = SortParameters {
            len,
            plane_len: self.integers.plane_len as u32,
            planes: self.integers.count as u32,
            window_bits: bits,
            windows: count,
            rounds,
            first_round: batch.rounds.start as u32,
            copy_len: copy_len as u32,
            tiles: divisor(len.div_ceil(TILE_LEN)),
            copies: divisor(copies),
            buckets: batch.buckets,
            max_slices: batch.slices,
            min_slice_bits: MIN_SLICE_BITS,
            max_band_bits,
            band_entries: (band_len * batch.rounds.len()).try_into().unwrap_or(u32::MAX),
        };
        let (digit_tiles, bucket_tiles) = (
            len.div_ceil(TILE_LEN) * copies * batch.rounds.len() as u32,
            batch.buckets.div_ceil(TILE_LEN),
        );
        let steps = [
            ("count", digit_tiles, batch.entries),
            ("total", bucket_tiles, batch.buckets as usize),
            ("spread", bucket_tiles, batch.buckets as usize),
            ("scatter", digit_tiles << max_band_bits, batch.entries << max_band_bits),
            (
                "mark",
                batch.buckets.max(batch.slices).div_ceil(WORKGROUP_SIZE),
                (batch.buckets + 16 * batch.slices) as usize,
            ),
        ];
        recorder.clear(self.cursors.range(0..4 * u64::from(batch.buckets)));
        for (name, workgroups, items) in steps {
            let entry = recorder.entry_point(&Sort, name);
            let dispatch = recorder
                .dispatch_entry(&entry, &parameters, workgroups)
                .work(SORT_WORK * items as u64);
            // An entry point takes only those that it uses.
            dispatch
                .bind("cursors", &self.cursors)
                .bind("positions", &self.cursors)
                .bind("integers", &self.integers.buffer)
                .bind("totals", &self.totals)
                .bind("entry_count", &self.totals);
            dispatch
                .bind("entries", &self.entries)
                .bind("heads", &self.heads)
                .bind("slices", &self.slices);
        }
    }

    /// Leaves each bucket's sum in its place.
    fn accumulate(&self, recorder: &mut Recorder, batch: &Batch, bases: &Bases) {
        let (kernel, (points, first_point), len) =
            (Buckets(bases.group.clone()), bases.locate(batch.rows.start), batch.slices);
        let parameters = || BucketParameters {
            len,
            first_point,
            buckets: batch.buckets,
            ..BucketParameters::ZERO
        };
        recorder.clear(
            self.sums.range(0..u64::from(batch.buckets) * bases.group.sum_bytes(recorder.limits())),
        );
        // A slice's length is rounded up to a power of two.
        let additions = (2 * batch.entries as u64).min(u64::from(len) << MAX_SLICE_BITS);
        let dispatch = on_threads(recorder, &kernel, "accumulate", &parameters(), len)
            .work(bases.group.work(additions));
        dispatch
            .bind("sums", &self.sums)
            .bind("points", points)
            .bind("entries", &self.entries)
            .bind("heads", &self.heads)
            .bind("slices", &self.slices);

        let most_parts = (self.plan.entries(batch.rows.len(), 1).div_ceil(1 << MIN_SLICE_BITS) + 1)
            .min(len as usize);
        for level in 0..most_parts.next_power_of_two().ilog2().div_ceil(2) {
            let parameters = BucketParameters { level, is_merge: true, ..parameters() };
            let work = bases.group.work((3 * u64::from(len)) >> level);
            on_threads(recorder, &kernel, "combine", &parameters, len)
                .bind("sums", &self.sums)
                .bind("slices", &self.slices)
                .work(work);
        }
    }

    fn reduce(
        &self,
        recorder: &mut Recorder,
        batch: &Batch,
        Bases { group, .. }: &Bases,
        results: &Storage,
        first: usize,
    ) {
        let (bits, rounds) = (self.plan.windows.bits, batch.rounds.len() as u32);
        for level in 0..bits - 1 {
            Fold { bucket_bits: bits - 1, level, rounds, rows: level + 1 }.record(
                recorder,
                group,
                &self.sums,
                &self.slices,
            );
        }
        for planes in results.within_buffers(first..first + (rounds * bits) as usize) {
            let ((buffer, first_result), len) = (results.locate(planes.start), planes.len() as u32);
            let parameters = BucketParameters {
                len,
                first_result,
                first_plane: (planes.start - first) as u32,
                bucket_bits: bits - 1,
                round_planes: divisor(bits),
                ..BucketParameters::ZERO
            };
            on_threads(recorder, &Buckets(group.clone()), "collect", &parameters, len)
                .bind("folded", &self.sums)
                .bind("planes", buffer)
                .work(group.work(len.into()));
        }
    }
}
