//! PLONK's grand product, which shows that wires hold equal values wherever a permutation joins them.

use std::error::Error;

use gpu_field::fields::Bn254Fr;
use gpu_field::prelude::*;

type F = Bn254Fr;

const ROWS: usize = 1 << 14;
const WIRES: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());
    let mut rng = fastrand::Rng::with_seed(1);

    // The cell in row r of wire w has the label cosets[w] * root^r.
    let root = F::root_of_unity(ROWS).ok_or("the field has no such subgroup")?;
    let cosets = [0, 1, 2].map(|wire| F::GENERATOR.pow(&[wire]));
    let points = |first: F| std::iter::successors(Some(first), |x| Some(x * root)).take(ROWS);
    let labels: Vec<F> = cosets.into_iter().flat_map(points).collect();

    // Random cycles of four cells, each with one value.
    let mut cells: Vec<usize> = (0..WIRES * ROWS).collect();
    rng.shuffle(&mut cells);
    let (mut values, mut sigmas) = (vec![F::ZERO; cells.len()], labels.clone());
    for cycle in cells.chunks(4) {
        let value = F::from(rng.u64(..)).pow(&[7]);
        for (&cell, &next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            (values[cell], sigmas[cell]) = (value, labels[next]);
        }
    }
    let [beta, gamma] = [(); 2].map(|()| F::from(rng.u64(..)).pow(&[7]));

    let wires = device.upload_matrix(&values, WIRES, Layout::ColumnMajor)?;
    let permutation = device.upload_matrix(&sigmas, WIRES, Layout::ColumnMajor)?;
    let [numerators, denominators] = device.fuse(ROWS).run(|row| {
        let x = row.powers(root);
        let factor =
            |wire: usize, label: Expr<F>| row.get(wires.input(wire)) + label * beta + gamma;
        let own = (0..WIRES).map(|wire| factor(wire, x * cosets[wire]));
        let permuted = (0..WIRES).map(|wire| factor(wire, row.get(permutation.input(wire))));
        [own.product::<Expr<F>>(), permuted.product()]
    })?;
    let ratios = numerators.div(&denominators)?;
    let (z, total) = (ratios.running_product_exclusive()?.to_vec()?, ratios.product()?.read()?);

    let factors = |labels: &[F], row: usize| -> F {
        let cells = (0..WIRES).map(|wire| wire * ROWS + row);
        cells.map(|cell| values[cell] + beta * labels[cell] + gamma).product()
    };
    let holds =
        |row: usize| z[(row + 1) % ROWS] * factors(&sigmas, row) == z[row] * factors(&labels, row);
    if z[0] != F::ONE || total != F::ONE || !(0..ROWS).all(holds) {
        return Err("the grand product does not satisfy its constraints".into());
    }
    println!("the grand product over {ROWS} rows returns to 1, and each step holds on the host");
    Ok(())
}
