//! A GPU's operations on points, a piece of the rows at a time.

use gpu_field_compute::{Buffer, Dispatch, Gpu, Recorder};
use gpu_field_runtime::algorithm::{Computable, Storage, flavour, per_binding};
use gpu_field_runtime::{BigUint, Result};

use crate::kernel::{ColumnParameters, Columns, Group};
use crate::launch::{Fold, Planes, buffer_len, floor_power, on_threads, pieces, with_what_fits};
use crate::point::{Point, may_have_cofactor, order};

const MAX_PIECE_LEN: usize = 1 << 20;
/// The threads that fill a large GPU.
const FULL_THREADS: usize = 1 << 16;
/// The points that one thread adds in a dispatch.
const MAX_THREAD_LEN: usize = 256;
/// An inverse, in additions.
const INVERSE_COST: u64 = 40;
/// A larger table falls out of the cache.
const MAX_TABLE_BYTES: u64 = 32 << 20;

/// A buffer, and a position in it.
pub(crate) type Start<'a> = (&'a Buffer, u32);

/// The sums of one piece, on their way to being points.
pub(crate) struct Scratch {
    group: Group,
    sums: Buffer,
    products: Buffer,
    /// A power of two, so that a piece lies in one buffer of each column.
    pub len: usize,
}

impl Scratch {
    /// For pieces of up to `wanted` points, rounded up.
    pub fn new(gpu: &Gpu, group: &Group, wanted: usize) -> Result<Self> {
        Self::beside(gpu, group, wanted, |_| Ok(())).map(|(scratch, ())| scratch)
    }

    /// With what else a piece needs, whose rows are smaller than the sums.
    fn beside<T>(
        gpu: &Gpu,
        group: &Group,
        wanted: usize,
        other: impl Fn(usize) -> Result<T>,
    ) -> Result<(Self, T)> {
        let limits = gpu.limits();
        let fitting = per_binding(limits, "a sum of points", group.sum_bytes(limits) as usize)?;
        with_what_fits(wanted.min(MAX_PIECE_LEN).next_power_of_two().min(fitting), |len| {
            let (sums, products) = (
                gpu.allocate(len as u64 * group.sum_bytes(limits))?,
                gpu.allocate(len as u64 * group.limb_bytes(limits))?,
            );
            Ok((Self { group: group.clone(), sums, products, len }, other(len)?))
        })
    }

    fn of<C: Point>(gpu: &Gpu, wanted: usize) -> Result<Self> {
        Self::new(gpu, &Group::of::<C>(flavour(gpu.limits())), wanted)
    }

    /// With room for each row's integer.
    fn with_planes<C: Point>(gpu: &Gpu, wanted: usize) -> Result<(Self, Planes)> {
        let bits = order::<C>().bits();
        let wanted = wanted.min(floor_power(gpu.limits().binding_bytes / (4 * bits.div_ceil(32))));
        Self::beside(gpu, &Group::of::<C>(flavour(gpu.limits())), wanted, |len| {
            Planes::new(gpu, len, bits)
        })
    }

    /// An entry point that does so many additions for each point.
    fn dispatch<'r>(
        &self,
        recorder: &'r mut Recorder,
        entry: &str,
        parameters: ColumnParameters,
        additions: u64,
    ) -> &'r mut Dispatch {
        let work = self.group.work(additions * u64::from(parameters.len));
        on_threads(recorder, &Columns(self.group.clone()), entry, &parameters, parameters.threads)
            .bind("sums", &self.sums)
            .bind("finished", &self.sums)
            .work(work)
    }

    /// `parameters` say how the points and the integers are read.
    pub fn multiply(
        &self,
        recorder: &mut Recorder,
        (points, first_point): Start,
        integers: &Planes,
        parameters: ColumnParameters,
    ) {
        let parameters =
            ColumnParameters { first_point, plane_len: integers.plane_len as u32, ..parameters };
        let additions = 2 * u64::from(parameters.bits);
        self.dispatch(recorder, "multiply", parameters, additions)
            .bind("points", points)
            .bind("integers", &integers.buffer);
    }

    /// Writes the first sums as points.
    pub fn normalize(
        &self,
        recorder: &mut Recorder,
        len: usize,
        (results, first_result): Start,
        is_working: bool,
    ) {
        let threads = len.min(FULL_THREADS) as u32;
        let parameters = ColumnParameters {
            threads,
            first_result,
            is_working,
            ..ColumnParameters::each(len as u32)
        };
        let additions = 1 + INVERSE_COST * u64::from(threads) / len as u64;
        self.dispatch(recorder, "normalize_sums", parameters, additions)
            .bind("products", &self.products)
            .bind("results", results);
    }
}

