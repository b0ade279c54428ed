//! `p3_uni_stark`'s proofs.

use gpu_field::hashes::{Poseidon2, Sponge};
use gpu_field::{Device, Layout};
use gpu_field_plonky3::{Error, Prover};
use p3_air::{Air, AirBuilder, BaseAir, ExtensionBuilder, WindowAccess};
use p3_field::{Field, PrimeCharacteristicRing};
use p3_keccak_air::KeccakAir;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_uni_stark::{prove_with_preprocessed, setup_preprocessed, verify_with_preprocessed};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::airs::Steps;
use crate::configs::baby_bear::{self, F};
use crate::configs::{
    PLAIN, RICH, Settings, goldilocks, goldilocks_bytes, keccak, keccak_bytes, koala_bear,
};
use crate::{CPU, PORTABLE_SPLIT, WIDE, assert_refused, bytes, devices, serially};

const USUAL: Steps = Steps { height: 16, degree: 3, has_extras: true };

macro_rules! check {
    ($config:ident, $settings:expr, $air:expr, $witness:expr, $devices:expr) => {{
        let (settings, air, (trace, public_values)): (
            Settings,
            _,
            (RowMajorMatrix<$config::F>, _),
        ) = ($settings, &$air, $witness);
        let (expected, key) = serially(|| {
            let config = $config::config(settings);
            let (data, key) =
                setup_preprocessed(&config, air, trace.height().ilog2() as usize).unwrap().unzip();
            (
                bytes(
                    &prove_with_preprocessed(
                        &config,
                        air,
                        trace.clone(),
                        &public_values,
                        data.as_ref(),
                    )
                    .unwrap(),
                ),
                key,
            )
        });
        for device in $devices {
            let proof =
                $config::prover(device, settings).prove(air, &trace, &public_values).unwrap();
            verify_with_preprocessed(
                &$config::config(settings),
                air,
                &proof,
                &public_values,
                key.as_ref(),
            )
            .unwrap();
            assert!(
                bytes(&proof) == expected,
                "{settings:?}, {} rows on {}",
                trace.height(),
                device.info()
            );
        }
    }};
}

fn check_steps(settings: Settings, air: Steps, devices: &[&Device]) {
    check!(baby_bear, settings, air, air.witness(), devices);
}

#[test]
fn every_kind_of_column_on_a_gpu() {
    check_steps(RICH, USUAL, &devices(&[&WIDE]));
}

#[test]
fn the_portable_flavour_across_buffers() {
    let (air, settings) = (
        Steps { height: 4096, degree: 2, has_extras: false },
        Settings { max_log_arity: 3, ..PLAIN },
    );
    check!(keccak, settings, air, air.witness(), devices(&[&PORTABLE_SPLIT]));
}

#[test]
fn other_fields_and_hashes() {
    check!(koala_bear, RICH, USUAL, USUAL.witness(), devices(&[]));
    check!(goldilocks, RICH, USUAL, USUAL.witness(), devices(&[]));
    check!(goldilocks, PLAIN, USUAL, USUAL.witness(), devices(&[]));
    check!(goldilocks_bytes, RICH, USUAL, USUAL.witness(), devices(&[]));
    check!(keccak, RICH, USUAL, USUAL.witness(), devices(&[]));
    check!(keccak_bytes, RICH, USUAL, USUAL.witness(), devices(&[]));
}

#[test]
fn every_degree_with_every_blowup() {
    for (degree, log_blowup) in (1..=5).flat_map(|degree| (1..=3).map(move |bits| (degree, bits))) {
        check_steps(
            Settings { log_blowup, ..PLAIN },
            Steps { height: 4, degree, has_extras: degree % 2 == 1 },
            &devices(&[]),
        );
    }
}

#[test]
fn every_arity_cap_and_final_polynomial() {
    for (max_log_arity, log_final_poly_len, cap_height, fri_cap_height) in
        [(2, 0, 0, 3), (3, 1, 2, 0), (4, 0, 6, 1), (5, 0, 1, 1), (1, 4, 3, 3), (3, 3, 0, 0)]
    {
        let settings = Settings {
            max_log_arity,
            log_final_poly_len,
            cap_height,
            fri_cap_height,
            num_queries: 9,
            ..PLAIN
        };
        check_steps(settings, Steps { height: 32, ..USUAL }, &devices(&[]));
    }
}

#[test]
fn the_least_heights() {
    for height in [1, 2] {
        check_steps(RICH, Steps { height, ..USUAL }, &devices(&[]));
    }
}

#[test]
fn keccak_air() {
    check!(
        keccak,
        Settings { num_queries: 2, ..PLAIN },
        KeccakAir {},
        (KeccakAir {}.generate_random_trace_rows(1, 0), []),
        devices(&[])
    );
}

