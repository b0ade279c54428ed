//! Reduces a column with a user's function, by halving it.

use gpu_field_templates::user::ElementType;

use super::Call;
use super::call::Given;
use crate::data::Storage;
use crate::{Column, Element, Error, Input, Result, Value};

impl Call<'_> {
    /// Combines all of a column's elements into one, in their order. The function must be associative. Its first two
    /// parameters get elements, and the rest the call's constants.
    ///
    /// ```
    /// use gpu_field::prelude::*;
    ///
    /// let code = wgsl!("fn larger(x: u32, y: u32) -> u32 { return max(x, y); }");
    /// let device = Device::gpu()?;
    /// let largest = device.call(&code, "larger").reduce(&device.upload(&[3u32, 9, 4])?)?;
    /// assert_eq!(largest.read()?, 9);
    /// # Ok::<(), gpu_field::Error>(())
    /// ```
    pub fn reduce<T: Element>(self, column: &Column<T>) -> Result<Value<T>> {
        if self.given.iter().any(|given| matches!(given, Given::Inputs(..) | Given::RowIndex)) {
            return Err(Error::Unsupported {
                what: "`reduce`",
                context: "an argument that differs from row to row",
            });
        }
        if column.is_empty() {
            return Err(Error::Empty { what: "the column to reduce" });
        }
        self.reduced(&T::__element_type(), &column.storage).map(Value::from_storage)
    }

    fn reduced(&self, element: &ElementType, storage: &Storage) -> Result<Storage> {
        let (all, len) = (Input::whole(storage), storage.len());
        let pairs = all.slice(..len / 2 * 2);
        let half = self.combined(element, pairs.strided(2, 0), pairs.strided(2, 1), len / 2)?;
        let even = match len / 2 {
            0 => return storage.try_clone(),
            1 => half,
            _ => self.reduced(element, &half)?,
        };
        if len % 2 == 0 {
            Ok(even)
        } else {
            self.combined(element, Input::whole(&even), all.slice(len - 1..), 1)
        }
    }

    fn combined(
        &self,
        element: &ElementType,
        left: Input<()>,
        right: Input<()>,
        rows: usize,
    ) -> Result<Storage> {
        let mut call = self.clone().rows(rows).order(crate::Order::Natural);
        call.given
            .splice(..0, [left, right].map(|input| Given::Inputs(element.clone(), vec![input])));
        Ok(call.run_untyped(vec![element.clone()])?.remove(0))
    }
}
