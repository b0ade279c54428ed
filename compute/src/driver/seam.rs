//! The one place where tests provoke faults: between the rest of the crate and its driver.

use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use super::{Compiled, Driver, Fence, Handle, Later, Launch, Place, Role, Run, Usage, Workgroups};
use crate::kernel::Layout;
use crate::{Checks, lock};

const MISCOMPILATION: &str = "@group(0) @binding(1) var<storage, read_write> word: u32;
    @compute @workgroup_size(1) fn main() { word += 1u; }";

/// A fault, and the kind of event at which it strikes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Injection {
    /// From some dispatch of a self-test on, each of those gets a word wrong.
    WrongSelfTests(Flavours),
    /// The same for every dispatch, as with a driver that miscompiles.
    WrongResults(Flavours),
    /// One dispatch that is no self-test's gets a word wrong.
    WrongResult,
    /// The driver ends a compute pass half way, and reports success.
    PassCutShort,
    /// The driver drops a run of copies, and reports success.
    LostTransfer,
    /// The same for a submission's parameters. Kernels then take the last ones, and may index out of range.
    LostParameters,
    /// The driver has no memory for a buffer, even once the pool is emptied.
    RefusedAllocation,
    /// The device is destroyed just before a submission.
    Destruction,
}

/// The kernels that give wrong results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavours {
    /// Those that may use 64-bit integers.
    Wide,
    /// All.
    Both,
}

#[derive(Default)]
struct Injector {
    injection: Option<Injection>,
    /// The events of its kind that go well first.
    delay: usize,
    strikes: usize,
    miscompilation: Option<Arc<Compiled>>,
}

impl Injector {
    fn strikes(&mut self, injection: Injection) -> bool {
        let times = match injection {
            Injection::WrongSelfTests(_) | Injection::WrongResults(_) => usize::MAX,
            Injection::RefusedAllocation => 2,
            _ => 1,
        };
        if self.injection != Some(injection) || self.strikes >= times {
            return false;
        }
        let is_due = self.delay == 0;
        (self.delay, self.strikes) =
            (self.delay.saturating_sub(1), self.strikes + usize::from(is_due));
        is_due
    }

    fn miscompiles(&mut self, role: Role) -> bool {
        let (Some(injection), Role::Work { has_u64, is_self_test }) = (self.injection, role) else {
            return false;
        };
        let is_reached = match injection {
            Injection::WrongSelfTests(flavours) => {
                is_self_test && (has_u64 || flavours == Flavours::Both)
            }
            Injection::WrongResults(flavours) => has_u64 || flavours == Flavours::Both,
            Injection::WrongResult => !is_self_test,
            _ => false,
        };
        is_reached && self.strikes(injection)
    }

    fn spoil_pass(&mut self, driver: &dyn Driver, launches: &mut Vec<Launch>) {
        if self.strikes(Injection::PassCutShort) {
            launches.truncate(launches.len() / 2);
        }
        for launch in std::mem::take(launches) {
            let wrong =
                launch.first_written().filter(|_| self.miscompiles(launch.role)).map(|written| {
                    Launch {
                        pipeline: self
                            .miscompilation
                            .get_or_insert_with(|| miscompilation(driver))
                            .clone(),
                        buffers: vec![written.first_word()],
                        parameters: launch.parameters.clone(),
                        slice: launch.slice.clone(),
                        workgroups: Workgroups::Direct(1),
                        role: Role::Bookkeeping,
                    }
                });
            launches.extend([launch].into_iter().chain(wrong));
        }
    }
}

fn miscompilation(driver: &dyn Driver) -> Arc<Compiled> {
    let (module, layout) =
        (driver.create_module(MISCOMPILATION, None, Checks::CLAMPED), Layout::of_words(1));
    let raw = driver.create_pipeline(&module, "main", &layout, Checks::CLAMPED);
    Arc::new(Compiled { raw, layout, label: String::new() })
}

/// A driver. Three of its own methods take the place of the driver's, and cost one load until a fault is injected.
pub(crate) struct Seam {
    driver: Box<dyn Driver>,
    injector: OnceLock<Mutex<Injector>>,
}

impl Deref for Seam {
    type Target = dyn Driver;

    fn deref(&self) -> &Self::Target {
        &*self.driver
    }
}

impl Seam {
    pub fn new(driver: Box<dyn Driver>) -> Self {
        Self { driver, injector: OnceLock::new() }
    }

    pub fn inject(&self, injection: Injection, delay: usize) {
        let injector = &mut *lock(self.injector.get_or_init(Mutex::default));
        (injector.injection, injector.delay, injector.strikes) = (Some(injection), delay, 0);
    }

    pub fn has_struck(&self) -> bool {
        self.injector.get().is_some_and(|injector| lock(injector).strikes > 0)
    }

    /// [`Driver::catching`] with a result.
    pub fn caught<T>(&self, calls: impl FnOnce() -> T) -> (T, Later<'static, Option<String>>) {
        let (mut calls, mut outcome) = (Some(calls), None);
        let answer = self.catching(&mut || outcome = calls.take().map(|calls| calls()));
        (outcome.expect("a driver runs the calls"), answer)
    }

    pub fn create_buffer(&self, usage: Usage, bytes: u64) -> Option<Handle> {
        (!self.strikes(Injection::RefusedAllocation))
            .then(|| self.driver.create_buffer(usage, bytes))
    }

    pub fn write(&self, target: &Place, bytes: &[u8]) {
        if !(target.usage == Usage::Parameters && self.strikes(Injection::LostParameters)) {
            self.driver.write(target, bytes);
        }
    }

    pub fn submit(&self, mut runs: Vec<Run>) -> Option<Fence> {
        if let Some(injector) = self.injector.get() {
            let mut injector = lock(injector);
            for run in &mut runs {
                match run {
                    Run::Pass(launches) => injector.spoil_pass(&*self.driver, launches),
                    Run::Transfers(transfers) if injector.strikes(Injection::LostTransfer) => {
                        transfers.clear()
                    }
                    Run::Transfers(_) => {}
                }
            }
            if injector.strikes(Injection::Destruction) {
                self.driver.destroy();
            }
        }
        self.driver.submit(runs)
    }

    fn strikes(&self, injection: Injection) -> bool {
        self.injector.get().is_some_and(|injector| lock(injector).strikes(injection))
    }
}
