//! Elements as bytes. Every cast in the crate is here.

#![expect(unsafe_code, reason = "other libraries' fields do not implement bytemuck's traits")]

use std::alloc::{Layout, alloc_zeroed};
use std::borrow::Cow;
use std::ops::Range;
use std::{mem, slice};

use crate::{Error, Result};

/// A type that is nothing but words.
///
/// # Safety
/// It has no padding, its size is a multiple of 4 and its alignment at most 8. No bit pattern is
/// undefined behaviour, though some may be no element, and all zeros is the element zero.
#[doc(hidden)]
pub unsafe trait Plain: Copy + Send + Sync + 'static {
    /// Whether safe code can make one whose words are p or more, as in some other libraries.
    const __MAY_BE_UNREDUCED: bool = false;

    /// Whether `__reduced` leaves its words as they are. A type of many words can tell that much faster than this.
    #[inline]
    fn __is_reduced(element: &Self) -> bool {
        bytes(&[Self::__reduced(*element)]) == bytes(&[*element])
    }

    /// The same element in the words that a device holds.
    #[inline]
    fn __reduced(element: Self) -> Self {
        element
    }
}

// SAFETY: an integer of 4 bytes.
unsafe impl Plain for u32 {}
// SAFETY: an integer of 8 bytes.
unsafe impl Plain for u64 {}
// SAFETY: an array adds no padding and keeps its element's alignment.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const __MAY_BE_UNREDUCED: bool = T::__MAY_BE_UNREDUCED;

    #[inline]
    fn __is_reduced(elements: &Self) -> bool {
        elements.iter().all(T::__is_reduced)
    }

    #[inline]
    fn __reduced(elements: Self) -> Self {
        elements.map(T::__reduced)
    }
}

/// A range of the elements' bytes, as a device holds them. It is copied only if an element there is unreduced.
pub(crate) fn reduced_bytes<T: Plain>(elements: &[T], range: Range<usize>) -> Cow<'_, [u8]> {
    if T::__MAY_BE_UNREDUCED && !range.is_empty() {
        let size = size_of::<T>();
        let touched = &elements[range.start / size..range.end.div_ceil(size)];
        if !touched.iter().all(T::__is_reduced) {
            let reduced: Vec<T> = touched.iter().copied().map(T::__reduced).collect();
            return bytes(&reduced)[range.start % size..][..range.len()].to_vec().into();
        }
    }
    bytes(elements)[range].into()
}

pub(crate) fn zero<T: Plain>() -> T {
    // SAFETY: all zeros is a value.
    unsafe { mem::zeroed() }
}

pub(crate) fn bytes<T: Plain>(elements: &[T]) -> &[u8] {
    // SAFETY: the same memory, and no byte of it is padding.
    unsafe { slice::from_raw_parts(elements.as_ptr().cast(), size_of_val(elements)) }
}

pub(crate) fn bytes_mut<T: Plain>(elements: &mut [T]) -> &mut [u8] {
    // SAFETY: as in `bytes`, and whatever is written leaves a valid `T`.
    unsafe { slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements)) }
}

/// The same memory as other elements, for which it is aligned, such as an extension's coordinates.
pub(crate) fn cast<T: Plain, Part: Plain>(elements: &[T]) -> &[Part] {
    // SAFETY: any bits are a `Part`.
    let (unaligned, parts, _) = unsafe { elements.align_to() };
    assert!(unaligned.is_empty(), "the memory is aligned for both types");
    parts
}

/// The same memory as other elements, for which it is aligned.
#[inline]
pub(crate) fn cast_mut<T: Plain, Part: Plain>(elements: &mut [T]) -> &mut [Part] {
    // SAFETY: any bits are a `Part` and a `T`, and neither has padding.
    let (unaligned, parts, _) = unsafe { elements.align_to_mut() };
    assert!(unaligned.is_empty(), "the memory is aligned for both types");
    parts
}

/// The stored words of one element.
pub fn words<T: Plain>(element: &T) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(bytes(&[T::__reduced(*element)]))
}

/// The element whose stored words these are.
pub(crate) fn from_words<T: Plain>(words: &[u32]) -> T {
    let mut element = zero();
    bytes_mut(slice::from_mut(&mut element)).copy_from_slice(bytes(words));
    element
}

/// The element that these words store.
///
/// # Safety
/// The words of each field element in it are below its modulus.
pub unsafe fn from_stored<T: Plain>(words: &[u32]) -> T {
    from_words(words)
}

/// The elements whose stored words these are.
pub(crate) fn elements<T: Plain>(words: &[u32]) -> Vec<T> {
    words.chunks(size_of::<T>() / 4).map(from_words).collect()
}

/// The first `len` elements in `memory`.
pub(crate) fn view<T: Plain>(memory: &[u64], len: usize) -> &[T] {
    let memory = &bytes(memory)[..len * size_of::<T>()];
    // SAFETY: the memory is long enough, aligned as a `u64`, and any bits are a `T`.
    unsafe { slice::from_raw_parts(memory.as_ptr().cast(), len) }
}

/// The first `len` elements in `memory`.
pub(crate) fn view_mut<T: Plain>(memory: &mut [u64], len: usize) -> &mut [T] {
    let memory = &mut bytes_mut(memory)[..len * size_of::<T>()];
    // SAFETY: as in `view`, and a `T` has no padding to leave behind.
    unsafe { slice::from_raw_parts_mut(memory.as_mut_ptr().cast(), len) }
}

/// `len` zeros, in pages that the system clears only when they are touched.
pub fn zeros<T: Plain>(len: usize) -> Result<Vec<T>> {
    let refused =
        Error::OutOfMemory { requested: (len as u64).saturating_mul(size_of::<T>() as u64) };
    let layout = Layout::array::<T>(len).map_err(|_| refused.clone())?;
    if layout.size() == 0 {
        return Ok(vec![zero(); len]);
    }
    // SAFETY: the layout is not empty.
    let memory = unsafe { alloc_zeroed(layout) };
    if memory.is_null() {
        return Err(refused);
    }
    // SAFETY: the global allocator gave this memory for `len` elements, and all zeros is a value.
    Ok(unsafe { Vec::from_raw_parts(memory.cast(), len, len) })
}
