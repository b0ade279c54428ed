//! Random sequences of operations on a small, full device, against the CPU back end.
//!
//! `GPU_FIELD_MODEL_STEPS` sets their length, for longer runs.

use fastrand::Rng;
use gpu_field::__private::{Injection, inject};
use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks};
use gpu_field::prelude::*;
use gpu_field::rings::{Polynomials, Ring, primes};
use gpu_field::{Error, Result};

use crate::support::{LAYOUTS, assert_same, open, random};

const BINDING_BYTES: usize = 4 << 10;
const MEMORY_LIMIT: usize = 47 * BINDING_BYTES;
const SLOTS: usize = 6;

/// What a program holds on one device.
struct World<F> {
    device: Device,
    columns: Vec<Column<F>>,
    integers: Vec<RnsColumn>,
    polynomials: Vec<Polynomials>,
}

/// Two different members of a list, the first of which may be changed.
fn pick<'a, T>(items: &'a mut [T], rng: &mut Rng) -> [&'a mut T; 2] {
    let first = rng.usize(..items.len());
    items.get_disjoint_mut([first, (first + rng.usize(1..items.len())) % items.len()]).unwrap()
}

impl<F: PrimeField> World<F> {
    /// Most columns have this length, so that most operands fit one another.
    const LEN: usize = 4 * BINDING_BYTES / size_of::<F>();

    fn new(device: Device) -> Self {
        let basis = RnsBasis::new(&[65_521, 1 << 31, u32::MAX.into()]).unwrap();
        let ring = Ring::new(32, &RnsBasis::new(&primes(32, 30, 3).unwrap()).unwrap()).unwrap();
        Self {
            polynomials: (0..2).map(|_| ring.zeros(&device, 1).unwrap()).collect(),
            columns: (0..SLOTS).map(|_| device.zeros(0).unwrap()).collect(),
            integers: (0..2).map(|_| device.upload_rns(&basis, &[]).unwrap()).collect(),
            device,
        }
    }

    fn step(&mut self, mut rng: Rng) -> Result<()> {
        match rng.u8(..8) {
            0 => self.step_on_integers(&mut rng),
            1 => self.step_on_polynomials(&mut rng),
            _ => self.step_on_columns(&mut rng),
        }
    }

    fn step_on_columns(&mut self, rng: &mut Rng) -> Result<()> {
        let (device, [a, b]) = (&self.device, pick(&mut self.columns, rng));
        let (k, layout) = (random::<F>(1, rng.u64(..))[0], LAYOUTS[rng.usize(..2)]);
        let len = if rng.u8(..8) == 0 { rng.usize(..2 * Self::LEN) } else { Self::LEN };
        let ntt = Ntt::new(Self::LEN)?.evaluations(Order::BitReversed).coset(k).ignore_padding();
        *a = match rng.u8(..40) {
            0 => return a.add_assign(b),
            1 => return a.sub_assign(b),
            2 => return a.mul_assign(b),
            3 => return a.div_assign(b),
            4 => return a.bit_reverse(),
            5 => return ntt.forward(a),
            6 => return ntt.inverse(a),
            7 => device.zeros(if rng.bool() { 0 } else { len })?,
            8 => device.powers(k, len)?,
            9 => b.try_clone()?,
            10 => a.add(b)?,
            11 => a.sub(b)?,
            12 => a.mul(b)?,
            13 => a.div(b)?,
            14 => b.neg()?.square()?,
            15 => b.scale(k)?.pow(&[rng.u64(..9)])?,
            16 => b.inverse()?,
            17 => a.scale(b.sum()?)?.scale(b.product()?)?,
            18 => a.scale(a.dot(b)?)?,
            19 => b.running_sum()?.running_product_exclusive()?,
            20 => b.divide_by_linear(a.evaluate(k)?)?.quotient,
            21 => b.slice(rng.usize(..9)..b.len().min(len))?,
            22 => b.gather(&(0..len).map(|_| rng.usize(..b.len().max(1))).collect::<Vec<_>>())?,
            23 => b.even_odd().and_then(|[even, odd]| odd.interleave(&even))?,
            24 => device.map([a, b], |[a, b]| (a * b - a) * k)?,
            25 => device.fuse(len).run(|row| {
                row.get(b.input().prefix().rotated(rng.isize(1..9))) * row.powers::<F>(k)
            })?,
            26 => Matrix::from_columns([&*a, b], layout)?
                .to_layout(LAYOUTS[rng.usize(..2)])?
                .column(1)?,
            27 => Matrix::from_columns([&*a, b], layout)?.combine(&device.upload(&[k, -k])?)?,
            28 => b.try_clone()?.take_matrix(4, layout)?.slice(1..)?.take_flat()?,
            29 => ntt.extend_to(b, &Ntt::new(Self::LEN)?)?,
            30 => groth16::quotient(a, b, a)?,
            _ => device.upload(&random(len, rng.u64(..)))?,
        };
        Ok(())
    }