#[test]
fn poseidon2_air() {
    type Permutations = p3_poseidon2_air::Poseidon2Air<
        koala_bear::F,
        p3_koala_bear::GenericPoseidon2LinearLayersKoalaBear,
        16,
        3,
        0,
        4,
        20,
    >;
    let air = Permutations::new(p3_poseidon2_air::RoundConstants::from_rng(
        &mut StdRng::seed_from_u64(1),
    ));
    check!(koala_bear, PLAIN, air, (air.generate_random_trace_rows(8, 0), []), devices(&[]));
}

#[test]
fn a_trace_on_the_device_and_columns_committed_before() {
    let (trace, public_values) = USUAL.witness();
    for device in devices(&[&WIDE]) {
        let prover = baby_bear::prover(device, RICH);
        let (expected, fixed) = (
            bytes(&prover.prove(&USUAL, &trace, &public_values).unwrap()),
            prover.preprocess([&USUAL]).unwrap().unwrap(),
        );
        let resident = device.upload_matrix(&trace.values, 2, Layout::RowMajor).unwrap();
        let proof = prover
            .prove_with_preprocessed(&USUAL, &resident, &public_values, Some(&fixed))
            .unwrap();
        verify_with_preprocessed(
            &baby_bear::config(RICH),
            &USUAL,
            &proof,
            &public_values,
            Some(&fixed.verifier_key()),
        )
        .unwrap();
        assert!(bytes(&proof) == expected);
        assert_refused(
            prover.prove_with_preprocessed(&USUAL, &trace, &public_values, None),
            "need [(16, 1)]",
        );
    }
}

#[test]
fn a_false_trace_names_its_row_and_constraint() {
    for device in devices(&[&WIDE]) {
        let prover = baby_bear::prover(device, RICH);
        // A cell, or past them a public value.
        for (changed, expected) in
            [(2 * 9, (8, 1)), (2 * 15 + 1, (14, 2)), (32, (0, 0)), (33, (15, 3))]
        {
            let (mut trace, mut public_values) = USUAL.witness::<F>();
            *trace.values.iter_mut().chain(&mut public_values).nth(changed).unwrap() += F::ONE;
            let error = prover.prove(&USUAL, &trace, &public_values).err();
            assert!(
                matches!(error, Some(Error::BrokenConstraint { instance: None, row, constraint }) if (row, constraint) == expected),
                "{error:?}"
            );
        }
    }
}

/// A sum of many terms, so the expression is as deep, and more than one fused expression has.
struct Long {
    declares_next_row: bool,
}

impl BaseAir<F> for Long {
    fn width(&self) -> usize {
        1
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        if self.declares_next_row { vec![0] } else { Vec::new() }
    }
}

impl<B: AirBuilder<F = F>> Air<B> for Long {
    fn eval(&self, builder: &mut B) {
        let step = builder.main().next_slice()[0] - builder.main().current_slice()[0];
        for constraint in 0..30 {
            builder.assert_zero(
                (0..1000)
                    .map(|term| step.clone() * F::from_usize(1000 * constraint + term))
                    .sum::<B::Expr>(),
            );
        }
    }
}

#[test]
fn constraints_beyond_one_expression() {
    let (prover, air, mut trace) = (
        baby_bear::prover(&CPU, PLAIN),
        Long { declares_next_row: true },
        RowMajorMatrix::new_col(vec![F::TWO; 2]),
    );
    p3_uni_stark::verify(
        &baby_bear::config(PLAIN),
        &air,
        &prover.prove(&air, &trace, &[]).unwrap(),
        &[],
    )
    .unwrap();
    assert_refused(
        prover.prove(&Long { declares_next_row: false }, &trace, &[]),
        "`main_next_row_columns` is empty",
    );
    trace.values[1] = F::ONE;
    assert_refused(prover.prove(&air, &trace, &[]), "row 0 of the trace breaks constraint 0");
}

