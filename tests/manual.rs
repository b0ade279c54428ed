//! Runs the Rust in the README, the manual and the macros' docs as tests.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;
#[doc = include_str!("../docs/fields.md")]
struct Fields;
#[doc = include_str!("../docs/extensions.md")]
struct Extensions;
#[doc = include_str!("../docs/devices.md")]
struct Devices;
#[doc = include_str!("../docs/transforms.md")]
struct Transforms;
#[doc = include_str!("../docs/expressions.md")]
struct Expressions;
#[doc = include_str!("../docs/steps.md")]
struct Steps;
#[doc = include_str!("../docs/curves.md")]
struct Curves;
#[doc = include_str!("../docs/wgsl.md")]
struct Wgsl;
#[doc = include_str!("../docs/kernels.md")]
struct Kernels;
#[doc = include_str!("../docs/rns.md")]
struct Rns;
#[doc = include_str!("../docs/executor.md")]
struct Executor;
#[doc = include_str!("../docs/integrations.md")]
struct Integrations;
#[doc = include_str!("../docs/reliability.md")]
struct Reliability;
#[doc = include_str!("../docs/platforms.md")]
struct Platforms;
#[doc = include_str!("../docs/groth16.md")]
struct Groth16;
#[doc = include_str!("../docs/hashes.md")]
struct Hashes;
#[doc = include_str!("../docs/plonky3.md")]
struct Plonky3;

#[doc = include_str!("../docs/rings.md")]
struct Rings;

#[doc = include_str!("../field-macros/docs/gpu_field.md")]
struct FieldAttribute;

#[doc = include_str!("../field-macros/docs/gpu_extension.md")]
struct ExtensionAttribute;

#[doc = include_str!("../field-macros/docs/element.md")]
struct ElementDerive;
