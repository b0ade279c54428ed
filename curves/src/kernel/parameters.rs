//! The kernels' uniforms, which the WGSL describes. Only this crate can make one.

use gpu_field_compute::parameters;

/// The words of an integer that a scalar is offset by: a modulus's, and more to fill a vector.
pub(crate) const OFFSET_WORDS: usize = 36;

parameters! {
    pub struct RecodeParameters {
        pub(crate) len: u32,
        pub(crate) first_scalar: u32,
        pub(crate) first_integer: u32,
        pub(crate) plane_len: u32,
        pub(crate) planes: u32,
        pub(crate) offset: [u32; OFFSET_WORDS],
    }

    pub struct SortParameters {
        pub(crate) len: u32,
        pub(crate) plane_len: u32,
        pub(crate) planes: u32,
        pub(crate) window_bits: u32,
        pub(crate) windows: u32,
        pub(crate) rounds: u32,
        pub(crate) first_round: u32,
        pub(crate) copy_len: u32,
        pub(crate) tiles: [u32; 2],
        pub(crate) copies: [u32; 2],
        pub(crate) buckets: u32,
        pub(crate) max_slices: u32,
        pub(crate) min_slice_bits: u32,
        pub(crate) max_band_bits: u32,
        pub(crate) band_entries: u32,
    }

    pub struct BucketParameters {
        pub(crate) len: u32,
        pub(crate) first_point: u32,
        pub(crate) first_result: u32,
        pub(crate) first_plane: u32,
        pub(crate) buckets: u32,
        pub(crate) bucket_bits: u32,
        pub(crate) level: u32,
        pub(crate) is_merge: bool,
        pub(crate) rounds: [u32; 2],
        pub(crate) round_planes: [u32; 2],
    }

    pub struct ColumnParameters {
        pub(crate) len: u32,
        pub(crate) threads: u32,
        pub(crate) first_point: u32,
        pub(crate) point_step: u32,
        pub(crate) first_other: u32,
        pub(crate) first_result: u32,
        pub(crate) bits: u32,
        pub(crate) window_bits: u32,
        pub(crate) plane_len: u32,
        pub(crate) integer_step: u32,
        pub(crate) is_working: bool,
        pub(crate) is_negated: bool,
    }
}

impl BucketParameters {
    pub(crate) const ZERO: Self = Self {
        len: 0,
        first_point: 0,
        first_result: 0,
        first_plane: 0,
        buckets: 0,
        bucket_bits: 0,
        level: 0,
        is_merge: false,
        rounds: [0; 2],
        round_planes: [0; 2],
    };
}

impl ColumnParameters {
    /// For a thread on each of so many points.
    pub(crate) const fn each(len: u32) -> Self {
        Self {
            len,
            threads: len,
            first_point: 0,
            point_step: 1,
            first_other: 0,
            first_result: 0,
            bits: 0,
            window_bits: 0,
            plane_len: 0,
            integer_step: 0,
            is_working: false,
            is_negated: false,
        }
    }
}
