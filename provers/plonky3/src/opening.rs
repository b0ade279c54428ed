//! Opens committed matrices at some points, and proves those values with FRI.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::mem::ManuallyDrop;

use gpu_field::hashes::FriLayer;
use gpu_field::{Column, Device, Expr, Matrix, Ntt, Order};
use p3_challenger::{CanObserve, CanSample, GrindingChallenger};
use p3_commit::OpenedValues;
use p3_fri::{FriShape, PcsProverTranscript, PcsShape, ProverTranscript};
use serde::de::DeserializeOwned;

use crate::pcs::{Committed, Scheme, points};
use crate::wire::{FriProof, Openings, recode};
use crate::{Error, ExtensionOf, Result, StarkField, StarkHasher};

/// A commitment, and the points for each of its matrices.
pub(crate) struct Round<'a, F, E, D> {
    pub committed: &'a Committed<F, D>,
    pub points: Vec<Vec<E>>,
}

/// The claims of some rounds, which are still to prove.
pub(crate) struct Claims<'a, F, E, D> {
    rounds: Vec<Round<'a, F, E, D>>,
    /// For each round, matrix, point and column.
    pub values: OpenedValues<E>,
    /// 1 / (point - x), for each height and point.
    inverses: HashMap<(usize, E), Column<E>>,
}

fn matrices<'r, F, E, D>(
    rounds: &'r [Round<F, E, D>],
) -> impl Iterator<Item = (&'r Matrix<F>, &'r Vec<E>)> {
    rounds.iter().flat_map(|round| round.committed.extensions.iter().zip(&round.points))
}

impl<'a, F: StarkField, E: ExtensionOf<F>, D> Claims<'a, F, E, D> {
    /// By the barycentric formula on each whole extension, with one read.
    pub fn new(device: &Device, rounds: Vec<Round<'a, F, E, D>>) -> Result<Self> {
        let _span = tracing::debug_span!("open").entered();
        let (mut inverses, mut weights, mut sums) = (HashMap::new(), HashMap::new(), Vec::new());
        for (matrix, &point) in matrices(&rounds)
            .flat_map(|(matrix, points)| points.iter().map(move |point| (matrix, point)))
        {
            let (len, key) = (matrix.height(), (matrix.height(), point));
            if let Entry::Vacant(place) = inverses.entry(key) {
                let xs = points::<F>(device, len)?;
                let own =
                    device.map([&xs], |[x]| Expr::constant(point) - x.lift::<E>())?.inverse()?;
                let power = F::GENERATOR.exp_u64(len as u64);
                let scale =
                    (point.exp_u64(len as u64) - power) * (power * F::from_usize(len)).inverse();
                weights.insert(
                    key,
                    device.fuse(len).run(|row| row.get(&own) * row.get(&xs).lift::<E>() * scale)?,
                );
                place.insert(own);
            }
            sums.push(matrix.dot_lifted(&weights[&key])?);
        }
        let mut sums = device.read(&sums)?.into_iter();
        let values = rounds
            .iter()
            .map(|round| {
                round
                    .points
                    .iter()
                    .map(|points| sums.by_ref().take(points.len()).collect())
                    .collect()
            })
            .collect();
        Ok(Self { rounds, values, inverses })
    }

    /// For each height, tallest first, the sum of (value - column) / (point - x), each times the next power of `alpha`.
    fn reduce(&mut self, device: &Device, alpha: E) -> Result<Vec<Column<E>>> {
        let (inverses, mut sums) = (std::mem::take(&mut self.inverses), BTreeMap::new());
        for ((matrix, points), values) in matrices(&self.rounds).zip(self.values.iter().flatten()) {
            let (len, powers) = (matrix.height(), alpha.powers().collect_n(matrix.width()));
            let combined = matrix.combine(&device.upload(&powers)?)?;
            for (&point, values) in points.iter().zip(values) {
                let (sum, weight) = sums
                    .remove(&len)
                    .map_or_else(|| device.zeros(len).map(|zeros| (zeros, E::ONE)), Ok)?;
                let value: E =
                    powers.iter().zip(values).map(|(&power, &value)| power * value).sum();
                let sum = device.map(
                    [&sum, &combined, &inverses[&(len, point)]],
                    |[sum, combined, inverse]| {
                        sum + (Expr::constant(value) - combined) * inverse * weight
                    },
                )?;
                sums.insert(len, (sum, weight * alpha.exp_u64(powers.len() as u64)));
            }
        }
        Ok(sums.into_values().rev().map(|(sum, _)| sum).collect())
    }
}

