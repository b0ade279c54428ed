//! Turns a field's description into WGSL text, for gpu-field's macros and its runtime.
//!
//! This crate is a part of gpu-field and makes no promise of a stable API: use `gpu-field`.
//!
//! Each module uses only those before it: [`modulus`], [`spec`], [`limb`], [`arith`], [`program`],
//! [`wgsl`], [`kernel`], [`validate`], [`user`].

pub mod arith;
pub mod kernel;
pub mod limb;
pub mod modulus;
pub mod program;
pub mod spec;
pub mod user;
pub mod validate;
pub mod wgsl;
