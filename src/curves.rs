//! Elliptic curves, columns of their points, and multi-scalar multiplication.
//!
//! [`gpu_curve`] declares a curve. Those here have arkworks' generators and bytes.

#[doc(hidden)]
pub use gpu_field_curves::__private;
#[doc(inline)]
pub use gpu_field_curves::{
    Curve, Msm, Msms, PendingSum, Point, Points, multiples_of, point_functions,
};

use crate::fields::{Bls12_381Fq, Bls12_381Fq2, Bls12_381Fr, Bn254Fq, Bn254Fq2, Bn254Fr};
#[doc(no_inline)]
pub use crate::gpu_curve;

/// BN254's first group.
#[gpu_curve(base = Bn254Fq, scalar = Bn254Fr, a = 0, b = 3, generator = [1, 2], crate = crate)]
pub struct Bn254G1;

/// BN254's second group.
#[gpu_curve(
    base = Bn254Fq2,
    scalar = Bn254Fr,
    a = 0,
    b = [
        "0x2b149d40ceb8aaae81be18991be06ac3b5b4c5e559dbefa33267e6dc24a138e5",
        "0x9713b03af0fed4cd2cafadeed8fdf4a74fa084e52d1852e4a2bd0685c315d2",
    ],
    generator = [
        [
            "0x1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed",
            "0x198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2",
        ],
        [
            "0x12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa",
            "0x90689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b",
        ],
    ],
    crate = crate
)]
pub struct Bn254G2;

/// BLS12-381's first group.
#[gpu_curve(
    base = Bls12_381Fq,
    scalar = Bls12_381Fr,
    a = 0,
    b = 4,
    generator = [
        "0x17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905 \
        a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
        "0x8b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af6 \
        00db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1",
    ],
    crate = crate
)]
pub struct Bls12_381G1;

/// BLS12-381's second group.
#[gpu_curve(
    base = Bls12_381Fq2,
    scalar = Bls12_381Fr,
    a = 0,
    b = [4, 4],
    generator = [
        [
            "0x24aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02 \
        b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8",
            "0x13e02b6052719f607dacd3a088274f65596bd0d09920b61a \
        b5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e",
        ],
        [
            "0xce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a7 \
        6d429a695160d12c923ac9cc3baca289e193548608b82801",
            "0x606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af \
        267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be",
        ],
    ],
    crate = crate
)]
pub struct Bls12_381G2;
