//! One module of each family of kernels.

use gpu_field::__private::{Computable, MODULES};
use gpu_field::fields::{BabyBear, Mersenne31, Qm31};
use gpu_field_curves::kernel::{Buckets, Columns, Group, Module, Recode, Sort};
use gpu_field_templates::kernel::chain;
use gpu_field_templates::kernel::contraction::Contraction;
use gpu_field_templates::kernel::fused::{self, Binding, Fused, Place, Target};
use gpu_field_templates::kernel::helper::{Fold, Helper, Scan};
use gpu_field_templates::kernel::movement::{Movement, Unit};
use gpu_field_templates::kernel::rns::{Kernel, Operation, Width};
use gpu_field_templates::kernel::views::ViewKind;
use gpu_field_templates::limb::{Builder, Shape, Signature, Slot};
use gpu_field_templates::program::{Program, Step};
use gpu_field_templates::spec::{FieldSpec, Flavour, StoredForm};
use gpu_field_templates::user::{self, Argument, Call, ElementType, NamedField, Source};
use gpu_field_templates::wgsl::{Names, print};
use gpu_field_transforms::kernel::{
    Butterfly, Crossing, Digits, Indexing, Joint, Pass, Scaling, Side, TableKind, Tile, fold,
    weighted_sum,
};

