//! Whole WGSL modules: a skeleton from `wgsl/`, filled with lowered programs.

pub mod chain;
pub mod contraction;
pub mod elementwise;
pub mod field;
pub mod fused;
pub mod helper;
pub mod movement;
pub mod rns;
pub mod stored;
pub mod views;

use crate::wgsl::{Names, Skeleton};

/// The threads in a workgroup, where a kernel has no reason to choose. WebGPU guarantees this many.
pub const WORKGROUP_SIZE: u32 = 256;

/// The workgroups in each row of a dispatch that has several rows. A dimension holds only 65,535.
pub const ROW_WORKGROUPS: u32 = 1 << 15;

/// The binding of the uniform that holds a slice's first workgroup. It follows every other.
pub const SLICE_BINDING: u32 = 32;

/// The most words in one dispatch's parameters.
pub const MAX_PARAMETER_WORDS: usize = 1024;

/// The words of a `Divisor` in `divide.wgsl`, for a value from 1 up.
pub fn divisor(value: u32) -> [u32; 2] {
    [value, u32::MAX / value]
}

/// The text of `divide.wgsl`.
pub fn division() -> String {
    skeleton(include_str!("../../wgsl/divide.wgsl"), &Names::default()).render()
}

/// The text of `reverse_bits.wgsl`.
pub fn reversal() -> String {
    skeleton(include_str!("../../wgsl/reverse_bits.wgsl"), &Names::default()).render()
}

/// A skeleton with the placeholders that describe a dispatch filled in.
pub fn skeleton<'a>(text: &'static str, names: &'a Names) -> Skeleton<'a> {
    let filled = |text| {
        Skeleton::new(text, names)
            .with("WORKGROUP_SIZE", WORKGROUP_SIZE)
            .with("WORKGROUP_THREADS", format_args!("{WORKGROUP_SIZE}u"))
            .with("PARAMETER_VECTORS", MAX_PARAMETER_WORDS / 4)
            .with("SLICE_BINDING", SLICE_BINDING)
            .with("ROW_WORKGROUPS", format_args!("{ROW_WORKGROUPS}u"))
            .with("ROW_THREADS", format_args!("{}u", ROW_WORKGROUPS * WORKGROUP_SIZE))
    };
    filled(text)
        .with("DISPATCH", filled(include_str!("../../wgsl/dispatch.wgsl")).render().trim_end())
}
