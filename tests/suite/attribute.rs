//! The attribute: its spellings, its options, and where it can stand.

use gpu_field::prelude::*;

macro_rules! moduli {
    ($([$($modulus:tt)*])*) => {
        [$({
            #[gpu_field(modulus = $($modulus)*)]
            struct Felt;
            Felt::modulus()
        }),*]
    };
}

macro_rules! from_fragments {
    ($factor:expr, $text:literal) => {
        moduli!([$factor * 2 ^ 27 + 1][$text])
    };
}

#[test]
fn bare_and_quoted_spellings_are_one_field() {
    #[rustfmt::skip]
    let moduli = moduli! {
        [2013265921] [2_013_265_921] [0x78000001] [0X7800_0001] [2013265921u64] [2 013 265 921]
        [15*2^27+1] [2**31 - 2**27 + 1] [(1 << 31) - (1 << 27) + 1] [2^{31} - 2^{27} + 1]
        ["2^{31} − 2^{27} + 1"] ["15·2^27 + 1"] [r"15 \cdot 2^{27} + 1"] ["2,013,265,921",]
        ["20132
          65921"]
    };
    for modulus in moduli.into_iter().chain(from_fragments!(16 - 1, "0x78000001")) {
        assert_eq!(modulus, BigUint::from(2_013_265_921u32));
    }
}

#[test]
fn options_replace_the_defaults() {
    #[gpu_field(generator = -3, modulus = 17, wgsl_name = "tiny_field")]
    struct OwnGenerator;
    assert_eq!([OwnGenerator::GENERATOR, OwnGenerator::ROOT_OF_UNITY], [OwnGenerator::from(14); 2]);
    assert!(
        OwnGenerator::WGSL.contains("fn tiny_field_mul(x: TinyField, y: TinyField) -> TinyField")
    );

    #[gpu_field(modulus = 97, root_of_unity = "19", wgsl_name = Other)]
    struct OwnRoot;
    assert_eq!([OwnRoot::GENERATOR, OwnRoot::ROOT_OF_UNITY], [5, 19].map(OwnRoot::from));
    assert_eq!(OwnRoot::root_of_unity(16), Some(OwnRoot::from(19 * 19)));
}

#[test]
fn a_field_may_be_named_like_anything_in_its_shader() {
    macro_rules! squares {
        ($($name:ident)*) => {[$({
            #[gpu_field(modulus = "2^61 - 1")]
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            struct $name;
            let column = crate::support::WIDE.upload(&[$name::from(1 << 40)]).unwrap();
            column.square().unwrap().to_vec().unwrap()[0].to_u64()
        }),*]};
    }
    assert_eq!(
        squares!(Add Power Parameters MODULUS FeltWords r#loop vec4 _Hidden),
        [Some(1 << 19); 8]
    );
}

#[test]
#[expect(clippy::op_ref, reason = "references are what is tested")]
fn operators_take_references_and_repeated_derives_are_dropped() {
    #[gpu_field(modulus = 101)]
    #[derive(Clone, Copy, Debug, std::hash::Hash, PartialEq, Eq, Default)]
    struct Felt;
    let (x, y) = (Felt::from(5), Felt::from(100));
    assert_eq!([&x + &y, x - &y, &x * y, &x / &y, -&x], [4, 6, 96, 96, 96].map(Felt::from));
    assert_eq!(format!("{x:>4}"), "   5");
}

#[test]
#[should_panic = "attempt to divide by zero"]
fn division_by_zero_panics_on_the_host() {
    let _ = gpu_field::fields::BabyBear::ONE / gpu_field::fields::BabyBear::ZERO;
}

#[allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]
mod hostile {
    #![no_implicit_prelude]
    #![forbid(unsafe_code)]

    use ::gpu_field as renamed;

    mod core {}
    mod std {}
    mod gpu_field {}
    struct u32;
    struct u64;
    struct str;
    struct bool;
    struct Option;
    struct Result;
    struct Some;
    struct Ok;
    struct I;
    trait Clone {}
    trait From {}
    trait Field {}
    const x: () = ();
    const f: () = ();
    const value: () = ();
    macro_rules! write {
        () => {};
    }

    #[renamed::gpu_field(modulus = "2^89 - 1", crate = renamed)]
    pub struct Default;

    #[::gpu_field::gpu_field(modulus = 13, crate = "self::renamed")]
    pub struct Hash;

    #[renamed::gpu_extension(base = Hash, degree = 3, nonresidue = 2, crate = renamed)]
    pub struct Copy;
}

#[test]
fn it_needs_no_imports_and_ignores_shadowed_names() {
    assert_eq!(hostile::Default::from(2).pow(&[90]).to_string(), "2");
    assert_eq!((hostile::Hash::from(7) * hostile::Hash::from(9)).to_string(), "11");
    assert_eq!((hostile::Copy::ONE / hostile::Copy::from(2)).to_string(), "[7, 0, 0]");
}
