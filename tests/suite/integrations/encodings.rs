//! serde's encoding, which stored data depends on, and uniform sampling.

use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks, Qm31};
use gpu_field::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A derive out of habit does no harm.
#[gpu_field(modulus = 5)]
#[derive(serde::Serialize, serde::Deserialize)]
struct Five;

#[gpu_extension(base = Five, degree = 2, nonresidue = 2)]
struct TwentyFive;

fn assert_pinned<F: Field + Serialize + DeserializeOwned>(x: F, text: &str, bytes: &[u8]) {
    assert_eq!(
        (serde_json::to_string(&x).unwrap(), postcard::to_allocvec(&x).unwrap()),
        (text.to_owned(), bytes.to_vec())
    );
    for text in [text.to_owned(), text.to_uppercase()] {
        assert_eq!(serde_json::from_reader::<_, F>(text.as_bytes()).unwrap(), x);
    }
    assert_eq!(postcard::from_bytes(bytes), Ok(x));
}

#[test]
fn the_encoding_is_pinned() {
    assert_pinned(BabyBear::from(0x0102_03ab), r#""ab030201""#, &[4, 0xab, 3, 2, 1]);
    assert_pinned(-Goldilocks::ONE, r#""00000000ffffffff""#, &[8, 0, 0, 0, 0, 255, 255, 255, 255]);
    let text = r#""000000f093f5e1439170b97948e833285d588181b64550b829a031e1724e6430""#;
    assert_pinned(
        -Bn254Fr::ONE,
        text,
        &[vec![32], (Bn254Fr::modulus() - 1u32).to_bytes_le()].concat(),
    );
    let pairs = [[1, 2], [3, 4]]
        .map(|pair| ExtensionField::from_coefficients(&pair.map(From::from)).unwrap());
    assert_pinned(
        Qm31::from_coefficients(&pairs).unwrap(),
        r#"[["01000000","02000000"],["03000000","04000000"]]"#,
        &[1, 2, 3, 4].map(|x| [4, x, 0, 0, 0]).concat(),
    );
}

#[test]
fn other_data_is_refused() {
    let error = |text: &str| serde_json::from_str::<BabyBear>(text).unwrap_err().to_string();
    assert!(error(r#""01000078""#).contains("below the modulus, 2013265921"));
    for text in [r#""010000""#, r#""0100000000""#, r#""0x000001""#, r#""0x00000001""#, r#""""#, "1"]
    {
        assert!(error(text).contains("8 hexadecimal digits"), "{}", error(text));
    }
    for bytes in [&[4, 1, 0, 0, 0x78][..], &[3, 1, 0, 0], &[5, 1, 0, 0, 0, 0], &[4, 1]] {
        assert!(postcard::from_bytes::<BabyBear>(bytes).is_err());
    }
    assert!(serde_json::from_str::<TwentyFive>(r#"["01000000"]"#).is_err());
}

#[test]
fn samples_are_uniform() {
    let (mut rng, mut tallies) =
        (Xoshiro256PlusPlus::seed_from_u64(1), std::collections::HashMap::new());
    (0..25_000).for_each(|_| *tallies.entry(rng.random::<TwentyFive>()).or_insert(0) += 1);
    // Each range is about five standard deviations to either side.
    assert!(tallies.len() == 25 && tallies.values().all(|tally| (850..1150).contains(tally)));

    let (p, mut quarters) = (Bn254Fr::modulus(), [0; 4]);
    for x in (0..4000).map(|_| rng.random::<Bn254Fr>()) {
        let stored = BigUint::from_bytes_le(bytemuck::bytes_of(&x));
        quarters[usize::try_from(stored * 4u32 / &p).unwrap()] += 1;
    }
    assert!(quarters.iter().all(|tally| (860..1140).contains(tally)));
}
