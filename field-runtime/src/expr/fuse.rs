//! The calls that record an expression and run it.

use std::cell::RefCell;
use std::{fmt, ptr};

use gpu_field_compute::FastMap;
use gpu_field_templates::kernel::contraction::Contraction;

use super::graph::{Handle, Node, Recording};
use super::outputs::{Output, Storages};
use super::schedule::Schedule;
use super::{Expr, Outputs, segments};
use crate::data::{Job, Storage};
use crate::inputs::{Cycle, Reading, Rows};
use crate::ops::{FieldTest, powers};
use crate::{Column, Device, Error, FieldElement, Input, Order, Result, Scalar};

impl Device {
    /// Computes an expression of each row's elements in one kernel. The columns have one length.
    ///
    /// The closure runs once, on [`Expr`]s, and returns one of them or several. Constants reach the
    /// kernel as data, so the same closure with other constants compiles nothing. [`Device::fuse`]
    /// is the general form.
    ///
    /// ```
    /// use gpu_field::fields::BabyBear;
    /// use gpu_field::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let xs = device.upload(&[2, 3].map(BabyBear::from))?;
    /// let ys = device.map([&xs], |[x]| x.pow(&[3]) + x + BabyBear::from(5))?;
    /// assert_eq!(ys.to_vec()?, [15, 35].map(BabyBear::from));
    /// # Ok::<(), gpu_field::Error>(())
    /// ```
    pub fn map<F: FieldElement, O: Outputs, const N: usize>(
        &self,
        columns: [&Column<F>; N],
        expression: impl FnOnce([Expr<F>; N]) -> O,
    ) -> Result<O::Columns> {
        let first = columns.first().ok_or(Error::Empty { what: "the list of columns to map" })?;
        columns.iter().try_for_each(|column| Error::check_same_len(first.len(), column.len()))?;
        self.fuse(first.len()).run(|row| expression(columns.map(|column| row.get(column))))
    }

    /// The general form of [`Device::map`], for an expression of so many rows.
    ///
    /// ```
    /// use gpu_field::fields::BabyBear;
    /// use gpu_field::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let xs = device.upload(&[1, 4, 9].map(BabyBear::from))?;
    /// let steps = device.fuse(3).run(|row| row.get(xs.input().next()) - row.get(&xs))?;
    /// assert_eq!(steps.to_vec()?, [3, 5, -8].map(BabyBear::from_i64));
    /// # Ok::<(), gpu_field::Error>(())
    /// ```
    pub fn fuse(&self, rows: usize) -> Fuse<'_> {
        Fuse { device: self, rows: Rows { count: rows, order: Order::Natural, is_summed: false } }
    }
}

/// The options of a fused expression, from [`Device::fuse`].
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Fuse<'d> {
    device: &'d Device,
    rows: Rows,
}

