//! The calls that run a user's function.

use std::fmt;
use std::sync::Arc;

use gpu_field_templates::user::{self, Argument, ElementType, Source};

use super::slices::{Read, Slices};
use super::{Results, Wgsl};
use crate::data::{Operand, Storage};
use crate::field::plain;
use crate::ops::FieldTest;
use crate::{Column, Device, Element, Error, FieldElement, Result, Scalar, Value};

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
        Call { device: self, code, function, given: Vec::new(), rows: None, cost: DEFAULT_COST }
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

enum Given<'a> {
    Column(ElementType, &'a Storage),
    Value(ElementType, Arc<Storage>),
    Constant(ElementType, Vec<u32>),
    RowIndex,
}

/// The arguments and options of a call, from [`Device::call`].
#[must_use]
pub struct Call<'a> {
    device: &'a Device,
    code: &'a Wgsl,
    function: &'a str,
    given: Vec<Given<'a>>,
    rows: Option<usize>,
    cost: u64,
}

impl<'a> Call<'a> {
    /// The next parameter gets the row's element of this column.
    pub fn input<T: Element>(self, column: &'a Column<T>) -> Self {
        self.with(Given::Column(T::__element_type(), &column.storage))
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

    /// The count of rows, which a call with no input needs. Every input must have it.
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
        self.with(Given::Column(element, storage))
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
        let rows = self.count_rows()?;
        let (mut arguments, mut reads, mut constants) = (Vec::new(), Vec::new(), Vec::new());
        for given in &self.given {
            arguments.push(match given {
                Given::Column(element, storage) => {
                    Error::check_len(
                        rows,
                        storage.len(),
                        "every input must have the call's count of rows",
                    )?;
                    reads.push(Read::EachRow(storage));
                    Argument::Buffer(element.clone())
                }
                Given::Value(element, storage) => {
                    reads.push(Read::Shared(storage));
                    Argument::Buffer(element.clone())
                }
                Given::Constant(element, words) => {
                    constants.extend_from_slice(words);
                    Argument::Constant(element.clone())
                }
                Given::RowIndex => {
                    let last = rows.saturating_sub(1);
                    u32::try_from(last).map_err(|_| Error::Wgsl {
                        report: format!("the row {last} has no `u32` index"),
                    })?;
                    Argument::RowIndex
                }
            });
        }
        reads.iter().try_for_each(|read| self.device.check_same(read.storage().device()))?;

        let fields = self.code.fields.clone()?;
        let words = fields.iter().map(|field| field.spec.words() as u64).max().unwrap_or(1);
        let row_work = self.cost.saturating_mul(2 * words * words);
        let (source, function) = (self.code.source.clone(), self.function.trim().to_owned());
        let call = user::Call { source, fields, function, arguments, results };
        Slices { device: self.device, gpu, call, reads, constants, rows, row_work }.run()
    }

    fn count_rows(&self) -> Result<usize> {
        let first_input = self.given.iter().find_map(|given| match given {
            Given::Column(_, storage) => Some(storage.len()),
            _ => None,
        });
        self.rows
            .or(first_input)
            .ok_or(Error::Empty { what: "the list of inputs of a call without `rows`" })
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("function", &self.function).finish_non_exhaustive()
    }
}