pub(super) fn neg<C: Point>(recorder: &mut Recorder, points: &Storage, results: &Storage) {
    let kernel = Columns(Group::of::<C>(flavour(recorder.limits())));
    for (points, results) in points.chunks().iter().zip(results.chunks()) {
        let len = points.len as u32;
        let dispatch = on_threads(recorder, &kernel, "neg", &ColumnParameters::each(len), len);
        dispatch
            .bind("points", &points.buffer)
            .bind("results", &results.buffer)
            .work(kernel.0.work(len.into()) / 8);
    }
}

pub(super) fn add<C: Point>(
    recorder: &mut Recorder,
    operands: [&Storage; 2],
    is_negated: bool,
    results: &Storage,
) -> Result<()> {
    let scratch = Scratch::of::<C>(recorder.gpu(), results.len().min(buffer_len(results)))?;
    for rows in pieces(results.len(), scratch.len) {
        let [(points, first_point), (others, first_other)] =
            operands.map(|operand| operand.locate(rows.start));
        let parameters = ColumnParameters {
            first_point,
            first_other,
            is_negated,
            ..ColumnParameters::each(rows.len() as u32)
        };
        scratch
            .dispatch(recorder, "add", parameters, 1)
            .bind("points", points)
            .bind("others", others);
        scratch.normalize(recorder, rows.len(), results.locate(rows.start), false);
    }
    Ok(())
}

/// A step of 0 takes the first point for all.
pub(super) fn mul<C: Point>(
    recorder: &mut Recorder,
    points: &Storage,
    point_step: u32,
    scalars: &Storage,
    results: &Storage,
) -> Result<()> {
    let (scratch, planes) =
        Scratch::with_planes::<C>(recorder.gpu(), results.len().min(buffer_len(results)))?;
    for rows in pieces(results.len(), scratch.len) {
        planes.record(
            recorder,
            &C::Multiplier::description(),
            scalars,
            rows.clone(),
            &BigUint::ZERO,
        );
        let parameters = ColumnParameters {
            point_step,
            integer_step: 1,
            bits: order::<C>().bits() as u32,
            ..ColumnParameters::each(rows.len() as u32)
        };
        scratch.multiply(
            recorder,
            points.locate(rows.start * point_step as usize),
            &planes,
            parameters,
        );
        scratch.normalize(recorder, rows.len(), results.locate(rows.start), false);
    }
    Ok(())
}

/// The window of a table of one base's multiples, for so many scalars, unless none fits.
pub(super) fn table_window_bits(scalars: usize, bits: u32, max_entries: u64) -> Option<u32> {
    let windows = |width: u32| u64::from(bits.div_ceil(width));
    // A GPU makes each entry on its own, by doubling.
    let cost = |&width: &u32| windows(width) * (scalars as u64 + (u64::from(bits) << width) / 2);
    (1..=16).filter(|&width| windows(width) << width <= max_entries).min_by_key(cost)
}

