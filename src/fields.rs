//! Ready-made fields. With the feature `ff`, the prime ones implement that crate's traits.

use crate::{gpu_extension, gpu_field};

/// BabyBear, 15 * 2^27 + 1, with the bytes of Plonky3 and OpenVM.
#[gpu_field(modulus = "15 * 2^27 + 1", crate = crate)]
pub struct BabyBear;

/// KoalaBear, 2^31 - 2^24 + 1, with the bytes of Plonky3.
#[gpu_field(modulus = "2^31 - 2^24 + 1", crate = crate)]
pub struct KoalaBear;

/// The Mersenne prime 2^31 - 1, with the bytes of Plonky3 and stwo.
#[gpu_field(modulus = "2^31 - 1", crate = crate)]
pub struct Mersenne31;

/// Goldilocks, 2^64 - 2^32 + 1, with the bytes of Plonky3.
#[gpu_field(modulus = "2^64 - 2^32 + 1", crate = crate)]
pub struct Goldilocks;

/// The field of Cairo and Starknet, 2^251 + 17 * 2^192 + 1.
#[gpu_field(modulus = "2^251 + 17 * 2^192 + 1", crate = crate)]
pub struct Stark252;

/// The scalar field of the curve BN254, with the bytes of arkworks.
#[gpu_field(modulus = "0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001", crate = crate)]
pub struct Bn254Fr;

/// The base field of the curve BN254, with the bytes of arkworks.
#[gpu_field(modulus = "0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47", crate = crate)]
pub struct Bn254Fq;

/// The scalar field of the curve BLS12-381, with the bytes of arkworks and blst.
#[gpu_field(modulus = "0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001", crate = crate)]
pub struct Bls12_381Fr;

/// The base field of the curve BLS12-381, with the bytes of arkworks and blst.
#[gpu_field(
    modulus = "0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf \
        6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
    crate = crate
)]
pub struct Bls12_381Fq;

/// The field of CSIDH-512: 4 * 587 * (the product of the first 73 odd primes) - 1.
#[gpu_field(
    modulus = "4 * 587 \
        * 3 * 5 * 7 * 11 * 13 * 17 * 19 * 23 * 29 * 31 * 37 * 41 * 43 * 47 * 53 * 59 * 61 * 67 * \
        71 * 73 * 79 * 83 * 89 * 97 * 101 * 103 * 107 * 109 * 113 * 127 * 131 * 137 * 139 * 149 \
        * 151 * 157 * 163 * 167 * 173 * 179 * 181 * 191 * 193 * 197 * 199 * 211 * 223 * 227 * \
        229 * 233 * 239 * 241 * 251 * 257 * 263 * 269 * 271 * 277 * 281 * 283 * 293 * 307 * 311 \
        * 313 * 317 * 331 * 337 * 347 * 349 * 353 * 359 * 367 * 373 - 1",
    crate = crate
)]
pub struct Csidh512;

/// Mersenne31 with a square root i of -1, with the bytes of stwo and Plonky3.
#[gpu_extension(base = Mersenne31, degree = 2, nonresidue = -1, crate = crate)]
pub struct Cm31;

/// [`Cm31`] with a square root of 2 + i: stwo's secure field, with its bytes.
#[gpu_extension(base = Cm31, degree = 2, nonresidue = [2, 1], crate = crate)]
pub struct Qm31;

/// BabyBear with a fourth root of 11, with the bytes of Plonky3.
#[gpu_extension(base = BabyBear, degree = 4, nonresidue = 11, crate = crate)]
pub struct BabyBear4;

/// KoalaBear with a fourth root of 3, with the bytes of Plonky3.
#[gpu_extension(base = KoalaBear, degree = 4, nonresidue = 3, crate = crate)]
pub struct KoalaBear4;

/// Goldilocks with a square root of 7, with the bytes of Plonky3.
#[gpu_extension(base = Goldilocks, degree = 2, nonresidue = 7, crate = crate)]
pub struct Goldilocks2;

/// The field of BN254's second group: [`Bn254Fq`] with a square root of -1, with the bytes of arkworks.
#[gpu_extension(base = Bn254Fq, degree = 2, nonresidue = -1, crate = crate)]
pub struct Bn254Fq2;

/// The field of BLS12-381's second group: [`Bls12_381Fq`] with a square root of -1, with the bytes of arkworks and blst.
#[gpu_extension(base = Bls12_381Fq, degree = 2, nonresidue = -1, crate = crate)]
pub struct Bls12_381Fq2;

#[cfg(feature = "ff")]
crate::__private::ff_field!(
    BabyBear,
    KoalaBear,
    Mersenne31,
    Goldilocks,
    Stark252,
    Bn254Fr,
    Bn254Fq,
    Bls12_381Fr,
    Bls12_381Fq,
    Csidh512
);
