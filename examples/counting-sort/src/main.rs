//! Sorts the digits of a column that spans many buffers, and checks them on the host.

use counting_sort::sort_digits;
use gpu_field::fields::Goldilocks;
use gpu_field::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::builder().max_binding_size(64 << 10).gpu()?;
    let squares: Vec<u64> = (0..100_000).map(|x| x * x).collect();
    let column =
        device.upload(&squares.iter().copied().map(Goldilocks::from).collect::<Vec<_>>())?;
    let sorted = sort_digits(&column)?;

    let mut expected: Vec<u32> = squares.iter().map(|square| (square % 256) as u32).collect();
    expected.sort_unstable();
    if sorted.digits.to_vec()? != expected {
        return Err("the digits differ from the host's".into());
    }
    let buckets = sorted.buckets.to_vec()?.iter().filter(|bucket| bucket.len > 0).count();
    println!("squares in {} buffers end in {buckets} different bytes", column.parts()?.len());
    Ok(())
}
