//! Divides a product of a matrix and a vector among workgroups and their threads.

use gpu_field_templates::kernel::contraction::WorkgroupShape;

/// The workgroups that fill a large GPU.
const FULL_GROUPS: usize = 1024;
/// The terms of one output that a thread takes. Fewer are not worth a lane, or a split.
const MIN_LANE_TERMS: usize = 16;
const MIN_SPLIT_TERMS: usize = 64;
const MAX_TERMS: usize = 1024;

/// One dispatch of `contraction.wgsl`.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// The threads of a workgroup that share each output's terms, a power of two.
    pub lanes: usize,
    /// The sets of such threads in a workgroup.
    pub places: usize,
    /// The workgroups that share the outputs.
    pub tiles: usize,
    /// The workgroups that share each output's terms. Another dispatch sums their results.
    pub splits: usize,
}

impl Tiling {
    /// Neighbouring threads read neighbouring values, which are one output's terms if `is_along_terms`.
    pub fn new(shape: WorkgroupShape, outputs: usize, terms: usize, is_along_terms: bool) -> Self {
        let (threads, thread_outputs) = (shape.threads as usize, shape.thread_outputs as usize);
        let lanes = match is_along_terms {
            true => (terms / MIN_LANE_TERMS).next_power_of_two().min(threads),
            false => threads / outputs.div_ceil(thread_outputs).next_power_of_two().min(threads),
        };
        let places = threads / lanes;
        let tiles = outputs.div_ceil(places * thread_outputs);
        let splits = (FULL_GROUPS / tiles)
            .min(terms / (lanes * MIN_SPLIT_TERMS))
            .max(terms.div_ceil(lanes * MAX_TERMS));
        Self { lanes, places, tiles, splits }
    }
}
