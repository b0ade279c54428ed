//! Whole WGSL modules: a skeleton from `wgsl/`, filled with lowered programs.

pub mod elementwise;
pub mod field;

use crate::wgsl::{Names, Skeleton};

/// The threads in a workgroup, where a kernel has no reason to choose. WebGPU guarantees this many.
pub const WORKGROUP_SIZE: u32 = 256;

/// The workgroups in each row of a dispatch that has several rows. A dimension holds only 65,535.
pub const ROW_WORKGROUPS: u32 = 1 << 15;

/// The entry point of a module that has only one.
pub const MAIN: &str = "main";

/// The module that counts finished compute passes.
pub const TOKEN: &str = include_str!("../../wgsl/token.wgsl");

/// The module that copies a buffer, 16 bytes to a thread.
pub fn copy_module() -> String {
    skeleton(include_str!("../../wgsl/copy.wgsl"), &Names::default()).render()
}

/// A skeleton with the placeholders that describe a dispatch filled in.
fn skeleton<'a>(text: &'static str, names: &'a Names) -> Skeleton<'a> {
    Skeleton::new(text, names)
        .with("WORKGROUP_SIZE", WORKGROUP_SIZE)
        .with("ROW_THREADS", format_args!("{}u", ROW_WORKGROUPS * WORKGROUP_SIZE))
}
