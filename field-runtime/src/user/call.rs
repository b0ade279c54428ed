//! The calls that run a user's function.

use std::fmt;
use std::sync::Arc;

use gpu_field_templates::user::{self, Argument, ElementType, Source};

use super::bindings::{Bindings, Bound, Direction};
use super::slices::Slices;
use super::{Results, Wgsl};
use crate::data::{Operand, Storage};
use crate::field::plain;
use crate::inputs::{Located, Reading, Rows};
use crate::ops::FieldTest;
use crate::{
    Column, Device, Element, Error, FieldElement, Input, Matrix, Order, Result, Scalar, Value,
};

/// The products a row that are assumed where the caller gives no cost.
const DEFAULT_COST: u64 = 256;

impl Device {
    /// Starts a call of one of `code`'s functions on each row of some columns. Give it an argument
    /// for each parameter, in order, and then [`Call::run`] it.
    ///
    /// | Rust | WGSL |
    /// |---|---|
    /// | a field named `Fp` | `Fp`, or its stored `FpWords` |
    /// | `u32` | `u32` |
    /// | `u64` | `vec2<u32>`, low word first |
    /// | `[T; N]` | `array<T, N>` |
    /// | a struct with `#[derive(Element)]` | a struct whose members have the same names |
    ///
    /// ```
    /// use gpu_field::fields::BabyBear;
    /// use gpu_field::prelude::*;
    ///
    /// let code = wgsl!(Fp = BabyBear, "fn low_bit(x: Fp) -> u32 { return fp_to_canonical(x)[0] & 1u; }");
    /// let device = Device::gpu()?;
    /// let xs = device.upload(&[6, 7].map(BabyBear::from))?;
    /// let bits: Column<u32> = device.call(&code, "low_bit").input(&xs).run()?;
    /// assert_eq!(bits.to_vec()?, [0, 1]);
    /// # Ok::<(), gpu_field::Error>(())
    /// ```
    pub fn call<'a>(&'a self, code: &'a Wgsl, function: &'a str) -> Call<'a> {
        Call {
            device: self,
            code,
            function,
            given: Vec::new(),
            tables: Vec::new(),
            rows: None,
            order: Order::Natural,
            cost: DEFAULT_COST,
        }
    }

    /// Evaluates one WGSL expression of the field's own functions, such as
    /// `felt_mul(felt_from_u32(7u), felt_one())`, and waits for it. It needs an adapter.
    pub fn eval<F: FieldElement>(&self, expression: &str) -> Result<F> {
        self.block("eval_async", async { self.queue_eval::<F>(expression)?.read() })
    }

    /// [`Device::eval`] without blocking.
    pub async fn eval_async<F: FieldElement>(&self, expression: &str) -> Result<F> {
        self.queue_eval(expression)?.read_async().await
    }

    fn queue_eval<F: FieldElement>(&self, expression: &str) -> Result<Value<F>> {
        let code = Wgsl::expression::<F>(expression)?;
        let column: Column<F> = self.call(&code, Source::EXPRESSION).rows(1).run()?;
        Ok(Value::from_storage(column.storage))
    }
}

#[derive(Clone)]
pub(super) enum Given<'a> {
    /// One input, or an array's.
    Inputs(ElementType, Vec<Input<'a, ()>>),
    Value(ElementType, Arc<Storage>),
    Constant(ElementType, Vec<u32>),
    RowIndex,
}

#[derive(Clone)]
struct Table<'a> {
    name: &'a str,
    element: ElementType,
    storage: &'a Storage,
}

/// The arguments and options of a call, from [`Device::call`].
#[derive(Clone)]
#[must_use]
pub struct Call<'a> {
    device: &'a Device,
    code: &'a Wgsl,
    function: &'a str,
    pub(super) given: Vec<Given<'a>>,
    tables: Vec<Table<'a>>,
    rows: Option<usize>,
    order: Order,
    cost: u64,
}

