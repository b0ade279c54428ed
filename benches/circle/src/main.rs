//! Extends a row-major matrix by 2 on all cores, given log2 of its height and its width.
//!
//! As the CUDA peers do, it reads its input from stdin, and writes its result and then the median
//! seconds of one run. Rows come and go in stwo's order, which is undone outside the timing.

use std::collections::HashMap;
use std::error::Error;
use std::io::{Read, Write};
use std::iter::successors;
use std::time::Instant;

use p3_circle::{CircleDomain, CircleEvaluations, Point};
use p3_field::PrimeField32;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_mersenne_31::Mersenne31;

const WARM_UPS: usize = 3;
const SAMPLES: usize = 7;

/// For each of stwo's rows, Plonky3's row at the same point. Their domains are the odd powers of two
/// different generators.
fn plonky3_rows(bits: usize) -> Vec<usize> {
    let odd_powers = |g: Point<Mersenne31>| {
        successors(Some(g), move |&point| Some(point + g.double())).take(1 << bits)
    };
    let rows: HashMap<_, usize> =
        odd_powers(Point::generator(bits + 1)).map(|point| [point.x, point.y]).zip(0..).collect();
    let generator =
        Point::new(Mersenne31::new(2), Mersenne31::new(1_268_011_823)).repeated_double(30 - bits);
    let half: Vec<_> = odd_powers(generator).step_by(2).collect();
    let points: Vec<_> = half.iter().copied().chain(half.iter().map(|&point| -point)).collect();
    let stored =
        (0..1usize << bits).map(|row| points[row.reverse_bits() >> (usize::BITS as usize - bits)]);
    stored.map(|point| rows[&[point.x, point.y]]).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Result<Vec<usize>, _> =
        std::env::args().skip(1).map(|text| text.parse()).collect();
    let [bits, width] = numbers?[..] else { return Err("usage: circle-peer BITS WIDTH".into()) };
    let mut bytes = vec![0; (4 * width) << bits];
    std::io::stdin().read_exact(&mut bytes)?;
    let mut trace = RowMajorMatrix::default(width, 1 << bits);
    for (words, row) in bytes.as_chunks().0.chunks(width).zip(plonky3_rows(bits)) {
        let cells = trace.row_mut(row).iter_mut().zip(words);
        cells.for_each(|(cell, &word)| *cell = Mersenne31::new(u32::from_ne_bytes(word)));
    }

    let extend = || {
        CircleEvaluations::from_natural_order(CircleDomain::standard(bits), trace.as_view())
            .extrapolate(CircleDomain::standard(bits + 1))
    };
    let time = |_| {
        let start = Instant::now();
        let _extension = extend();
        start.elapsed().as_secs_f64()
    };
    let mut samples: Vec<f64> =
        (0..WARM_UPS + SAMPLES).map(time).collect::<Vec<_>>().split_off(WARM_UPS);
    samples.sort_by(f64::total_cmp);

    let extension = extend().to_natural_order().to_row_major_matrix();
    let cells = plonky3_rows(bits + 1)
        .into_iter()
        .flat_map(|row| &extension.values[row * width..][..width]);
    let result = cells.flat_map(|cell| cell.as_canonical_u32().to_ne_bytes());
    let output: Vec<u8> = result.chain(samples[SAMPLES / 2].to_ne_bytes()).collect();
    Ok(std::io::stdout().write_all(&output)?)
}
