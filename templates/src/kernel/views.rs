//! How a kernel finds each row's elements in its buffers, and the parameters that tell it.

use super::divisor;

/// How a view turns a row of a segment into a row of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewKind {
    /// See [`View::Straight`].
    Straight,
    /// See [`View::Cyclic`].
    Cyclic,
    /// See [`View::Reversed`].
    Reversed,
}

/// A view with its numbers for one segment, in which the rows are numbered t = 0, 1, ...
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each variant's formula describes its fields")]
pub enum View {
    /// start + step * t.
    Straight { start: u32, step: u32 },
    /// start + step * ((first + t) mod period).
    Cyclic { first: u32, period: u32, start: u32, step: u32 },
    /// r(r(((low + t) >> shift) + high) + rotation), where r reverses the low `bits` bits.
    Reversed { low: u32, shift: u32, high: u32, bits: u32, rotation: u32 },
}

impl View {
    fn vectors(self) -> [[u32; 4]; 2] {
        match self {
            Self::Straight { start, step } => [[start, step, 0, 0], [0; 4]],
            Self::Cyclic { first, period, start, step } => {
                let [period, reciprocal] = divisor(period);
                [[first, period, reciprocal, 0], [start, step, 0, 0]]
            }
            Self::Reversed { low, shift, high, bits, rotation } => {
                [[low, shift, high, bits], [rotation, 0, 0, 0]]
            }
        }
    }
}

/// The distances between a buffer's elements.
#[derive(Clone, Copy, Debug)]
pub struct Strides {
    /// From one row to the next.
    pub row: u32,
    /// From one column to the next.
    pub column: u32,
}

impl ViewKind {
    /// In their order.
    pub(crate) const ALL: [Self; 3] = [Self::Straight, Self::Cyclic, Self::Reversed];

    /// Its function in `views.wgsl`.
    pub(crate) fn function(self) -> &'static str {
        ["straight", "cyclic", "reversed"][self as usize]
    }
}

/// `views.wgsl`, and what it calls. The kernel declares `parameters`.
pub(crate) const TEXTS: [&str; 3] = [
    include_str!("../../wgsl/views.wgsl"),
    include_str!("../../wgsl/divide.wgsl"),
    include_str!("../../wgsl/reverse_bits.wgsl"),
];

/// The words in the parameters, before the constants.
pub fn header_words(views: usize, buffers: usize) -> usize {
    4 * (1 + 2 * views + buffers)
}

/// The parameters for a segment, after four words of the kernel's own. `strides` are in the order of the bindings.
pub fn parameters(
    own: [u32; 4],
    views: impl Iterator<Item = View>,
    strides: impl Iterator<Item = Strides>,
    constants: &[u32],
) -> Vec<u32> {
    let vectors = [own]
        .into_iter()
        .chain(views.flat_map(View::vectors))
        .chain(strides.map(|Strides { row, column }| [row, column, 0, 0]));
    vectors.flatten().chain(constants.iter().copied()).collect()
}
