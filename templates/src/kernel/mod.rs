//! Whole WGSL modules: a skeleton from `wgsl/`, filled with lowered programs.

pub mod elementwise;
pub mod field;

/// The threads in a workgroup, where a kernel has no reason to choose. WebGPU guarantees this many.
pub const WORKGROUP_SIZE: u32 = 256;

/// The workgroups in each row of a dispatch that has several rows. A dimension holds only 65,535.
pub const ROW_WORKGROUPS: u32 = 1 << 15;

/// The entry point of a module that has only one.
pub const MAIN: &str = "main";

/// The module that counts finished compute passes.
pub const TOKEN: &str = include_str!("../../wgsl/token.wgsl");
