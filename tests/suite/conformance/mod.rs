//! One suite, run for many fields on the host and on every kind of device.

mod columns;
mod host;
mod operands;

use crate::support::{CPU, PORTABLE_SPLIT, WIDE, all_devices, is_thorough};

fn devices() -> Vec<&'static gpu_field::Device> {
    if is_thorough() { all_devices().to_vec() } else { vec![&CPU, &WIDE, &PORTABLE_SPLIT] }
}

macro_rules! suite {
    ($($module:ident: $($modulus:literal)? $(= $field:ident)?,)*) => {$(
        mod $module {
            $(#[gpu_field::gpu_field(modulus = $modulus)] struct F;)?
            $(use gpu_field::fields::$field as F;)?

            #[test]
            fn host() {
                super::host::check::<F>();
            }

            #[test]
            fn columns() {
                pollster::block_on(super::columns::check::<F>(&super::devices()));
            }
        }
    )*};
}

suite! {
    baby_bear: = BabyBear,
    koala_bear: = KoalaBear,
    mersenne31: = Mersenne31,
    goldilocks: = Goldilocks,
    stark252: = Stark252,
    bn254_fr: = Bn254Fr,
    bn254_fq: = Bn254Fq,
    bls12_381_fr: = Bls12_381Fr,
    bls12_381_fq: = Bls12_381Fq,
    csidh512: = Csidh512,
    p3: 3,
    p5: 5,
    p17: 17,
    p103: 103,
    p257: 257,
    p65537: 65537,
    p9_modulo_16: 1_000_000_009,
    p13_modulo_16: "2^255 - 19",
    bits32: "2^31 + 11",
    bits32_full: "2^32 - 5",
    bits33: "2^32 + 15",
    bits64_full: "2^64 - 59",
    bits65: "2^64 + 13",
    bits128_full: "2^128 - 159",
    bits130: "2^130 - 5",
    secp256k1: "2^256 - 2^32 - 977",
    nist_p256: "2^256 - 2^224 + 2^192 + 2^96 - 1",
    bits257: "2^256 + 297",
    nist_p384: "2^384 - 2^128 - 2^96 + 2^32 - 1",
    bits1024: "5^441 + 254",
}
