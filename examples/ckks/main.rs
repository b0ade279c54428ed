//! Computes on encrypted real numbers, with the ciphertexts on the device throughout. It is no audited scheme.

mod scheme;

use gpu_field::prelude::*;

use crate::scheme::{Ckks, Parameters, SLOTS};

fn main() -> gpu_field::Result<()> {
    let device = Device::new()?;
    let mut ckks = Ckks::new(
        &device,
        Parameters { n: 1 << 14, primes: 9, digit_primes: 3 },
        fastrand::Rng::new(),
    )?;
    println!("CKKS on {}. This is no audited scheme: keep no secret in it.", device.info());

    let xs: [f64; SLOTS] = std::array::from_fn(|i| 1.0 + i as f64 / 2.0);
    let ys: [f64; SLOTS] = std::array::from_fn(|i| 0.3 - i as f64 / 7.0);
    let (x, y) = (ckks.encrypt(&xs)?, ckks.encrypt(&ys)?);
    let product = ckks.multiply(&x, &y)?;
    let result = ckks.multiply(&product, &ckks.rotate(&product)?)?;

    for (slot, found) in ckks.decrypt(&result)?.into_iter().enumerate() {
        let next = (slot + 1) % SLOTS;
        let expected = xs[slot] * ys[slot] * xs[next] * ys[next];
        println!("slot {slot}: {found:12.9}, and in the clear {expected:12.9}");
        assert!((found - expected).abs() < 1e-9);
    }
    Ok(())
}