pub(super) fn multiples<C: Point>(
    recorder: &mut Recorder,
    base: &Storage,
    scalars: &Storage,
    results: &Storage,
) -> Result<()> {
    let (gpu, bits) = (recorder.gpu(), order::<C>().bits() as u32);
    let max_entries = MAX_TABLE_BYTES.min(gpu.limits().binding_bytes) / size_of::<C>() as u64;
    let Some(window_bits) = table_window_bits(scalars.len(), bits, max_entries) else {
        return mul::<C>(recorder, base, 0, scalars, results);
    };
    let entries = (bits.div_ceil(window_bits) as usize) << window_bits;
    let table = gpu.allocate((entries * size_of::<C>()) as u64)?;
    let (scratch, planes) =
        Scratch::with_planes::<C>(gpu, results.len().max(entries).min(buffer_len(results)))?;
    for rows in pieces(entries, scratch.len) {
        let integer = |entry: usize| {
            (BigUint::from(entry % (1 << window_bits))
                << ((entry >> window_bits) * window_bits as usize))
                .to_u32_digits()
        };
        let integers: Vec<Vec<u32>> = rows.clone().map(integer).collect();
        // An entry past the scalars' bits is never read.
        let words: Vec<u32> = (0..planes.count)
            .flat_map(|plane| {
                integers.iter().map(move |words| words.get(plane).copied().unwrap_or(0))
            })
            .collect();
        let integers =
            Planes { buffer: gpu.upload(&words)?, plane_len: rows.len(), count: planes.count };
        let parameters = ColumnParameters {
            point_step: 0,
            integer_step: 1,
            bits,
            ..ColumnParameters::each(rows.len() as u32)
        };
        scratch.multiply(recorder, base.locate(0), &integers, parameters);
        scratch.normalize(recorder, rows.len(), (&table, rows.start as u32), true);
    }
    for rows in pieces(results.len(), scratch.len) {
        planes.record(
            recorder,
            &C::Multiplier::description(),
            scalars,
            rows.clone(),
            &BigUint::ZERO,
        );
        let parameters = ColumnParameters {
            bits,
            window_bits,
            plane_len: planes.plane_len as u32,
            integer_step: 1,
            ..ColumnParameters::each(rows.len() as u32)
        };
        scratch
            .dispatch(recorder, "look_up", parameters, bits.div_ceil(window_bits).into())
            .bind("points", &table)
            .bind("integers", &planes.buffer);
        scratch.normalize(recorder, rows.len(), results.locate(rows.start), false);
    }
    Ok(())
}

pub(super) fn sum<C: Point>(
    recorder: &mut Recorder,
    points: &Storage,
    total: &Storage,
) -> Result<()> {
    let scratch =
        Scratch::of::<C>(recorder.gpu(), points.len().div_ceil(2).clamp(4, FULL_THREADS))?;
    recorder.clear(&scratch.sums);
    for rows in pieces(points.len(), buffer_len(points).min(scratch.len * MAX_THREAD_LEN)) {
        let (buffer, first_point) = points.locate(rows.start);
        let parameters = ColumnParameters {
            threads: scratch.len as u32,
            first_point,
            ..ColumnParameters::each(rows.len() as u32)
        };
        scratch.dispatch(recorder, "gather", parameters, 1).bind("points", buffer);
    }
    let bucket_bits = scratch.len.ilog2();
    for level in 0..bucket_bits {
        Fold { bucket_bits, level, rounds: 1, rows: 1 }.record(
            recorder,
            &scratch.group,
            &scratch.sums,
            &scratch.products,
        );
    }
    scratch.normalize(recorder, 1, total.locate(0), false);
    Ok(())
}

pub(super) fn check<C: Point>(
    recorder: &mut Recorder,
    points: &Storage,
    defects: &Storage,
) -> Result<()> {
    let (gpu, defects) = (recorder.gpu(), defects.locate(0).0);
    let (scratch, integer) = (
        Scratch::of::<C>(gpu, points.len().min(buffer_len(points)))?,
        Planes::single(gpu, &order::<C>())?,
    );
    for rows in pieces(points.len(), scratch.len) {
        let (buffer, first_point) = points.locate(rows.start);
        let parameters = || ColumnParameters {
            first_point,
            first_other: (points.len() - rows.start) as u32,
            bits: order::<C>().bits() as u32,
            ..ColumnParameters::each(rows.len() as u32)
        };
        scratch
            .dispatch(recorder, "check_curve", parameters(), 1)
            .bind("points", buffer)
            .bind("defects", defects);
        if may_have_cofactor::<C>() {
            scratch.multiply(recorder, (buffer, first_point), &integer, parameters());
            scratch.dispatch(recorder, "check_order", parameters(), 1).bind("defects", defects);
        }
    }
    Ok(())
}
