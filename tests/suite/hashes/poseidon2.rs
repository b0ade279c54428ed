//! The permutation, its sponge and its grinding.

use gpu_field::fields::{BabyBear, Bn254Fr, Goldilocks, KoalaBear, Mersenne31};
use gpu_field::hashes::{
    ExternalBlock, MerkleTree, Poseidon2, Poseidon2Parameters, Sponge, WitnessPlaces,
};
use gpu_field::prelude::*;
use p3_challenger::{CanObserve, DuplexChallenger, GrindingChallenger};
use p3_field::PrimeField64;
use p3_symmetric::{CryptographicHasher, PaddingFreeSponge};

use super::{LAYOUTS, devices, upload};
use crate::support::{
    CPU, PORTABLE, WIDE, WIDE_SPLIT, assert_refused, assert_same, elements, extremes, is_thorough,
    random,
};

fn theirs<F: PrimeField, P: PrimeField64>(xs: &[F]) -> Vec<P> {
    xs.iter().map(|x| P::from_u64(x.to_u64().unwrap())).collect()
}

/// Random cells, after a row of each extreme value.
fn cells<F: PrimeField>(rows: usize, width: usize) -> Vec<F> {
    let extreme = elements::<F>(&extremes(&F::modulus())).into_iter().flat_map(|x| vec![x; width]);
    extreme.chain(random(rows * width, width as u64)).collect()
}

fn check_standard<F: PrimeField, P: PrimeField64, const WIDTH: usize, const RATE: usize>(
    oracle: impl p3_symmetric::CryptographicPermutation<[P; WIDTH]>,
    devices: &[&Device],
) {
    let permutation = Poseidon2::<F>::standard(WIDTH).unwrap();
    let mut state = random::<F>(WIDTH, 1);
    let expected = oracle.permute(theirs(&state).try_into().unwrap());
    permutation.permute(&mut state).unwrap();
    assert_eq!(theirs::<F, P>(&state), expected);

    let (sponge, oracle) = (
        Sponge::<F, 4>::new(&permutation, RATE).unwrap(),
        PaddingFreeSponge::<_, WIDTH, RATE, 4>::new(oracle),
    );
    for (width, layout) in
        [1, RATE - 1, RATE, RATE + 1, 3 * RATE].into_iter().zip(LAYOUTS.into_iter().cycle())
    {
        let cells = cells::<F>(20, width);
        let expected: Vec<P> =
            cells.chunks(width).flat_map(|row| oracle.hash_slice(&theirs::<F, P>(row))).collect();
        for device in devices {
            let found =
                sponge.hash_rows(&upload(device, &cells, width, layout)).unwrap().to_vec().unwrap();
            assert_same(
                &theirs(found.as_flattened()),
                &expected,
                format_args!("{permutation:?}, {width} columns, {}", device.info()),
            );
        }
    }
}

/// For a width that differs from one on every device only in its numbers.
fn some_devices() -> Vec<&'static Device> {
    if is_thorough() { devices() } else { vec![&CPU] }
}

#[test]
fn baby_bear() {
    check_standard::<BabyBear, p3_baby_bear::BabyBear, 16, 8>(
        p3_baby_bear::default_babybear_poseidon2_16(),
        &devices(),
    );
    check_standard::<BabyBear, p3_baby_bear::BabyBear, 24, 16>(
        p3_baby_bear::default_babybear_poseidon2_24(),
        &some_devices(),
    );
    check_standard::<BabyBear, p3_baby_bear::BabyBear, 32, 22>(
        p3_baby_bear::default_babybear_poseidon2_32(),
        &some_devices(),
    );
}

#[test]
fn koala_bear() {
    check_standard::<KoalaBear, p3_koala_bear::KoalaBear, 16, 8>(
        p3_koala_bear::default_koalabear_poseidon2_16(),
        &devices(),
    );
    check_standard::<KoalaBear, p3_koala_bear::KoalaBear, 24, 16>(
        p3_koala_bear::default_koalabear_poseidon2_24(),
        &some_devices(),
    );
    check_standard::<KoalaBear, p3_koala_bear::KoalaBear, 32, 24>(
        p3_koala_bear::default_koalabear_poseidon2_32(),
        &some_devices(),
    );
}

