//! Proves the sum of a * b * c over a hypercube. The tables stay on the device, with one read in each round.

use gpu_field::Result;
use gpu_field::fields::{BabyBear, BabyBear4};
use gpu_field::prelude::*;

type E = BabyBear4;

const VARIABLES: usize = 18;

/// Both sides use this.
fn summand<A: Algebra<BabyBear>>([a, b, c]: [A; 3]) -> A {
    a * b * c
}

fn random(rng: &mut fastrand::Rng) -> E {
    E::from_const([(); 4].map(|()| BabyBear::from(rng.u64(..))))
}

/// The round's cubic at 0, 1, 2 and 3.
fn message(device: &Device, tables: &[Column<E>; 3]) -> Result<[E; 4]> {
    let sums = device.fuse(tables[0].len() / 2).sum(|row| {
        let [mut values, odd] = [0, 1]
            .map(|offset| tables.each_ref().map(|table| row.get(table.input().strided(2, offset))));
        let slopes: [Expr<E>; 3] = std::array::from_fn(|i| odd[i] - values[i]);
        [(); 4].map(|()| {
            let here = summand(values);
            values = std::array::from_fn(|i| values[i] + slopes[i]);
            here
        })
    })?;
    device.read(&sums)
}

/// The cubic with these values at 0 to 3, at r.
fn interpolate(values: [E; 4], r: E) -> E {
    let basis = |i: u64| {
        (0..4)
            .filter(|&j| j != i)
            .map(|j| (r - E::from(j)) / (E::from(i) - E::from(j)))
            .product::<E>()
    };
    (0..).zip(values).map(|(i, value)| value * basis(i)).sum()
}

/// What the verifier would get from a commitment's opening.
fn evaluate(table: &[E], point: &[E]) -> E {
    point.iter().fold(table.to_vec(), |table, &r| {
        table.chunks(2).map(|x| x[0] + r * (x[1] - x[0])).collect()
    })[0]
}

pub(crate) fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let (device, mut rng) = (Device::new()?, fastrand::Rng::with_seed(1));
    let witness: [Vec<E>; 3] =
        [(); 3].map(|()| (0..1 << VARIABLES).map(|_| random(&mut rng)).collect());
    let total: E =
        (0..1 << VARIABLES).map(|row| summand(witness.each_ref().map(|table| table[row]))).sum();

    let mut tables =
        [device.upload(&witness[0])?, device.upload(&witness[1])?, device.upload(&witness[2])?];
    let (mut claim, mut point) = (total, Vec::new());
    for round in 0..VARIABLES {
        let values = message(&device, &tables)?;
        if values[0] + values[1] != claim {
            return Err(format!("the verifier refuses round {round}").into());
        }
        // A real proof derives this from its transcript.
        let r = random(&mut rng);
        for table in &mut tables {
            *table = table.bind_low(r)?;
        }
        claim = interpolate(values, r);
        point.push(r);
    }
    if summand(witness.each_ref().map(|table| evaluate(table, &point))) != claim {
        return Err("the verifier refuses the last claim".into());
    }
    println!("the sum {total} verifies in {VARIABLES} rounds, proved on {}", device.info());
    Ok(())
}
