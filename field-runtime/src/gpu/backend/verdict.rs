//! Faults in users' WGSL, which spoil the data that depends on it and nothing else.
//!
//! Each call notes its faults in a word on the device. Buffers inherit those words through every
//! dispatch and copy, and a read looks at them first.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use gpu_field_templates::spec::Flavour;
use gpu_field_templates::user::{Fault, MERGE};

use super::{Buffer, Gpu, lock};
use crate::gpu::{Script, Shader, Span, Step, Waiting};
use crate::{Error, Result};

/// More unread verdicts than this are merged, so that a long run of calls takes linear time.
const MAX_VERDICTS: usize = 16;

pub(super) struct Verdict {
    word: Buffer,
    /// The word, once it was read.
    faults: OnceLock<u32>,
    /// Whose calls it covers.
    functions: BTreeSet<String>,
}

impl Verdict {
    /// No work that writes `word` may be queued later.
    fn new(word: Buffer, functions: BTreeSet<String>) -> Arc<Self> {
        // What the word inherited would keep every earlier verdict alive.
        lock(&word.verdicts).clear();
        Arc::new(Self { word, faults: OnceLock::new(), functions })
    }

    fn check(&self) -> Result<()> {
        let Some(fault) = self.faults.get().and_then(|&faults| Fault::first_in(faults)) else {
            return Ok(());
        };
        let names: Vec<String> = self.functions.iter().map(|name| format!("`{name}`")).collect();
        let function = names.join(" or ");
        Err(match fault {
            Fault::UnreducedResult => Error::UnreducedWords { function, action: "returned" },
            Fault::UnreducedLoad => Error::UnreducedWords { function, action: "loaded" },
            Fault::LoopCutShort => Error::LoopCutShort { function },
        })
    }
}

/// The distinct verdicts on these buffers, but for those that are known to be clean.
fn open_verdicts<'a>(buffers: impl Iterator<Item = &'a Buffer>) -> Vec<Arc<Verdict>> {
    let mut verdicts = Vec::new();
    buffers.for_each(|buffer| verdicts.extend_from_slice(&lock(&buffer.verdicts)));
    verdicts.retain(|verdict| verdict.faults.get() != Some(&0));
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
    /// Makes `results` depend on the faults that the queued calls of `function` note in `word`.
    pub fn attach_verdict(&self, word: Buffer, function: &str, results: &[&Buffer]) {
        let verdict = Verdict::new(word, [function.to_owned()].into());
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
        let word = self.allocate(&[4])?.remove(0);
        self.clear(&word)?;
        // It has no CPU version to be verified against.
        let gpu = self.watched(None);
        let mut script = Script::new(&gpu);
        for verdict in verdicts {
            let (writes, reads) = (vec![&word], vec![&verdict.word]);
            script
                .push(&Merge, Step { parameters: vec![], writes, reads, workgroups: 1, work: 1 })?;
        }
        script.run()?;
        let functions = verdicts.iter().flat_map(|verdict| verdict.functions.clone());
        Ok(Verdict::new(word, functions.collect()))
    }

    /// An error if a user's WGSL spoiled any of these.
    pub(super) async fn check_verdicts(&self, spans: &[Span<'_>], waiting: Waiting) -> Result<()> {
        let verdicts = open_verdicts(spans.iter().map(|span| span.buffer));
        if verdicts.is_empty() {
            return Ok(());
        }
        let words: Vec<Span> = verdicts
            .iter()
            .map(|verdict| Span { buffer: &verdict.word, offset: 0, len: 4 })
            .collect();
        let mut faults = vec![0u32; words.len()];
        self.read_staged(&words, bytemuck::cast_slice_mut(&mut faults), waiting).await?;
        verdicts.iter().zip(faults).try_for_each(|(verdict, faults)| {
            verdict.faults.get_or_init(|| faults);
            verdict.check()
        })
    }
}
