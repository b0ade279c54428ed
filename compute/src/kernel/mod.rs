//! A kernel: its WGSL, its typed parameters, and the checks that it runs with.

mod entry;
mod indices;
mod interface;
mod parameters;
mod text;
mod zeros;

use std::borrow::Cow;

pub(crate) use interface::{Interface, Layout, Slot};
pub use parameters::{Member, Parameters};
pub(crate) use parameters::{Placement, Values};
pub(crate) use zeros::with_explicit_zeros;

use crate::{Error, Key, Limits, Result};

/// The most words in one dispatch's parameters.
pub const MAX_PARAMETER_WORDS: usize = 1024;

/// The workgroups in each row of a dispatch that has several rows. A dimension holds only 65,535.
pub const ROW_WORKGROUPS: u32 = 1 << 15;

/// The binding of the uniform whose first word is a slice's first workgroup.
///
/// A kernel that declares it finds its own workgroup from that and from [`ROW_WORKGROUPS`], and ignores those
/// that fill up the last row. For any other, the built-in ids count along x through the whole dispatch.
pub const SLICE_BINDING: u32 = 32;

/// A kernel's own bindings are below this one, which stands in for parameters that it does not declare.
const NO_PARAMETERS_BINDING: u32 = SLICE_BINDING - 1;

/// The word in which a kernel reports an index out of range.
pub(crate) const FAULT_BINDING: u32 = SLICE_BINDING + 1;

/// The description of a WGSL module, which is also its key in the cache of pipelines.
///
/// Its bindings are in group 0, with numbers below 31: storage buffers, which a dispatch binds by name, and at most
/// one uniform, for the parameters.
pub trait Kernel: Key {
    /// What each dispatch gives the uniform. The members' names and sizes must be those in the WGSL.
    type Parameters: Parameters;

    /// What guards its indices, loops and divisions.
    const CHECKS: Checks = Checks::REPORTED;

    /// Its text.
    fn source(&self, limits: &Limits) -> Result<Cow<'static, str>>;

    /// What errors and profiles call one of its entry points.
    fn label(&self, entry: &str) -> String {
        entry.to_owned()
    }

    /// What errors call a line of its text.
    fn place(&self, line: u32) -> String {
        format!("line {line}")
    }

    /// What a code from 2^28 up means. A kernel with [`Checks::REPORTED`] can note one in its own
    /// `var<private> gpu_field_fault: u32`, which is then reported like an index.
    fn fault(&self, label: &str, code: u32) -> Error {
        Error::wgsl(format_args!("`{label}` noted the fault {code:#x}"))
    }
}

/// The methods of a [`Kernel`] that explain a fault, without its type.
pub(crate) trait Faults: Send + Sync {
    fn error(&self, label: &str, code: u32) -> Error;
}

impl<K: Kernel> Faults for K {
    fn error(&self, label: &str, code: u32) -> Error {
        let function = format!("`{label}`");
        match code {
            indices::LOOP_CUT_SHORT => Error::LoopCutShort { function },
            indices::FIRST_OWN_CODE.. => self.fault(label, code),
            line => Error::WgslIndex { function, place: self.place(line) },
        }
    }
}

/// What guards a kernel's indices, loops and divisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks {
    /// Whether it has wgpu's checks, and workgroup memory that starts as zeros.
    pub(crate) is_safe: bool,
    pub(crate) reports: bool,
}

impl Checks {
    /// After an index out of range, reading whatever depends on the dispatch is an error that gives the line.
    pub const REPORTED: Self = Self { is_safe: true, reports: true };

    /// Only wgpu's own, under which such an index gives some other element. It suits a text that reports for itself.
    pub const CLAMPED: Self = Self { is_safe: true, reports: false };

    /// No checks, which makes a kernel with loops up to three times as fast. A checked device still reports its indices.
    ///
    /// # Safety
    /// In every dispatch of the kernel each index is in range, each loop ends, no integer is divided by zero, and
    /// workgroup memory is written before it is read.
    #[expect(unsafe_code, reason = "the caller gives the trust")]
    pub const unsafe fn none() -> Self {
        Self { is_safe: false, reports: false }
    }
}

/// A module as a driver gets it.
pub(crate) struct Prepared {
    pub text: String,
    pub module: naga::Module,
    /// Whether its entry points were given their workgroups' numbers by [`entry`].
    pub is_wrapped: bool,
}

impl Prepared {
    pub fn new(text: String, checks: Checks, limits: &Limits) -> Result<Self> {
        let parse = |text: &str| {
            naga::front::wgsl::parse_str(text)
                .map_err(|error| Error::wgsl(error.emit_to_string(text)))
        };
        let module = parse(&text)?;
        let is_sliced = interface::declares(&module, SLICE_BINDING);
        if is_sliced && !checks.reports {
            return Ok(Self { text, module, is_wrapped: false });
        }
        let code = text::without_comments(&text);
        let (mut edits, mut appendix) = (Vec::new(), String::new());
        if checks.reports {
            edits = indices::edits(&text, &code, &module, limits)?;
            appendix = indices::functions(&module);
        }
        if !is_sliced {
            appendix += &entry::slice_declaration();
        }
        for entry in &module.entry_points {
            edits.push(entry::wrapped(
                &code,
                entry,
                entry::Wrapper { is_sliced, reports: checks.reports },
            )?);
        }
        let text = text::edited(&code, edits) + &appendix;
        Ok(Self { module: parse(&text)?, text, is_wrapped: !is_sliced })
    }
}
