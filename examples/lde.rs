//! The low-degree extension of a row-major trace, as a STARK prover commits to it.

use std::error::Error;
use std::time::Instant;

use gpu_field::fields::BabyBear;
use gpu_field::prelude::*;

const HEIGHT: usize = 1 << 16;
const WIDTH: usize = 24;
const BLOWUP: usize = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());

    let mut rng = fastrand::Rng::with_seed(1);
    let rows: Vec<BabyBear> = (0..HEIGHT * WIDTH).map(|_| rng.u64(..).into()).collect();
    let trace = device.upload_matrix(&rows, WIDTH, Layout::RowMajor)?;

    let shift = BabyBear::GENERATOR;
    let subgroup = Ntt::new(HEIGHT)?;
    let coset = Ntt::new(HEIGHT * BLOWUP)?.coset(shift).evaluations(Order::BitReversed);
    let mut extension = subgroup.extend_to(&trace, &coset)?;
    device.wait()?;
    let start = Instant::now();
    subgroup.extend_to(&trace, &coset)?;
    device.wait()?;
    println!(
        "{HEIGHT} rows of {WIDTH} become {} in {:.1?} once the kernels are compiled",
        extension.height(),
        start.elapsed()
    );

    // Each extended column is its trace column's polynomial: the same low coefficients, then zeros.
    Ntt::new(HEIGHT * BLOWUP)?
        .coset(shift)
        .evaluations(Order::BitReversed)
        .inverse(&mut extension)?;
    let mut on_host = Device::cpu().upload_matrix(&rows, WIDTH, Layout::RowMajor)?;
    Ntt::new(HEIGHT)?.inverse(&mut on_host)?;
    let coefficients = extension.to_vec()?;
    let (low, high) = coefficients.split_at(HEIGHT * WIDTH);
    if low != on_host.to_vec()? || !high.iter().all(BabyBear::is_zero) {
        return Err("the extension is not the trace's polynomials".into());
    }
    println!("every extended column has degree below {HEIGHT}, and agrees with the CPU back end");
    Ok(())
}
