//! Every choice that depends on the card.

/// What suits a card.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Card {
    /// The most of [`Dispatch::work`](crate::Dispatch::work) that runs without a break. Systems reset a GPU that does not
    /// yield for about two seconds.
    pub slice_work: u64,
    /// A table of up to this size is cheaper to read than to compute.
    pub cached_table_bytes: u64,
    /// Scattered writes within so many bytes meet in the cache.
    pub scattered_bytes: u64,
    /// From this many small elements, a kernel gains from tiles that need many registers.
    pub large_tile_len: usize,
}

/// The cards that were measured, by a part of their names. These do 2^42.4 work in a second.
const MEASURED: [(&[&str], Card); 1] = [(
    &["H100", "H200"],
    Card {
        slice_work: 1 << 38,
        cached_table_bytes: 8 << 20,
        scattered_bytes: 16 << 20,
        large_tile_len: 1 << 21,
    },
)];

impl Card {
    /// The slowest is taken to be 1,000 times slower than an H100, with a small cache and few registers.
    pub(crate) const OTHER: Self = Self {
        slice_work: 1 << 31,
        cached_table_bytes: 1 << 20,
        scattered_bytes: 16 << 20,
        large_tile_len: usize::MAX,
    };
    /// The slowest is taken to be 100 times slower than an H100.
    const OTHER_DISCRETE: Self = Self { slice_work: 1 << 34, ..Self::OTHER };

    pub(crate) fn named(name: &str, kind: Kind) -> Self {
        let measured =
            MEASURED.iter().find(|(parts, _)| parts.iter().any(|part| name.contains(part)));
        match (measured, kind) {
            (Some((_, card)), _) => *card,
            (None, Kind::Discrete) => Self::OTHER_DISCRETE,
            (None, Kind::Other) => Self::OTHER,
        }
    }
}

pub(crate) enum Kind {
    Discrete,
    Other,
}
