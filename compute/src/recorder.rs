//! The one way to queue work.

use std::any::Any;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::bookkeeping::{self, Excess, Indices};
use crate::buffer::{FAULT_WORD_BYTES, FaultWord};
use crate::driver::{Role, Usage};
use crate::kernel::Values;
use crate::memory::table_weight;
use crate::pipelines::{AnyKernel, Pipeline, Wanted};
use crate::step::Checked;
use crate::{
    Buffer, BufferRange, Dispatch, Error, Gpu, Grid, Kernel, Key, Limits, NewPipelines, Origin,
    Parameters, Result, lock,
};

/// Dispatches, copies and clears, which run in order once they are [submitted](Recorder::submit).
///
/// All are compiled and checked before any is queued, so work that is refused has changed nothing. It keeps their
/// buffers alive.
#[must_use = "nothing runs until `submit`"]
pub struct Recorder<'a> {
    gpu: &'a Gpu,
    entry_points: Vec<Loaded>,
    /// The kernels and entry points that are not compiled yet.
    wanted: Vec<(Arc<dyn AnyKernel>, String)>,
    recorded: Vec<Step<Dispatch>>,
    checked: Vec<Step<(Checked, Role)>>,
    fault_words: Vec<Arc<FaultWord>>,
    new: NewPipelines,
    /// Whether it only gathers kernels, and drops its steps.
    is_rehearsal: bool,
}

enum Loaded {
    Compiled(Arc<Pipeline>),
    /// A position in `wanted`.
    Wanted(usize),
}

enum Step<D> {
    Dispatch(D),
    Transfer(Transfer),
}

enum Transfer {
    Copy { sources: Vec<BufferRange>, targets: Vec<BufferRange> },
    Clear(BufferRange),
}

/// An entry point that a recorder has looked up, and that takes the parameters `P`.
pub struct EntryPoint<P> {
    index: usize,
    parameters: PhantomData<P>,
}

impl<'a> Recorder<'a> {
    /// An empty one.
    pub fn new(gpu: &'a Gpu) -> Self {
        let (entry_points, wanted, recorded, checked, fault_words, new) = Default::default();
        Self { gpu, entry_points, wanted, recorded, checked, fault_words, new, is_rehearsal: false }
    }

    /// Compiles side by side all that `record` uses, for its tables and between its submissions too. None of its steps runs.
    pub fn rehearse<E: From<Error>>(
        gpu: &'a Gpu,
        record: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut recorder = Self { is_rehearsal: true, ..Self::new(gpu) };
        record(&mut recorder)?;
        Ok(recorder.compile()?)
    }

