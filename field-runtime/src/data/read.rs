//! One read for many columns and values.

use gpu_field_compute::Waiting;

use super::{Raw, Storage};
use crate::field::plain;
use crate::{Column, Device, Element, Matrix, Result, Value};

/// What [`Device::read`] takes: a [`Column`], a [`Matrix`] or a [`Value`], or references, arrays, slices, `Vec`s and tuples
/// of those. Sealed.
pub trait Readable: Sealed {
    /// The same shape, with a `Vec` for each column or matrix, and an element for each value.
    type Output;

    #[doc(hidden)]
    fn __list<'a>(&'a self, storages: &mut Raw<Vec<&'a Storage>>);

    #[doc(hidden)]
    fn __take(&self, bytes: &mut Raw<&[u8]>) -> Self::Output;
}

pub trait Sealed {}

impl Device {
    /// Copies any number of columns and values on this device to the host, and waits only once.
    ///
    /// ```
    /// use gpu_field::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let xs = device.upload(&[7u32, 8])?;
    /// let (all, [last, sum]) = device.read(&(&xs, [xs.value(1)?, xs.sum()?]))?;
    /// assert_eq!((all, last, sum), (vec![7, 8], 8, 15));
    /// # Ok::<(), gpu_field::Error>(())
    /// ```
    pub fn read<R: Readable + ?Sized>(&self, data: &R) -> Result<R::Output> {
        self.block("read_async", self.read_all(data, Waiting::Blocking))
    }

    /// [`Device::read`] without blocking.
    pub async fn read_async<R: Readable + ?Sized>(&self, data: &R) -> Result<R::Output> {
        self.read_all(data, Waiting::Async).await
    }

    async fn read_all<R: Readable + ?Sized>(
        &self,
        data: &R,
        waiting: Waiting,
    ) -> Result<R::Output> {
        let mut storages = Raw(Vec::new());
        data.__list(&mut storages);
        let words = self.words_of(&storages.0, waiting).await?;
        Ok(data.__take(&mut Raw(plain::bytes(&words))))
    }

    async fn words_of(&self, storages: &[&Storage], waiting: Waiting) -> Result<Vec<u32>> {
        storages.iter().try_for_each(|storage| {
            self.check_same(storage.device()).and(storage.check_on_host())
        })?;
        if self.as_gpu().is_none() {
            return Ok(storages
                .iter()
                .map(|storage| storage.host())
                .collect::<Vec<&[u32]>>()
                .concat());
        }
        let lens = storages.iter().map(|storage| storage.len() * storage.element_bytes() / 4);
        let mut words = plain::zeros(lens.fold(0, usize::saturating_add))?;
        let ranges: Vec<_> = storages.iter().flat_map(|storage| storage.ranges()).collect();
        self.read_ranges(&ranges, plain::bytes_mut(&mut words), waiting).await.map(|()| words)
    }
}

fn take<T: Element>(Raw(bytes): &mut Raw<&[u8]>, len: usize) -> Vec<T> {
    let mut elements = vec![plain::zero(); len];
    plain::bytes_mut(&mut elements)
        .copy_from_slice(bytes.split_off(..len * size_of::<T>()).unwrap_or_default());
    elements
}

macro_rules! readable {
    ($([$($generics:tt)*] $type:ty => $output:ty, |$data:ident, $storages:ident| $list:expr, |$bytes:ident| $take:expr;)*) => {$(
        impl<$($generics)*> Sealed for $type {}

        impl<$($generics)*> Readable for $type {
            type Output = $output;

            fn __list<'a>(&'a self, $storages: &mut Raw<Vec<&'a Storage>>) {
                let $data = self;
                $list;
            }

            fn __take(&self, $bytes: &mut Raw<&[u8]>) -> $output {
                let $data = self;
                $take
            }
        }
    )*};
}

readable! {
    [T: Element] Column<T> => Vec<T>, |column, list| list.0.push(&column.storage), |bytes| take(bytes, column.len());
    [T: Element] Matrix<T> => Vec<T>, |matrix, list| matrix.elements.__list(list), |bytes| matrix.elements.__take(bytes);
    [T: Element] Value<T> => T, |value, list| list.0.push(&value.storage), |bytes| take(bytes, value.storage.len())[0];
    [R: Readable + ?Sized] &R => R::Output, |data, list| R::__list(data, list), |bytes| R::__take(data, bytes);
    [R: Readable] [R] => Vec<R::Output>, |items, list| items.iter().for_each(|item| item.__list(list)),
        |bytes| items.iter().map(|item| item.__take(bytes)).collect();
    [R: Readable] Vec<R> => Vec<R::Output>, |items, list| items[..].__list(list), |bytes| items[..].__take(bytes);
    [R: Readable, const N: usize] [R; N] => [R::Output; N], |items, list| items[..].__list(list),
        |bytes| items.each_ref().map(|item| item.__take(bytes));
}

macro_rules! tuples {
    ($(($($member:ident $index:tt)*))*) => {$(
        readable! {
            [$($member: Readable),*] ($($member,)*) => ($($member::Output,)*), |tuple, list| { $(tuple.$index.__list(list);)* },
                |bytes| ($(tuple.$index.__take(bytes),)*);
        }
    )*};
}

tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));