#[test]
fn mersenne31() {
    check_standard::<Mersenne31, p3_mersenne_31::Mersenne31, 16, 8>(
        p3_mersenne_31::default_mersenne31_poseidon2_16(),
        &some_devices(),
    );
    check_standard::<Mersenne31, p3_mersenne_31::Mersenne31, 24, 16>(
        p3_mersenne_31::default_mersenne31_poseidon2_24(),
        &some_devices(),
    );
    check_standard::<Mersenne31, p3_mersenne_31::Mersenne31, 32, 24>(
        p3_mersenne_31::default_mersenne31_poseidon2_32(),
        &devices(),
    );
}

#[test]
fn goldilocks() {
    check_standard::<Goldilocks, p3_goldilocks::Goldilocks, 8, 4>(
        p3_goldilocks::default_goldilocks_poseidon2_8(),
        &devices(),
    );
    check_standard::<Goldilocks, p3_goldilocks::Goldilocks, 12, 8>(
        p3_goldilocks::default_goldilocks_poseidon2_12(),
        &some_devices(),
    );
    check_standard::<Goldilocks, p3_goldilocks::Goldilocks, 16, 11>(
        p3_goldilocks::default_goldilocks_poseidon2_16(),
        &[&CPU, &WIDE],
    );
}

/// The permutation as its definition has it, with dense matrices.
fn by_definition<F: PrimeField>(
    parameters: &Poseidon2Parameters<F>,
    block: &[&[u64]],
    mut state: Vec<F>,
) -> Vec<F> {
    let (width, size, power) = (state.len(), block.len(), [u64::from(parameters.power)]);
    let times = |entry: &dyn Fn(usize, usize) -> F, x: &[F]| {
        (0..width).map(|i| (0..width).map(|j| entry(i, j) * x[j]).sum()).collect::<Vec<F>>()
    };
    let external = |i: usize, j: usize| {
        F::from(block[i % size][j % size] * if i / size == j / size { 2 } else { 1 })
    };
    let internal = |i: usize, j: usize| {
        parameters.off_diagonal + if i == j { parameters.diagonal[i] } else { F::ZERO }
    };
    let full = |state: Vec<F>, constants: &Vec<F>| {
        times(
            &external,
            &state.iter().zip(constants).map(|(&x, &c)| (x + c).pow(&power)).collect::<Vec<_>>(),
        )
    };
    state = parameters.initial.iter().fold(times(&external, &state), full);
    for &constant in &parameters.partial {
        state[0] = (state[0] + constant).pow(&power);
        state = times(&internal, &state);
    }
    parameters.terminal.iter().fold(state, full)
}

fn check_declared<F: PrimeField>(
    parameters: &Poseidon2Parameters<F>,
    block: &[&[u64]],
    devices: &[&Device],
) {
    let (permutation, width) = (Poseidon2::new(parameters).unwrap(), parameters.diagonal.len());
    let (sponge, cells) =
        (Sponge::<F, 1>::new(&permutation, width - 1).unwrap(), cells::<F>(3, width - 1));
    let expected: Vec<[F; 1]> = cells
        .chunks(width - 1)
        .map(|row| [by_definition(parameters, block, [row, &[F::ZERO]].concat())[0]])
        .collect();
    for device in devices {
        let found = sponge
            .hash_rows(&upload(device, &cells, width - 1, Layout::ColumnMajor))
            .unwrap()
            .to_vec()
            .unwrap();
        assert_same(&found, &expected, format_args!("{permutation:?} on {}", device.info()));
    }
}

#[test]
fn bn254_of_width_3() {
    // The test vector of the paper's reference implementation.
    let mut state = [0, 1, 2].map(Bn254Fr::from);
    Poseidon2::standard(3).unwrap().permute(&mut state).unwrap();
    assert_eq!(
        state[0],
        "0x0bb61d24daca55eebcb1929a82650f328134334da98ea4f847f760054f4a3033".parse().unwrap()
    );
    let devices = if is_thorough() { devices() } else { vec![&*CPU, &WIDE] };
    check_declared(&Poseidon2Parameters::<Bn254Fr>::standard(3).unwrap(), &[&[1]], &devices);
}

#[gpu_field(modulus = "2^32 - 5")]
struct NoSpareBit;

