//! Every family of kernels in the languages of Metal and Direct3D, as wgpu would hand it to them.

use gpu_field::__private::Computable;
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks, Qm31};
use gpu_field_templates::kernel::elementwise::batch_module;
use gpu_field_templates::kernel::rns::Width;
use gpu_field_templates::spec::Flavour;
use gpu_field_templates::wgsl::expand_aliases;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, Function, Module, Statement, TypeInner};

use super::families;

/// The oldest of each language that has what a flavour needs.
struct Versions {
    capabilities: Capabilities,
    metal: (u8, u8),
    direct3d: hlsl::ShaderModel,
}

/// The arrays that are passed or returned as another of naga's types, which makes its output invalid.
fn retyped_arrays(
    module: &Module,
    function: &Function,
    info: &FunctionInfo,
    block: &Block,
) -> usize {
    let within = |block| retyped_arrays(module, function, info, block);
    let differs = |value, declared| {
        matches!(module.types[declared].inner, TypeInner::Array { .. })
            && info[value as naga::Handle<naga::Expression>].ty.handle() != Some(declared)
    };
    let count = |statement| match statement {
        &Statement::Return { value: Some(value) } => {
            differs(value, function.result.as_ref().unwrap().ty).into()
        }
        Statement::Call { function, arguments, .. } => {
            let pairs = arguments.iter().zip(&module.functions[*function].arguments);
            pairs.filter(|&(&value, parameter)| differs(value, parameter.ty)).count()
        }
        Statement::Block(body) | Statement::Loop { body, .. } => within(body),
        Statement::If { accept, reject, .. } => within(accept) + within(reject),
        _ => 0,
    };
    block.iter().map(count).sum()
}

fn all_retyped_arrays(module: &Module, info: &ModuleInfo) -> usize {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter().enumerate();
    functions
        .chain(entries.map(|(index, entry)| (&entry.function, info.get_entry_point(index))))
        .map(|(function, info)| retyped_arrays(module, function, info, &function.body))
        .sum()
}

fn validated(text: &str, capabilities: Capabilities) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(text).unwrap();
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module).unwrap();
    (module, info)
}

fn translate(name: &str, text: &str, versions: &Versions) {
    let (module, info) = validated(text, versions.capabilities);
    assert_eq!(all_retyped_arrays(&module, &info), 0, "{name}");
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
    // Other hosts get a batch module as it is.
    let ours = of_fields
        .chain(others.concat())
        .chain([families::looped_law(flavour)])
        .map(|(name, text)| (name, expand_aliases(&text)));
    for (name, text) in batches.chain(ours) {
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

#[test]
fn aliases_are_spelled_out_unless_they_could_be_shadowed() {
    let retyped = |text: &str| {
        let (module, info) = validated(text, Capabilities::empty());
        all_retyped_arrays(&module, &info)
    };
    let mixed = "fn f(x: Pair) -> array<u32, len> { var y: array<Pair, 1>= array(x); switch 0 { case 2: {} default: {} } return y[0]; }
        alias xy = u32; fn g(v: vec2u) -> xy { return v.xy[0]; }
        alias Pair = Words; const len: i32 = 2; alias Words = array<u32, /* alias */ len>;";
    assert_eq!([mixed, &expand_aliases(mixed)].map(retyped), [1, 0]);
    for inner in ["const len = 3;", "let Words = 1;", "var<function> array = 1;", "var len: u32;"] {
        let text =
            format!("const len = 2; alias Words = array<u32, len>; fn f(x: Words) {{ {inner} }}");
        assert_eq!(expand_aliases(&text), text);
    }
}
