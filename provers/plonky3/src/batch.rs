//! `p3_batch_stark`'s protocol: several AIRs of different heights, with lookups.

use gpu_field::{Element, Matrix};
use p3_air::{Air, AirLayout, SymbolicExpressionExt};
use p3_batch_stark::proof::OpenedValuesWithLookups;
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
use crate::lookups::{Fraction, fit, permutation};
use crate::memory::Demand;
use crate::opening::{Claims, Round};
use crate::pcs::Committed;
use crate::rows::Rows;
use crate::single::opened_values;
use crate::table::{Shape, Table};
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

/// An instance with its constraints.
struct Member<F, E> {
    table: Table<F, E>,
    fractions: Vec<Fraction>,
    /// For each `Part`, the index of its matrix in that part's commitment.
    matrices: [Option<usize>; 3],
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

impl<F: StarkField, E: ExtensionOf<F>> Member<F, E>
where
    SymbolicExpressionExt<F, E>: Algebra<E>,
{
    /// `counts` has the matrices of each part so far.
    fn new<A: Air<InteractionSymbolicBuilder<F, E>>>(
        instance: &Instance<F, A>,
        shape: Shape,
        lookups: &[Lookup<F>],
        counts: &mut [usize; 3],
    ) -> Result<Self> {
        let has_lookups = usize::from(!lookups.is_empty());
        let mut builder = InteractionSymbolicBuilder::new(AirLayout {
            permutation_width: lookups.len() + has_lookups,
            num_permutation_challenges: lookups.len() * LogUpGadget.num_challenges(),
            num_permutation_values: has_lookups,
            ..AirLayout::from_air(instance.air)
        });
        LogUpGadget.eval_air_and_lookups(instance.air, &mut builder, lookups);
        let (base, extension, order) = (
            builder.base_constraints(),
            builder.extension_constraints(),
            builder.constraint_layout(),
        );
        let (mut flattener, mut constraints) =
            (Flattener::new(), vec![0; base.len() + extension.len()]);
        base.iter()
            .zip(order.base_indices)
            .for_each(|(expression, index)| constraints[index] = flattener.base(expression));
        extension
            .iter()
            .zip(order.ext_indices)
            .for_each(|(expression, index)| constraints[index] = flattener.extension(expression));
        let fractions = lookups.iter().map(|lookup| flattener.fraction(lookup)).collect();

        let has_part = [true, shape.preprocessed_width > 0, !lookups.is_empty()];
        let matrices = [0, 1, 2].map(|part| has_part[part].then_some(counts[part]));
        counts
            .iter_mut()
            .zip(has_part)
            .for_each(|(count, has_part)| *count += usize::from(has_part));
        let table = Table::new(
            instance.air,
            shape,
            instance.public_values,
            flattener.graph,
            constraints,
            chunk_bits::<F, E>(instance.air, shape.height, lookups),
        )?;
        Ok(Self { table, fractions, matrices })
    }

    /// Its own of each part's.
    fn pick<'a, T>(&self, all: [&'a [T]; 3]) -> [Option<&'a T>; 3] {
        [0, 1, 2].map(|part| self.matrices[part].and_then(|index| all[part].get(index)))
    }
}

type Transcript<'a, 'b, F, SC> = BatchProverTranscript<
    'a,
    Grinder<'b, F, <SC as StarkGenericConfig>::Challenger>,
    F,
    <SC as StarkGenericConfig>::Challenge,
    Com<SC>,
>;

