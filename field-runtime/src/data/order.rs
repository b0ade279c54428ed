//! The two orders in which a column can hold its rows.

/// The order of a column's rows, such as one side of a transform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// Entry i is at index i.
    #[default]
    Natural,
    /// Entry i is at the index whose bits are those of i in reverse. A transform with one side in
    /// this order saves a pass over the data.
    BitReversed,
}

/// The low `bits` bits of `index` in reverse.
pub fn reversed(index: usize, bits: u32) -> usize {
    index.reverse_bits().unbounded_shr(usize::BITS - bits)
}