#[test]
fn instances_of_other_shapes() {
    // SP1's has powers of two, and divides by Montgomery's radix.
    let scale = BabyBear::from(1 << 32).inverse().unwrap();
    let powers = (0..14).chain([15]).map(|bits| BabyBear::from(1 << bits));
    let diagonal = [-BabyBear::from(2)].into_iter().chain(powers).map(|x| x * scale).collect();
    let scaled = Poseidon2Parameters {
        off_diagonal: scale,
        ..Poseidon2Parameters::with_derived_constants(7, 8, 13, ExternalBlock::Circulant, diagonal)
    };
    check_declared(
        &scaled,
        &[&[2, 3, 1, 1], &[1, 2, 3, 1], &[1, 1, 2, 3], &[3, 1, 1, 2]],
        &[&CPU, &WIDE],
    );

    // RISC Zero's has the paper's block, and a diagonal with no pattern.
    let dense = Poseidon2Parameters::with_derived_constants(
        7,
        8,
        21,
        ExternalBlock::Paper,
        random::<BabyBear>(24, 1),
    );
    check_declared(
        &dense,
        &[&[5, 7, 1, 3], &[4, 6, 1, 1], &[1, 3, 5, 7], &[1, 1, 4, 6]],
        &[&CPU, &WIDE],
    );

    let block: [&[u64]; 3] = [&[0, 9, 1], &[8, 0, 4294967290], &[123456789, 2, 0]];
    let rows = ExternalBlock::Rows(
        block.iter().map(|row| row.iter().map(|&x| NoSpareBit::from(x)).collect()).collect(),
    );
    let diagonal = [0, 2147483646, 64, 5, 1, 7].map(NoSpareBit::from).into();
    check_declared(
        &Poseidon2Parameters::with_derived_constants(3, 2, 0, rows, diagonal),
        &block,
        &devices(),
    );
}

fn check_root<const N: usize>(permutation: &Poseidon2<NoSpareBit>) {
    let (sponge, cells) =
        (Sponge::<_, N>::new(permutation, N).unwrap(), random::<NoSpareBit>(512, 2));
    let mut level: Vec<_> = cells.chunks(1).map(|row| sponge.hash_row(row)).collect();
    while level.len() > 1 {
        level = level.chunks(2).map(|pair| sponge.hash_node([pair[0], pair[1]])).collect();
    }
    for device in [&*WIDE, &PORTABLE] {
        let tree =
            MerkleTree::commit(&sponge, &[&upload(device, &cells, 1, Layout::RowMajor)]).unwrap();
        assert_eq!(tree.root().unwrap().read(), Ok(level[0]), "{N} on {}", device.info());
    }
}

#[test]
fn digests_that_just_fit_a_workgroups_memory_and_longer_ones() {
    let parameters = Poseidon2Parameters::with_derived_constants(
        3,
        2,
        0,
        ExternalBlock::Circulant,
        random(36, 1),
    );
    let permutation = Poseidon2::new(&parameters).unwrap();
    check_root::<16>(&permutation);
    check_root::<17>(&permutation);
}

#[test]
fn parameters_that_make_no_permutation_are_refused() {
    type F = BabyBear;
    type Change = fn(&mut Poseidon2Parameters<F>);
    let changes: [(Change, &str); 10] = [
        (|p| p.power = 5, "x^5 is no permutation"),
        (|p| p.power = 1, "at least 3"),
        (|p| p.diagonal[..2].fill(F::ZERO), "partial rounds' matrix is singular"),
        (|p| p.diagonal.fill(-F::from(16)), "partial rounds' matrix is singular"),
        (
            |p| p.external = ExternalBlock::Rows(vec![vec![F::ONE; 2]; 2]),
            "full rounds' matrix is singular",
        ),
        (
            |p| p.external = ExternalBlock::Rows(vec![vec![F::ONE; 3]; 3]),
            "3, does not divide the width",
        ),
        (|p| p.external = ExternalBlock::Rows(Vec::new()), "0, does not divide the width"),
        (|p| p.terminal.truncate(3), "4 full rounds before the partial ones and 3 after"),
        (|p| p.initial[2].truncate(15), "needs 16 constants"),
        (|p| p.partial.resize(2000, F::ONE), "over 1024 rounds"),
    ];
    for (change, words) in changes {
        let mut parameters = Poseidon2Parameters::standard(16).unwrap();
        change(&mut parameters);
        assert_refused(Poseidon2::new(&parameters), words);
    }
    assert_refused(Poseidon2::<F>::standard(12), "the widths [16, 24, 32], and not 12");
    assert_refused(
        Poseidon2::<NoSpareBit>::standard(16),
        "no standard Poseidon2 modulo 4294967291",
    );
    let permutation = Poseidon2::<F>::standard(16).unwrap();
    assert_refused(permutation.permute(&mut [F::ONE; 15]), "expected 16, found 15");
    assert_refused(Sponge::<F, 8>::new(&permutation, 16), "8, 16 and 16");
    assert_refused(Sponge::<F, 8>::new(&permutation, 7), "8, 7 and 16");
    assert_refused(Sponge::<F, 9>::new(&permutation, 9), "two digests of 9");
}

