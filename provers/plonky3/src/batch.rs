//! `p3_batch_stark`'s protocol: several AIRs of different heights, with lookups.

use gpu_field::Matrix;
use p3_air::{Air, AirLayout, SymbolicExpressionExt};
use p3_batch_stark::symbolic::get_log_num_quotient_chunks;
use p3_batch_stark::{
    BatchCommitments, BatchOpenedValues, BatchProof, BatchProverTranscript, BatchShape, CommonData,
    StarkInstance,
};
use p3_field::Algebra;
use p3_lookup::{
    InteractionSymbolicBuilder, LogUpGadget, Lookup, LookupProtocol, LookupTerminal,
    check_multiplicity_height_bound,
};
use p3_uni_stark::{Com, StarkGenericConfig, Val};

use crate::challenger::Grinder;
use crate::error::require;
use crate::graph::{Flattener, Part};
use crate::lookups::{fit, permutation};
use crate::memory::Demand;
use crate::pcs::Committed;
use crate::rows::Rows;
use crate::statement::{Opened, Protocol, Statement};
use crate::table::{Shape, Table, shares};
use crate::threads::alongside;
use crate::wire::{encode, recode};
use crate::{
    DeviceConfig, Error, ExtensionOf, Preprocessed, Prover, Result, StarkField, StarkHasher, Trace,
};

/// One AIR of a batch. A `&StarkInstance` is one too.
#[expect(missing_docs, reason = "they are a `StarkInstance`'s fields")]
pub struct Instance<'a, F, A> {
    pub air: &'a A,
    pub trace: Trace<'a, F>,
    pub public_values: &'a [F],
}

impl<'a, SC: StarkGenericConfig, A> From<&'a StarkInstance<'_, SC, A>>
    for Instance<'a, Val<SC>, A>
{
    fn from(StarkInstance { air, trace, public_values }: &'a StarkInstance<'_, SC, A>) -> Self {
        Self { air, trace: Trace::Host(trace), public_values }
    }
}

fn chunk_bits<F: StarkField, E: ExtensionOf<F>>(
    air: &impl Air<InteractionSymbolicBuilder<F, E>>,
    height: usize,
    lookups: &[Lookup<F>],
) -> usize
where
    SymbolicExpressionExt<F, E>: Algebra<E>,
{
    get_log_num_quotient_chunks::<F, E, _, _>(
        air,
        AirLayout::from_air(air),
        height,
        lookups,
        0,
        &LogUpGadget,
    )
}

/// An instance's constraints, with those of its lookups.
fn table<F: StarkField, E: ExtensionOf<F>>(
    instance: &Instance<F, impl Air<InteractionSymbolicBuilder<F, E>>>,
    shape: Shape,
    lookups: &[Lookup<F>],
) -> Result<Table<F, E>>
where
    SymbolicExpressionExt<F, E>: Algebra<E>,
{
    let has_lookups = usize::from(!lookups.is_empty());
    let mut builder = InteractionSymbolicBuilder::new(AirLayout {
        permutation_width: lookups.len() + has_lookups,
        num_permutation_challenges: lookups.len() * LogUpGadget.num_challenges(),
        num_permutation_values: has_lookups,
        ..AirLayout::from_air(instance.air)
    });
    LogUpGadget.eval_air_and_lookups(instance.air, &mut builder, lookups);
    let (base, extension, order) =
        (builder.base_constraints(), builder.extension_constraints(), builder.constraint_layout());
    let mut flattener = Flattener::new();
    let constraints = flattener.constraints(&base, &extension, &order);
    let fractions = lookups.iter().map(|lookup| flattener.fraction(lookup)).collect();
    let table = Table::new(
        instance.air,
        shape,
        instance.public_values,
        flattener.graph,
        constraints,
        chunk_bits::<F, E>(instance.air, shape.height, lookups),
    )?;
    Ok(Table { fractions, ..table })
}

type Transcript<'a, 'b, F, SC> = BatchProverTranscript<
    'a,
    Grinder<'b, F, <SC as StarkGenericConfig>::Challenger>,
    F,
    <SC as StarkGenericConfig>::Challenge,
    Com<SC>,
>;

