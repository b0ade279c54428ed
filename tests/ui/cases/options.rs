use gpu_field::prelude::*;

#[gpu_field(modulus = 17, generator = 2)]
struct Residue;

#[gpu_field(modulus = 17, generator = 20)]
struct Unreduced;

#[gpu_field(modulus = 17, root_of_unity = 4)]
struct WrongOrder;

#[gpu_field(modulos = 17)]
struct Unknown;

#[gpu_field(modulus = 17, modulus = 19)]
struct Twice;

#[gpu_field("17")]
struct Unnamed;

#[gpu_field(modulus = 65,537)]
struct Commas;

#[gpu_field(modulus = 17, wgsl_name = "x() {} fn y")]
struct NotAName;

#[gpu_field(modulus = 17)]
struct Körper;

#[gpu_field(modulus = 17, crate = 5)]
struct NotAPath;

#[gpu_field(modulus = 17, ff)]
struct WithoutTheFeature;

#[gpu_field(modulus = 17, ff = 5)]
struct NotAFlag;

fn main() {}
