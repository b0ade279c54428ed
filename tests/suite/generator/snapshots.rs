//! The generated text, for review, and the macro's copy of it.

use gpu_field::__private::{Computable, Parameters};
use gpu_field::fields::{BabyBear, Bn254Fr, Cm31, Goldilocks, Mersenne31, Qm31};
use gpu_field::{Field, PrimeField};
use gpu_field_templates::kernel::contraction::Contraction;
use gpu_field_templates::kernel::elementwise::batch_module;
use gpu_field_templates::kernel::field;
use gpu_field_templates::kernel::fused::{self, Binding, Fused, Place, ViewKind};
use gpu_field_templates::kernel::helper::{Fold, Helper, Scan};
use gpu_field_templates::kernel::movement::{Movement, Unit};
use gpu_field_templates::kernel::rns::{Kernel, Operation, Width};
use gpu_field_templates::kernel::transform::{
    Butterfly, Crossing, Digits, Filler, Indexing, Pass, Scaling, Side, Tile,
};
use gpu_field_templates::limb::{Builder, Shape, Signature, Slot};
use gpu_field_templates::program::{Program, Step};
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::user::{Argument, Call, ElementType, MERGE, NamedField, Source};
use gpu_field_templates::validate::validate;
use gpu_field_templates::wgsl::{Names, print};

