//! A Montgomery ladder over CSIDH-512 in the user's own WGSL, with a 256-bit scalar for each row.

use std::error::Error;
use std::time::Instant;

use gpu_field::fields::Csidh512;
use gpu_field::prelude::*;

type F = Csidh512;

const ROWS: usize = 256;
/// The ladder's products for each row.
const COST: u64 = 256 * 11;

/// The same ladder on the host, from other formulas for the two steps.
fn multiple(x: F, scalar: &[u32; 8], a: F) -> F {
    let twice = |[x, z]: [F; 2]| {
        [(x * x - z * z).square(), F::from(4) * x * z * (x * x + a * x * z + z * z)]
    };
    let plus = |[x1, z1]: [F; 2], [x2, z2]: [F; 2]| {
        [(x1 * x2 - z1 * z2).square(), x * (x1 * z2 - z1 * x2).square()]
    };
    let (mut low, mut high) = ([F::ONE, F::ZERO], [x, F::ONE]);
    for place in (0..256).rev() {
        let is_set = (scalar[place / 32] >> (place % 32)) & 1 == 1;
        (low, high) =
            if is_set { (plus(low, high), twice(high)) } else { (twice(low), plus(low, high)) };
    }
    low[0] / low[1]
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::gpu()?;
    println!("device: {}", device.info());
    let mut rng = fastrand::Rng::with_seed(1);
    let xs: Vec<F> = (0..ROWS).map(|_| F::from(rng.u64(..)).pow(&[11])).collect();
    let scalars: Vec<[u32; 8]> = (0..ROWS).map(|_| [(); 8].map(|()| rng.u32(..))).collect();
    let a = F::from(6);

    let start = Instant::now();
    let code = wgsl!(Fp = F, file = "examples/ladder.wgsl");
    let [x, z]: [Column<F>; 2] = device
        .call(&code, "ladder")
        .input(&device.upload(&xs)?)
        .input(&device.upload(&scalars)?)
        .constant((a + F::from(2)) / F::from(4))
        .cost(COST)
        .run()?;
    let multiples = x.div(&z)?.to_vec()?;
    println!("{ROWS} ladders in {:.1?}, compiling and transfers included", start.elapsed());

    if (0..ROWS).any(|row| multiples[row] != multiple(xs[row], &scalars[row], a)) {
        return Err("the device and the host disagree on a multiple".into());
    }
    println!("all results agree with the host");
    Ok(())
}
