//! Plonky3's whole proofs, with the faster of two DFTs. The result is the trace's commitment, once the proof has verified.

use p3_air::Air;
use p3_challenger::GrindingChallenger;
use p3_dft::Radix2DitParallel;
use p3_field::Field;
use p3_keccak_air::KeccakAir;
use p3_matrix::dense::RowMajorMatrix;
use p3_monty_31::dft::RecursiveDft;
use p3_uni_stark::{QuotientAir, StarkGenericConfig, Val, VerifierConstraintFolder, prove, verify};

use crate::job::{Result, Timed, time_slow};
use crate::statements::{Cubes, PERMUTATIONS_PER_ROW, baby_bear, koala_bear, permutations};

/// The trace comes with room for its extension, so the prover need not move it.
fn timed<SC, A>(config: &SC, air: &A, trace: &RowMajorMatrix<Val<SC>>) -> Result<Timed>
where
    SC: StarkGenericConfig<Challenger: GrindingChallenger<Witness = Val<SC>>>,
    A: QuotientAir<SC> + for<'a> Air<VerifierConstraintFolder<'a, SC>>,
{
    let copy = || RowMajorMatrix::new(with_room(&trace.values), trace.width);
    time_slow(
        copy,
        |trace| prove(config, air, trace, &[]).map_err(|error| format!("{error:?}")),
        |proof| {
            verify(config, air, &proof, &[]).map_err(|error| format!("{error:?}"))?;
            Ok(postcard::to_allocvec(&proof.commitments.trace)
                .map_err(|error| error.to_string())?)
        },
    )
}

fn with_room<F: Field>(values: &[F]) -> Vec<F> {
    let mut copy = F::zero_vec(2 * values.len());
    copy.truncate(values.len());
    copy.copy_from_slice(values);
    copy
}

macro_rules! fastest {
    ($field:ident, $air:expr, $trace:expr, $height:expr) => {{
        let (air, trace) = (&$air, &$trace);
        let times = [
            timed(&$field::config(Radix2DitParallel::default()), air, trace)?,
            timed(&$field::config(RecursiveDft::new(2 * $height)), air, trace)?,
        ];
        Ok(times
            .into_iter()
            .min_by(|left, right| left.seconds.total_cmp(&right.seconds))
            .ok_or("no time")?)
    }};
}

pub fn cubes(height: usize) -> Result<Timed> {
    fastest!(baby_bear, Cubes, Cubes::trace(height), height)
}

pub fn keccak(height: usize) -> Result<Timed> {
    fastest!(
        baby_bear,
        KeccakAir {},
        KeccakAir {}.generate_random_trace_rows(height / 24, 0),
        height
    )
}

pub fn poseidon2(height: usize) -> Result<Timed> {
    fastest!(
        koala_bear,
        permutations(),
        permutations().generate_vectorized_trace_rows(height * PERMUTATIONS_PER_ROW, 0),
        height
    )
}