fn check_grinding<
    F: PrimeField64 + FieldElement<PrimeSubfield = F>,
    P,
    const WIDTH: usize,
    const RATE: usize,
>(
    oracle: P,
    devices: &[&Device],
) where
    DuplexChallenger<F, P, WIDTH, RATE>: GrindingChallenger<Witness = F>,
    P: p3_symmetric::CryptographicPermutation<[F; WIDTH]>,
{
    let (permutation, mut challenger) = (
        Poseidon2::<F>::standard(WIDTH).unwrap(),
        DuplexChallenger::<F, P, WIDTH, RATE>::new(oracle),
    );
    for (round, bits) in [1, 6, 0, 3, 5].into_iter().enumerate() {
        (0..RATE / 2 + 1).for_each(|index| challenger.observe(F::from_usize(round * index)));
        // Plonky3's own rule for a block that is not full.
        let (mut state, witness) = (challenger.sponge_state, challenger.input_buffer.len());
        state[..RATE].fill(F::ZERO);
        state[..witness].copy_from_slice(&challenger.input_buffer);
        state[RATE] += F::from_usize(witness + 1);
        let expected =
            (0..).map(F::from_u64).find(|&witness| challenger.clone().check_witness(bits, witness));
        for device in devices {
            assert_eq!(
                permutation
                    .grind(device, &state, WitnessPlaces { witness, sample: RATE - 1 }, bits as u32)
                    .ok(),
                expected,
                "{}",
                device.info()
            );
        }
    }
    assert_refused(
        permutation.grind(&CPU, &[F::ZERO; WIDTH], WitnessPlaces { witness: WIDTH, sample: 0 }, 1),
        "no index",
    );
}

#[test]
fn grinding_gives_the_least_witness_that_plonky3_accepts() {
    check_grinding::<p3_baby_bear::BabyBear, _, 16, 8>(
        p3_baby_bear::default_babybear_poseidon2_16(),
        &devices(),
    );
    check_grinding::<p3_goldilocks::Goldilocks, _, 8, 4>(
        p3_goldilocks::default_goldilocks_poseidon2_8(),
        &[&CPU, &WIDE_SPLIT],
    );
    let places = WitnessPlaces { witness: 0, sample: 0 };
    assert_refused(
        Poseidon2::standard(16).unwrap().grind(&CPU, &[BabyBear::ZERO; 16], places, 31),
        "below a field's modulus",
    );
}

#[test]
fn a_state_on_the_device_absorbs_blocks() {
    use p3_symmetric::Permutation;
    let (permutation, oracle) = (
        Poseidon2::<BabyBear>::standard(16).unwrap(),
        p3_baby_bear::default_babybear_poseidon2_16(),
    );
    for device in devices() {
        let mut expected: [p3_baby_bear::BabyBear; 16] =
            theirs(&random::<BabyBear>(16, 1)).try_into().unwrap();
        let mut state = device.upload(&random::<BabyBear>(16, 1)).unwrap();
        for (len, seed) in [8, 8, 3].into_iter().zip(2..) {
            let block = random::<BabyBear>(len, seed);
            expected[..len].copy_from_slice(&theirs(&block));
            oracle.permute_mut(&mut expected);
            permutation.absorb(&mut state, &device.upload(&block).unwrap()).unwrap();
        }
        for len in [0, 17] {
            assert_refused(
                permutation.absorb(&mut state, &device.zeros(len).unwrap()),
                "a block is not empty",
            );
        }
        assert_refused(
            permutation.absorb(&mut state.slice(1..).unwrap(), &state),
            "the permutation's width",
        );
        assert_same(&theirs(&state.to_vec().unwrap()), &expected, device.info());
    }
}

#[test]
fn users_wgsl_calls_it() {
    let (permutation, states) = (
        Poseidon2::<BabyBear>::standard(16).unwrap(),
        random::<BabyBear>(16 * 5, 1).as_chunks::<16>().0.to_vec(),
    );
    let own = Wgsl::new("fn first_of(state: array<Fp, 16>) -> Fp { return permute(state)[3]; }");
    let code = permutation.wgsl("permute", "Fp").unwrap().join(&own);
    let found: Column<BabyBear> =
        WIDE.call(&code, "first_of").input(&WIDE.upload(&states).unwrap()).run().unwrap();
    let expected: Vec<_> = states
        .into_iter()
        .map(|mut state| permutation.permute(&mut state).map(|()| state[3]).unwrap())
        .collect();
    assert_eq!(found.to_vec().unwrap(), expected);
}
