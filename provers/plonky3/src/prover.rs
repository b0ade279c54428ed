//! A config on a device, and the proof that they agree.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gpu_field::hashes::{MerkleTree, RowHasher};
use gpu_field::{Device, Layout, Matrix};
use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_commit::{Mmcs, Pcs};
use p3_field::PrimeCharacteristicRing;
use p3_fri::FriParameters;
use p3_matrix::Matrix as _;
use p3_matrix::dense::RowMajorMatrix;
use p3_uni_stark::{Com, PreprocessedVerifierKey, StarkGenericConfig, Val};

use crate::challenger::Grinder;
use crate::error::require;
use crate::memory::Sizes;
use crate::pcs::{Committed, Scheme, Settings};
use crate::table::Shape;
use crate::wire::{encode, recode};
use crate::{DeviceConfig, Error, Result, StarkField, StarkHasher, Trace};

/// A taller cap would be most of a proof.
const MAX_CAP_HEIGHT: usize = 16;
/// The proof that checks a config is twice as tall as 2^this at most, unless the final polynomial is longer.
const MAX_FOLDED_BITS: usize = 20;
/// More than any hasher's block, so that a probe's row shows the rate.
const PROBE_WIDTH: usize = 67;

/// Makes a config's proofs on a device. It holds none of the device's memory between them, and serves any number of threads.
pub struct Prover<SC, H> {
    pub(crate) device: Device,
    pub(crate) config: SC,
    hasher: H,
    settings: Arc<Settings>,
    is_warm: AtomicBool,
}

/// AIRs' preprocessed columns, committed on the device, so that their proofs need not do that again. They serve the prover that made them.
pub struct Preprocessed<SC: StarkGenericConfig, H: RowHasher> {
    /// Those of the AIRs that have any.
    pub(crate) traces: Vec<Matrix<Val<SC>>>,
    pub(crate) committed: Committed<Val<SC>, H::Digest>,
    pub(crate) commitment: Com<SC>,
    /// Its address names the prover, whose hasher and parameters no type shows.
    settings: Arc<Settings>,
}

impl<F: StarkField, SC: DeviceConfig<Field = F>, H: RowHasher> Preprocessed<SC, H> {
    /// What `p3_uni_stark::verify_with_preprocessed` takes, if these are one AIR's.
    pub fn verifier_key(&self) -> PreprocessedVerifierKey<SC> {
        PreprocessedVerifierKey {
            width: self.traces[0].width(),
            degree_bits: self.traces[0].height().ilog2() as usize,
            commitment: self.commitment.clone(),
        }
    }
}

fn differs(what: &str) -> Error {
    Error::BadConfig { reason: what.to_owned() }
}

/// The least height of a cap that `count` does not reach, given log2 of a tree's leaves, from `first` up.
fn cap_height(first: usize, mut count: impl FnMut(usize) -> Result<usize>) -> Result<usize> {
    for bits in first..=first.max(MAX_CAP_HEIGHT + 1) {
        match count(bits)?.max(1).ilog2() as usize {
            height if height < bits => return Ok(height),
            _ => {}
        }
    }
    Err(Error::BadConfig { reason: format!("a cap's height is over {MAX_CAP_HEIGHT}") })
}

pub(crate) fn probe<T: PrimeCharacteristicRing + Clone + Send + Sync>(
    bits: usize,
    width: usize,
) -> RowMajorMatrix<T> {
    RowMajorMatrix::new(
        (0..width << bits).map(|index| T::from_usize(index).cube()).collect(),
        width,
    )
}

/// An AIR that any trace meets.
struct Probe;

impl<F> BaseAir<F> for Probe {
    fn width(&self) -> usize {
        1
    }
}

impl<B: AirBuilder> Air<B> for Probe {
    fn eval(&self, builder: &mut B) {
        let cell = builder.main().current_slice()[0];
        builder.assert_eq(cell, cell);
    }
}

