//! Each decoder accepts exactly the integers below p, and gives the element that encodes to them.

#![cfg_attr(feature = "link", no_main)]

use bytemuck::CheckedBitPattern;
use gpu_field::fields::{BabyBear, Bls12_381Fq, Bn254Fr, Goldilocks, Mersenne31, Qm31};
use gpu_field::prelude::*;

fn check<F: PrimeField + CheckedBitPattern>(bytes: &[u8]) {
    let integer = BigUint::from_bytes_le(bytes);
    let expected = (integer < F::modulus()).then_some(&integer);
    let whole = expected.filter(|_| bytes.len() == size_of::<F>());
    assert_eq!(F::from_biguint(&integer).ok().map(|x| x.to_biguint()).as_ref(), expected);
    assert_eq!(F::from_le_bytes(bytes).ok().map(|x| x.to_biguint()).as_ref(), whole);
    assert_eq!(bytemuck::checked::try_pod_read_unaligned::<F>(bytes).is_ok(), whole.is_some());
    assert_eq!(integer.to_string().parse::<F>().ok().map(|x| x.to_biguint()).as_ref(), expected);

    let text = String::from_utf8_lossy(bytes);
    let parsed = text.parse::<F>().ok();
    if let Some(x) = parsed {
        assert_eq!(F::from_le_bytes(x.to_le_bytes().as_ref()), Ok(x));
    }
    if bytes.iter().all(u8::is_ascii_digit) {
        let decimal = text.parse::<BigUint>().ok().filter(|x| *x < F::modulus());
        assert_eq!(parsed.map(|x| x.to_biguint()), decimal);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check::<BabyBear>(bytes);
    check::<Mersenne31>(bytes);
    check::<Goldilocks>(bytes);
    check::<Bn254Fr>(bytes);
    check::<Bls12_381Fq>(bytes);
    let is_reduced = |word: &[u8]| Mersenne31::from_le_bytes(word).is_ok();
    let is_element = bytes.len() == size_of::<Qm31>() && bytes.chunks(4).all(is_reduced);
    assert_eq!(bytemuck::checked::try_pod_read_unaligned::<Qm31>(bytes).is_ok(), is_element);
});

#[cfg(not(feature = "link"))]
fn main() -> Result<(), &'static str> {
    Err("run this with `cargo +nightly fuzz run --features link elements`")
}
