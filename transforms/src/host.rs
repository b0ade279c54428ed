//! A transform on the CPU back end.

use num_bigint::BigUint;
use rayon::prelude::*;

use crate::circle_twiddles;
use crate::description::{Coset, Direction, Domain, Transform, element};
use gpu_field_runtime::algorithm::Shape;
use gpu_field_runtime::algorithm::reverse;
use gpu_field_runtime::algorithm::{bits_of, power};
use gpu_field_runtime::{Device, FieldElement, Order};

/// The fewest elements that are worth a task.
const TASK_LEN: usize = 1 << 12;

/// Transforms the first 2^`transform.bits` rows, given as their coordinates.
pub(crate) fn run<F: FieldElement>(
    device: &Device,
    transform: &Transform,
    direction: Direction,
    elements: &mut [F],
    shape: Shape,
) {
    let Transform { field, bits, .. } = transform;

    let directed = |integer: &BigUint| {
        let x: F = element(&field.words(integer));
        if direction == Direction::Inverse { F::host_inverse(x) } else { x }
    };
    // The highest stage's one block is number 0 among shared twiddles, and 1 in a heap.
    let (root, top, shift) = match &transform.domain {
        Domain::Coset(Coset { root, shift }) => (Some(root), 0, directed(shift)),
        Domain::Circle => (None, 1, F::host_one()),
    };
    let twiddles = device.host_table((root.cloned(), *bits, direction), || match root {
        Some(root) => twiddles(directed(root), *bits),
        None => circle_twiddles::on_host(*bits, direction),
    });
    let scale = if direction == Direction::Inverse {
        directed(&(BigUint::ONE << bits))
    } else {
        F::host_one()
    };

    let width = elements.len() / (shape.height * shape.strips());
    elements.par_chunks_mut(shape.height * width).for_each(|strip| {
        let rows = &mut strip[..width << bits];
        let reverse_unless = |rows: &mut [F], order, wanted| {
            if order != wanted {
                reverse::on_host(rows, *bits);
            }
        };
        if direction == Direction::Forward {
            reverse_unless(rows, transform.coefficients, Order::Natural);
            scale_rows(rows, width, scale, shift);
            butterflies(rows, width, top, &twiddles, direction);
            reverse_unless(rows, transform.evaluations, Order::BitReversed);
        } else {
            reverse_unless(rows, transform.evaluations, Order::BitReversed);
            butterflies(rows, width, top, &twiddles, direction);
            scale_rows(rows, width, scale, shift);
            reverse_unless(rows, transform.coefficients, Order::Natural);
        }
    });
}

/// The first n/2 powers of the root, in bit-reversed order.
fn twiddles<F: FieldElement>(root: F, bits: u32) -> Vec<F> {
    let squares: Vec<F> = std::iter::successors(Some(root), |&x| Some(F::host_mul(x, x)))
        .take(bits.saturating_sub(1) as usize)
        .collect();
    let mut table = vec![F::host_one(); 1 << squares.len()];
    for (bit, &multiplier) in squares.iter().rev().enumerate() {
        let (known, next) = table.split_at_mut(1 << bit);
        next.par_iter_mut()
            .zip(&*known)
            .with_min_len(TASK_LEN)
            .for_each(|(entry, &x)| *entry = F::host_mul(x, multiplier));
    }
    table
}

/// Multiplies row i by `scale` * `ratio`^i.
fn scale_rows<F: FieldElement>(rows: &mut [F], width: usize, scale: F, ratio: F) {
    let one = F::host_one();
    if scale == one && ratio == one {
        return;
    }
    let task_rows = TASK_LEN.div_ceil(width);
    rows.par_chunks_mut(task_rows * width).enumerate().for_each(|(task, rows)| {
        let mut factor = F::host_mul(scale, power(ratio, bits_of(&[(task * task_rows) as u64])));
        for row in rows.chunks_mut(width) {
            row.iter_mut().for_each(|x| *x = F::host_mul(*x, factor));
            factor = if ratio == one { factor } else { F::host_mul(factor, ratio) };
        }
    });
}

/// All the stages on one block of rows: forward from natural to bit-reversed order, or the
/// inverse back, without its 1/n. Recursion keeps small blocks in the cache.
fn butterflies<F: FieldElement>(
    rows: &mut [F],
    width: usize,
    block: usize,
    twiddles: &[F],
    direction: Direction,
) {
    if rows.len() <= TASK_LEN || rows.len() == width {
        let stages = (rows.len() / width).ilog2();
        for step in 0..stages {
            let depth = if direction == Direction::Forward { step } else { stages - 1 - step };
            for (part, &twiddle) in
                rows.chunks_exact_mut(rows.len() >> depth).zip(&twiddles[block << depth..])
            {
                let (lows, highs) = part.split_at_mut(part.len() / 2);
                stage(lows, highs, twiddle, direction);
            }
        }
        return;
    }
    let (lows, highs) = rows.split_at_mut(rows.len() / 2);
    let combine = |lows: &mut [F], highs: &mut [F]| {
        let tasks = lows.par_chunks_mut(TASK_LEN).zip(highs.par_chunks_mut(TASK_LEN));
        tasks.for_each(|(lows, highs)| stage(lows, highs, twiddles[block], direction));
    };
    if direction == Direction::Forward {
        combine(lows, highs);
    }
    rayon::join(
        || butterflies(lows, width, 2 * block, twiddles, direction),
        || butterflies(highs, width, 2 * block + 1, twiddles, direction),
    );
    if direction == Direction::Inverse {
        combine(lows, highs);
    }
}

#[inline]
fn stage<F: FieldElement>(lows: &mut [F], highs: &mut [F], twiddle: F, direction: Direction) {
    let pairs = lows.iter_mut().zip(highs);
    match direction {
        Direction::Forward => pairs.for_each(|(x, y)| {
            let product = F::host_mul(*y, twiddle);
            (*x, *y) = (F::host_add(*x, product), F::host_sub(*x, product));
        }),
        Direction::Inverse => pairs.for_each(|(x, y)| {
            (*x, *y) = (F::host_add(*x, *y), F::host_mul(F::host_sub(*x, *y), twiddle))
        }),
    }
}
