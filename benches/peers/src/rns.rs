//! adele-ring, in its standard basis.

use adele_ring::cpu::CpuBackend;
use adele_ring::{ArithmeticBackend, Basis, RnsBatch};

use crate::job::{Result, Timed, read, time};

fn batch(len: usize) -> Result<RnsBatch> {
    let basis = Basis::standard();
    let residues: Vec<u32> = read::<u64>(len * basis.len())?.iter().map(|&x| x as u32).collect();
    Ok(RnsBatch::from_u32(&residues, len, basis))
}

pub fn product(backend: &impl ArithmeticBackend, len: usize) -> Result<Timed> {
    let (a, b) = (batch(len)?, batch(len)?);
    Ok(time((), |()| backend.batch_mul(&a, &b), |c| c.data.into_iter().map(u64::from).collect()))
}

/// Each integer comes back from 0 up, in so many bytes.
pub fn reconstruct(len: usize, bytes: usize) -> Result<Timed> {
    let (batch, backend) = (batch(len)?, CpuBackend::new());
    let product = batch.basis.signed_capacity() * 2u32 + 1u32;
    Ok(time(
        (),
        |()| backend.batch_crt(&batch),
        |integers| {
            let mut result = vec![0; len * bytes];
            for (x, place) in integers.iter().zip(result.chunks_mut(bytes)) {
                let (_, digits) =
                    if x < &0.into() { x + &product } else { x.clone() }.to_bytes_le();
                place[..digits.len()].copy_from_slice(&digits);
            }
            result
        },
    ))
}
