//! `p3_uni_stark`'s protocol.

use gpu_field::Device;
use p3_air::{Air, AirLayout, SymbolicAirBuilder, get_symbolic_constraints};
use p3_uni_stark::{
    Com, Commitments, OpenedValues, PreprocessedOpenedValues, Proof, StarkProverTranscript,
    StarkShape, get_log_num_quotient_chunks,
};

use crate::graph::{Flattener, Part};
use crate::memory::Demand;
use crate::opening::{Claims, Round};
use crate::table::{Shape, Table};
use crate::wire::recode;
use crate::{DeviceConfig, Preprocessed, Prover, Result, StarkField, StarkHasher, Trace};

/// From each part's values at its points.
pub(crate) fn opened_values<E: Clone>(
    main: &[Vec<E>],
    preprocessed: &[Vec<E>],
    quotient_chunks: Vec<Vec<E>>,
) -> OpenedValues<E> {
    OpenedValues {
        trace_local: main[0].clone(),
        trace_next: main.get(1).cloned(),
        preprocessed: preprocessed.first().map(|local| PreprocessedOpenedValues {
            local: local.clone(),
            next: preprocessed.get(1).cloned(),
        }),
        quotient_chunks,
        random: None,
    }
}

impl<F: StarkField, SC: DeviceConfig<Field = F>, H: StarkHasher<F, SC::Challenge>> Prover<SC, H> {
    /// The proof of `p3_uni_stark::prove`, or for an AIR with preprocessed columns, of `prove_with_preprocessed`.
    pub fn prove<'a>(
        &self,
        air: &impl Air<SymbolicAirBuilder<F>>,
        trace: impl Into<Trace<'a, F>>,
        public_values: &[F],
    ) -> Result<Proof<SC>> {
        let trace = trace.into();
        self.explained(air, trace, public_values, || {
            self.prove_on(&self.device, air, trace, public_values, self.preprocess([air])?.as_ref())
        })
    }

    /// The same, with what [`Prover::preprocess`] has committed before.
    pub fn prove_with_preprocessed<'a>(
        &self,
        air: &impl Air<SymbolicAirBuilder<F>>,
        trace: impl Into<Trace<'a, F>>,
        public_values: &[F],
        preprocessed: Option<&Preprocessed<SC, H>>,
    ) -> Result<Proof<SC>> {
        let trace = trace.into();
        self.explained(air, trace, public_values, || {
            self.prove_on(&self.device, air, trace, public_values, preprocessed)
        })
    }

    fn explained(
        &self,
        air: &impl Air<SymbolicAirBuilder<F>>,
        trace: Trace<F>,
        public_values: &[F],
        prove: impl FnOnce() -> Result<Proof<SC>>,
    ) -> Result<Proof<SC>> {
        let shape = Shape::checked(air, trace, public_values)?;
        let chunks =
            || 1 << get_log_num_quotient_chunks(air, AirLayout::from_air(air), shape.height, 0);
        self.sizes().explain(prove(), || vec![Demand { shape, chunks: chunks(), lookups: 0 }])
    }

    pub(crate) fn prove_on(
        &self,
        device: &Device,
        air: &impl Air<SymbolicAirBuilder<F>>,
        trace: Trace<F>,
        public_values: &[F],
        preprocessed: Option<&Preprocessed<SC, H>>,
    ) -> Result<Proof<SC>> {
        let _span =
            tracing::debug_span!("prove", height = trace.height(), width = trace.width()).entered();
        let (scheme, shape) = (self.scheme(device), Shape::checked(air, trace, public_values)?);
        self.check_preprocessed(preprocessed, &[shape])?;
        scheme.check_height::<F>(shape.bits(), 0)?;
        let main = scheme.commit(vec![scheme.extend(&trace.upload(device)?)?])?;

        // The host lays the constraints out while the device commits.
        let layout = AirLayout::from_air(air);
        let (expressions, chunk_bits) = (
            get_symbolic_constraints(air, layout),
            get_log_num_quotient_chunks(air, layout, shape.height, 0),
        );
        scheme.check_height::<F>(shape.bits(), chunk_bits)?;
        let mut flattener = Flattener::<F, SC::Challenge>::new();
        let constraints = expressions.iter().map(|expression| flattener.base(expression)).collect();
        let table =
            Table::new(air, shape, public_values, flattener.graph, constraints, chunk_bits)?;
        let extensions =
            [main.extensions.first(), preprocessed.map(|own| &own.committed.extensions[0]), None];

        let (bits, mut challenger) = (shape.bits(), self.challenger());
        let described = StarkShape::new(
            air,
            shape.preprocessed_width,
            bits,
            bits,
            1 << chunk_bits,
            false,
            self.config.ood_proof_of_work_bits(),
        );
        let mut transcript =
            StarkProverTranscript::<_, F, SC::Challenge>::new(&mut challenger, described);
        let mut run = || {
            let trace = self.commitment(&main)?;
            let alpha = transcript.constraint_phase::<Com<SC>>(
                trace.clone(),
                preprocessed.map(|own| own.commitment.clone()),
                public_values,
            );
            let quotient = scheme.commit(table.quotient(
                device,
                extensions,
                alpha,
                scheme.extended_height(shape.height),
            )?)?;
            let quotient_chunks = self.commitment(&quotient)?;
            let (zeta, witness) = transcript.ood_phase::<Com<SC>>(quotient_chunks.clone(), None);

            let mut rounds = vec![
                Round { committed: &main, points: vec![shape.points(Part::Main, zeta)] },
                Round { committed: &quotient, points: vec![vec![zeta]; 1 << chunk_bits] },
            ];
            rounds.extend(preprocessed.map(|own| Round {
                committed: &own.committed,
                points: vec![shape.points(Part::Preprocessed, zeta)],
            }));
            let mut claims = Claims::new(device, rounds)?;
            let rows = [
                &claims.values[0][0][..],
                claims.values.get(2).map_or(&[], |round| &round[0]),
                &[],
            ];
            let opened_values = opened_values(rows[0], rows[1], claims.values[1].concat());
            if !table.holds_at(zeta, alpha, rows, &opened_values.quotient_chunks)? {
                drop(claims);
                return Err(table.blame(device, extensions, alpha, None)?);
            }
            let opening_proof = recode(&transcript.delegate(|challenger| {
                scheme.prove_claims::<F, _, Com<SC>>(&mut claims, challenger)
            })?)?;
            let commitments = Commitments { trace, quotient_chunks, random: None };
            Ok(Proof {
                commitments,
                opened_values,
                opening_proof,
                degree_bits: bits,
                ood_pow_witness: witness.unwrap_or(F::ZERO),
            })
        };
        let proof = run();
        if proof.is_ok() {
            transcript.finish()
        } else {
            transcript.abort()
        }
        proof
    }
}
