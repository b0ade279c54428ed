//! A step of each kind of operation, whose results are integers.

use gpu_field::Result;
use gpu_field::fields::{BabyBear, BabyBear4, Mersenne31};
use gpu_field::hashes::{Blake3, MerkleTree, Poseidon2, Sponge, WitnessPlaces};
use gpu_field::prelude::*;
use gpu_field::rings::Ring;

use crate::curves::ShortCurve;
use crate::support::{CPU, integers, random};

type F = BabyBear;

pub struct Step {
    pub name: &'static str,
    pub run: fn(&Device) -> Result<Vec<BigUint>>,
}

impl Step {
    pub fn expected(&self) -> Vec<BigUint> {
        (self.run)(&CPU).unwrap()
    }
}

fn column(device: &Device, seed: u64) -> Result<Column<F>> {
    device.upload(&random(64, seed))
}

fn read<F: PrimeField>(column: Column<F>) -> Result<Vec<BigUint>> {
    Ok(integers(&column.to_vec()?))
}

pub const STEPS: [Step; 16] = [
    Step {
        name: "arithmetic",
        run: |device| {
            let mut a = column(device, 1)?.square()?;
            a.mul_assign(&column(device, 2)?)?;
            read(a.pow(&[7])?.inverse()?)
        },
    },
    Step {
        name: "an NTT",
        run: |device| {
            let ntt = Ntt::new(64)?.coset(F::GENERATOR).evaluations(Order::BitReversed);
            let mut a = column(device, 1)?;
            ntt.forward(&mut a)?;
            read(a)
        },
    },
    Step {
        name: "a circle FFT",
        run: |device| {
            let mut a = device.upload(&random::<Mersenne31>(64, 1))?;
            CircleFft::new(64)?.inverse(&mut a)?;
            read(a)
        },
    },
    Step {
        name: "a scan and a fold",
        run: |device| {
            let a = column(device, 1)?.running_product()?;
            read(a.scale(a.sum()?)?)
        },
    },
    Step {
        name: "an expression",
        run: |device| {
            let a = column(device, 1)?;
            read(device.fuse(64).run(|row| {
                row.get(&a) * row.get(a.input().next()) - row.powers::<F>(F::GENERATOR)
            })?)
        },
    },
    Step {
        name: "movement",
        run: |device| {
            let mut a = column(device, 1)?.slice(16..48)?;
            a.bit_reverse()?;
            read(a.gather(&[31, 0, 7])?)
        },
    },
    Step {
        name: "a matrix",
        run: |device| {
            let matrix = column(device, 1)?.take_matrix(4, Layout::RowMajor)?;
            let weights = device.upload(&[BabyBear4::from_coefficients(&random(4, 2))?; 4])?;
            read(matrix.combine(&weights)?.to_prime_columns()?.remove(3))
        },
    },
    Step {
        name: "indices",
        run: |device| {
            let indices = device.upload(&[7u32, 0, 7, 63])?;
            read(
                column(device, 1)?
                    .gather_by(&indices.histogram(64)?.running_sum()?)?
                    .slice(..4)?
                    .scatter_add(&indices, 64)?,
            )
        },
    },
    Step {
        name: "a tree",
        run: |device| {
            let root = MerkleTree::commit(&Blake3, &[&column(device, 1)?])?.root()?.read()?;
            Ok(root.map(BigUint::from).into())
        },
    },
    Step {
        name: "a sponge's path and grinding",
        run: |device| {
            let permutation = Poseidon2::<F>::standard(16)?;
            let tree =
                MerkleTree::commit(&Sponge::<F, 8>::new(&permutation, 8)?, &[&column(device, 1)?])?;
            let path = tree.paths(&[5])?.concat().concat();
            let places = WitnessPlaces { witness: 0, sample: 7 };
            let witness = permutation.grind(device, &path[..16], places, 3)?;
            Ok(integers(&[&path[..], &[witness]].concat()))
        },
    },
    Step {
        name: "a sum and a sparse product",
        run: |device| {
            let a = column(device, 1)?;
            let sum = device.fuse(64).sum(|row| row.get(&a).square())?;
            read(
                device
                    .upload_sparse(&[vec![(F::GENERATOR, 5), (F::ONE, 9)]], 64)?
                    .mul(&a.scale(sum)?)?,
            )
        },
    },
    Step {
        name: "an MSM",
        run: |device| {
            let bases = device.upload(&[1, 2, 3, 4].map(|k| ShortCurve::GENERATOR * k.into()))?;
            Ok(vec![BigUint::from_bytes_le(
                &Msm::new(&bases)?
                    .run(&device.upload(&[1, 4, 2, 3].map(Into::into))?)?
                    .to_le_bytes(),
            )])
        },
    },
    Step {
        name: "points",
        run: |device| {
            let points = device.upload(&[ShortCurve::GENERATOR; 3])?;
            Ok(points
                .add(&points)?
                .to_vec()?
                .iter()
                .map(|point| BigUint::from_bytes_le(&point.to_le_bytes()))
                .collect())
        },
    },
    Step {
        name: "polynomials",
        run: |device| {
            let a = Ring::new(2, &RnsBasis::new(&[12_289, 65_537])?)?
                .upload(device, &[5, 12_288, 77, 60_001])?;
            Ok(a.mul(&a)?.rescale()?.to_residues()?.into_iter().map(BigUint::from).collect())
        },
    },
    Step {
        name: "RNS arithmetic",
        run: |device| {
            let a = device
                .upload_residues(&RnsBasis::new(&[65_521, 1 << 31])?, &[65_520, 9, 77, 1 << 30])?;
            Ok(a.mul(&a)?.sum()?.to_residues()?.into_iter().map(BigUint::from).collect())
        },
    },
    Step {
        name: "RNS conversions",
        run: |device| {
            device
                .upload_rns(&RnsBasis::for_bits(90)?, &[BigInt::from(3).pow(51), 8.into()])?
                .to_biguints()
        },
    },
];
