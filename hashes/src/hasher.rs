//! What every hasher does.

#![expect(unsafe_code, reason = "storage has no type")]

use gpu_field_runtime::algorithm::{Shape, Shaped, Storage, from_stored, stored_words, typed};
use gpu_field_runtime::{Column, Element, Matrix, Result};

use crate::function::Function;
use crate::leaves;

/// Hashes a matrix's rows and a tree's nodes: a [`Sponge`](crate::Sponge), or a byte hash such as [`Blake2s`](crate::Blake2s). Sealed.
pub trait RowHasher: Sealed {
    /// What it gives.
    type Digest: Element;

    /// The digest of each row. A column's rows are its elements.
    fn hash_rows<R: Rows<Self> + ?Sized>(&self, rows: &R) -> Result<Column<Self::Digest>> {
        // SAFETY: a sponge leaves its elements reduced.
        leaves::hash_rows(&self.__rows(), rows.__source()).map(|digests| unsafe { typed(digests) })
    }

    /// The digest of one row, on the host.
    fn hash_row<T: Element>(&self, row: &[T]) -> Self::Digest
    where
        Self: Absorbs<T>,
    {
        on_host::<Self, T>(&self.__rows(), row)
    }

    /// The digest of a node with these children, on the host.
    fn hash_node(&self, children: [Self::Digest; 2]) -> Self::Digest {
        on_host::<Self, _>(&self.__nodes(), &children)
    }
}

fn on_host<H: RowHasher + ?Sized, T: Element>(function: &Function, message: &[T]) -> H::Digest {
    let words: Vec<u32> =
        message.iter().flat_map(|&element| stored_words(&T::__reduced(element))).collect();
    let mut digest = vec![0; function.digest_words()];
    function.on_host(bytemuck::cast_slice(&words), &mut digest);
    // SAFETY: a sponge leaves its elements reduced.
    unsafe { from_stored(&digest) }
}

pub trait Sealed {
    fn __rows(&self) -> Function;

    fn __nodes(&self) -> Function {
        self.__rows()
    }
}

/// A hasher that takes rows of `T`. A byte hash takes any element, and a sponge those of its field and of its extensions.
///
/// # Safety
/// A sponge takes the words of a `T` for reduced elements of its field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hash rows of `{T}`",
    label = "a sponge takes its own field, and extensions of that"
)]
pub unsafe trait Absorbs<T>: RowHasher {}

/// A matrix without its type.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub(crate) storage: &'a Storage,
    pub(crate) shape: Shape,
}

impl<'a> Source<'a> {
    pub(crate) fn of(data: &'a impl Shaped) -> Self {
        // SAFETY: it is only read.
        Self { storage: unsafe { data.raw().storage() }, shape: data.shape() }
    }
}

/// A [`Matrix`] or a [`Column`] that `H` can hash. As `&dyn Rows<_>`, several of different elements go into one tree. Sealed.
pub trait Rows<H: ?Sized>: Data {}

pub trait Data {
    fn __source(&self) -> Source<'_>;
}

impl<T: Element> Data for Matrix<T> {
    fn __source(&self) -> Source<'_> {
        Source::of(self)
    }
}

impl<T: Element> Data for Column<T> {
    fn __source(&self) -> Source<'_> {
        Source::of(self)
    }
}

impl<T: Element, H: Absorbs<T> + ?Sized> Rows<H> for Matrix<T> {}

impl<T: Element, H: Absorbs<T> + ?Sized> Rows<H> for Column<T> {}