impl Fuse<'_> {
    /// The order in which every input and output is stored, which rotations and powers follow.
    /// The default is [`Order::Natural`].
    pub fn order(self, order: Order) -> Self {
        Self { rows: Rows { order, ..self.rows }, ..self }
    }

    /// Runs the closure once, and computes what it returns for each row.
    ///
    /// An expression may have 2^18 operations and operands. One that is too long for a kernel, or
    /// has more inputs than a kernel can bind, is split.
    pub fn run<'a, O: Outputs>(self, expression: impl FnOnce(&Row<'a>) -> O) -> Result<O::Columns> {
        self.record(expression).map(|(outputs, mut storages)| outputs.__columns(&mut storages))
    }

    /// As [`Fuse::run`], but gives the sum of each output over the rows, and makes no column.
    ///
    /// ```
    /// use gpu_field::fields::BabyBear;
    /// use gpu_field::prelude::*;
    ///
    /// let device = Device::new()?;
    /// let xs = device.upload(&[1, 2, 3, 4].map(BabyBear::from))?;
    /// let sums = device.fuse(2).sum(|row| {
    ///     let [even, odd] = [0, 1].map(|offset| row.get(xs.input().strided(2, offset)));
    ///     [even * odd, odd]
    /// })?;
    /// assert_eq!(device.read(&sums)?, [14, 6].map(BabyBear::from));
    /// # Ok::<(), gpu_field::Error>(())
    /// ```
    pub fn sum<'a, O: Outputs>(self, expression: impl FnOnce(&Row<'a>) -> O) -> Result<O::Values> {
        // A sum has no column to bound its rows, and a row plus a rotation must fit a `usize`.
        if isize::try_from(self.rows.count).is_err() {
            let context = "2^31 rows in a browser, or 2^63 elsewhere";
            return Err(Error::Unsupported { what: "a sum", context });
        }
        let summed = Self { rows: Rows { is_summed: true, ..self.rows }, ..self };
        summed.record(expression).map(|(outputs, mut storages)| outputs.__values(&mut storages))
    }

    fn record<'a, O: Outputs>(
        self,
        expression: impl FnOnce(&Row<'a>) -> O,
    ) -> Result<(O, Storages)> {
        let Self { device, rows } = self;
        let _span = tracing::debug_span!("fuse", rows = rows.count).entered();
        if rows.order == Order::BitReversed {
            Error::check_power_of_two("the count of bit-reversed rows", rows.count)?;
        }
        let recording = Recording::start();
        let row = Row {
            device: device.clone(),
            rows,
            graph: Handle::innermost(),
            state: RefCell::default(),
        };
        let (outputs, mut list) = (expression(&row), Vec::new());
        outputs.list(&mut list);
        Ok((outputs, Storages(self.compute(recording, row.state.into_inner(), &list)?.into_iter())))
    }

    fn compute(
        self,
        recording: Recording,
        State { inputs, error, .. }: State,
        outputs: &[Output],
    ) -> Result<Vec<Storage>> {
        let (Self { device, rows }, graph) = (self, recording.finish());
        error.map_or(Ok(()), Err)?;
        let nodes = graph.resolve(outputs.iter().map(|output| output.handle))?;
        graph.kept.iter().try_for_each(|kept| device.check_same(kept.device()))?;
        let Some(widest) = outputs.iter().max_by_key(|output| output.bytes) else {
            return Ok(Vec::new());
        };
        let field = (widest.field)()?;
        for output in outputs {
            let own = (output.field)()?;
            if own != field && *own.spec() != field.spec().prime() {
                return Err(Error::Unsupported {
                    what: "one expression",
                    context: "outputs of two fields, unless one is the other's prime field",
                });
            }
        }

        let storage = |output: &Output| {
            Storage::new(device, if rows.is_summed { 1 } else { rows.count }, output.bytes)
        };
        let mut results = outputs.iter().map(storage).collect::<Result<Vec<_>>>()?;
        if rows.count == 0 {
            return results.into_iter().map(Storage::zeroed).collect();
        }
        let schedule = Schedule::new(&graph, inputs, rows, &nodes, widest.bytes / 4);
        let job = Job {
            name: "an expression",
            inputs: &schedule.storages(),
            record: &|recorder, results| {
                segments::record(recorder, &field, &schedule, rows.count, results)
            },
            host: &|inputs, results| (widest.host)(&schedule.reading_from(inputs), results),
            spot_check: Some(&|sampler, results| (widest.sample)(sampler, &schedule, results)),
        };
        match rows.is_summed {
            true => job.run_all(&FieldTest::new(&field, Contraction::Plain), &mut results)?,
            false => job.run_all(&FieldTest::basic(&field), &mut results)?,
        }
        Ok(results)
    }
}

/// Stands for each row in the closure of [`Fuse::run`]. A bad input makes that call an error.
pub struct Row<'a> {
    device: Device,
    rows: Rows,
    graph: Handle,
    state: RefCell<State<'a>>,
}

#[derive(Default)]
struct State<'a> {
    inputs: Vec<Reading<'a>>,
    positions: FastMap<InputKey, usize>,
    /// The first one.
    error: Option<Error>,
}

#[derive(PartialEq, Eq, Hash)]
struct InputKey {
    storage: *const Storage,
    column: usize,
    rows: Cycle,
}

impl<'a> Row<'a> {
    /// The row's element of a `&Column`, or of an [`Input`].
    pub fn get<F: FieldElement>(&self, input: impl Into<Input<'a, F>>) -> Expr<F> {
        self.or_foreign(input.into().resolve(&self.device, self.rows).map(|reading| {
            let State { inputs, positions, .. } = &mut *self.state.borrow_mut();
            let Reading { storage, column, rows, .. } = reading;
            let key = InputKey { storage: ptr::from_ref(storage), column, rows };
            self.graph.extend(|_| {
                Node::Input(*positions.entry(key).or_insert_with(|| {
                    inputs.push(reading);
                    inputs.len() - 1
                }))
            })
        }))
    }

    /// `base`^r in row r, such as the point of the domain. It takes a column's memory while the
    /// expression runs.
    pub fn powers<F: FieldElement>(&self, base: impl Scalar<F>) -> Expr<F> {
        let column = powers(&self.device, base, self.rows.count, self.rows.order);
        self.or_foreign(
            column.map(|column| self.graph.extend(|graph| graph.keep(column.storage.into()))),
        )
    }

    fn or_foreign<F: FieldElement>(&self, handle: Result<Handle>) -> Expr<F> {
        Expr::new(handle.unwrap_or_else(|error| {
            self.state.borrow_mut().error.get_or_insert(error);
            Handle::FOREIGN
        }))
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row").field("rows", &self.rows).finish_non_exhaustive()
    }
}
