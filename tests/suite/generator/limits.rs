//! Portable kernels keep within every limit of WGSL's specification (section 2.4).

use gpu_field::__private::Computable;
use gpu_field::fields::{BabyBear, BabyBear4, Bn254Fr, Csidh512};
use gpu_field::prelude::*;
use gpu_field_templates::kernel::contraction::Contraction;
use gpu_field_templates::kernel::helper::{Fold, Helper, Scan};
use gpu_field_templates::kernel::rns::Width;
use gpu_field_templates::spec::Flavour;
use naga::{AddressSpace, Block, Expression, Handle, Module, Statement, Type, TypeInner};

use super::families;
use crate::extensions::{BlsFq6, Bn254Fq2};

#[gpu_extension(base = Bn254Fq2, degree = 3, nonresidue = [9, 1])]
struct Bn254Fq6;
#[gpu_extension(base = Bn254Fq6, degree = 2, nonresidue = [0, 1, 0])]
struct Bn254Fq12;
#[gpu_extension(base = Csidh512, degree = 2, nonresidue = -1)]
struct Isogenies;
#[gpu_extension(base = BabyBear4, degree = 8, nonresidue = [0, 1, 0, 0])]
struct MostCoordinates;

fn type_depth(module: &Module, ty: Handle<Type>) -> usize {
    match &module.types[ty].inner {
        TypeInner::Vector { .. } => 1,
        TypeInner::Array { base, .. } => 1 + type_depth(module, *base),
        TypeInner::Struct { members, .. } => {
            assert!(members.len() <= 1023);
            1 + members.iter().map(|member| type_depth(module, member.ty)).max().unwrap()
        }
        _ => 0,
    }
}

fn block_depth(block: &Block) -> usize {
    let inner = |statement: &Statement| match statement {
        Statement::Block(body) | Statement::Loop { body, .. } => block_depth(body),
        Statement::If { accept, reject, .. } => block_depth(accept).max(block_depth(reject)),
        Statement::Switch { cases, .. } => {
            assert!(cases.len() <= 1023);
            1 + cases.iter().map(|case| block_depth(&case.body)).max().unwrap()
        }
        _ => 0,
    };
    1 + block.iter().map(inner).max().unwrap_or(0)
}

fn check(name: &str, text: &str) {
    let module = naga::front::wgsl::parse_str(text).unwrap();
    let bytes = |ty: Handle<Type>| module.types[ty].inner.size(module.to_ctx());
    for (space, limit) in [(AddressSpace::Private, 8192), (AddressSpace::WorkGroup, 16_384)] {
        let globals = module.global_variables.iter().filter(|(_, global)| global.space == space);
        assert!(
            globals.map(|(_, global)| bytes(global.ty)).sum::<u32>() <= limit,
            "{name}: {space:?}"
        );
    }
    assert!(module.types.iter().all(|(ty, _)| type_depth(&module, ty) <= 15), "{name}");
    let functions = module.functions.iter().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
        let variables: u32 =
            function.local_variables.iter().map(|(_, local)| bytes(local.ty)).sum();
        assert!(
            variables <= 8192,
            "{name}: {:?} has {variables} bytes of variables",
            function.name
        );
        assert!(
            function.arguments.len() <= 255 && block_depth(&function.body) <= 127,
            "{name}: {:?}",
            function.name
        );
        for (_, expression) in function.expressions.iter() {
            assert!(
                !matches!(expression, Expression::Compose { components, .. } if components.len() > 2047),
                "{name}"
            );
        }
    }
}

#[test]
fn every_family() {
    let of_fields = [BabyBear::description(), Bn254Fr::description()]
        .map(|field| families::of_field(field.spec(), Flavour::Portable));
    // The family's tile suits small fields, and a plan takes what fits the device.
    let of_fields = [of_fields[0].clone(), of_fields[1][1..].to_vec()];
    for (name, text) in [
        of_fields.concat(),
        families::others(Width::Wide, Flavour::Portable),
        vec![families::looped_law(Flavour::Portable)],
    ]
    .concat()
    {
        check(name, &text);
    }
}

#[test]
fn the_largest_extensions() {
    for field in [
        Bn254Fq12::description(),
        BlsFq6::description(),
        Isogenies::description(),
        MostCoordinates::description(),
    ] {
        let (spec, name) = (field.spec(), field.wgsl_name());
        check(name, &field.batch_module(Flavour::Portable).unwrap());
        check(name, &Contraction::WeightedRows.module(spec, Flavour::Portable).unwrap());
        for helper in [Helper::Fold(Fold::Dot), Helper::Scan(Scan::Horner)] {
            check(name, &helper.module(spec, Flavour::Portable).unwrap());
        }
    }
}
