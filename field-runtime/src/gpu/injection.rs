//! Faults that tests provoke.

#![cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only wgpu's side has faults"))]

use std::borrow::Cow;

use gpu_field_templates::spec::Flavour;

use super::Shader;
use crate::Result;

/// Adds one to a buffer's first word.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Miscompilation;

impl Shader for Miscompilation {
    fn source(&self, _: Flavour) -> Result<Cow<'static, str>> {
        let text = "@group(0) @binding(1) var<storage, read_write> word: u32;
            @compute @workgroup_size(1) fn main() { word += 1u; }";
        Ok(text.into())
    }
}

/// A fault, and the kind of event at which it strikes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Injection {
    /// From some dispatch of a self-test on, each of those gets a word wrong.
    WrongSelfTests(Reach),
    /// The same for every dispatch, as with a driver that miscompiles.
    WrongResults(Reach),
    /// The driver ends a compute pass half way, and reports success.
    PassCutShort,
    /// The driver drops a run of copies, and reports success.
    LostTransfer,
    /// The same for a submission's parameters. Kernels then take the last ones, and may index out of range.
    LostParameters,
    /// The driver has no memory for a buffer.
    RefusedAllocation,
    /// The device is destroyed just before a submission.
    Destruction,
}

/// The kernels that give wrong results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Those in the wide flavour.
    Wide,
    /// All.
    BothFlavours,
}

/// What a GPU is about to do.
#[derive(Clone, Copy)]
pub(super) enum Event {
    Dispatch { flavour: Flavour, is_self_test: bool },
    Pass,
    Transfer,
    Parameters,
    Allocation,
    Submission,
}

#[derive(Default)]
pub(crate) struct Injector {
    injection: Option<Injection>,
    /// The events of its kind that go well first.
    delay: usize,
    pub has_struck: bool,
}

impl Injector {
    pub fn new(injection: Injection, delay: usize) -> Self {
        Self { injection: Some(injection), delay, has_struck: false }
    }

    pub(super) fn strikes(&mut self, event: Event) -> bool {
        use Injection::*;
        let is_due = match (self.injection, event) {
            (Some(WrongSelfTests(_)), Event::Dispatch { is_self_test: false, .. }) => false,
            (
                Some(WrongSelfTests(reach) | WrongResults(reach)),
                Event::Dispatch { flavour, .. },
            ) => reach == Reach::BothFlavours || flavour == Flavour::Wide,
            (Some(PassCutShort), Event::Pass)
            | (Some(LostTransfer), Event::Transfer)
            | (Some(LostParameters), Event::Parameters)
            | (Some(RefusedAllocation), Event::Allocation)
            | (Some(Destruction), Event::Submission) => !self.has_struck,
            _ => false,
        };
        let strikes = is_due && self.delay == 0;
        self.delay = self.delay.saturating_sub(is_due.into());
        self.has_struck |= strikes;
        strikes
    }
}
