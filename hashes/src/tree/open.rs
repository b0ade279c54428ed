//! A tree's rows and paths at some indices.

#![expect(unsafe_code, reason = "storage has no type")]

use gpu_field_runtime::algorithm::{IndexBound, Job, Shape, Storage, typed};
use gpu_field_runtime::{Column, Element, Error, Matrix, Result};
use gpu_field_templates::kernel::WORKGROUP_SIZE;

use super::MerkleTree;
use crate::hasher::Source;
use crate::kernel::{PositionParameters, Positions};
use crate::self_test::HashTest;

/// Indices of leaves: a slice, array or `Vec` of `usize`, or a `Column<u32>`.
#[derive(Clone, Copy, Debug)]
pub enum Indices<'a> {
    /// One out of range is an error at once.
    Host(&'a [usize]),
    /// One out of range is an error at the read.
    Device(&'a Column<u32>),
}

impl<'a> From<&'a [usize]> for Indices<'a> {
    fn from(indices: &'a [usize]) -> Self {
        Self::Host(indices)
    }
}

impl<'a, const N: usize> From<&'a [usize; N]> for Indices<'a> {
    fn from(indices: &'a [usize; N]) -> Self {
        Self::Host(indices)
    }
}

impl<'a> From<&'a Vec<usize>> for Indices<'a> {
    fn from(indices: &'a Vec<usize>) -> Self {
        Self::Host(indices)
    }
}

impl<'a> From<&'a Column<u32>> for Indices<'a> {
    fn from(indices: &'a Column<u32>) -> Self {
        Self::Device(indices)
    }
}

impl Indices<'_> {
    fn len(self) -> usize {
        match self {
            Self::Host(indices) => indices.len(),
            Self::Device(indices) => indices.len(),
        }
    }
}

/// A node's place. The leaves have the level 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the struct describes its fields")]
pub struct Node {
    pub level: usize,
    pub index: usize,
}

/// What shows that some rows are in a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opening<T, D> {
    /// One of each matrix. A shorter one's is that of the leaf's ancestor at its level.
    pub rows: Vec<Vec<T>>,
    /// The siblings, from the leaf up.
    pub path: Vec<D>,
}

/// `((first + index) >> shift) ^ flip` of each index below `height`.
pub(crate) fn positions(
    indices: &Column<u32>,
    height: usize,
    first: u32,
    shift: u32,
    flip: u32,
) -> Result<Column<u32>> {
    let (source, bound) = (Source::of(indices).storage, IndexBound(height));
    let job = Job {
        name: "a tree's indices",
        inputs: &[source],
        record: &|recorder, results| {
            let excess = recorder.fault_word(bound)?;
            for (from, to) in source.chunks().iter().zip(results[0].chunks()) {
                let parameters = PositionParameters {
                    len: from.len as u32,
                    last: bound.last(),
                    first,
                    shift,
                    flip,
                };
                let dispatch = recorder.dispatch(
                    &Positions,
                    &parameters,
                    parameters.len.div_ceil(WORKGROUP_SIZE),
                );
                dispatch
                    .bind("indices", &from.buffer)
                    .bind("positions", &to.buffer)
                    .bind("excess", &excess)
                    .work(16 * from.len as u64);
            }
            Ok(())
        },
        host: &|inputs, results| {
            let indices: &[u32] = bytemuck::cast_slice(inputs[0].host_bytes());
            let positions: &mut [u32] = bytemuck::cast_slice_mut(results[0].host_bytes_mut());
            positions.iter_mut().zip(indices).for_each(|(position, &index)| {
                *position = ((first + index.min(bound.last())) >> shift) ^ flip
            });
            bound.check_on_host(indices, &mut results[0]);
        },
        spot_check: None,
    };
    let mut results = Storage::new(indices.device(), indices.len(), 4)?;
    // SAFETY: any word is a `u32`.
    job.run(&HashTest::Positions, &mut results).map(|()| unsafe { typed(results) })
}

/// What [`MerkleTree::open`] reads.
struct Gathered<T, D> {
    count: usize,
    rows: Vec<Matrix<T>>,
    siblings: Column<D>,
    /// Only so that indices out of range are an error in a tree without siblings too.
    leaves: Column<u32>,
}

impl<T: Element, D: Element> Gathered<T, D> {
    fn readable(&self) -> (&[Matrix<T>], &Column<D>, &Column<u32>) {
        (&self.rows, &self.siblings, &self.leaves)
    }

    fn openings(
        &self,
        (cells, siblings, _): (Vec<Vec<T>>, Vec<D>, Vec<u32>),
    ) -> Vec<Opening<T, D>> {
        let opening = |query: usize| {
            let row = |(matrix, cells): (&Matrix<T>, &Vec<T>)| {
                let shape =
                    Shape { height: self.count, width: matrix.width(), layout: matrix.layout() };
                (0..shape.width).map(|column| cells[shape.index(query, column)]).collect()
            };
            Opening {
                rows: self.rows.iter().zip(&cells).map(row).collect(),
                path: siblings.iter().skip(query).step_by(self.count).copied().collect(),
            }
        };
        (0..self.count).map(opening).collect()
    }
}

fn paths<D>(openings: Vec<Opening<u32, D>>) -> Vec<Vec<D>> {
    openings.into_iter().map(|opening| opening.path).collect()
}