impl<F: StarkField, SC: DeviceConfig<Field = F>, H: StarkHasher<F, SC::Challenge>> Prover<SC, H>
where
    SymbolicExpressionExt<F, SC::Challenge>: Algebra<SC::Challenge>,
{
    /// The proof of `p3_batch_stark::prove_batch`. `common` is that of its `ProverData`, which the verifier takes too.
    pub fn prove_batch<'a, A: Air<InteractionSymbolicBuilder<F, SC::Challenge>> + 'a>(
        &self,
        instances: impl IntoIterator<Item: Into<Instance<'a, F, A>>>,
        common: &CommonData<SC>,
    ) -> Result<BatchProof<SC>> {
        let instances: Vec<Instance<F, A>> = instances.into_iter().map(Into::into).collect();
        self.checked(&instances, common, |shapes| {
            self.run_batch(
                &instances,
                shapes,
                common,
                self.preprocess(instances.iter().map(|instance| instance.air))?.as_ref(),
            )
        })
    }

    /// The same, with what [`Prover::preprocess`] has committed before.
    pub fn prove_batch_with_preprocessed<
        'a,
        A: Air<InteractionSymbolicBuilder<F, SC::Challenge>> + 'a,
    >(
        &self,
        instances: impl IntoIterator<Item: Into<Instance<'a, F, A>>>,
        common: &CommonData<SC>,
        preprocessed: Option<&Preprocessed<SC, H>>,
    ) -> Result<BatchProof<SC>> {
        let instances: Vec<Instance<F, A>> = instances.into_iter().map(Into::into).collect();
        self.checked(&instances, common, |shapes| {
            self.run_batch(&instances, shapes, common, preprocessed)
        })
    }

    fn checked<A: Air<InteractionSymbolicBuilder<F, SC::Challenge>>>(
        &self,
        instances: &[Instance<F, A>],
        common: &CommonData<SC>,
        prove: impl FnOnce(&[Shape]) -> Result<BatchProof<SC>>,
    ) -> Result<BatchProof<SC>> {
        let counts = [instances.len(), common.lookups.len()];
        require(
            counts[0] == counts[1] && counts[0] > 0,
            format_args!(
                "there are {} instances, and the common data is for {}; a batch needs at least one",
                counts[0], counts[1]
            ),
        )?;
        let shapes = instances
            .iter()
            .map(|instance| Shape::checked(instance.air, instance.trace, instance.public_values))
            .collect::<Result<Vec<_>>>()?;
        shapes
            .iter()
            .try_for_each(|shape| self.scheme(&self.device).check_height::<F>(shape.bits(), 0))?;
        for (index, (instance, lookups)) in instances.iter().zip(&common.lookups).enumerate() {
            require(
                fit::<F, SC::Challenge>(lookups, AirLayout::from_air(instance.air)),
                format_args!(
                    "the common data's lookups for instance {index} name what its AIR does not have; give the instances in that data's order"
                ),
            )?;
        }
        let heights: Vec<usize> = shapes.iter().map(|shape| shape.height).collect();
        check_multiplicity_height_bound(&common.lookups, &heights)
            .map_err(|error| Error::BadInput { reason: error.to_string() })?;
        let demand = |index: usize| {
            let (shape, lookups) = (shapes[index], &common.lookups[index]);
            Demand {
                shape,
                chunks: 1
                    << chunk_bits::<F, SC::Challenge>(instances[index].air, shape.height, lookups),
                lookups: lookups.len(),
            }
        };
        self.sizes().explain(prove(&shapes), || (0..instances.len()).map(demand).collect())
    }

    fn run_batch<A: Air<InteractionSymbolicBuilder<F, SC::Challenge>>>(
        &self,
        instances: &[Instance<F, A>],
        shapes: &[Shape],
        common: &CommonData<SC>,
        preprocessed: Option<&Preprocessed<SC, H>>,
    ) -> Result<BatchProof<SC>> {
        let _span = tracing::debug_span!("prove_batch", instances = instances.len()).entered();
        self.check_preprocessed(preprocessed, shapes)?;
        let [ours, theirs] = [
            preprocessed.map(|own| &own.commitment),
            common.preprocessed.as_ref().map(|own| &own.commitment),
        ]
        .map(|commitment| encode(&commitment));
        require(
            ours? == theirs?,
            "the common data has other preprocessed columns than these AIRs",
        )?;
        let scheme = self.scheme(&self.device);
        let commit = || -> Result<_> {
            let traces = instances
                .iter()
                .map(|instance| instance.trace.upload(scheme.device))
                .collect::<Result<Vec<_>>>()?;
            let main = scheme.commit_traces(&traces)?;
            Ok((traces, main))
        };
        let table = |index: usize| table(&instances[index], shapes[index], &common.lookups[index]);
        let (committed, tables) = alongside(commit, || {
            self.warm_up(&scheme)?;
            (0..instances.len()).map(table).collect::<Result<Vec<_>>>()
        });
        let ((traces, main), mut tables) = (committed?, tables?);
        tables
            .iter()
            .try_for_each(|table| scheme.check_height::<F>(table.shape.bits(), table.chunk_bits))?;

        let described = BatchShape {
            trace_widths: shapes.iter().map(|shape| shape.main_width).collect(),
            public_value_counts: instances
                .iter()
                .map(|instance| instance.public_values.len())
                .collect(),
            preprocessed_widths: shapes.iter().map(|shape| shape.preprocessed_width).collect(),
            has_preprocessed_commitment: preprocessed.is_some(),
            num_lookup_instances: tables
                .iter()
                .filter(|table| table.has(Part::Permutation))
                .count(),
            lookup_pow_bits: self.config.lookup_proof_of_work_bits(),
            has_randomization_commitment: false,
            ood_pow_bits: self.config.ood_proof_of_work_bits(),
        };
        let mut challenger = self.challenger();
        let mut transcript = Transcript::<F, SC>::new(&mut challenger, described);
        let proof =
            self.interact(&mut transcript, &mut tables, traces, &main, preprocessed, common);
        if proof.is_ok() {
            transcript.finish()
        } else {
            transcript.abort()
        }
        proof
    }

    /// The commitment to the permutation traces, if any table has lookups. It sets their terminals.
    fn permute(
        &self,
        tables: &mut [Table<F, SC::Challenge>],
        traces: [&[Matrix<F>]; 3],
    ) -> Result<Option<Committed<F, H::Digest>>> {
        let (scheme, mut extensions, mut terminals) =
            (self.scheme(&self.device), Vec::new(), Vec::new());
        for (table, traces) in
            shares(tables, traces).filter(|(table, _)| table.has(Part::Permutation))
        {
            let (trace, terminal) =
                permutation(table, &Rows::of_trace(&self.device, table, traces)?)?;
            extensions.push(scheme.extend(trace.height(), [Ok(&trace)])?);
            terminals.push(terminal);
        }
        if extensions.is_empty() {
            return Ok(None);
        }
        let committed = scheme.commit(extensions)?;
        tables
            .iter_mut()
            .filter(|table| table.has(Part::Permutation))
            .zip(self.device.read(&terminals)?)
            .for_each(|(table, terminal)| table.terminal = terminal);
        Ok(Some(committed))
    }

    fn interact(
        &self,
        transcript: &mut Transcript<F, SC>,
        tables: &mut [Table<F, SC::Challenge>],
        traces: Vec<Matrix<F>>,
        main: &Committed<F, H::Digest>,
        preprocessed: Option<&Preprocessed<SC, H>>,
        common: &CommonData<SC>,
    ) -> Result<BatchProof<SC>> {
        let (device, scheme, main_commitment) =
            (&self.device, self.scheme(&self.device), self.commitment(main)?);
        let degree_bits: Vec<usize> = tables.iter().map(|table| table.shape.bits()).collect();
        transcript.instance_bindings(&degree_bits);
        transcript.main_phase(
            main_commitment.clone(),
            &tables.iter().map(|table| &table.public_values).collect::<Vec<_>>(),
        );
        transcript.preprocessed_phase(preprocessed.map(|own| own.commitment.clone()));
        let (challenges, lookup_pow_witness) = transcript.lookup_phase(
            &common.lookups.iter().map(|lookups| &lookups[..]).collect::<Vec<_>>(),
            &LogUpGadget,
        );
        tables
            .iter_mut()
            .zip(challenges)
            .for_each(|(table, challenges)| table.challenges = challenges);

        let permutation =
            self.permute(tables, [&traces, preprocessed.map_or(&[], |own| &own.traces), &[]])?;
        drop(traces);
        let lookup_terminals: Vec<_> = tables
            .iter()
            .map(|table| (table.has(Part::Permutation)).then_some(LookupTerminal(table.terminal)))
            .collect();
        let permutation_commitment =
            permutation.as_ref().map(|committed| self.commitment(committed)).transpose()?;
        let alpha = transcript.permutation_phase(
            permutation_commitment.clone(),
            &lookup_terminals.iter().flatten().map(|terminal| terminal.0).collect::<Vec<_>>(),
        );

        let statement = Statement {
            protocol: Protocol::Batch,
            tables,
            parts: [Some(main), preprocessed.map(|own| &own.committed), permutation.as_ref()],
            alpha,
        };
        let quotient = statement.commit_quotients(&scheme)?;
        let quotient_chunks = self.commitment(&quotient)?;
        transcript.quotient_phase(quotient_chunks.clone(), None);
        let (zeta, ood_pow_witness) = transcript.ood_phase();
        let Opened { mut claims, values: instances } = statement.open(device, &quotient, zeta)?;
        // After the constraints, whose errors say more.
        LogUpGadget.verify_terminal_sum(&lookup_terminals).map_err(|_| Error::UnbalancedLookups)?;
        Ok(BatchProof {
            commitments: BatchCommitments {
                main: main_commitment,
                permutation: permutation_commitment,
                quotient_chunks,
                random: None,
            },
            opened_values: BatchOpenedValues { instances },
            opening_proof: recode(&transcript.delegate(|challenger| {
                scheme.prove_claims::<F, _, Com<SC>>(&mut claims, challenger)
            })?)?,
            lookup_terminals,
            degree_bits,
            lookup_pow_witness,
            ood_pow_witness,
        })
    }
}
