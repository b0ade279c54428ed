//! The operations whose kernels can find a fault in their data.

#![cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only wgpu's side reads verdicts"))]

use gpu_field_templates::user::Fault;

use crate::Error;

#[derive(Clone, Hash)]
pub(crate) enum Origin {
    /// A user's function.
    Call {
        function: String,
        file: Option<String>,
    },
    Division,
}

impl Origin {
    /// What the code that its kernel noted means.
    pub(super) fn error(&self, code: u32) -> Error {
        let Self::Call { function, file } = self else { return Error::ZeroDivisor };
        let function = format!("`{function}`");
        match Fault::from_code(code) {
            Fault::UnreducedResult => Error::UnreducedWords { function, action: "returned" },
            Fault::UnreducedLoad => Error::UnreducedWords { function, action: "loaded" },
            Fault::LoopCutShort => Error::LoopCutShort { function },
            Fault::IndexOutOfRange { line } => {
                let file = file.as_ref().map(|file| format!(" of {file}")).unwrap_or_default();
                Error::WgslIndex { function, place: format!("line {line}{file}") }
            }
        }
    }
}
