//! p3-circle. Rows come and go in stwo's order, which is undone outside the timing.

use std::collections::HashMap;
use std::iter::successors;

use p3_circle::{CircleDomain, CircleEvaluations, Point};
use p3_field::PrimeField32;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_mersenne_31::Mersenne31;

use crate::job::{Result, Timed, read, time};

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

/// Extends a row-major matrix of 2^`bits` rows by 2.
pub fn extend(bits: usize, width: usize) -> Result<Timed> {
    let mut trace = RowMajorMatrix::default(width, 1 << bits);
    for (words, row) in read(width << bits)?.chunks(width).zip(plonky3_rows(bits)) {
        let cells = trace.row_mut(row).iter_mut().zip(words);
        cells.for_each(|(cell, &word)| *cell = Mersenne31::new(word));
    }
    let extend = |trace| {
        CircleEvaluations::from_natural_order(CircleDomain::standard(bits), trace)
            .extrapolate(CircleDomain::standard(bits + 1))
    };
    Ok(time(trace.as_view(), extend, |extension| {
        let cells = extension.to_natural_order().to_row_major_matrix().values;
        let rows = plonky3_rows(bits + 1).into_iter();
        rows.flat_map(|row| &cells[row * width..][..width])
            .map(Mersenne31::as_canonical_u32)
            .collect()
    }))
}
