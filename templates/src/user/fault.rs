//! What only running a user's text can show.

/// The bits of a code below its kind. They hold a line, of which a text has fewer.
const LINE_BITS: u32 = 28;

/// A fault of one row. The call reports the one with the greatest code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Fault {
    /// The function returned words of p or more for an element.
    UnreducedResult,
    /// It gave such words to a field's `load`.
    UnreducedLoad,
    /// It used an index out of range on this line.
    IndexOutOfRange { line: u32 },
    /// The driver ended one of its loops early.
    LoopCutShort,
}

impl Fault {
    /// The fault that a kernel noted with this code, which is not zero.
    pub fn from_code(code: u32) -> Self {
        let line = code % (1 << LINE_BITS);
        match code >> LINE_BITS {
            1 => Self::UnreducedResult,
            2 => Self::UnreducedLoad,
            3 => Self::IndexOutOfRange { line },
            _ => Self::LoopCutShort,
        }
    }

    /// Its code, in WGSL.
    pub(super) fn literal(self) -> String {
        let (kind, line) = match self {
            Self::UnreducedResult => (1, 0),
            Self::UnreducedLoad => (2, 0),
            Self::IndexOutOfRange { line } => (3, line),
            Self::LoopCutShort => (4, 0),
        };
        format!("{:#x}u", (kind << LINE_BITS) | line)
    }
}
