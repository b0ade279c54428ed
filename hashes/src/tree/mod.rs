//! Merkle trees.
//!
//! All digests are in one column, as a heap: the root has the index 1, and the children of n have 2n and 2n + 1.

mod build;
mod open;
mod panels;

use std::fmt;

use gpu_field_runtime::algorithm::typed;
use gpu_field_runtime::{Column, Device, Element, Error, Result, Value};

pub(crate) use self::build::build;
pub(crate) use self::open::positions;
pub use self::open::{Indices, Node, Opening};
use crate::hasher::{RowHasher, Rows};

/// A binary tree over the rows of some matrices, by the rules of Plonky3's `MerkleTreeMmcs`. It keeps only its digests.
///
/// The rows of equally tall matrices are hashed as one message, in the order given. A shorter matrix has the tallest's height
/// halved some times, rounding up, and its rows enter at the level of that many nodes, as `node(node(children), rows)`. A
/// missing last sibling is all zeros.
pub struct MerkleTree<D> {
    heap: Column<D>,
    outline: Outline,
}

/// The levels of a tree over so many leaves, from 1 up. The leaves' level is 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outline {
    height: usize,
}

impl Outline {
    fn depth(self) -> u32 {
        self.height.next_power_of_two().ilog2()
    }

    /// The index of a level's first node.
    fn start(self, level: u32) -> usize {
        1 << (self.depth() - level)
    }

    fn len(self, level: u32) -> usize {
        self.height.div_ceil(1 << level)
    }

    /// With the zeros that are a last node's sibling.
    fn padded_len(self, level: u32) -> usize {
        self.len(level).next_multiple_of(2).min(self.start(level))
    }

    /// The level at which a matrix of this height enters.
    fn level_of(self, height: usize) -> Result<u32> {
        (0..=self.depth())
            .find(|&level| self.len(level) == height)
            .ok_or(Error::TreeHeights { height, tallest: self.height })
    }
}

impl<D: Element> MerkleTree<D> {
    /// Queues the hashing of at least one matrix. Each may have either layout, and the tallest has at most 2^31 rows.
    #[expect(unsafe_code, reason = "storage has no type")]
    pub fn commit<H: RowHasher<Digest = D>, R: Rows<H> + ?Sized>(
        hasher: &H,
        matrices: &[&R],
    ) -> Result<Self> {
        let sources: Vec<_> = matrices.iter().map(|matrix| matrix.__source()).collect();
        let (heap, outline) = build(&hasher.__rows(), &hasher.__nodes(), &sources)?;
        // SAFETY: it holds zeros and digests, whose elements a sponge leaves reduced.
        Ok(Self { heap: unsafe { typed(heap) }, outline })
    }

    /// The count of leaves, which is the tallest matrix's height.
    pub fn height(&self) -> usize {
        self.outline.height
    }

    /// The length of a path.
    pub fn depth(&self) -> usize {
        self.outline.depth() as usize
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.heap.device()
    }

    /// The root, still on the device.
    pub fn root(&self) -> Result<Value<D>> {
        self.heap.value(1)
    }

    /// The nodes so many levels below the root, or the leaves if the tree is not that deep. A path leads to one of them
    /// without its last `cap_height` siblings.
    pub fn cap(&self, cap_height: usize) -> Result<Column<D>> {
        let level = self.depth().saturating_sub(cap_height) as u32;
        let start = self.outline.start(level);
        self.heap.slice(start..start + self.outline.padded_len(level))
    }
}

impl<D: Element> fmt::Debug for MerkleTree<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MerkleTree({} leaves on {})", self.height(), self.device().info())
    }
}
