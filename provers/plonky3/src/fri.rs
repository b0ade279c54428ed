//! Proves opened values with FRI.

use std::mem::ManuallyDrop;

use gpu_field::hashes::FriLayer;
use gpu_field::{Column, Device, Ntt, Order};
use p3_challenger::CanObserve;
use p3_fri::{FriShape, PcsProverTranscript, PcsShape, ProverTranscript};
use serde::de::DeserializeOwned;

use crate::challenger::Grinder;
use crate::opening::{Claims, Round};
use crate::pcs::{Committed, Scheme};
use crate::shadow::Shadow;
use crate::wire::{FriProof, Openings, recode};
use crate::{Error, ExtensionOf, Result, StarkChallenger, StarkField, StarkHasher};

impl<H> Scheme<'_, H> {
    /// `Com` is the type in which the challenger observes a cap.
    pub fn prove_claims<F: StarkField, E: ExtensionOf<F>, Com: Clone + DeserializeOwned>(
        &self,
        claims: &mut Claims<F, E, H::Digest>,
        challenger: &mut Grinder<F, impl StarkChallenger<F> + CanObserve<Com>>,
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
        challenger.check_work()?;
        Ok(FriProof { batch_pow_witness: witness.unwrap_or(F::ZERO), ..proof? })
    }

    fn fri<F: StarkField, E: ExtensionOf<F>, Com: Clone + DeserializeOwned>(
        &self,
        inputs: Vec<Column<E>>,
        rounds: &[Round<F, E, H::Digest>],
        challenger: &mut Grinder<F, impl StarkChallenger<F> + CanObserve<Com>>,
    ) -> Result<FriProof<F, E, H::Wire>>
    where
        H: StarkHasher<F, E>,
    {
        let _span = tracing::debug_span!("fri").entered();
        let bits: Vec<usize> = inputs.iter().map(|input| input.len().ilog2() as usize).collect();
        let shape = FriShape::new(&self.settings.fri, &bits, bits[0]);
        let (cap_height, sampled) = (self.settings.fri_cap_height, challenger.sampled.clone());
        let mut permutation = challenger.permutation.clone().filter(|_| shape.commit_pow_bits == 0);
        // Dropped before its end it would panic, and it has no way to abort.
        let mut transcript =
            ManuallyDrop::new(ProverTranscript::<_, F, E>::new(challenger, shape.clone()));
        let (mut caps, mut witnesses) = (Vec::new(), Vec::new());
        let mut observe = |cap: Vec<H::Digest>| -> Result<E> {
            let cap: Vec<H::Wire> = cap.into_iter().map(H::wire).collect();
            let (beta, witness) = transcript.commit_round(recode::<Com>(&cap)?);
            caps.push(cap);
            witnesses.push(witness.unwrap_or(F::ZERO));
            Ok(beta)
        };

        let (mut layers, mut inputs) = (Vec::new(), inputs.into_iter().peekable());
        let (mut values, mut shadow, mut unobserved) =
            (inputs.next().expect("there is a claim"), None::<Shadow<F, E>>, Vec::new());
        for &log_arity in &shape.log_arities {
            let (len, layer) =
                (values.len() >> log_arity, FriLayer::commit(self.hasher, values, 1 << log_arity)?);
            let (cap, joining) =
                (layer.tree().cap(cap_height)?, inputs.next_if(|input| input.len() == len));
            match (&mut shadow, H::elements(&cap)?) {
                (Some(shadow), Some(elements)) => {
                    let beta = shadow.draw(&elements)?;
                    values = layer.fold(&beta, joining.as_ref())?;
                    unobserved.push((cap, beta));
                }
                (_, elements) => {
                    values = layer.fold(observe(cap.to_vec()?)?, joining.as_ref())?;
                    // A cap of one digest has the same length in every layer.
                    if let (Some(permutation), Some(duplex), Some(elements), 0) =
                        (permutation.take(), sampled.replace(None), elements, cap_height)
                    {
                        shadow = Shadow::new(self.device, permutation, duplex, elements.len())?;
                    }
                }
            }
            layers.push(layer);
        }
        let (rounds_drawn, last) = self.device.read(&(&unobserved, &values))?;
        for (cap, beta) in rounds_drawn {
            if observe(cap)? != beta {
                return Err(Error::Inconsistent {
                    what: "the device drew another challenge than the transcript",
                });
            }
        }

        let mut last = Device::cpu().upload(&last)?;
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
