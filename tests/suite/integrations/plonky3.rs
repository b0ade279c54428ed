//! Plonky3's fields as elements, and its own tests of a DFT.

use std::slice;
use std::sync::Mutex;

use gpu_field::plonky3::GpuDft;
use gpu_field::prelude::*;
use p3_baby_bear::BabyBear;
use p3_dft::{Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::extension::{BinomialExtensionField, Complex};
use p3_field::{Field, PrimeCharacteristicRing, PrimeField64, TwoAdicField};
use p3_goldilocks::Goldilocks;
use p3_koala_bear::KoalaBear;
use p3_matrix::Matrix as _;
use p3_matrix::dense::{RowMajorMatrix, RowMajorMatrixView, RowMajorMatrixViewMut};
use p3_mersenne_31::Mersenne31;
use rand::distr::{Distribution, StandardUniform};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::check_operations;
use crate::support::{CPU, PORTABLE, WIDE, assert_same, counts, eager, open, ordered};

fn random<F>(len: usize) -> Vec<F>
where
    StandardUniform: Distribution<F>,
{
    Xoshiro256PlusPlus::seed_from_u64(1).random_iter().take(len).collect()
}

fn check<F: Field + FieldElement>(gpu: &Device)
where
    StandardUniform: Distribution<F>,
{
    let xs = [random::<F>(61), vec![F::ZERO, F::ONE, F::NEG_ONE]].concat();
    for device in [&*CPU, gpu] {
        check_operations(device, &xs, |x| x.try_inverse().unwrap_or_default());
    }
}

#[test]
fn its_fields_and_their_extensions_are_elements() {
    check::<BabyBear>(&WIDE);
    check::<KoalaBear>(&PORTABLE);
    check::<Mersenne31>(&WIDE);
    check::<Goldilocks>(&PORTABLE);
    check::<BinomialExtensionField<BabyBear, 5>>(&WIDE);
    check::<BinomialExtensionField<KoalaBear, 4>>(&WIDE);
    check::<BinomialExtensionField<Goldilocks, 2>>(&WIDE);
    check::<BinomialExtensionField<Mersenne31, 3>>(&PORTABLE);
    check::<BinomialExtensionField<Complex<Mersenne31>, 2>>(&WIDE);
}

#[test]
fn an_extension_mixes_with_its_prime_field() {
    type Challenge = BinomialExtensionField<BabyBear, 4>;
    let (xs, bases) = (random::<Challenge>(64), random::<BabyBear>(64));
    let (mut column, base_column) = (WIDE.upload(&xs).unwrap(), WIDE.upload(&bases).unwrap());
    let products: Vec<Challenge> = xs.iter().zip(&bases).map(|(&x, &base)| x * base).collect();
    assert_eq!(column.mul_prime(&base_column).unwrap().to_vec(), Ok(products));
    Ntt::<BabyBear>::new(64).unwrap().forward(&mut column).unwrap();
    assert_eq!(column.to_vec(), Ok(Radix2DitParallel::<BabyBear>::default().dft_algebra(xs)));
}

/// A user's function sees the stored words, and refuses unreduced ones.
fn check_reduced<F: PrimeField64 + FieldElement>(unreduced: F) {
    let code = Wgsl::new(
        "fn add(x: Fp, ys: array<Fp, 2>, k: Fp) -> Fp { return fp_add(fp_add(x, ys[1]), k); }",
    )
    .field::<F>("Fp");
    let xs = [F::TWO, unreduced];
    let (column, pairs) = (WIDE.upload(&xs).unwrap(), WIDE.upload(&[xs; 2]).unwrap());
    let sums: Column<F> =
        WIDE.call(&code, "add").input(&column).input(&pairs).constant(unreduced).run().unwrap();
    assert_eq!(sums.to_vec(), Ok(xs.map(|x| x + unreduced.double()).into()));
    for device in [&*CPU, &*WIDE] {
        let matrix =
            device.upload_matrix(slice::from_ref(&unreduced), 1, Layout::RowMajor).unwrap();
        assert_eq!(stored(&matrix.to_vec().unwrap()[0]), unreduced.as_canonical_u64());
    }
    assert!(stored(&unreduced) >= F::ORDER_U64);
}

/// Both fields hash their reduced value, so only the memory shows the words.
#[expect(unsafe_code, reason = "the test is of the layout")]
fn stored<F: PrimeField64>(x: &F) -> u64 {
    // SAFETY: both are transparent wrappers of an integer.
    let bytes = unsafe { slice::from_raw_parts((&raw const *x).cast::<u8>(), size_of::<F>()) };
    bytes.iter().rfold(0, |word, &byte| (word << 8) | u64::from(byte))
}

#[test]
fn unreduced_values_are_reduced_on_upload() {
    check_reduced(Goldilocks::new(u64::MAX));
    check_reduced(-Mersenne31::ZERO);
    let x = BinomialExtensionField::<Goldilocks, 2>::new([Goldilocks::new(u64::MAX); 2]);
    let column = WIDE.upload(&[x]).unwrap();
    assert_eq!(column.add(&column).unwrap().to_vec(), Ok(vec![x.double()]));
}

/// Takes the GPU at every size, and checks that each job ran there.
#[derive(Clone)]
struct Forced<F>(GpuDft<F>);

impl<F: TwoAdicField + FieldElement<PrimeSubfield = F>> Default for Forced<F> {
    fn default() -> Self {
        Self(GpuDft::new(eager(&WIDE)))
    }
}

macro_rules! forward {
    ($($method:ident($($name:ident: $kind:ty),*) -> $output:ty;)*) => {$(
        fn $method(&self, matrix: RowMajorMatrix<F>, $($name: $kind),*) -> $output {
            let [before, ..] = counts(self.0.executor());
            let output = self.0.$method(matrix, $($name),*);
            assert_eq!(counts(self.0.executor()), [before + 1, 0, 0]);
            output
        }
    )*};
}

impl<F: TwoAdicField + Ord + FieldElement<PrimeSubfield = F>> TwoAdicSubgroupDft<F> for Forced<F> {
    type Evaluations = <GpuDft<F> as TwoAdicSubgroupDft<F>>::Evaluations;

    forward! {
        dft_batch() -> Self::Evaluations;
        coset_dft_batch(shift: F) -> Self::Evaluations;
        idft_batch() -> RowMajorMatrix<F>;
        coset_idft_batch(shift: F) -> RowMajorMatrix<F>;
        coset_lde_batch(added_bits: usize, shift: F) -> Self::Evaluations;
    }
}

mod baby_bear {
    p3_field_testing::test_field_dft!(
        dft,
        p3_baby_bear::BabyBear,
        p3_field::extension::BinomialExtensionField<p3_baby_bear::BabyBear, 4>,
        crate::integrations::plonky3::Forced<p3_baby_bear::BabyBear>
    );
}

#[test]
fn goldilocks_extends_as_in_plonky3() {
    p3_field_testing::test_coset_lde_matches_naive::<Goldilocks, Forced<Goldilocks>>();
}

#[test]
fn a_row_that_fits_no_binding_goes_to_the_cpu() {
    let dft = GpuDft::new(eager(&open(Device::builder().max_binding_size(4 << 10))));
    let matrix = RowMajorMatrix::new(random::<BabyBear>(4 * 1025), 1025);
    let expected = Radix2DitParallel::default().dft_batch(matrix.clone()).to_row_major_matrix();
    assert_same(&dft.dft_batch(matrix).to_row_major_matrix().values, &expected.values, "the DFT");
    assert_eq!(counts(dft.executor()), [0, 0, 1]);
}

#[test]
fn an_extension_with_a_transform_or_in_blocks_equals_plonky3s() {
    fn extensions(dft: &impl TwoAdicSubgroupDft<BabyBear>) -> [Vec<BabyBear>; 3] {
        let (matrix, shift) =
            (RowMajorMatrix::new(random::<BabyBear>(64 * 3), 3), BabyBear::GENERATOR);
        // Multiplies coefficient i by i.
        let transform = |rows: &mut RowMajorMatrixViewMut<BabyBear>, layout| {
            let order = if matches!(layout, p3_dft::Layout::Natural) {
                Order::Natural
            } else {
                Order::BitReversed
            };
            for (row, i) in rows.rows_mut().zip(ordered(&Vec::from_iter(0..64), order)) {
                row.iter_mut().for_each(|x| *x *= BabyBear::new(i));
            }
        };
        let published = &Mutex::new(vec![BabyBear::ZERO; 256 * 3]);
        let consumer = |rows| {
            move |start: usize, block: RowMajorMatrixView<BabyBear>| {
                let sums = &mut published.lock().unwrap()[3 * start..][..3 * rows];
                sums.iter_mut().zip(block.values).for_each(|(sum, x)| *sum += *x);
            }
        };
        let whole = dft.coset_lde_batch_with_transform(matrix.clone(), 2, shift, transform);
        let in_blocks = dft.coset_lde_batch_with_blocks(matrix, 2, shift, transform, consumer);
        [
            whole.to_row_major_matrix().values,
            in_blocks.to_row_major_matrix().values,
            published.lock().unwrap().clone(),
        ]
    }
    for (executor, expected) in
        [(eager(&WIDE), [4, 0, 0]), (Executor::new(WIDE.clone()), [0, 2, 0])]
    {
        let dft = GpuDft::new(executor);
        assert!(extensions(&dft) == extensions(&Radix2DitParallel::default()));
        assert_eq!(counts(dft.executor()), expected);
    }
}
