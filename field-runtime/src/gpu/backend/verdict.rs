//! Faults that kernels find in their data, which spoil what depends on it and nothing else.
//!
//! An operation notes its fault in a word on the device. Buffers inherit those words through every
//! dispatch and copy, and a read looks at them first.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};

use gpu_field_templates::spec::Flavour;
use gpu_field_templates::user::MERGE;

use super::{Buffer, Gpu, lock};
use crate::Result;
use crate::gpu::{Origin, Script, Shader, Span, Step, Waiting};

/// More unread verdicts than this are merged, so that a long run of calls takes linear time.
const MAX_VERDICTS: usize = 16;
/// A `Fault` of `merge.wgsl`.
const WORD_BYTES: u64 = 8;

pub(super) struct Verdict {
    word: Buffer,
    /// What the word said, once it was read.
    outcome: OnceLock<Result<()>>,
    /// The operations that it covers, by a hash that is never zero.
    origins: BTreeMap<u32, Origin>,
    /// The hash of its one operation, or zero if the word has it.
    own_origin: u32,
}

impl Verdict {
    /// No work that writes `word` may be queued later.
    fn new(word: Buffer, origins: BTreeMap<u32, Origin>, own_origin: u32) -> Arc<Self> {
        // What the word inherited would keep every earlier verdict alive.
        lock(&word.verdicts).clear();
        Arc::new(Self { word, outcome: OnceLock::new(), origins, own_origin })
    }

    fn conclude(&self, [code, origin]: [u32; 2]) -> Result<()> {
        let origin = self.origins.get(&origin).or(self.origins.values().next());
        let outcome =
            || origin.filter(|_| code != 0).map_or(Ok(()), |origin| Err(origin.error(code)));
        self.outcome.get_or_init(outcome).clone()
    }
}

/// The distinct verdicts on these buffers, but for those that are known to be clean.
fn open_verdicts<'a>(buffers: impl Iterator<Item = &'a Buffer>) -> Vec<Arc<Verdict>> {
    let mut verdicts = Vec::new();
    buffers.for_each(|buffer| verdicts.extend_from_slice(&lock(&buffer.verdicts)));
    verdicts.retain(|verdict| verdict.outcome.get() != Some(&Ok(())));
    verdicts.sort_by_key(Arc::as_ptr);
    verdicts.dedup_by_key(|verdict| Arc::as_ptr(verdict));
    verdicts
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Merge;

impl Shader for Merge {
    fn source(&self, _: Flavour) -> Result<Cow<'static, str>> {
        Ok(MERGE.into())
    }
}

impl Gpu {
    /// A word in which kernels can note a fault, by any code but zero.
    pub fn verdict_word(&self) -> Result<Buffer> {
        let word = self.allocate(&[WORD_BYTES])?.remove(0);
        self.clear(&word).map(|()| word)
    }

    /// Makes `results` depend on the fault that the queued kernels of `origin` note in `word`.
    pub fn attach_verdict(&self, word: Buffer, origin: Origin, results: &[&Buffer]) {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&origin) as u32 | 1;
        let verdict = Verdict::new(word, [(hash, origin)].into(), hash);
        results.iter().for_each(|buffer| lock(&buffer.verdicts).push(verdict.clone()));
    }

    /// `sources` include the targets, since a command may leave a part of them as it was.
    pub(super) fn inherit_verdicts(&self, targets: &[&Buffer], sources: &[&Buffer]) {
        let mut verdicts = open_verdicts(sources.iter().copied());
        // If there is no room to merge them, the longer list serves as well.
        if verdicts.len() > MAX_VERDICTS
            && let Ok(merged) = self.merge(&verdicts)
        {
            verdicts = vec![merged];
        }
        targets.iter().for_each(|buffer| lock(&buffer.verdicts).clone_from(&verdicts));
    }

    fn merge(&self, verdicts: &[Arc<Verdict>]) -> Result<Arc<Verdict>> {
        let word = self.verdict_word()?;
        // It has no CPU version to be verified against.
        let gpu = self.watched(None);
        let mut script = Script::new(&gpu);
        for verdict in verdicts {
            let (writes, reads) = (vec![&word], vec![&verdict.word]);
            script.push(
                &Merge,
                Step {
                    parameters: vec![verdict.own_origin],
                    writes,
                    reads,
                    workgroups: 1,
                    work: 1,
                },
            )?;
        }
        script.run()?;
        let origins = verdicts.iter().flat_map(|verdict| verdict.origins.clone());
        Ok(Verdict::new(word, origins.collect(), 0))
    }

    /// An error if a fault has spoiled any of these.
    pub(super) async fn check_verdicts(&self, spans: &[Span<'_>], waiting: Waiting) -> Result<()> {
        let verdicts = open_verdicts(spans.iter().map(|span| span.buffer));
        if verdicts.is_empty() {
            return Ok(());
        }
        let words: Vec<Span> = verdicts
            .iter()
            .map(|verdict| Span { buffer: &verdict.word, offset: 0, len: WORD_BYTES })
            .collect();
        let mut faults = vec![[0u32; 2]; words.len()];
        self.read_staged(&words, bytemuck::cast_slice_mut(&mut faults), waiting).await?;
        verdicts.iter().zip(faults).try_for_each(|(verdict, fault)| verdict.conclude(fault))
    }
}
