use gpu_field::prelude::*;

#[gpu_field(modulus = "0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001", generator = 5, ff)]
struct Cube;

#[gpu_field(modulus = 103, generator = 102, ff)]
struct OfOrderTwo;

#[gpu_field(modulus = "2^64 - 2^32 + 1", root_of_unity = 0x64fdd1a46201e246, ff)]
struct OtherRoot;

#[gpu_field(modulus = 103, generator = 102)]
struct WithoutFf;

fn main() {}