fn extensions<F, D: Element>(committed: Option<&Committed<F, D>>) -> &[Matrix<F>] {
    committed.map_or(&[], |committed| &committed.extensions)
}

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
        let traces = instances
            .iter()
            .map(|instance| instance.trace.upload(&self.device))
            .collect::<Result<Vec<_>>>()?;
        let main = scheme
            .commit(traces.iter().map(|trace| scheme.extend(trace)).collect::<Result<_>>()?)?;

        // The host lays the constraints out while the device commits.
        let mut counts = [0; 3];
        let member = |index: usize| {
            Member::new(&instances[index], shapes[index], &common.lookups[index], &mut counts)
        };
        let mut members = (0..instances.len()).map(member).collect::<Result<Vec<_>>>()?;
        members.iter().try_for_each(|Member { table, .. }| {
            scheme.check_height::<F>(table.shape.bits(), table.chunk_bits)
        })?;

        let described = BatchShape {
            trace_widths: shapes.iter().map(|shape| shape.main_width).collect(),
            public_value_counts: instances
                .iter()
                .map(|instance| instance.public_values.len())
                .collect(),
            preprocessed_widths: shapes.iter().map(|shape| shape.preprocessed_width).collect(),
            has_preprocessed_commitment: preprocessed.is_some(),
            num_lookup_instances: counts[Part::Permutation as usize],
            lookup_pow_bits: self.config.lookup_proof_of_work_bits(),
            has_randomization_commitment: false,
            ood_pow_bits: self.config.ood_proof_of_work_bits(),
        };
        let mut challenger = self.challenger();
        let mut transcript = Transcript::<F, SC>::new(&mut challenger, described);
        let proof =
            self.interact(&mut transcript, &mut members, traces, &main, preprocessed, common);
        if proof.is_ok() {
            transcript.finish()
        } else {
            transcript.abort()
        }
        proof
    }

    /// The commitment to the permutation traces, if any member has lookups. It sets their terminals.
    fn permute(
        &self,
        members: &mut [Member<F, SC::Challenge>],
        traces: [&[Matrix<F>]; 3],
    ) -> Result<Option<Committed<F, H::Digest>>> {
        let (scheme, mut extensions, mut terminals) =
            (self.scheme(&self.device), Vec::new(), Vec::new());
        for member in members.iter().filter(|member| !member.fractions.is_empty()) {
            let (trace, terminal) = permutation(
                &member.table,
                &Rows::of_trace(&self.device, &member.table, member.pick(traces))?,
                &member.fractions,
            )?;
            extensions.push(scheme.extend(&trace)?);
            terminals.push(terminal);
        }
        if extensions.is_empty() {
            return Ok(None);
        }
        let committed = scheme.commit(extensions)?;
        members
            .iter_mut()
            .filter(|member| !member.fractions.is_empty())
            .zip(self.device.read(&terminals)?)
            .for_each(|(member, terminal)| member.table.terminal = terminal);
        Ok(Some(committed))
    }

    fn interact(
        &self,
        transcript: &mut Transcript<F, SC>,
        members: &mut [Member<F, SC::Challenge>],
        traces: Vec<Matrix<F>>,
        main: &Committed<F, H::Digest>,
        preprocessed: Option<&Preprocessed<SC, H>>,
        common: &CommonData<SC>,
    ) -> Result<BatchProof<SC>> {
        let (device, scheme, main_commitment) =
            (&self.device, self.scheme(&self.device), self.commitment(main)?);
        let degree_bits: Vec<usize> =
            members.iter().map(|member| member.table.shape.bits()).collect();
        transcript.instance_bindings(&degree_bits);
        transcript.main_phase(
            main_commitment.clone(),
            &members.iter().map(|member| &member.table.public_values).collect::<Vec<_>>(),
        );
        transcript.preprocessed_phase(preprocessed.map(|own| own.commitment.clone()));
        let (challenges, lookup_pow_witness) = transcript.lookup_phase(
            &common.lookups.iter().map(|lookups| &lookups[..]).collect::<Vec<_>>(),
            &LogUpGadget,
        );
        members
            .iter_mut()
            .zip(challenges)
            .for_each(|(member, challenges)| member.table.challenges = challenges);

        let permutation =
            self.permute(members, [&traces, preprocessed.map_or(&[], |own| &own.traces), &[]])?;
        drop(traces);
        let lookup_terminals: Vec<_> = members
            .iter()
            .map(|member| {
                (!member.fractions.is_empty()).then_some(LookupTerminal(member.table.terminal))
            })
            .collect();
        let permutation_commitment =
            permutation.as_ref().map(|committed| self.commitment(committed)).transpose()?;
        let alpha = transcript.permutation_phase(
            permutation_commitment.clone(),
            &lookup_terminals.iter().flatten().map(|terminal| terminal.0).collect::<Vec<_>>(),
        );

        let parts = [Some(main), preprocessed.map(|own| &own.committed), permutation.as_ref()];
        let (all, mut chunks) = (parts.map(extensions), Vec::new());
        for member in &*members {
            chunks.extend(member.table.quotient(
                device,
                member.pick(all),
                alpha,
                scheme.extended_height(member.table.shape.height),
            )?);
        }
        let quotient = scheme.commit(chunks)?;
        let quotient_chunks = self.commitment(&quotient)?;
        transcript.quotient_phase(quotient_chunks.clone(), None);
        let (zeta, ood_pow_witness) = transcript.ood_phase();

        let round = |part: Part| {
            let points = members
                .iter()
                .filter(|member| member.matrices[part as usize].is_some())
                .map(|member| member.table.shape.points(part, zeta));
            parts[part as usize].map(|committed| Round { committed, points: points.collect() })
        };
        let of_quotient =
            Round { committed: &quotient, points: vec![vec![zeta]; quotient.extensions.len()] };
        let mut claims = Claims::new(
            device,
            [
                round(Part::Main),
                Some(of_quotient),
                round(Part::Preprocessed),
                round(Part::Permutation),
            ]
            .into_iter()
            .flatten()
            .collect(),
        )?;
        let values = [
            &claims.values[0][..],
            parts[1].map_or(&[], |_| &claims.values[2]),
            parts[2].map_or(&[], |_| &claims.values[claims.values.len() - 1]),
        ];
        let (mut chunk_values, mut instances) =
            (claims.values[1].iter().flatten().cloned(), Vec::new());
        for (index, member) in members.iter().enumerate() {
            let rows = member.pick(values).map(|rows| rows.map_or(&[][..], |rows| rows));
            let opened = opened_values(
                rows[0],
                rows[1],
                chunk_values.by_ref().take(1 << member.table.chunk_bits).collect(),
            );
            if !member.table.holds_at(zeta, alpha, rows, &opened.quotient_chunks)? {
                return Err(member.table.blame(device, member.pick(all), alpha, Some(index))?);
            }
            let [permutation_local, permutation_next] =
                [0, 1].map(|point| rows[2].get(point).cloned().unwrap_or_default());
            instances.push(OpenedValuesWithLookups {
                base_opened_values: opened,
                permutation_local,
                permutation_next,
            });
        }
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