#[test]
fn inputs_that_would_make_plonky3_panic() {
    let (air, prover) = (
        Steps { has_extras: false, ..USUAL },
        baby_bear::prover(&CPU, Settings { log_final_poly_len: 2, ..PLAIN }),
    );
    let zeros =
        |height: usize, width: usize| RowMajorMatrix::new(vec![F::ZERO; height * width], width);
    assert_refused(prover.prove(&air, &zeros(8, 3), &[F::ZERO; 2]), "3 columns, and the AIR 2");
    assert_refused(
        prover.prove(&air, &zeros(6, 2), &[F::ZERO; 2]),
        "6 rows, which is no power of two",
    );
    assert_refused(prover.prove(&air, &zeros(0, 2), &[F::ZERO; 2]), "0 rows");
    assert_refused(
        prover.prove(&air, &zeros(4, 2), &[F::ZERO; 2]),
        "not longer than FRI's final polynomial",
    );
    assert_refused(
        prover.prove(&air, &zeros(8, 2), &[F::ZERO]),
        "1 public values, and the AIR has 2",
    );
    assert_refused(
        prover.prove(&USUAL, &zeros(8, 2), &[F::ZERO; 2]),
        "[(16, 1)], where the traces",
    );
    assert_refused(prover.prove(&USUAL, &zeros(4, 2), &[F::ZERO; 2]), "periodic column's length");
    assert_refused(
        prover.prove(
            &air,
            &WIDE.upload_matrix(&zeros(8, 2).values, 2, Layout::RowMajor).unwrap(),
            &[F::ZERO; 2],
        ),
        "another device",
    );
}

#[test]
fn what_is_not_the_configs_is_refused() {
    let base = Settings { query_bits: 1, ..RICH };
    let new = |hasher, settings| {
        Prover::new(&CPU, baby_bear::config(base), hasher, &baby_bear::fri(settings))
    };
    for (settings, words) in [
        (Settings { log_blowup: 2, ..base }, "the blowup is not the config's"),
        (Settings { log_final_poly_len: 1, ..base }, "FRI parameters are not"),
        (Settings { max_log_arity: 3, ..base }, "FRI parameters are not"),
        (Settings { num_queries: 6, ..base }, "FRI parameters are not"),
        (Settings { fri_cap_height: 3, ..base }, "FRI parameters are not"),
        (Settings { early_bits: 3, ..base }, "FRI parameters are not"),
        (Settings { query_bits: 2, ..base }, "FRI parameters are not"),
        (Settings { num_queries: 0, ..base }, "needs a query"),
        (Settings { query_bits: 31, ..base }, "more bits than the field"),
    ] {
        assert_refused(new(baby_bear::hasher(), settings), words);
    }
    let [narrow, wide] = [16, 24].map(|width| Poseidon2::standard(width).unwrap());
    for hasher in
        [Sponge::new(&narrow, 9), Sponge::new(&wide, 16), baby_bear::hasher().nodes(&wide)]
    {
        assert_refused(new(hasher.unwrap(), base), "the hasher is not");
    }
}

#[test]
fn a_hiding_config_is_refused() {
    use p3_baby_bear::default_babybear_poseidon2_16 as permutation;
    use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};

    let (rows, nodes) = (
        PaddingFreeSponge::<_, 16, 8, 8>::new(permutation()),
        TruncatedPermutation::<_, 2, 8, 16>::new(permutation()),
    );
    let tree = p3_merkle_tree::MerkleTreeHidingMmcs::<F, F, _, _, _, 2, 8, 4>::new(
        rows,
        nodes,
        0,
        StdRng::seed_from_u64(1),
    );
    let fri =
        p3_fri::FriParameters::new_testing_zk(
            p3_commit::ExtensionMmcs::<F, baby_bear::Challenge, _>::new(tree.clone()),
        );
    let pcs = p3_fri::HidingFriPcs::new(
        p3_dft::Radix2Dit::default(),
        tree,
        fri.clone(),
        4,
        StdRng::seed_from_u64(2),
    );
    let config = p3_uni_stark::StarkConfig::<_, baby_bear::Challenge, _>::new(
        pcs,
        p3_challenger::DuplexChallenger::<F, _, 16, 8>::new(permutation()),
    );
    assert!(matches!(Prover::new(&CPU, config, baby_bear::hasher(), &fri), Err(Error::Hiding)));
}

#[test]
fn too_little_memory_says_how_much_is_enough() {
    let (air, settings) = (
        Steps { height: 4096, degree: 2, has_extras: false },
        Settings { max_log_arity: 3, ..PLAIN },
    );
    let (trace, public_values) = air.witness();
    let prove = |limit| {
        keccak::prover(&Device::builder().memory_limit(limit).gpu().unwrap(), settings).prove(
            &air,
            &trace,
            &public_values,
        )
    };
    let Err(Error::Memory { needed, .. }) = prove(200 << 10) else {
        panic!("the trace's tree alone takes more")
    };
    assert!(needed < 8 << 20 && prove(needed).is_ok(), "{needed}");
}

/// Columns of bits, with enough constraints for several threads.
struct Bits;

impl BaseAir<F> for Bits {
    fn width(&self) -> usize {
        128
    }
}