/// The snapshot of each portable module has `portable` in its name, for `tests/browser.sh`.
fn snapshot(name: &str, flavour: Flavour, text: &str) {
    let name = format!("{name}_{flavour:?}").to_lowercase();
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

fn check<F: PrimeField + Parameters>(name: &str) {
    let (spec, names) = (FieldSpec::new(F::modulus()), Names::new(name).unwrap());
    for (flavour, embedded) in
        [(Flavour::Wide, F::EMBEDDED.wide), (Flavour::Portable, F::EMBEDDED.portable)]
    {
        let text = batch_module(&spec, flavour, &names).unwrap().text;
        assert!(text == embedded, "the macro embedded other text for {name}, {flavour:?}");
        snapshot(names.prefix(), flavour, &text);
    }
    assert!(F::WGSL == field::text(&spec, Flavour::Portable, &names).unwrap());
    assert!(F::WGSL == F::wgsl());
}

#[test]
fn a_one_word_field() {
    check::<BabyBear>("BabyBear");
}

#[test]
fn a_64_bit_field() {
    check::<Goldilocks>("Goldilocks");
}

#[test]
fn a_256_bit_field() {
    check::<Bn254Fr>("Bn254Fr");
}

#[test]
fn the_kernels_of_a_transform() {
    let (spec, digits) = (FieldSpec::new(BabyBear::modulus()), Digits { count: 2, bits: 10 });
    let (butterfly, scaling) =
        (Butterfly::CooleyTukey, Some(Scaling { side: Side::Input, digits }));
    // Two rounds, and few enough registers to read.
    let tile = Tile {
        bits: 8,
        stage_bits: 4,
        adjacent_bits: 4,
        register_bits: 2,
        packet_bits: 0,
        run_bits: 4,
    };
    let pass = Pass {
        butterfly,
        tile,
        indexing: Indexing::SharedTop,
        is_contiguous: false,
        is_regular: true,
        unpaired_stages: 4,
        scaling,
    };
    let flavour = Flavour::Portable;
    snapshot("pass", flavour, &pass.module(&spec, flavour).unwrap());
    snapshot(
        "crossing",
        flavour,
        &Crossing { butterfly, twiddles: Some(digits), scaling: None }
            .module(&spec, flavour)
            .unwrap(),
    );
    snapshot("table", flavour, &Filler::Powers.module(&spec, flavour).unwrap());

    let spec = FieldSpec::new(Mersenne31::modulus());
    let tile = Tile { adjacent_bits: 0, ..tile };
    let pass =
        Pass { tile, indexing: Indexing::HeapBottom, is_contiguous: true, scaling: None, ..pass };
    snapshot("circle_pass", flavour, &pass.module(&spec, flavour).unwrap());
    snapshot("circle_table", flavour, &Filler::Circle.module(&spec, flavour).unwrap());
}

#[test]
fn the_kernels_that_move_elements() {
    for (name, movement) in [
        ("copy", Movement::Copy),
        ("literal", Movement::Literal),
        ("gather", Movement::Gather(Unit::Word)),
        ("rectangle", Movement::Rectangle(Unit::Vector)),
        ("reverse_direct", Movement::ReverseDirect(Unit::Vector)),
        ("reverse_tiled", Movement::ReverseTiled { item_words: 7 }),
        ("swap_runs", Movement::SwapRuns(Unit::Word)),
    ] {
        snapshot(name, Flavour::Portable, &movement.module());
    }
}

#[test]
fn the_helpers() {
    let spec = FieldSpec::new(BabyBear::modulus());
    for (name, helper) in [
        ("fold", Helper::Fold(Fold::Dot)),
        ("scan", Helper::Spread(Scan::Horner)),
        ("inverse", Helper::Inverse),
        ("powers", Helper::Powers),
        ("scale", Helper::Scale),
    ] {
        snapshot(name, Flavour::Portable, &helper.module(&spec, Flavour::Portable).unwrap());
    }
}

#[test]
fn an_extension() {
    let text = Contraction::Weighted.module(Qm31::description().spec(), Flavour::Portable);
    snapshot("contraction", Flavour::Portable, &text.unwrap());
}

#[test]
fn the_kernels_of_a_residue_number_system() {
    for (name, kernel) in [
        ("rns_elementwise", Kernel::Assign(Operation::Sub)),
        ("rns_sum", Kernel::Sum),
        ("rns_horner", Kernel::Horner),
        ("rns_digits", Kernel::Digits),
        ("rns_words", Kernel::Words),
    ] {
        snapshot(
            name,
            Flavour::Portable,
            &kernel.module(Width::Narrow, Flavour::Portable).unwrap(),
        );
    }
}

#[test]
fn a_loop_of_calls() {
    let mut b = Builder::new(Flavour::Portable);
    let signature = |name: &str, words| Signature {
        name: name.to_owned(),
        summary: format!("The {name}."),
        parameters: vec![Slot::words("x", Shape::Array, words)],
        result: Shape::Array,
    };
    let swap = b.function(signature("exchange", 2), |_, x| vec![x[0][1], x[0][0]]);
    b.function(signature("exchanges", 6), |b, x| {
        b.map(swap, &x[0].chunks(2).map(<[_]>::to_vec).collect::<Vec<_>>()).concat()
    });
    snapshot("loop", Flavour::Portable, &print(&b.finish().unwrap(), ..));
}

#[test]
fn a_fused_expression() {
    let place = |buffer, view| Place { buffer, view, column: 2 };
    let kernel = Fused {
        program: Program::new(|graph, [x, y, k]| Step::Mul(graph.push(Step::Sub(x, y)), k)),
        inputs: [
            fused::Source::Place(place(Binding::Read(0), 1)),
            fused::Source::Place(place(Binding::Read(1), 2)),
            fused::Source::Constant(0),
        ]
        .map(|source| fused::Input { source, words: 1 })
        .into(),
        outputs: vec![place(Binding::Written(0), 0)],
        views: vec![ViewKind::Straight, ViewKind::Cyclic, ViewKind::Reversed],
        writes: 1,
        reads: vec![1, 1],
        rows_per_thread: 2,
    };
    let text = kernel.module(&FieldSpec::new(BabyBear::modulus()), Flavour::Portable);
    snapshot("fused", Flavour::Portable, &text.unwrap());
}

#[test]
fn a_call_of_a_users_function() {
    let spec = FieldSpec::new(BabyBear::modulus());
    let element = ElementType::Field(spec.clone());
    let text = "struct S { a: Fp, b: array<FpWords, 2> }
fn f(x: Fp, k: vec2u, i: u32) -> S { return S(x, array(fp_store(x), fp_store(fp_from_u32(i + k.y)))); }";
    let call = Call {
        source: Source::new(text),
        fields: vec![NamedField { spec, names: Names::new("Fp").unwrap() }],
        function: "f".to_owned(),
        arguments: vec![
            Argument::Buffer(element.clone()),
            Argument::Constant(ElementType::U64),
            Argument::RowIndex,
        ],
        results: vec![element.clone(), ElementType::Array(Box::new(element), 2)],
    };
    snapshot("call", Flavour::Portable, &call.module(Flavour::Portable).unwrap());
    snapshot("merge", Flavour::Portable, MERGE);
}

#[test]
fn texts_join_and_have_the_documented_names() {
    let user = "fn user(words: Bn254FrWords, x: u32) -> BabyBearWords {
        let a: Bn254Fr = bn254_fr_inverse(bn254_fr_square(bn254_fr_neg(bn254_fr_load(words))));
        let b = bn254_fr_sub(bn254_fr_add(a, bn254_fr_one()), bn254_fr_mul(a, bn254_fr_zero()));
        let low = bn254_fr_to_canonical(b)[0];
        return baby_bear_store(baby_bear_select(baby_bear_from_u32(low), baby_bear_from_u32(x), bn254_fr_eq(a, b)));
    }";
    let tower = [
        Mersenne31::wgsl(),
        Cm31::wgsl(),
        Qm31::wgsl(),
        "fn f(x: Qm31Words) -> Qm31 { return qm31_inverse(qm31_load(x)); }",
    ];
    let joined = [BabyBear::WGSL, Goldilocks::WGSL, Bn254Fr::WGSL, user].concat() + &tower.concat();
    assert_eq!(validate(&joined, Flavour::Portable), Ok(()));
    assert!(!joined.contains("@binding"));
    assert!(validate(BabyBear::EMBEDDED.wide, Flavour::Portable).is_err());
}
