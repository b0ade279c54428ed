//! Declares a field, multiplies a million random pairs on a device, and checks them on the host.

use std::error::Error;
use std::time::Instant;

use gpu_field::prelude::*;

#[gpu_field(modulus = "2^251 + 17*2^192 + 1")]
struct Felt;

const PAIRS: usize = 1_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new()?;
    println!("device: {}", device.info());
    if !device.info().is_gpu() {
        println!("no GPU adapter is in use, so this runs on the CPU");
    }

    // Five words in base 2^64 make an element that is as good as uniform.
    let mut rng = fastrand::Rng::with_seed(1);
    let base = Felt::from(2).pow(&[64]);
    let mut random = |_| (0..5).fold(Felt::ZERO, |sum, _| sum * base + Felt::from(rng.u64(..)));
    let xs: Vec<Felt> = (0..PAIRS).map(&mut random).collect();
    let ys: Vec<Felt> = (0..PAIRS).map(&mut random).collect();

    let (a, b) = (device.upload(&xs)?, device.upload(&ys)?);
    let products = a.mul(&b)?.to_vec()?;
    if (0..PAIRS).any(|i| products[i] != xs[i] * ys[i]) {
        return Err("the device and the host disagree".into());
    }
    println!("{PAIRS} products agree with the host");

    // The first product compiled the kernel. These show the rate with the data on the device.
    let (start, mut done) = (Instant::now(), 0);
    while start.elapsed().as_secs_f64() < 1.0 {
        for _ in 0..32 {
            done += a.mul(&b)?.len();
        }
        device.wait()?;
    }
    println!(
        "rate: {:.0} million products a second",
        done as f64 / start.elapsed().as_secs_f64() / 1e6
    );
    Ok(())
}