pub type Modules = Vec<(&'static str, String)>;

/// Those that take any prime field, but for its batch module.
pub fn of_field(spec: &FieldSpec, flavour: Flavour) -> Modules {
    let helpers = [
        ("fold", Helper::Fold(Fold::Dot)),
        ("scan", Helper::Scan(Scan::Horner)),
        ("inverse", Helper::Inverse),
        ("powers", Helper::Powers),
        ("remainders", Helper::Remainders),
        ("scale", Helper::Scale),
        ("segments", Helper::Segments),
    ];
    let crossing = Crossing {
        butterfly: Butterfly::CooleyTukey,
        stages: 2,
        twiddles: Some(DIGITS),
        scaling: None,
    };
    let mut modules = vec![
        ("pass", pass().module(spec, flavour).unwrap()),
        ("crossing", crossing.module(spec, flavour).unwrap()),
        ("fold_values", fold(spec, flavour).unwrap()),
        ("table", TableKind::Powers.module(spec, flavour).unwrap()),
        ("weighted_sum", weighted_sum(spec, flavour).unwrap()),
        ("fused", expression(spec.words(), None).module(spec, flavour).unwrap()),
        ("fused_sums", expression(spec.words(), Some(3)).module(spec, flavour).unwrap()),
        ("call", call(spec).module(flavour).unwrap()),
    ];
    if matches!(spec.form(), StoredForm::Montgomery64 { .. }) {
        modules.push(("prepare", TableKind::Prepared.module(spec, flavour).unwrap()));
    }
    if spec.words() <= 2 {
        let joint = Pass { joint: Some(Joint { blowup_bits: 1 }), ..pass() };
        modules.push(("joint", joint.module(spec, flavour).unwrap()));
    }
    modules.push(("chain", chain::module(spec, flavour, 2).unwrap()));
    modules.extend(helpers.map(|(name, helper)| (name, helper.module(spec, flavour).unwrap())));
    modules
}

/// The rest. `width` is that of the residue number system's and of the rings'.
pub fn others(width: Width, flavour: Flavour) -> Modules {
    let movements = [
        ("copy", Movement::Copy),
        ("literal", Movement::Literal),
        ("gather", Movement::Gather(Unit::Word)),
        ("gather_by", Movement::GatherBy(Unit::Word)),
        ("histogram", Movement::Histogram),
        ("scatter", Movement::Scatter),
        ("counts", Movement::Counts),
        ("rectangle", Movement::Rectangle(Unit::Vector)),
        ("reverse_direct", Movement::ReverseDirect(Unit::Vector)),
        ("reverse_tiled", Movement::ReverseTiled { item_words: 7 }),
        ("swap_runs", Movement::SwapRuns(Unit::Word)),
    ];
    let rns = [
        ("rns_elementwise", Kernel::Assign(Operation::Sub)),
        ("rns_sum", Kernel::Sum),
        ("rns_horner", Kernel::Horner),
        ("rns_digits", Kernel::Digits),
        ("rns_words", Kernel::Words),
    ];
    let (circle, tile) = (Mersenne31::description(), Tile { adjacent_bits: 0, ..pass().tile });
    let circle_pass =
        Pass { tile, indexing: Indexing::HeapBottom, is_contiguous: true, scaling: None, ..pass() };
    let mut modules = vec![
        ("circle_pass", circle_pass.module(circle.spec(), flavour).unwrap()),
        ("circle_table", TableKind::Circle.module(circle.spec(), flavour).unwrap()),
        ("contraction", Contraction::Weighted.module(Qm31::description().spec(), flavour).unwrap()),
        ("loop", loop_of_calls(flavour)),
    ];
    let group = Group::of::<crate::curves::Tiny>(flavour);
    let curves: [(_, &dyn Module); 4] = [
        ("recode", &Recode(BabyBear::description())),
        ("sort", &Sort),
        ("buckets", &Buckets(group.clone())),
        ("points", &Columns(group)),
    ];
    modules.extend(curves.map(|(name, kernel)| (name, kernel.module(flavour).unwrap())));
    modules.extend(hashes(flavour));
    modules.extend(rings(width, flavour));
    modules.extend(MODULES.map(|(name, text)| (name, text.to_owned())));
    modules.extend(movements.map(|(name, movement)| (name, movement.module())));
    modules.extend(rns.map(|(name, kernel)| (name, kernel.module(width, flavour).unwrap())));
    modules
}

/// Each kernel and each hash's text once.
/// Too long for a snapshot.
pub fn looped_law(flavour: Flavour) -> (&'static str, String) {
    (
        "buckets of G2",
        Buckets(Group::of::<gpu_field::curves::Bn254G2>(flavour)).module(flavour).unwrap(),
    )
}

fn hashes(flavour: Flavour) -> [(&'static str, String); 7] {
    use gpu_field::hashes::{ExternalBlock, Poseidon2, Poseidon2Parameters};
    use gpu_field_hashes::kernel::{Function, Grind, Leaves, Module, Nodes, Positions};

    let diagonal = [2013265919, 1006632961, 3, 77].map(BabyBear::from).into();
    let permutation = Poseidon2::new(&Poseidon2Parameters::with_derived_constants(
        7,
        2,
        1,
        ExternalBlock::Circulant,
        diagonal,
    ))
    .unwrap();
    let kernels: [(_, &dyn Module); 7] = [
        ("hash_rows_blake3", &Leaves(Function::Blake3)),
        ("hash_rows_poseidon2", &Leaves(permutation.sponge(3, 1))),
        ("hash_nodes_keccak", &Nodes(Function::Keccak256)),
        ("hash_nodes_sha256", &Nodes(Function::Sha256)),
        ("grind_blake2s", &Grind(Function::Blake2s)),
        ("grind_poseidon2", &Grind(permutation.sponge(4, 4))),
        ("tree_positions", &Positions),
    ];
    kernels.map(|(name, kernel)| (name, kernel.module(flavour).unwrap()))
}

fn rings(width: Width, flavour: Flavour) -> [(&'static str, String); 7] {
    use gpu_field_rings::Form;
    use gpu_field_rings::kernel::Operation;

    let kernels = [
        ("ring_forward", Operation::Transform(Form::Values)),
        ("ring_inverse", Operation::Transform(Form::Coefficients)),
        ("ring_pairs", Operation::PairTransform(Form::Values)),
        ("ring_linear", Operation::Linear),
        ("ring_products", Operation::Products),
        ("ring_digits", Operation::Digits),
        ("ring_combine", Operation::Combine),
    ];
    kernels.map(|(name, kernel)| (name, kernel.module(width, flavour)))
}

const DIGITS: Digits = Digits { count: 2, bits: 10 };

/// Two rounds, and few enough registers to read.
fn pass() -> Pass {
    let tile = Tile {
        bits: 8,
        stage_bits: 4,
        adjacent_bits: 4,
        register_bits: 2,
        packet_bits: 0,
        run_bits: 4,
    };
    Pass {
        butterfly: Butterfly::CooleyTukey,
        tile,
        indexing: Indexing::SharedTop,
        is_contiguous: false,
        is_regular: true,
        unprepared_stages: 2,
        derived_stages: 0,
        scaling: Some(Scaling { side: Side::Input, digits: DIGITS }),
        joint: None,
    }
}

fn loop_of_calls(flavour: Flavour) -> String {
    let mut b = Builder::new(flavour);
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
    print(&b.finish().unwrap(), ..)
}

fn expression(words: usize, sum: Option<u32>) -> Fused {
    let place = |buffer, view| Place { buffer, view, column: 2 };
    let target = sum.map_or(Target::Place(place(Binding::Written(0), 0)), Target::Sum);
    Fused {
        program: Program::new(|graph, [x, y, k]| Step::Mul(graph.push(Step::Sub(x, y)), k)),
        inputs: [
            fused::Source::Place(place(Binding::Read(0), 1)),
            fused::Source::Place(place(Binding::Read(1), 2)),
            fused::Source::Constant(0),
        ]
        .map(|source| fused::Input { source, words })
        .into(),
        outputs: vec![target],
        views: vec![ViewKind::Straight, ViewKind::Cyclic, ViewKind::Reversed],
        writes: vec![words],
        reads: vec![words; 2],
        rows_per_thread: 2,
    }
}

fn call(spec: &FieldSpec) -> Call {
    let (element, words) = (ElementType::Field(spec.clone()), spec.words());
    let place = |buffer, view| user::Place { buffer, view, column: 0 };
    let text = "struct S { a: Fp, b: array<FpWords, 2> }
var<storage> t: array<FpWords>;
fn f(x: Fp, k: vec2u, i: u32) -> S { return S(fp_add(x, fp_constant(-1)), array(t[i], fp_store(fp_from_u32(i + k.y)))); }";
    Call {
        source: Source::new(text),
        fields: vec![NamedField { spec: spec.clone(), names: Names::new("Fp").unwrap() }],
        function: "f".to_owned(),
        arguments: vec![
            Argument::Read(element.clone(), vec![place(0, 1)]),
            Argument::Constant(ElementType::U64),
            Argument::RowIndex,
        ],
        results: vec![
            (element.clone(), place(1, 0)),
            (ElementType::Array(Box::new(element.clone()), 2), place(2, 0)),
        ],
        tables: vec![user::Table { name: "t".to_owned(), element, buffers: 3..5 }],
        buffers: [(words, false), (words, true), (1, true), (words, false), (words, false)]
            .map(|(words, is_written)| user::Binding { words, is_written })
            .into(),
        views: vec![ViewKind::Straight, ViewKind::Cyclic],
    }
}
