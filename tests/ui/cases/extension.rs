use gpu_field::fields::{BabyBear, Bls12_381Fq, Cm31, Csidh512, Mersenne31};
use gpu_field::gpu_extension;

#[gpu_extension(base = BabyBear, degree = 4, nonresidue = 9)]
struct Square;

#[gpu_extension(base = Square, degree = 2, nonresidue = [0, 1, 0, 0])]
struct OverNoField;

#[gpu_extension(base = Cm31, degree = 2, nonresidue = [0, 1])]
struct InATower;

#[gpu_extension(base = Bls12_381Fq, degree = 2, nonresidue = -3)]
struct Wide;

#[gpu_extension(base = BabyBear, degree = 2, nonresidue = 0)]
struct Zero;

#[gpu_extension(base = Mersenne31, degree = 4, nonresidue = -1)]
struct NoSuchBinomial;

#[gpu_extension(base = BabyBear, degree = 9, nonresidue = 11)]
struct HighDegree;

#[gpu_extension(base = Csidh512, degree = 7, nonresidue = 2)]
struct Huge;

#[gpu_extension(base = BabyBear, degree = 2, nonresidue = [2, 1])]
struct ListForAPrime;

#[gpu_extension(base = Cm31, degree = 2, nonresidue = [2, 1, 0])]
struct LongList;

#[gpu_extension(base = Cm31, degree = 2, nonresidue = [])]
struct EmptyList;

#[gpu_extension(base = Cm31, degree = 2, nonresidue = 2 + i)]
struct Formula;

#[gpu_extension(base = 5, degree = 2, nonresidue = 2)]
struct NumberAsBase;

#[gpu_extension(base = Cm31, degree = 2)]
struct Incomplete;

#[gpu_extension(base = Cm31, degree = 2, non_residue = [2, 1])]
struct Misspelt;

#[gpu_extension(base = Cm31, degree = 2, nonresidue = [2, 1])]
struct Tuple(u32);

#[gpu_extension(base = Bls12_381Fq, degree = 2, nonresidue = -1)]
struct BlsFq2;

#[gpu_extension(base = BlsFq2, degree = 3, nonresidue = 8)]
struct CubeInAPairingTower;

#[gpu_extension(base = gpu_field::fields::Bn254Fq, degree = 2, nonresidue = -1)]
struct BnFq2;

#[gpu_extension(base = BnFq2, degree = 3, nonresidue = [9, 1])]
struct BnFq6;

#[gpu_extension(base = BnFq6, degree = 2, nonresidue = [0, 0, 1])]
struct SquareInAPairingTower;

fn main() {
    let _ = Square::ONE * Square::from(2);
    let _ = HighDegree::ONE * BabyBear::ONE;
    let _ = LongList::ONE.square();
}