impl<'a> Call<'a> {
    /// The next parameter gets the row's element of a `&Column`, or of an [`Input`].
    pub fn input<T: Element>(self, input: impl Into<Input<'a, T>>) -> Self {
        self.with(Given::Inputs(T::__element_type(), vec![input.into().untyped()]))
    }

    /// The next parameter gets an `array` with the row's element of each of these.
    pub fn array<T: Element>(self, inputs: impl IntoIterator<Item: Into<Input<'a, T>>>) -> Self {
        let inputs: Vec<_> = inputs.into_iter().map(|input| input.into().untyped()).collect();
        self.with(Given::Inputs(
            ElementType::Array(Box::new(T::__element_type()), inputs.len()),
            inputs,
        ))
    }

    /// The next parameter gets the matrix's row, as an `array`.
    pub fn row<T: Element>(self, matrix: &'a Matrix<T>) -> Self {
        self.array(matrix.inputs())
    }

    /// Gives its column to the text's `var<storage> name: array<T>;`, which any row can read anywhere.
    pub fn table<T: Element>(mut self, name: &'a str, column: &'a Column<T>) -> Self {
        self.tables.retain(|table| table.name != name.trim());
        self.tables.push(Table {
            name: name.trim(),
            element: T::__element_type(),
            storage: &column.storage,
        });
        self
    }

    /// The order in which every input and result is stored, which rotations and the row's number follow.
    /// The default is [`Order::Natural`].
    pub fn order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// The next parameter gets this in every row. It is data, so a new one compiles nothing.
    pub fn constant<T: Element>(self, value: impl Scalar<T>) -> Self {
        self.with(match value.into_operand() {
            Operand::Host(element) => Given::Constant(T::__element_type(), plain::words(&element)),
            Operand::Device(value) => Given::Value(T::__element_type(), value.storage),
        })
    }

    /// The next parameter gets the row's number, as a `u32`.
    pub fn row_index(self) -> Self {
        self.with(Given::RowIndex)
    }

    /// The count of rows, which a call needs if no input has exactly those.
    pub fn rows(self, rows: usize) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// About how many products, in the largest of its fields, the function does for one row. The
    /// rows are run in slices that are sized from it, to stay clear of a driver's watchdog. The default is 256.
    pub fn cost(self, products: u64) -> Self {
        Self { cost: products, ..self }
    }

    /// Queues the call. The type that you ask for says what the function returns.
    ///
    /// If it returns or loads words of p or more for an element, then reading anything that
    /// depends on its results is an error.
    pub fn run<R: Results>(self) -> Result<R> {
        self.run_untyped(R::types()).map(|columns| R::take(&mut columns.into_iter()))
    }

    /// [`Call::input`] of storage that is seen as this type.
    pub(super) fn input_as(self, element: ElementType, storage: &'a Storage) -> Self {
        self.with(Given::Inputs(element, vec![Input::whole(storage)]))
    }

    fn with(mut self, given: Given<'a>) -> Self {
        self.given.push(given);
        self
    }

