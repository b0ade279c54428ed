use gpu_field::prelude::*;

#[gpu_field(modulus = "2^32 + 1")]
struct SmallFactor;

#[gpu_field(modulus = 2^128 + 1)]
struct Pseudoprime;

#[gpu_field(modulus = 2)]
struct Two;

#[gpu_field(modulus = -7)]
struct Negative;

#[gpu_field(modulus = "2^1279 - 1")]
struct TooWide;

#[gpu_field(modulus = "9^9^9^9")]
struct Tower;

#[gpu_field(modulus = 1 << 31 - 1)]
struct Shift;

#[gpu_field(modulus = "ffffffff00000001")]
struct Hexadecimal;

#[gpu_field(modulus = MODULUS)]
struct Constant;

#[gpu_field(modulus = "2^31 -")]
struct Unfinished;

#[gpu_field(modulus = 2.5)]
struct Fraction;

#[gpu_field]
struct Missing;

// Uses of a refused field add no errors.
fn main() {
    let x = Two::from(5) * Two::ONE;
    let _ = Device::cpu().upload(&[x.inverse().unwrap()]);
}