impl<H> Scheme<'_, H> {
    /// `Com` is the type in which the challenger observes a cap.
    pub fn prove_claims<F: StarkField, E: ExtensionOf<F>, Com: Clone + DeserializeOwned>(
        &self,
        claims: &mut Claims<F, E, H::Digest>,
        challenger: &mut (impl GrindingChallenger<Witness = F> + CanSample<F> + CanObserve<Com>),
    ) -> Result<FriProof<F, E, H::Wire>>
    where
        H: StarkHasher<F, E>,
    {
        let mut transcript = PcsProverTranscript::<_, F, E>::new(
            challenger,
            PcsShape::from_opened_values(&self.settings.fri, &claims.values),
        );
        transcript.claimed_openings(&claims.values);
        let (alpha, witness) = transcript.batch_phase();
        let proof = transcript.delegate(|challenger| {
            self.fri::<F, E, Com>(claims.reduce(self.device, alpha)?, &claims.rounds, challenger)
        });
        transcript.finish();
        Ok(FriProof { batch_pow_witness: witness.unwrap_or(F::ZERO), ..proof? })
    }

    fn fri<F: StarkField, E: ExtensionOf<F>, Com: Clone + DeserializeOwned>(
        &self,
        inputs: Vec<Column<E>>,
        rounds: &[Round<F, E, H::Digest>],
        challenger: &mut (impl GrindingChallenger<Witness = F> + CanSample<F> + CanObserve<Com>),
    ) -> Result<FriProof<F, E, H::Wire>>
    where
        H: StarkHasher<F, E>,
    {
        let _span = tracing::debug_span!("fri").entered();
        let bits: Vec<usize> = inputs.iter().map(|input| input.len().ilog2() as usize).collect();
        let shape = FriShape::new(&self.settings.fri, &bits, bits[0]);
        // Dropped before its end it would panic, and it has no way to abort.
        let mut transcript =
            ManuallyDrop::new(ProverTranscript::<_, F, E>::new(challenger, shape.clone()));
        let (mut layers, mut caps, mut witnesses, mut inputs) =
            (Vec::new(), Vec::new(), Vec::new(), inputs.into_iter().peekable());
        let mut values = inputs.next().expect("there is a claim");
        for &log_arity in &shape.log_arities {
            let (len, layer) =
                (values.len() >> log_arity, FriLayer::commit(self.hasher, values, 1 << log_arity)?);
            let cap = Self::cap::<F, E>(layer.tree(), self.settings.fri_cap_height)?;
            let (beta, witness) = transcript.commit_round(recode::<Com>(&cap)?);
            values = layer.fold(beta, inputs.next_if(|input| input.len() == len).as_ref())?;
            layers.push(layer);
            caps.push(cap);
            witnesses.push(witness.unwrap_or(F::ZERO));
        }

        let mut last = values.to_device(&Device::cpu())?;
        Ntt::new(last.len())?.evaluations(Order::BitReversed).inverse(&mut last)?;
        let mut final_poly = last.to_vec()?;
        if final_poly.drain(shape.final_poly_len..).any(|coefficient| !coefficient.is_zero()) {
            return Err(Error::Inconsistent { what: "FRI's last layer has too high a degree" });
        }
        let (indices, query_witness) = transcript.query_phase(&final_poly);
        ManuallyDrop::into_inner(transcript).finish();
        let (input_openings, commit_phase_openings) =
            self.answer(rounds, &layers, &indices, bits[0])?;
        Ok(FriProof {
            batch_pow_witness: F::ZERO,
            commit_phase_commits: caps,
            commit_pow_witnesses: witnesses,
            input_openings,
            commit_phase_openings,
            final_poly,
            query_pow_witness: query_witness.unwrap_or(F::ZERO),
        })
    }

    /// Every tree's part of the queries, whose indices have so many bits, in one read.
    #[expect(clippy::type_complexity, reason = "these are two fields of the proof")]
    fn answer<F: StarkField, E: ExtensionOf<F>>(
        &self,
        rounds: &[Round<F, E, H::Digest>],
        layers: &[FriLayer<E, H::Digest>],
        indices: &[usize],
        bits: usize,
    ) -> Result<(Vec<Openings<Vec<F>, H::Wire>>, Vec<Openings<E, H::Wire>>)>
    where
        H: StarkHasher<F, E>,
    {
        let within = |len: usize| {
            indices.iter().map(|index| index >> (bits - len.ilog2() as usize)).collect::<Vec<_>>()
        };
        let of_round =
            |Round { committed: Committed { extensions, tree }, .. }: &Round<F, E, H::Digest>| {
                let leaves = within(tree.height());
                let rows = extensions
                    .iter()
                    .map(|matrix| tree.gather_rows(matrix, &leaves))
                    .collect::<Result<Vec<_>, _>>()?;
                Ok((rows, tree.gather_pruned(&leaves, self.settings.cap_height)?))
            };
        let of_layer = |layer: &FriLayer<E, H::Digest>| {
            layer.query(&within(layer.values().len()), self.settings.fri_cap_height)
        };
        let (rounds, layers) = (
            rounds.iter().map(of_round).collect::<Result<Vec<_>>>()?,
            layers.iter().map(of_layer).collect::<Result<Vec<_>, _>>()?,
        );
        let (rounds, layers) = self.device.read(&(
            &rounds,
            layers.iter().map(|answer| (&answer.siblings, &answer.paths)).collect::<Vec<_>>(),
        ))?;

        let (count, wire) =
            (indices.len(), |digests: Vec<H::Digest>| digests.into_iter().map(H::wire).collect());
        // Every extension is column-major.
        let rows = |matrices: &[Vec<F>], query: usize| {
            matrices
                .iter()
                .map(|cells| cells[query..].iter().step_by(count).copied().collect())
                .collect()
        };
        Ok((
            rounds
                .into_iter()
                .map(|(matrices, paths)| Openings {
                    queries: (0..count).map(|query| rows(&matrices, query)).collect(),
                    pruned_paths: wire(paths),
                })
                .collect(),
            layers
                .into_iter()
                .map(|(siblings, paths)| Openings {
                    queries: siblings.chunks(siblings.len() / count).map(<[E]>::to_vec).collect(),
                    pruned_paths: wire(paths),
                })
                .collect(),
        ))
    }
}
