//! Every family of kernels in the languages of Metal and Direct3D, as wgpu would hand it to them.

use gpu_field::__private::Computable;
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks, Qm31};
use gpu_field_templates::kernel::elementwise::batch_module;
use gpu_field_templates::kernel::rns::Width;
use gpu_field_templates::spec::Flavour;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::families;

/// The oldest of each language that has what a flavour needs.
struct Versions {
    capabilities: Capabilities,
    metal: (u8, u8),
    direct3d: hlsl::ShaderModel,
}

fn translate(name: &str, text: &str, versions: &Versions) {
    let module = naga::front::wgsl::parse_str(text).unwrap();
    let info =
        Validator::new(ValidationFlags::all(), versions.capabilities).validate(&module).unwrap();
    let entries = text.matches("@compute").count();

    let options = msl::Options {
        lang_version: versions.metal,
        fake_missing_bindings: true,
        ..Default::default()
    };
    let (metal, translated) = msl::write_string(&module, &info, &options, &Default::default())
        .unwrap_or_else(|error| panic!("{name} as MSL: {error}"));
    assert_eq!(translated.entry_point_names.iter().flatten().count(), entries, "{name} as MSL");
    assert_eq!(metal.matches("kernel void").count(), entries, "{name} as MSL");

    let options = hlsl::Options {
        shader_model: versions.direct3d,
        fake_missing_bindings: true,
        ..Default::default()
    };
    let (mut direct3d, pipeline) = (String::new(), Default::default());
    let translated = hlsl::Writer::new(&mut direct3d, &options, &pipeline)
        .write(&module, &info, None)
        .unwrap_or_else(|error| panic!("{name} as HLSL: {error}"));
    assert_eq!(translated.entry_point_names.iter().flatten().count(), entries, "{name} as HLSL");
    assert_eq!(direct3d.matches("[numthreads").count(), entries, "{name} as HLSL");
}

fn check(flavour: Flavour, versions: Versions) {
    let primes = [BabyBear::description(), Goldilocks::description(), Bn254Fr::description()];
    let batches = primes.iter().cloned().chain([Qm31::description()]).map(|field| {
        ("batch", batch_module(field.spec(), flavour, &Default::default()).unwrap().text)
    });
    let of_fields = primes.iter().flat_map(|field| families::of_field(field.spec(), flavour));
    let others = [Width::Narrow, Width::Wide].map(|width| families::others(width, flavour));
    for (name, text) in batches.chain(of_fields).chain(others.concat()) {
        translate(name, &text, &versions);
    }
}

#[test]
fn the_wide_flavour() {
    let capabilities = Capabilities::SHADER_INT64;
    check(
        Flavour::Wide,
        Versions { capabilities, metal: (2, 3), direct3d: hlsl::ShaderModel::V6_0 },
    );
}

#[test]
fn the_portable_flavour() {
    let capabilities = Capabilities::empty();
    check(
        Flavour::Portable,
        Versions { capabilities, metal: (2, 0), direct3d: hlsl::ShaderModel::V5_1 },
    );
}
