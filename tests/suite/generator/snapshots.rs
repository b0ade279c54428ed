//! The generated text, for review, and the macro's copy of it.

use gpu_field::__private::{Computable, Parameters};
use gpu_field::fields::{BabyBear, Bn254Fr, Cm31, Goldilocks, Mersenne31, Qm31};
use gpu_field::{Field, PrimeField};
use gpu_field_templates::kernel::elementwise::batch_module;
use gpu_field_templates::kernel::field;
use gpu_field_templates::kernel::rns::Width;
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::validate::validate;
use gpu_field_templates::wgsl::Names;
use gpu_field_transforms::kernel::TableKind;

use super::families;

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

/// The macro leaves these to this test.
#[test]
fn the_ready_made_fields_are_valid() {
    use gpu_field::fields::*;

    macro_rules! check {
        ($($field:ident)*) => {$(
            validate($field::EMBEDDED.wide, Flavour::Wide).unwrap();
            validate($field::EMBEDDED.portable, Flavour::Portable).unwrap();
        )*};
    }
    check!(BabyBear KoalaBear Mersenne31 Goldilocks Stark252 Bn254Fr Bn254Fq Bls12_381Fr Bls12_381Fq Csidh512);
}

#[test]
fn every_other_family() {
    let flavour = Flavour::Portable;
    let of_field = families::of_field(BabyBear::description().spec(), flavour);
    for (name, text) in [of_field, families::others(Width::Narrow, flavour)].concat() {
        snapshot(name, flavour, &text);
    }
    let two_words = FieldSpec::new((u64::MAX - 58).into());
    snapshot("prepare", flavour, &TableKind::Prepared.module(&two_words, flavour).unwrap());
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