impl<F: StarkField, SC: DeviceConfig<Field = F>, H: StarkHasher<F, SC::Challenge>> Prover<SC, H> {
    /// A config hides its hashers and FRI's parameters, so they are named again. It is an error if they are not the config's, or
    /// if that is hiding, or no `TwoAdicFriPcs` over binary Merkle trees. This makes one proof, of a single column, to tell.
    pub fn new<M: Mmcs<SC::Challenge>>(
        device: &Device,
        config: SC,
        hasher: H,
        fri: &FriParameters<M>,
    ) -> Result<Self> {
        if config.is_zk() != 0 {
            return Err(Error::Hiding);
        }
        let &FriParameters {
            log_blowup,
            log_final_poly_len,
            max_log_arity,
            num_queries,
            batch_proof_of_work_bits,
            commit_proof_of_work_bits,
            query_proof_of_work_bits,
            ref mmcs,
        } = fri;
        if log_blowup.min(max_log_arity).min(num_queries) == 0
            || log_blowup.saturating_add(log_final_poly_len) >= F::TWO_ADICITY
        {
            return Err(differs(
                "FRI needs a query, a blowup and an arity of at least 2, and a last layer that fits the field",
            ));
        }
        let grinding = [
            batch_proof_of_work_bits,
            commit_proof_of_work_bits,
            query_proof_of_work_bits,
            config.ood_proof_of_work_bits(),
            config.lookup_proof_of_work_bits(),
        ];
        if grinding.into_iter().any(|bits| bits > F::ORDER_U64.ilog2() as usize) {
            return Err(differs("a proof of work has more bits than the field"));
        }
        let fri = FriParameters {
            log_blowup,
            log_final_poly_len,
            max_log_arity,
            num_queries,
            batch_proof_of_work_bits,
            commit_proof_of_work_bits,
            query_proof_of_work_bits,
            mmcs: (),
        };
        let settings = Arc::new(Settings { fri: fri.clone(), cap_height: 0, fri_cap_height: 0 });
        let is_warm = AtomicBool::new(false);
        let mut prover = Self { device: device.clone(), config, hasher, settings, is_warm };
        let (fri_cap_height, cap_height) =
            (prover.probe_fri_trees(mmcs)?, prover.probe_commitments()?);
        prover.settings = Arc::new(Settings { fri, cap_height, fri_cap_height });
        let folded_bits = fri_cap_height + max_log_arity.min(MAX_CAP_HEIGHT);
        if folded_bits > MAX_FOLDED_BITS {
            return Err(differs(&format!(
                "FRI's cap height and `max_log_arity` add up to over {MAX_FOLDED_BITS}"
            )));
        }
        // Tall enough to show both caps. The transcript takes in every parameter of FRI's.
        let bits = 1 + log_final_poly_len.max(cap_height).max(folded_bits);
        let proof =
            prover.prove_on(&Device::cpu(), &Probe, (&probe::<F>(bits, 1)).into(), &[], None)?;
        p3_uni_stark::verify(&prover.config, &Probe, &proof, &[])
            .map_err(|_| differs("the FRI parameters are not the config's"))?;
        Ok(prover)
    }

    /// The count of digests in a commitment, which must be the cap of our tree.
    fn matching_cap(
        tree: &MerkleTree<H::Digest>,
        theirs: &impl serde::Serialize,
        otherwise: &str,
    ) -> Result<usize> {
        let theirs = encode(theirs)?;
        for cap_height in 0..=tree.depth() {
            if encode(&Scheme::<H>::cap::<F, SC::Challenge>(tree, cap_height)?)? == theirs {
                return Ok(1 << cap_height);
            }
        }
        Err(differs(otherwise))
    }

    fn probe_fri_trees(&self, mmcs: &impl Mmcs<SC::Challenge>) -> Result<usize> {
        cap_height(2, |bits| {
            let matrix = probe::<SC::Challenge>(bits, PROBE_WIDTH);
            let tree = MerkleTree::commit(
                &self.hasher,
                &[&Device::cpu().upload_matrix(&matrix.values, PROBE_WIDTH, Layout::RowMajor)?],
            )?;
            Self::matching_cap(
                &tree,
                &mmcs.commit_matrix(matrix).0,
                "the hasher is not that of the FRI parameters' `mmcs`, in its permutation, width or rate, or that is no plain binary Merkle tree",
            )
        })
    }