impl<B: AirBuilder<F = F>> Air<B> for Bits {
    fn eval(&self, builder: &mut B) {
        let row = builder.main().current_slice().to_vec();
        for (index, &bit) in row.iter().enumerate() {
            let zero = bit * (bit - F::ONE);
            for other in 1..20 {
                builder.assert_zero(zero.clone() * (row[(index + 6 * other) % row.len()] + bit));
            }
        }
    }
}

#[test]
fn many_constraints_run_side_by_side_only_where_there_is_room() {
    let mut rng = StdRng::seed_from_u64(1);
    let bits = (0..128 * 64).map(|_| F::from_bool(rand::RngExt::random(&mut rng))).collect();
    let trace = RowMajorMatrix::new(bits, 128);
    let prove = |device: &Device| baby_bear::prover(device, PLAIN).prove(&Bits, &trace, &[]);
    let limited = |limit| prove(&Device::builder().memory_limit(limit).gpu().unwrap());
    let Err(Error::Memory { needed, .. }) = limited(32 << 10) else {
        panic!("the extension alone takes more")
    };
    let stock = serially(|| {
        p3_uni_stark::prove(&baby_bear::config(PLAIN), &Bits, trace.clone(), &[]).unwrap()
    });
    for proof in [prove(&WIDE), limited(needed)] {
        assert!(bytes(&proof.unwrap()) == bytes(&stock));
    }
}

/// Wide enough to go up in panels. Its few constraints reach into each.
struct Sums;

impl BaseAir<F> for Sums {
    fn width(&self) -> usize {
        401
    }
}

impl<B: AirBuilder<F = F>> Air<B> for Sums {
    fn eval(&self, builder: &mut B) {
        let row = builder.main().current_slice().to_vec();
        builder.assert_eq(row[0] * row[200] + row[201], row[400]);
    }
}

#[test]
fn a_wide_trace_goes_up_in_panels() {
    let mut rng = StdRng::seed_from_u64(1);
    let mut trace = RowMajorMatrix::<F>::rand(&mut rng, 128, 401);
    trace.rows_mut().for_each(|row| row[400] = row[0] * row[200] + row[201]);
    let device = Device::builder().max_binding_size(1 << 16).gpu().unwrap();
    check!(baby_bear, PLAIN, Sums, (trace, []), devices(&[]).into_iter().chain([&device]));
}

/// At this blowup a panel's extension is twice the trace.
#[test]
fn a_wide_trace_goes_up_whole_where_panels_have_no_room() {
    let (mut rng, settings) = (StdRng::seed_from_u64(1), Settings { log_blowup: 2, ..PLAIN });
    let mut trace = RowMajorMatrix::<F>::rand(&mut rng, 1024, 401);
    trace.rows_mut().for_each(|row| row[400] = row[0] * row[200] + row[201]);
    let prove = |limit| {
        let device = Device::builder().max_binding_size(3 << 18).memory_limit(limit).gpu().unwrap();
        baby_bear::prover(&device, settings).prove(&Sums, &trace, &[])
    };
    let Err(Error::Memory { needed, .. }) = prove(1 << 20) else {
        panic!("the extension alone takes more")
    };
    let extension = 4 * size_of_val(&trace.values[..]);
    let proof = prove(3 * extension / 2).unwrap();
    assert!(p3_uni_stark::verify(&baby_bear::config(settings), &Sums, &proof, &[]).is_ok());
    assert!(needed >= 3 * extension / 2, "{needed}");
}

/// Its constraint of the highest degree is in the extension, between two of the base field.
struct Mixed;

impl BaseAir<F> for Mixed {
    fn width(&self) -> usize {
        4
    }
}

impl<B: ExtensionBuilder<F = F>> Air<B> for Mixed {
    fn eval(&self, builder: &mut B) {
        let row = builder.main().current_slice().to_vec();
        builder.assert_eq(row[0] + row[0], row[1]);
        let difference = B::ExprEF::from(row[0] * row[0] * row[1] - row[2]);
        builder.assert_zero_ext(difference * B::EF::GENERATOR);
        builder.assert_eq(row[0] + row[1], row[3]);
    }
}

#[test]
fn constraints_in_the_extension() {
    let mut trace = RowMajorMatrix::<F>::rand(&mut StdRng::seed_from_u64(1), 16, 4);
    for row in trace.rows_mut() {
        let x = row[0];
        row.copy_from_slice(&[x, x.double(), x.cube().double(), x.double() + x]);
    }
    check!(baby_bear, PLAIN, Mixed, (trace.clone(), []), devices(&[&WIDE]));
    trace.values[4 * 5 + 2] += F::ONE;
    let outcome = baby_bear::prover(&CPU, PLAIN).prove(&Mixed, &trace, &[]);
    assert_refused(outcome, "row 5 of the trace breaks constraint 1");
}