impl<D: Element> MerkleTree<D> {
    /// Each leaf's siblings, from the leaf up, in one read.
    pub fn paths<'a>(&self, indices: impl Into<Indices<'a>>) -> Result<Vec<Vec<D>>> {
        self.device().block("paths_async", async { self.open(&[], indices).map(paths) })
    }

    /// [`MerkleTree::paths`] without blocking.
    pub async fn paths_async<'a>(&self, indices: impl Into<Indices<'a>>) -> Result<Vec<Vec<D>>> {
        self.open_async(&[], indices).await.map(paths)
    }

    /// Each leaf's path and its rows of the committed matrices, in one read.
    pub fn open<'a, T: Element>(
        &self,
        matrices: &[&Matrix<T>],
        indices: impl Into<Indices<'a>>,
    ) -> Result<Vec<Opening<T, D>>> {
        let gathered = self.gather(matrices, indices.into())?;
        self.device().block("open_async", async {
            Ok(gathered.openings(self.device().read(&gathered.readable())?))
        })
    }

    /// [`MerkleTree::open`] without blocking.
    pub async fn open_async<'a, T: Element>(
        &self,
        matrices: &[&Matrix<T>],
        indices: impl Into<Indices<'a>>,
    ) -> Result<Vec<Opening<T, D>>> {
        let gathered = self.gather(matrices, indices.into())?;
        Ok(gathered.openings(self.device().read_async(&gathered.readable()).await?))
    }

    /// The rows of a committed matrix that belong to these leaves, still on the device.
    pub fn gather_rows<'a, T: Element>(
        &self,
        matrix: &Matrix<T>,
        indices: impl Into<Indices<'a>>,
    ) -> Result<Matrix<T>> {
        self.device().check_same(matrix.device())?;
        let (indices, level) = (indices.into(), self.outline.level_of(matrix.height())?);
        if let Indices::Host(indices) = indices {
            self.check(indices)?;
            return matrix.gather(&indices.iter().map(|index| index >> level).collect::<Vec<_>>());
        }
        matrix.gather_by(&self.positions(indices, 0, level, 0)?)
    }

    /// These leaves' siblings, still on the device: all of one level, and then all of the next.
    pub fn gather_siblings<'a>(&self, indices: impl Into<Indices<'a>>) -> Result<Column<D>> {
        let (indices, first, levels) =
            (indices.into(), self.outline.start(0), 0..self.outline.depth());
        if let Indices::Host(indices) = indices {
            self.check(indices)?;
            return self.heap.gather(
                &levels
                    .flat_map(|level| {
                        indices.iter().map(move |index| ((first + index) >> level) ^ 1)
                    })
                    .collect::<Vec<_>>(),
            );
        }
        let positions = levels
            .map(|level| self.positions(indices, first as u32, level, 1))
            .collect::<Result<Vec<_>>>()?;
        if positions.is_empty() {
            return self.device().zeros(0);
        }
        self.heap.gather_by(&Column::concat(&positions.iter().collect::<Vec<_>>())?)
    }

    /// What these leaves' paths to the cap need and do not compute, still on the device: each such node once, from the leaves up
    /// and from left to right. That is Plonky3's pruned proof.
    pub fn gather_pruned(&self, indices: &[usize], cap_height: usize) -> Result<Column<D>> {
        self.check(indices)?;
        let (mut known, mut missing): (Vec<usize>, _) =
            (indices.iter().map(|index| self.outline.start(0) + index).collect(), Vec::new());
        known.sort_unstable();
        for _ in cap_height..self.depth() {
            known.dedup();
            missing.extend(
                known
                    .chunk_by(|left, right| left / 2 == right / 2)
                    .filter(|pair| pair.len() == 1)
                    .map(|alone| alone[0] ^ 1),
            );
            known.iter_mut().for_each(|node| *node /= 2);
        }
        self.heap.gather(&missing)
    }

    /// Any nodes, still on the device.
    pub fn gather_nodes(&self, nodes: &[Node]) -> Result<Column<D>> {
        let position = |&Node { level, index }: &Node| {
            Error::check_index(level, self.depth() + 1)?;
            Error::check_index(index, self.outline.padded_len(level as u32))
                .map(|()| self.outline.start(level as u32) + index)
        };
        self.heap.gather(&nodes.iter().map(position).collect::<Result<Vec<_>>>()?)
    }

    fn check(&self, indices: &[usize]) -> Result<()> {
        indices.iter().try_for_each(|&index| Error::check_index(index, self.height()))
    }

    fn positions(
        &self,
        indices: Indices,
        first: u32,
        shift: u32,
        flip: u32,
    ) -> Result<Column<u32>> {
        match indices {
            Indices::Host(indices) => {
                self.check(indices)?;
                self.device().upload(
                    &indices
                        .iter()
                        .map(|&index| ((first + index as u32) >> shift) ^ flip)
                        .collect::<Vec<_>>(),
                )
            }
            Indices::Device(indices) => self.device().check_same(indices.device()).and(positions(
                indices,
                self.height(),
                first,
                shift,
                flip,
            )),
        }
    }

    fn gather<T: Element>(
        &self,
        matrices: &[&Matrix<T>],
        indices: Indices,
    ) -> Result<Gathered<T, D>> {
        Ok(Gathered {
            count: indices.len(),
            rows: matrices
                .iter()
                .map(|matrix| self.gather_rows(matrix, indices))
                .collect::<Result<_>>()?,
            siblings: self.gather_siblings(indices)?,
            leaves: if self.depth() == 0 {
                self.positions(indices, 0, 0, 0)?
            } else {
                self.device().zeros(0)?
            },
        })
    }
}
