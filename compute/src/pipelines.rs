//! Compiles kernels, once for each description and entry point.

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::driver::{Compiled, Handle, Shared};
use crate::kernel::{Faults, Interface, Placement, Prepared, with_explicit_zeros};
use crate::refusals::{Link, Standing};
use crate::{Cache, Checks, Error, FastMap, Kernel, Limits, Parameters, Result, lock};

/// The modules that are kept for each flavour, and the bytes of their WGSL in all.
const MAX_MODULES: usize = 1024;
const MAX_TEXT_BYTES: u64 = 64 << 20;

pub(crate) struct Pipeline {
    pub compiled: Arc<Compiled>,
    pub placement: Placement,
    /// The storage buffers that its module declares.
    pub names: Vec<String>,
    pub checks: Checks,
    pub faults: Arc<dyn Faults>,
    /// Whether it needs more of its slice than the first workgroup.
    pub is_wrapped: bool,
    /// Its module's and its own.
    pub standings: [Standing; 2],
    is_vouched_for: AtomicBool,
}

struct Module {
    raw: Handle,
    standing: Standing,
    is_wrapped: bool,
    interfaces: FastMap<String, Interface>,
    entries: Mutex<FastMap<String, Arc<Pipeline>>>,
}

/// The pipelines of some work that nobody has vouched for yet.
#[derive(Clone, Default)]
pub struct NewPipelines(Vec<Arc<Pipeline>>);

impl NewPipelines {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Says whether their results have been checked, or are about to be. Until then they stay new.
    pub fn vouch(&self, is_checked: bool) {
        self.0
            .iter()
            .for_each(|pipeline| pipeline.is_vouched_for.store(is_checked, Ordering::Release));
    }

    pub(crate) fn note(&mut self, pipeline: &Arc<Pipeline>) {
        if !pipeline.is_vouched_for.load(Ordering::Acquire)
            && !self.0.iter().any(|known| Arc::ptr_eq(known, pipeline))
        {
            self.0.push(pipeline.clone());
        }
    }
}

pub(crate) struct Pipelines {
    /// Without 64-bit integers, and with them.
    modules: [Mutex<Cache<Arc<Module>>>; 2],
    is_checked: bool,
    pub compilations: AtomicUsize,
    /// The times that a caller has waited for some.
    pub rounds: AtomicUsize,
}

/// What compiling needs.
#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub pipelines: &'a Pipelines,
    pub link: &'a Link,
    pub limits: &'a Limits,
}

/// What a [`Kernel`] says of an entry point.
struct Facts {
    label: String,
    members: &'static [(&'static str, Option<usize>)],
    checks: Checks,
    faults: Arc<dyn Faults>,
}

/// A kernel that some entry points are wanted of. Whichever thread comes first generates its module for all.
pub(crate) struct Wanted<K> {
    pub kernel: K,
    module: OnceLock<Result<Arc<Module>>>,
}

impl<K> Wanted<K> {
    pub fn new(kernel: K) -> Self {
        Self { kernel, module: OnceLock::new() }
    }
}

/// A [`Wanted`] without its type.
pub(crate) trait AnyKernel: Any + Shared {
    fn compile(&self, compiler: Compiler, entry: &str) -> Result<Arc<Pipeline>>;

    fn is_safe(&self) -> bool;
}

impl<K: Kernel> AnyKernel for Wanted<K> {
    fn compile(&self, compiler: Compiler, entry: &str) -> Result<Arc<Pipeline>> {
        let reports = K::CHECKS.reports || (compiler.pipelines.is_checked && !K::CHECKS.is_safe);
        let (kernel, checks) = (&self.kernel, Checks { reports, ..K::CHECKS });
        let generate = || {
            let _span = tracing::debug_span!("generate").entered();
            let text = kernel.source(compiler.limits)?.into_owned();
            let bytes = text.len() as u64;
            compiler
                .parse(text, checks)
                .inspect(|module| lock(compiler.modules()).insert(kernel, module.clone(), bytes))
        };
        let module = self
            .module
            .get_or_init(|| compiler.module(kernel).map_or_else(generate, Ok))
            .clone()?;
        compiler.entry_point(
            &module,
            entry,
            Facts {
                label: kernel.label(entry),
                members: K::Parameters::MEMBERS,
                checks,
                faults: Arc::new(kernel.clone()),
            },
        )
    }

    fn is_safe(&self) -> bool {
        K::CHECKS.is_safe
    }
}

impl Pipelines {
    pub fn new(is_checked: bool) -> Self {
        let modules = [(); 2].map(|()| Mutex::new(Cache::new(MAX_MODULES, MAX_TEXT_BYTES)));
        Self { modules, is_checked, compilations: AtomicUsize::new(0), rounds: AtomicUsize::new(0) }
    }
}

/// The threads of one round of compiling. Rounds side by side share the cores, since each thread's heap grows to a
/// whole module's size.
#[cfg(not(target_family = "wasm"))]
struct Threads(usize);

#[cfg(not(target_family = "wasm"))]
impl Threads {
    fn busy() -> std::sync::MutexGuard<'static, usize> {
        static BUSY: Mutex<usize> = Mutex::new(0);
        lock(&BUSY)
    }

    /// One for each idle core, up to `wanted`, and at least one.
    fn reserve(wanted: usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut busy = Self::busy();
        let count = cores.saturating_sub(*busy).min(wanted).max(1);
        *busy += count;
        Self(count)
    }
}

#[cfg(not(target_family = "wasm"))]
impl Drop for Threads {
    fn drop(&mut self) {
        *Self::busy() -= self.0;
    }
}