    fn probe_commitments(&self) -> Result<usize> {
        let (cpu, pcs, log_blowup) =
            (Device::cpu(), self.config.pcs(), self.settings.fri.log_blowup);
        cap_height(log_blowup + 1, |bits| {
            let (scheme, trace) = (self.scheme(&cpu), probe::<F>(bits - log_blowup, PROBE_WIDTH));
            let ours = scheme.commit_trace(Trace::Host(&trace))?;
            let theirs = pcs
                .commit([(pcs.natural_domain_for_degree(trace.height()), trace)])
                .map_err(|_| differs("the config cannot commit"))?;
            Self::matching_cap(
                &ours.tree,
                &theirs.0,
                "the hasher or the blowup is not the config's, or that has no `TwoAdicFriPcs`",
            )
        })
    }

    /// [`Scheme::warm_up`], in the first proof on its own device.
    pub(crate) fn warm_up(&self, scheme: &Scheme<H>) -> Result<()> {
        let is_first = *scheme.device == self.device && !self.is_warm.swap(true, Ordering::Relaxed);
        if is_first { scheme.warm_up::<F, SC::Challenge>() } else { Ok(()) }
    }

    /// The device that makes its proofs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Commits to the preprocessed columns of one AIR, or of a batch's in their order. Nothing, if none has any.
    pub fn preprocess<'a, A: BaseAir<F> + 'a>(
        &self,
        airs: impl IntoIterator<Item = &'a A>,
    ) -> Result<Option<Preprocessed<SC, H>>> {
        let (scheme, mut traces) = (self.scheme(&self.device), Vec::new());
        for trace in
            airs.into_iter().filter_map(BaseAir::preprocessed_trace).filter(|trace| trace.width > 0)
        {
            require(
                trace.height().is_power_of_two(),
                format_args!(
                    "the preprocessed columns have {} rows, which is no power of two",
                    trace.height()
                ),
            )?;
            traces.push(Trace::Host(&trace).upload(&self.device)?);
        }
        if traces.is_empty() {
            return Ok(None);
        }
        let committed = scheme.commit_traces(&traces)?;
        Ok(Some(Preprocessed {
            traces,
            commitment: self.commitment(&committed)?,
            committed,
            settings: self.settings.clone(),
        }))
    }

    /// An error unless these are the preprocessed columns of instances of these shapes.
    pub(crate) fn check_preprocessed(
        &self,
        preprocessed: Option<&Preprocessed<SC, H>>,
        shapes: &[Shape],
    ) -> Result<()> {
        let is_own = preprocessed.is_none_or(|other| Arc::ptr_eq(&other.settings, &self.settings));
        require(
            is_own,
            "another prover committed these preprocessed columns; call `preprocess` on this one",
        )?;
        let found: Vec<_> = preprocessed
            .iter()
            .flat_map(|own| &own.traces)
            .map(|trace| (trace.height(), trace.width()))
            .collect();
        let expected: Vec<_> = shapes
            .iter()
            .filter(|shape| shape.preprocessed_width > 0)
            .map(|shape| (shape.height, shape.preprocessed_width))
            .collect();
        require(
            found == expected,
            format_args!(
                "the preprocessed columns have the heights and widths {found:?}, where the traces and `preprocessed_width` need {expected:?}"
            ),
        )
    }

    pub(crate) fn scheme<'a>(&'a self, device: &'a Device) -> Scheme<'a, H> {
        Scheme { device, hasher: &self.hasher, settings: &self.settings }
    }

    pub(crate) fn challenger(&self) -> Grinder<'_, F, SC::Challenger> {
        Grinder::new(self.config.initialise_challenger(), &self.device, self.hasher.permutations())
    }

    /// It waits.
    pub(crate) fn commitment(&self, committed: &Committed<F, H::Digest>) -> Result<Com<SC>> {
        recode(&Scheme::<H>::cap::<F, SC::Challenge>(&committed.tree, self.settings.cap_height)?)
    }

    pub(crate) fn sizes(&self) -> Sizes {
        Sizes {
            base: size_of::<F>(),
            extension: size_of::<SC::Challenge>(),
            digest: size_of::<H::Digest>(),
            blowup: self.settings.fri.blowup(),
        }
    }
}

impl<SC, H> fmt::Debug for Prover<SC, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prover")
            .field("fri", &self.settings.fri)
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}

impl<SC: StarkGenericConfig, H: RowHasher> fmt::Debug for Preprocessed<SC, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preprocessed").field("tree", &self.committed.tree).finish_non_exhaustive()
    }
}
