use gpu_field::fields::{BabyBear4, Bn254Fq, Bn254Fq2, Bn254Fr};
use gpu_field::gpu_curve;

#[gpu_curve(base = Bn254Fq, scalar = Bn254Fr, a = -3, b = 2, generator = [2, 2])]
struct Singular;

#[gpu_curve(base = Bn254Fq, scalar = Bn254Fr, a = 0, b = 3, generator = [1, 3])]
struct OffCurve;

#[gpu_curve(base = Bn254Fq2, scalar = Bn254Fr, a = 0, b = [3, 1], generator = [1, 2])]
struct OffTwist;

#[gpu_curve(base = Bn254Fq, scalar = Bn254Fr, a = 0, b = [3, 1], generator = [1, 2])]
struct ListForAPrime;

#[gpu_curve(base = BabyBear4, scalar = Bn254Fr, a = 0, b = 3, generator = [1, 2])]
struct Quartic;

#[gpu_curve(base = Bn254Fq, scalar = Bn254Fr, a = 0, b = 3, generator = 1)]
struct OneCoordinate;

#[gpu_curve(base = Bn254Fq, a = 0, b = 3, generator = [1, 2])]
struct NoScalar;

fn main() {}