    /// The GPU, for buffers.
    pub fn gpu(&self) -> &'a Gpu {
        self.gpu
    }

    /// What kernels must stay within.
    pub fn limits(&self) -> &'a Limits {
        self.gpu.limits()
    }

    /// Records a dispatch of the kernel's entry point `main`. Bind its buffers on what this returns.
    pub fn dispatch<K: Kernel>(
        &mut self,
        kernel: &K,
        parameters: &K::Parameters,
        grid: impl Into<Grid>,
    ) -> &mut Dispatch {
        let main = self.entry_point(kernel, "main");
        self.dispatch_entry(&main, parameters, grid)
    }

    /// Looks up any of a kernel's entry points, for this recorder.
    pub fn entry_point<K: Kernel>(&mut self, kernel: &K, name: &str) -> EntryPoint<K::Parameters> {
        let known = self.gpu.compiler().known(kernel, name);
        let loaded =
            known.map_or_else(|| Loaded::Wanted(self.want(kernel, name)), Loaded::Compiled);
        self.entry_points.push(loaded);
        EntryPoint { index: self.entry_points.len() - 1, parameters: PhantomData }
    }

    /// [`Recorder::dispatch`] of such an entry point.
    ///
    /// # Panics
    /// It may, if another recorder looked it up.
    pub fn dispatch_entry<P: Parameters>(
        &mut self,
        entry_point: &EntryPoint<P>,
        parameters: &P,
        grid: impl Into<Grid>,
    ) -> &mut Dispatch {
        self.recorded.push(Step::Dispatch(Dispatch::new(
            entry_point.index,
            Values::of(parameters),
            grid.into(),
        )));
        let Some(Step::Dispatch(dispatch)) = self.recorded.last_mut() else {
            unreachable!("it was just pushed")
        };
        dispatch
    }

    /// Records a copy of the bytes of `sources`, one after another, to `targets`, which are other buffers' and as long in all.
    pub fn copy(&mut self, sources: &[BufferRange], targets: &[BufferRange]) {
        self.recorded.push(Step::Transfer(Transfer::Copy {
            sources: sources.to_vec(),
            targets: targets.to_vec(),
        }));
    }

    /// Records the zeroing of some bytes.
    pub fn clear(&mut self, target: impl Into<BufferRange>) {
        self.recorded.push(Step::Transfer(Transfer::Clear(target.into())));
    }

    /// An `atomic<u32>` in which kernels can note a fault in their data, by any code but zero, until the next
    /// [`Recorder::submit`]. Reading whatever depends on a dispatch that binds it is then `origin`'s error.
    pub fn fault_word(&mut self, origin: impl Origin + Hash) -> Result<Buffer> {
        let word = self.gpu.spare_memory.allocate_one(Usage::Storage, FAULT_WORD_BYTES)?;
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((origin.type_id(), &origin))
            as u32
            | 1;
        self.fault_words.push(FaultWord::new(
            word.clone(),
            [(hash, Arc::new(origin) as _)].into(),
            hash,
        ));
        Ok(word)
    }

    /// The table for `key`, which the device keeps until its memory is needed. `build` records the work that fills
    /// a new one, which is queued at once. Nothing may write it later.
    pub fn table<E: From<Error>>(
        &mut self,
        key: &impl Key,
        build: impl FnOnce(&mut Self) -> Result<Buffer, E>,
    ) -> Result<Buffer, E> {
        let (tables, key) = (&self.gpu.memory.tables, (key.clone(), self.limits().has_u64));
        let known = lock(tables).get(&key);
        if let Some(table) = known.filter(|table| table.0.contents.check().is_ok()) {
            return Ok(table);
        }
        if self.is_rehearsal {
            return build(self);
        }
        let mut recorder = Self { new: std::mem::take(&mut self.new), ..Self::new(self.gpu) };
        let table = build(&mut recorder).and_then(|table| Ok(recorder.submit().map(|()| table)?));
        self.new = recorder.new;
        table.inspect(|table| lock(tables).insert(&key, table.clone(), table_weight(table.bytes())))
    }

    /// [`Recorder::table`] for one that the host makes. A rehearsal keeps it too, since it needs no steps.
    pub fn uploaded_table<E: From<Error>>(
        &self,
        key: &impl Key,
        upload: impl FnOnce(&Gpu) -> Result<Buffer, E>,
    ) -> Result<Buffer, E> {
        Self::new(self.gpu).table(key, |recorder| upload(recorder.gpu))
    }

    /// Whether some kernel that it has looked up is not compiled yet. All such are compiled side by side.
    pub fn will_compile(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Compiles and checks what is recorded, and gives the pipelines so far that nobody has vouched for.
    pub fn prepare(&mut self) -> Result<&NewPipelines> {
        if self.is_rehearsal {
            self.recorded.clear();
            self.fault_words.clear();
            return Ok(&self.new);
        }
        let outcome = self.check_recorded();
        if outcome.is_err() {
            self.checked.clear();
        }
        outcome.map(|()| &self.new)
    }

    /// Queues what is recorded, and returns without waiting for it. More can be recorded afterwards.
    pub fn submit(&mut self) -> Result<()> {
        self.prepare()?;
        let (gpu, words) = (self.gpu, std::mem::take(&mut self.fault_words));
        words.iter().try_for_each(|word| lock(&gpu.memory.queue).clear(&(&word.word).into()))?;
        self.checked.drain(..).try_for_each(|step| match step {
            Step::Dispatch((dispatch, role)) => {
                bookkeeping::inherit(gpu, dispatch.buffers(), &words);
                dispatch.queue(gpu, role)
            }
            Step::Transfer(Transfer::Copy { sources, targets }) => {
                let read = sources.iter().map(|source| (&source.buffer, false));
                bookkeeping::inherit(
                    gpu,
                    read.chain(targets.iter().map(|target| (&target.buffer, true))),
                    &[],
                );
                lock(&gpu.memory.queue).copy(&sources, &targets)
            }
            Step::Transfer(Transfer::Clear(target)) if target.len == 0 => Ok(()),
            Step::Transfer(Transfer::Clear(target)) => lock(&gpu.memory.queue).clear(&target),
        })
    }

    /// Its position in `wanted`.
    fn want<K: Kernel>(&mut self, kernel: &K, name: &str) -> usize {
        let is_same = |other: &Arc<dyn AnyKernel>| {
            (&**other as &dyn Any)
                .downcast_ref::<Wanted<K>>()
                .is_some_and(|other| other.kernel == *kernel)
        };
        self.wanted
            .iter()
            .position(|(other, entry)| entry == name && is_same(other))
            .unwrap_or_else(|| {
                let shared = self
                    .wanted
                    .iter()
                    .map(|(other, _)| other)
                    .find(|other| is_same(other))
                    .cloned();
                self.wanted.push((
                    shared.unwrap_or_else(|| Arc::new(Wanted::new(kernel.clone()))),
                    name.to_owned(),
                ));
                self.wanted.len() - 1
            })
    }

    fn compile(&mut self) -> Result<()> {
        self.gpu.memory.link.check()?;
        if !self.wanted.is_empty() {
            self.gpu.compiler().pipelines.rounds.fetch_add(1, Ordering::Relaxed);
            let compiled = self.gpu.compiler().compile_all(&self.wanted)?;
            self.wanted.clear();
            for loaded in &mut self.entry_points {
                if let Loaded::Wanted(index) = *loaded {
                    *loaded = Loaded::Compiled(compiled[index].clone());
                }
            }
        }
        Ok(())
    }

    fn check_recorded(&mut self) -> Result<()> {
        let (gpu, recorded) = (self.gpu, std::mem::take(&mut self.recorded));
        self.compile()?;
        // One for each pipeline that reports its indices.
        let mut index_words: Vec<(Arc<Pipeline>, Buffer)> = Vec::new();
        for step in recorded {
            let step = match step {
                Step::Dispatch(dispatch) => {
                    Step::Dispatch(self.check_dispatch(dispatch, &mut index_words)?)
                }
                Step::Transfer(transfer) => Step::Transfer(transfer.checked(gpu)?),
            };
            self.checked.push(step);
        }
        Ok(())
    }

    fn check_dispatch(
        &mut self,
        dispatch: Dispatch,
        index_words: &mut Vec<(Arc<Pipeline>, Buffer)>,
    ) -> Result<(Checked, Role)> {
        let Loaded::Compiled(pipeline) = &self.entry_points[dispatch.entry_point] else {
            unreachable!("all are compiled")
        };
        let (gpu, pipeline) = (self.gpu, pipeline.clone());
        let label = || pipeline.compiled.label.clone();
        self.new.note(&pipeline);
        let is_own = |(owner, _): &&(Arc<Pipeline>, Buffer)| Arc::ptr_eq(owner, &pipeline);
        if pipeline.checks.reports && !index_words.iter().any(|word| is_own(&word)) {
            index_words.push((
                pipeline.clone(),
                self.fault_word(Indices { label: label(), faults: pipeline.faults.clone() })?,
            ));
        }
        let grid = dispatch.grid.clone();
        let mut dispatch = dispatch.checked(
            gpu,
            pipeline.clone(),
            index_words.iter().find(is_own).map(|(_, word)| word),
        )?;
        if let Grid::Indirect { count, max } = grid {
            let excess = self.fault_word(Excess { label: label(), max })?;
            self.checked.push(Step::Dispatch((
                bookkeeping::slicing(gpu, &mut dispatch, &count, &excess)?,
                Role::Bookkeeping,
            )));
        }
        Ok((dispatch, Role::Work { has_u64: gpu.limits().has_u64, is_self_test: gpu.is_probe }))
    }
}

impl Transfer {
    fn checked(self, gpu: &Gpu) -> Result<Self> {
        match &self {
            Self::Clear(target) => target.check(&gpu.memory.link, true)?,
            Self::Copy { sources, targets } => {
                let bytes =
                    sources.iter().fold(0, |sum: u64, source| sum.saturating_add(source.len));
                gpu.check_ranges(sources, false, bytes)
                    .and(gpu.check_ranges(targets, true, bytes))?;
                let written: std::collections::HashSet<_> =
                    targets.iter().map(|target| Arc::as_ptr(&target.buffer.0)).collect();
                if sources.iter().any(|source| written.contains(&Arc::as_ptr(&source.buffer.0))) {
                    return Err(Error::BadBuffer {
                        reason: "it is on both sides of a copy".to_owned(),
                    });
                }
            }
        }
        Ok(self)
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Recorder({} commands)", self.recorded.len() + self.checked.len())
    }
}