    pub(super) fn run_untyped(&self, results: Vec<ElementType>) -> Result<Vec<Storage>> {
        let _span = tracing::debug_span!("call", function = self.function).entered();
        for field in &self.code.descriptions {
            self.device.tested(&FieldTest::basic(field))?;
        }
        let gpu = self.device.tested(&())?.ok_or(Error::NeedsGpu)?;
        let rows = Rows { count: self.count_rows()?, order: self.order, is_summed: false };
        if rows.order == Order::BitReversed {
            Error::check_power_of_two("the count of bit-reversed rows", rows.count)?;
        }
        let (fields, readings) = (self.code.fields.clone()?, self.readings(rows)?);
        let columns = results
            .iter()
            .map(|element| Storage::new(self.device, rows.count, 4 * element.words()));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let directed = columns
            .iter()
            .map(|column| (Reading::whole(column), Direction::Out))
            .chain(readings.into_iter().map(|reading| (reading, Direction::In)));
        let located = directed
            .map(|(reading, direction)| Ok((Located::new(gpu.limits(), reading)?, direction)));

        // One binding is the fault word's.
        let (mut constants, max) = (Vec::new(), gpu.limits().buffers - 1);
        let (tables, table_buffers) = self.bind_tables(&mut constants, max - 1)?;
        let (bindings, places) =
            Bindings::new(table_buffers, &located.collect::<Result<Vec<_>>>()?, max);
        let mut places = places.into_iter();
        let results = results.into_iter().zip(&mut places).collect();
        let argument = |given: &Given| match given {
            Given::Inputs(element, inputs) => {
                Argument::Read(element.clone(), places.by_ref().take(inputs.len()).collect())
            }
            Given::Value(element, _) => {
                Argument::Read(element.clone(), places.by_ref().take(1).collect())
            }
            Given::Constant(element, words) => {
                constants.extend_from_slice(words);
                Argument::Constant(element.clone())
            }
            Given::RowIndex if rows.order == Order::Natural => Argument::RowIndex,
            Given::RowIndex => Argument::ReversedRowIndex,
        };
        let arguments = self.given.iter().map(argument).collect();

        let words = fields.iter().map(|field| field.spec.words() as u64).max().unwrap_or(1);
        let row_work = self.cost.saturating_mul(2 * words * words);
        let (source, function) = (self.code.source.clone(), self.function.trim().to_owned());
        let (buffers, views) = (bindings.buffer_types(), bindings.view_kinds(rows));
        let call =
            user::Call { source, fields, function, arguments, results, tables, buffers, views };
        Slices { call, bindings, constants, rows, row_work }.run(gpu)?;
        Ok(columns)
    }

    fn count_rows(&self) -> Result<usize> {
        let mut rows = self.rows;
        for given in &self.given {
            let Given::Inputs(_, inputs) = given else { continue };
            for len in inputs.iter().filter_map(|input| input.rows().transpose()) {
                let len = len?;
                Error::check_len(
                    *rows.get_or_insert(len),
                    len,
                    "every input must have the call's count of rows",
                )?;
            }
        }
        rows.ok_or(Error::Empty { what: "the list of whole inputs of a call without `rows`" })
    }

    /// Those of the arguments, in order.
    fn readings(&self, rows: Rows) -> Result<Vec<Reading<'_>>> {
        let mut readings = Vec::new();
        for given in &self.given {
            match given {
                Given::Inputs(_, inputs) => inputs.iter().try_for_each(|input| {
                    input.resolve(self.device, rows).map(|reading| readings.push(reading))
                })?,
                Given::Value(_, storage) => self
                    .device
                    .check_same(storage.device())
                    .map(|()| readings.push(Reading::whole(storage)))?,
                Given::Constant(..) => {}
                Given::RowIndex => _ = u32_index(rows.count.saturating_sub(1))?,
            }
        }
        Ok(readings)
    }

    fn bind_tables(
        &self,
        constants: &mut Vec<u32>,
        max: usize,
    ) -> Result<(Vec<user::Table>, Vec<Bound<'a>>)> {
        let (mut tables, mut buffers) = (Vec::new(), Vec::new());
        for &Table { name, ref element, storage } in &self.tables {
            self.device.check_same(storage.device())?;
            let (first, chunks) = (buffers.len(), storage.chunks());
            let bits = chunks.first().map_or(0, |chunk| chunk.len.next_power_of_two().ilog2());
            constants.extend([u32_index(storage.len())?, bits]);
            buffers.extend(chunks.iter().map(|chunk| Bound::Table(&chunk.buffer, element.words())));
            tables.push(user::Table {
                name: name.to_owned(),
                element: element.clone(),
                buffers: first..buffers.len(),
            });
        }
        match buffers.len() {
            count if count > max => Err(Error::TooManyBindings { count, max }),
            _ => Ok((tables, buffers)),
        }
    }
}

fn u32_index(row: usize) -> Result<u32> {
    u32::try_from(row)
        .map_err(|_| Error::Wgsl { report: format!("the row {row} has no `u32` index") })
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("function", &self.function).finish_non_exhaustive()
    }
}
