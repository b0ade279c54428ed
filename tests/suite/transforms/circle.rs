//! The circle FFT, against stwo's domains and its evaluation at a point.

use fastrand::Rng;
use gpu_field::fields::{BabyBear, Mersenne31, Qm31};
use gpu_field::prelude::*;
use stwo::core::fields::m31::M31;
use stwo::core::poly::circle::CanonicCoset;
use stwo::core::poly::utils::{fold, get_folding_alphas};
use stwo::core::utils::bit_reverse_index;

use crate::extensions::Tested;
use crate::support::{
    CPU, LAYOUTS, PORTABLE, PORTABLE_SPLIT, WIDE, WIDE_SPLIT, assert_refused, assert_same,
    laid_out, random,
};

/// Above this size, stwo checks a sample of the values.
const SAMPLES: usize = 64;

/// The values on the domain of 2^`bits` points: the CPU back end's, once stwo has confirmed them.
fn evaluations(coefficients: &[Mersenne31], bits: u32) -> Vec<Mersenne31> {
    let mut padded = coefficients.to_vec();
    padded.resize(1 << bits, Mersenne31::ZERO);
    let mut column = CPU.upload(&padded).unwrap();
    CircleFft::new(1 << bits).unwrap().forward(&mut column).unwrap();
    let values = column.to_vec().unwrap();

    let (domain, mut rng) = (CanonicCoset::new(bits).circle_domain(), Rng::with_seed(bits.into()));
    let positions = if bits <= 10 {
        (0..1 << bits).collect()
    } else {
        rng.choose_multiple(0..1 << bits, SAMPLES)
    };
    for position in positions {
        let point = domain.at(bit_reverse_index(position, bits));
        let basis = get_folding_alphas(point, coefficients.len().ilog2() as usize);
        let value = fold::<M31, M31>(bytemuck::cast_slice(coefficients), &basis);
        assert_eq!(
            values[position],
            Mersenne31::from(u64::from(value.0)),
            "{position} of 2^{bits}"
        );
    }
    values
}

/// A matrix's columns on both sides.
fn check<F: FieldElement + std::fmt::Debug>(
    device: &Device,
    fft: &CircleFft,
    sides: [&[Vec<F>]; 2],
    layout: Layout,
) {
    let [coefficients, values] = sides.map(|columns| laid_out(columns, layout));
    let mut matrix = device.upload_matrix(&coefficients, sides[0].len(), layout).unwrap();
    fft.forward(&mut matrix).unwrap();
    assert_same(&matrix.to_vec().unwrap(), &values, format_args!("forward on {matrix:?}"));
    fft.inverse(&mut matrix).unwrap();
    assert_same(&matrix.to_vec().unwrap(), &coefficients, format_args!("inverse on {matrix:?}"));
}

#[test]
fn every_size_in_each_direction() {
    for bits in 1..=17 {
        let (fft, coefficients) =
            (CircleFft::new(1 << bits).unwrap(), random(1 << bits, bits.into()));
        let values = evaluations(&coefficients, bits);
        let others = match bits {
            ..=3 | 13 => vec![&PORTABLE],
            15 | 17 => vec![&WIDE_SPLIT, &PORTABLE_SPLIT],
            _ => Vec::new(),
        };
        for device in [&CPU, &WIDE].into_iter().chain(others) {
            let sides = [&coefficients, &values].map(std::slice::from_ref);
            check(device, &fft, sides, Layout::ColumnMajor);
        }
    }
}

/// The widest rows leave a buffer four, two and one of them.
#[test]
fn matrices_in_both_layouts() {
    for (bits, width) in [(3, 5), (13, 3), (4, 4000), (3, 8000), (2, 16_000), (1, 16_000)] {
        let coefficients: Vec<Vec<Mersenne31>> =
            (0..width).map(|seed| random(1 << bits, seed)).collect();
        let values: Vec<_> = coefficients.iter().map(|column| evaluations(column, bits)).collect();
        for (device, layout) in [&CPU, &WIDE_SPLIT]
            .into_iter()
            .flat_map(|device| LAYOUTS.map(|layout| (device, layout)))
        {
            check(device, &CircleFft::new(1 << bits).unwrap(), [&coefficients, &values], layout);
        }
    }
}

#[test]
fn a_secure_column_is_four_of_the_base_field() {
    const BITS: u32 = 13;
    let coefficients = Qm31::random(1 << BITS, 1);
    let parts = CPU.upload(&coefficients).unwrap().to_prime_columns().unwrap();
    let values: Vec<_> =
        parts.iter().map(|part| evaluations(&part.to_vec().unwrap(), BITS)).collect();
    let values: Vec<Qm31> =
        bytemuck::checked::cast_slice(&laid_out(&values, Layout::RowMajor)).to_vec();
    for device in [&CPU, &WIDE, &PORTABLE_SPLIT] {
        let sides = [&coefficients, &values].map(std::slice::from_ref);
        check(device, &CircleFft::new(1 << BITS).unwrap(), sides, Layout::ColumnMajor);
    }
}

#[test]
fn an_extension_is_the_same_polynomial() {
    for (bits, blowup_bits) in [(1, 0), (1, 2), (5, 1), (13, 2)] {
        let coefficients = [1, 2].map(|seed| random::<Mersenne31>(1 << bits, seed));
        let [mut small, wide] = [bits, bits + blowup_bits]
            .map(|bits| coefficients.each_ref().map(|column| evaluations(column, bits)));
        small.iter_mut().for_each(|column| column.push(Mersenne31::ONE));
        let fft = CircleFft::new(1 << bits).unwrap().ignore_padding();
        for (device, layout) in [
            (&CPU, Layout::RowMajor),
            (&WIDE, Layout::RowMajor),
            (&PORTABLE_SPLIT, Layout::ColumnMajor),
        ] {
            let matrix = device.upload_matrix(&laid_out(&small, layout), 2, layout).unwrap();
            let extension = fft.extend(&matrix, 1 << blowup_bits).unwrap();
            assert_same(
                &extension.to_vec().unwrap(),
                &laid_out(&wide, layout),
                format_args!("{matrix:?}"),
            );
            assert_eq!(matrix.to_vec(), Ok(laid_out(&small, layout)));
        }
    }
}

#[test]
fn bad_sizes_and_fields_are_refused_before_anything_changes() {
    assert_refused(CircleFft::new(0), "is 0; it must be a power of two");
    assert_refused(CircleFft::new(12), "is 12; it must be a power of two");
    assert_refused(CircleFft::new(1), "the smallest of its kind has 2");
    assert_refused(CircleFft::new(1 << 31), "has 2^30");
    assert!(CircleFft::new(1 << 30).is_ok());
    let (fft, xs) = (CircleFft::new(8).unwrap(), random::<Mersenne31>(16, 1));
    for device in [&CPU, &WIDE] {
        let mut column = device.upload(&xs).unwrap();
        assert_refused(fft.forward(&mut column), "16 rows, and the transform takes 8");
        assert_refused(fft.inverse(&mut column), "16 rows, and the transform takes 8");
        assert_eq!(column.to_vec().unwrap(), xs);
        let half = column.slice(..8).unwrap();
        assert_refused(fft.extend(&half, 3), "the blowup is 3");
        assert_refused(fft.extend(&half, 1 << 28), "2^31 points is too large");
        assert_refused(
            fft.forward(&mut device.zeros::<BabyBear>(8).unwrap()),
            "modulus is 2013265921",
        );
    }
}
