//! `p3_uni_stark`'s protocol.

use gpu_field::Device;
use p3_air::{Air, SymbolicAirBuilder};
use p3_uni_stark::{Com, Commitments, Proof, StarkProverTranscript, StarkShape};

use crate::evaluated::Evaluated;
use crate::graph::Flattener;
use crate::memory::Demand;
use crate::statement::{Opened, Protocol, Statement};
use crate::table::{Shape, Table};
use crate::threads::alongside;
use crate::wire::recode;
use crate::{
    DeviceConfig, ExtensionOf, Preprocessed, Prover, Result, StarkField, StarkHasher, Trace,
};

fn table<F: StarkField, E: ExtensionOf<F>>(
    air: &impl Air<SymbolicAirBuilder<F, E>>,
    shape: Shape,
    public_values: &[F],
) -> Result<Table<F, E>> {
    let (evaluated, mut flattener) = (Evaluated::new(air), Flattener::new());
    let constraints =
        flattener.constraints(&evaluated.base, &evaluated.extension, &evaluated.order);
    let chunk_bits = evaluated.chunk_bits(shape.height);
    Table::new(air, shape, public_values, flattener.graph, constraints, chunk_bits)
}

impl<F: StarkField, SC: DeviceConfig<Field = F>, H: StarkHasher<F, SC::Challenge>> Prover<SC, H> {
    /// The proof of `p3_uni_stark::prove`, or for an AIR with preprocessed columns, of `prove_with_preprocessed`.
    pub fn prove<'a>(
        &self,
        air: &impl Air<SymbolicAirBuilder<F, SC::Challenge>>,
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
        air: &impl Air<SymbolicAirBuilder<F, SC::Challenge>>,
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
        air: &impl Air<SymbolicAirBuilder<F, SC::Challenge>>,
        trace: Trace<F>,
        public_values: &[F],
        prove: impl FnOnce() -> Result<Proof<SC>>,
    ) -> Result<Proof<SC>> {
        let shape = Shape::checked(air, trace, public_values)?;
        let chunks = || 1 << Evaluated::new(air).chunk_bits(shape.height);
        self.sizes().explain(prove(), || vec![Demand { shape, chunks: chunks(), lookups: 0 }])
    }

    pub(crate) fn prove_on(
        &self,
        device: &Device,
        air: &impl Air<SymbolicAirBuilder<F, SC::Challenge>>,
        trace: Trace<F>,
        public_values: &[F],
        preprocessed: Option<&Preprocessed<SC, H>>,
    ) -> Result<Proof<SC>> {
        let _span =
            tracing::debug_span!("prove", height = trace.height(), width = trace.width()).entered();
        let (scheme, shape) = (self.scheme(device), Shape::checked(air, trace, public_values)?);
        self.check_preprocessed(preprocessed, &[shape])?;
        scheme.check_height::<F>(shape.bits(), 0)?;
        let (main, table) = alongside(
            || scheme.commit_trace(trace),
            || self.warm_up(&scheme).and_then(|()| table(air, shape, public_values)),
        );
        let (main, table) = (main?, table?);
        let chunk_bits = table.chunk_bits;
        scheme.check_height::<F>(shape.bits(), chunk_bits)?;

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
            let statement = Statement {
                protocol: Protocol::Single,
                tables: std::slice::from_ref(&table),
                parts: [Some(&main), preprocessed.map(|own| &own.committed), None],
                alpha,
            };
            let quotient = statement.commit_quotients(&scheme)?;
            let quotient_chunks = self.commitment(&quotient)?;
            let (zeta, witness) = transcript.ood_phase::<Com<SC>>(quotient_chunks.clone(), None);
            let Opened { mut claims, mut values } = statement.open(device, &quotient, zeta)?;
            let opening_proof = recode(&transcript.delegate(|challenger| {
                scheme.prove_claims::<F, _, Com<SC>>(&mut claims, challenger)
            })?)?;
            let commitments = Commitments { trace, quotient_chunks, random: None };
            Ok(Proof {
                commitments,
                opened_values: values.remove(0).base_opened_values,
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
