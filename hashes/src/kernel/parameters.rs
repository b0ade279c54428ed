//! The kernels' uniforms, which the WGSL describes. Only this crate can make one.

use gpu_field_compute::parameters;

parameters! {
    pub struct LeafParameters {
        pub(crate) last_padding: [u32; 2],
        pub(crate) first_padding: u32,
        pub(crate) rows: u32,
        pub(crate) first_digest: u32,
        pub(crate) first_word: u32,
        pub(crate) row_step: u32,
        pub(crate) element_words: u32,
        pub(crate) element_gap: u32,
        pub(crate) phase: u32,
        pub(crate) first_block: u32,
        pub(crate) blocks: u32,
        pub(crate) skipped: u32,
        pub(crate) len: u32,
        pub(crate) padded_len: u32,
        pub(crate) message_bytes: u32,
        pub(crate) is_first: bool,
        pub(crate) is_last: bool,
        pub(crate) is_aligned: bool,
    }

    pub struct NodeParameters {
        pub(crate) first: u32,
        pub(crate) len: u32,
        pub(crate) levels: u32,
        pub(crate) with_rows: u32,
    }

    pub struct GrindParameters {
        pub(crate) mask: [u32; 2],
        pub(crate) len: u32,
        pub(crate) words: u32,
        pub(crate) message_bytes: u32,
        pub(crate) nonce_word: u32,
        pub(crate) nonce_shift: u32,
        pub(crate) sample_word: u32,
    }

    pub struct PositionParameters {
        pub(crate) len: u32,
        pub(crate) last: u32,
        pub(crate) first: u32,
        pub(crate) shift: u32,
        pub(crate) flip: u32,
    }
}

impl LeafParameters {
    pub(crate) const ZERO: Self = Self {
        last_padding: [0; 2],
        first_padding: 0,
        rows: 0,
        first_digest: 0,
        first_word: 0,
        row_step: 0,
        element_words: 0,
        element_gap: 0,
        phase: 0,
        first_block: 0,
        blocks: 0,
        skipped: 0,
        len: 0,
        padded_len: 0,
        message_bytes: 0,
        is_first: false,
        is_last: false,
        is_aligned: false,
    };
}
