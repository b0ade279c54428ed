//! Exact dot products of 1,000-bit signed integers, on whichever device suits their length.

use std::error::Error;

use gpu_field::prelude::*;

const BITS: usize = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let executor = Executor::new(Device::new()?);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = || {
        let mut bytes = [0; BITS / 8];
        rng.fill(&mut bytes);
        BigInt::from_signed_bytes_le(&bytes)
    };
    for len in [100usize, 100_000] {
        let [xs, ys] = [(); 2].map(|()| (0..len).map(|_| random()).collect::<Vec<BigInt>>());
        // Arithmetic wraps, so the basis must hold the sum of all the products.
        let basis = RnsBasis::for_bits(2 * BITS + len.ilog2() as usize + 1)?;
        let dot = executor.run(len, |device| {
            let mut products = device.upload_rns(&basis, &xs)?;
            products.mul_assign(&device.upload_rns(&basis, &ys)?)?;
            products.sum()?.to_bigints()
        })?;
        if dot != [xs.iter().zip(&ys).map(|(x, y)| x * y).sum()] {
            return Err("the dot product differs from num-bigint's".into());
        }
        let (channels, device) = (basis.moduli().len(), executor.device_for(len)?);
        println!("{len} products in {channels} channels agree with num-bigint: {}", device.info());
    }
    println!("{:?}", executor.counts());
    Ok(())
}