    fn step_on_integers(&mut self, rng: &mut Rng) -> Result<()> {
        let [a, b] = pick(&mut self.integers, rng);
        *a = match rng.u8(..10) {
            0 => return a.mul_assign(b),
            1 => return a.neg_assign(),
            2 => a.add(b)?.sub(a)?,
            3 => b.scale(&rng.i128(..).into())?,
            4 => b.sum()?,
            5 => self.device.upload_rns(b.basis(), &b.to_bigints_wrapping()?)?,
            _ => self.device.upload_rns(
                b.basis(),
                &(0..1101).map(|_| rng.i64(..).into()).collect::<Vec<_>>(),
            )?,
        };
        Ok(())
    }

    fn step_on_polynomials(&mut self, rng: &mut Rng) -> Result<()> {
        let [a, b] = pick(&mut self.polynomials, rng);
        *a = match rng.u8(..9) {
            0 => return a.forward(),
            1 => return a.inverse(),
            2 => a.mul(b)?.sub(a)?,
            3 => b.automorphism(rng.usize(..) | 1)?,
            4 => b.rescale()?.convert(a.ring())?,
            5 => b.select_channels([2, 0])?.convert_fast(a.ring())?,
            6 => Polynomials::concat([&*a, b])?
                .select((0..11).map(|_| rng.usize(..a.len() + b.len())))?,
            _ => b.ring().upload_integers(
                &self.device,
                &(0..11 * 32).map(|_| rng.i128(..)).collect::<Vec<_>>(),
            )?,
        };
        Ok(())
    }

    fn assert_equals(&self, model: &Self, context: usize) {
        for (column, expected) in self.columns.iter().zip(&model.columns) {
            match (column.to_vec(), expected.to_vec()) {
                (Ok(found), Ok(expected)) => assert_same(&found, &expected, context),
                (found, expected) => assert_eq!(found.err(), expected.err(), "{context}"),
            }
        }
        for (batch, expected) in self.polynomials.iter().zip(&model.polynomials) {
            assert_eq!(batch.form(), expected.form());
            assert_same(&batch.to_residues().unwrap(), &expected.to_residues().unwrap(), context);
        }
        for (column, expected) in self.integers.iter().zip(&model.integers) {
            assert_same(&column.to_residues().unwrap(), &expected.to_residues().unwrap(), context);
            match column.to_bigints() {
                // Unlike a plain read, it needs room on the device.
                Err(Error::MemoryLimit { .. }) => {}
                found => assert_eq!(found.err(), expected.to_bigints().err(), "{context}"),
            }
        }
    }
}

fn check<F: PrimeField>(is_portable: bool, default_steps: usize) {
    let steps = std::env::var("GPU_FIELD_MODEL_STEPS")
        .map_or(default_steps, |steps| steps.parse().unwrap());
    let builder = Device::builder()
        .portable(is_portable)
        .max_binding_size(BINDING_BYTES)
        .memory_limit(MEMORY_LIMIT);
    let (mut world, mut model) = (World::<F>::new(open(builder)), World::new(Device::cpu()));
    let (mut rng, mut done, mut refused) = (Rng::with_seed(F::BITS.into()), 0, 0);
    for step in 0..steps {
        let choices = rng.fork();
        inject(&world.device, Injection::RefusedAllocation, rng.usize(..200));
        let outcome = world.step(choices.clone());
        inject(&world.device, Injection::RefusedAllocation, usize::MAX);
        if let Err(Error::MemoryLimit { .. } | Error::OutOfMemory { .. }) = outcome {
            refused += 1;
        } else {
            assert_eq!(outcome, model.step(choices), "step {step}");
            done += usize::from(outcome.is_ok());
        }
        // Work stays queued over several steps, as it does in a program.
        if rng.u8(..4) == 0 || step + 1 == steps {
            world.assert_equals(&model, step);
        }
    }
    println!("{steps} steps: {done} done, and {refused} refused for lack of memory");
    assert!(world.device.memory().peak <= MEMORY_LIMIT && done > steps / 2 && refused > 0);
}

#[test]
fn baby_bear() {
    check::<BabyBear>(false, 1500);
}

#[test]
fn goldilocks_portable() {
    check::<Goldilocks>(true, 300);
}

#[test]
fn bn254() {
    check::<Bn254Fr>(false, 150);
}