fn refusal(reason: String) -> Error {
    Error::Kernel { reason }
}

impl Compiler<'_> {
    /// The pipeline, if it is compiled and was not refused.
    pub fn known(&self, kernel: &impl Kernel, entry: &str) -> Option<Arc<Pipeline>> {
        let pipeline = lock(&self.module(kernel)?.entries).get(entry).cloned();
        pipeline
            .filter(|pipeline| pipeline.standings.iter().all(|standing| standing.check().is_ok()))
    }

    /// Compiles these side by side, on stacks that are deep enough for naga. No lock is held meanwhile.
    #[cfg(not(target_family = "wasm"))]
    pub fn compile_all(
        self,
        wanted: &[(Arc<dyn AnyKernel>, String)],
    ) -> Result<Vec<Arc<Pipeline>>> {
        if let [(kernel, entry)] = wanted
            && !kernel.is_safe()
        {
            return Ok(vec![kernel.compile(self, entry)?]);
        }
        // A text that nobody vouches for can nest deeply. Pages that are never touched cost nothing.
        let stack_bytes =
            if wanted.iter().any(|(kernel, _)| kernel.is_safe()) { 256 << 20 } else { 16 << 20 };
        let threads = Threads::reserve(wanted.len());
        let (span, subscriber) =
            (tracing::Span::current(), tracing::dispatcher::get_default(Clone::clone));
        let (next, results) =
            (AtomicUsize::new(0), wanted.iter().map(|_| OnceLock::new()).collect::<Vec<_>>());
        let compile = || {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some((kernel, entry)) = wanted.get(index)
            {
                results[index].get_or_init(|| kernel.compile(self, entry));
            }
        };
        let traced = || tracing::dispatcher::with_default(&subscriber, || span.in_scope(compile));
        std::thread::scope(|scope| {
            let spawn =
                |_| std::thread::Builder::new().stack_size(stack_bytes).spawn_scoped(scope, traced);
            for thread in (0..threads.0).flat_map(spawn).collect::<Vec<_>>() {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
        });
        let unstarted = || Err(refusal("no thread could be started for it".to_owned()));
        results.into_iter().map(|result| result.into_inner().unwrap_or_else(unstarted)).collect()
    }

    #[cfg(target_family = "wasm")]
    pub fn compile_all(
        self,
        wanted: &[(Arc<dyn AnyKernel>, String)],
    ) -> Result<Vec<Arc<Pipeline>>> {
        let compile = || wanted.iter().map(|(kernel, entry)| kernel.compile(self, entry)).collect();
        // A module's stack has 1 MiB, which an unoptimised naga fills at 30 blocks within one another.
        #[cfg(feature = "gpu")]
        if wanted.iter().any(|(kernel, _)| kernel.is_safe()) {
            return stacker::grow(32 << 20, compile);
        }
        compile()
    }

    fn modules(&self) -> &Mutex<Cache<Arc<Module>>> {
        &self.pipelines.modules[usize::from(self.limits.has_u64)]
    }

    fn module(&self, kernel: &impl Kernel) -> Option<Arc<Module>> {
        lock(self.modules()).get(kernel).filter(|module| module.standing.check().is_ok())
    }

    fn parse(&self, text: String, checks: Checks) -> Result<Arc<Module>> {
        let Prepared { text, module, is_wrapped } = Prepared::new(text, checks, self.limits)?;
        let interface = |entry: &naga::EntryPoint| {
            Ok((entry.name.clone(), Interface::of(&module, &entry.function)?))
        };
        let interfaces = module.entry_points.iter().map(interface).collect::<Result<_>>()?;
        let text =
            if cfg!(target_family = "wasm") { with_explicit_zeros(&text, &module) } else { text };
        let (raw, standing) =
            self.link.create(refusal, || self.link.create_module(&text, Some(module), checks))?;
        Ok(Arc::new(Module { raw, standing, is_wrapped, interfaces, entries: Mutex::default() }))
    }

    fn entry_point(
        &self,
        module: &Module,
        entry: &str,
        Facts { label, members, checks, faults }: Facts,
    ) -> Result<Arc<Pipeline>> {
        let _span = tracing::debug_span!("compile", label).entered();
        let Some(Interface { layout, names, members: declared }) =
            module.interfaces.get(entry).cloned()
        else {
            let mut entries: Vec<_> = module.interfaces.keys().collect();
            entries.sort();
            return Err(Error::wgsl(format_args!(
                "there is no entry point {entry:?}; the text has {entries:?}"
            )));
        };
        let (count, max) =
            (layout.slots.len(), self.limits.buffers + usize::from(self.pipelines.is_checked));
        if count > max {
            let own = usize::from(checks.reports);
            return Err(Error::wgsl(format_args!(
                "`{entry}` uses {} buffers, and this device binds {}",
                count - own,
                max - own
            )));
        }
        let placement = Placement::new(members, &declared)?;
        self.pipelines.compilations.fetch_add(1, Ordering::Relaxed);
        let (raw, standing) = self
            .link
            .create(refusal, || self.link.create_pipeline(&module.raw, entry, &layout, checks))?;
        let pipeline = Arc::new(Pipeline {
            compiled: Arc::new(Compiled { raw, layout, label }),
            placement,
            names,
            checks,
            faults,
            is_wrapped: module.is_wrapped,
            standings: [module.standing.clone(), standing],
            is_vouched_for: AtomicBool::new(false),
        });
        lock(&module.entries).insert(entry.to_owned(), pipeline.clone());
        Ok(pipeline)
    }
}
