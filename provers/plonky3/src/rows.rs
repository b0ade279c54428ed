//! A table's expressions on every row of some domain, on the device.

use std::ops::Range;

use gpu_field::{Column, Device, Expr, Input, Matrix, Order, Row};

use crate::graph::{Id, Leaf, Part};
use crate::memory::or_leaner;
use crate::table::{Table, basis};
use crate::threads::side_by_side;
use crate::{ExtensionOf, Result, StarkField};

/// Well within what one fused expression may have.
const MAX_FUSED_NODES: usize = 1 << 16;
/// The most that one spills.
const MAX_SPILLED_BYTES: usize = 256 << 20;

/// Everything that varies from row to row.
pub(crate) struct Rows<'a, F> {
    pub count: usize,
    pub order: Order,
    /// The natural rows from one of the trace's to the next.
    pub step: usize,
    /// For each `Part`, a matrix that starts with these rows.
    pub parts: [Option<&'a Matrix<F>>; 3],
    pub periodic: Vec<Column<F>>,
    /// For each `Selector`.
    pub selectors: [Column<F>; 3],
}

impl<'a, F: StarkField> Rows<'a, F> {
    /// The trace's own, on which a selector is 0 or 1.
    pub fn of_trace<E>(
        device: &Device,
        table: &Table<F, E>,
        parts: [Option<&'a Matrix<F>>; 3],
    ) -> Result<Self> {
        let count = table.shape.height;
        let selectors = [
            device.upload(&[F::ONE])?.resized(count)?,
            device.zeros(count - 1)?.resized_with(count, F::ONE)?,
            device.filled(F::ONE, count - 1)?.resized(count)?,
        ];
        let periodic =
            table.periodic.iter().map(|values| device.upload(values)).collect::<Result<_, _>>()?;
        Ok(Self { count, order: Order::Natural, step: 1, parts, periodic, selectors })
    }

    fn device(&self) -> &Device {
        self.selectors[0].device()
    }

    fn leaf<'r, E: ExtensionOf<F>>(
        &'r self,
        row: &Row<'r>,
        table: &Table<F, E>,
        leaf: Leaf<F, E>,
    ) -> Expr<E> {
        let get = |input: Input<'r, F>| row.get(input).lift::<E>();
        match leaf {
            Leaf::Cell { part, column, is_next } => {
                let matrix = self.parts[part as usize]
                    .expect("an expression reads only the parts that its table has");
                let cell = |column| {
                    get(matrix.input(column).prefix().rotated(if is_next {
                        self.step as isize
                    } else {
                        0
                    }))
                };
                match part {
                    Part::Permutation => basis::<F, E>()
                        .zip(column * E::DIMENSION..)
                        .map(|(unit, column)| cell(column) * unit)
                        .sum(),
                    _ => cell(column),
                }
            }
            Leaf::Periodic(index) => get(self.periodic[index].input().periodic()),
            Leaf::Selector(selector) => get(self.selectors[selector as usize].input()),
            Leaf::Public(index) => Expr::constant(table.public_values[index]).lift(),
            Leaf::Constant(constant) => Expr::constant(constant).lift(),
            Leaf::Challenge(index) => Expr::constant(table.challenges[index]),
            Leaf::Terminal => Expr::constant(table.terminal),
            Leaf::ExtensionConstant(constant) => Expr::constant(constant),
        }
    }

    /// A column for each of these nodes.
    pub fn evaluate<E: ExtensionOf<F>>(
        &self,
        table: &Table<F, E>,
        nodes: &[Id],
    ) -> Result<Vec<Column<E>>> {
        Ok(self.device().fuse(self.count).order(self.order).run(|row| {
            let mut evaluator = table.graph.evaluator(|leaf| self.leaf(row, table, leaf));
            nodes.iter().map(|&node| evaluator.get(node)).collect::<Vec<_>>()
        })?)
    }

    /// The sum of the constraints, the last with the weight 1 and each other with `alpha` times the next's, times a periodic `scale`.
    pub fn fold<E: ExtensionOf<F>>(
        &self,
        table: &Table<F, E>,
        alpha: E,
        scale: &Column<F>,
    ) -> Result<Column<E>> {
        let mut weights: Vec<E> = alpha.powers().take(table.constraints.len()).collect();
        weights.reverse();
        let part = |run: &Range<usize>| {
            self.weighted_sum(table, &table.constraints[run.clone()], &weights[run.clone()], scale)
        };
        let in_runs = || {
            let parts = side_by_side(&table.runs, part).into_iter().collect::<Result<Vec<_>>>()?;
            Ok(self
                .device()
                .fuse(self.count)
                .run(|row| parts.iter().map(|part| row.get(part)).sum::<Expr<E>>())?)
        };
        let is_shared = table.runs.len() > 1 && self.has_room_for::<E>(table.runs.len());
        or_leaner(is_shared.then(in_runs), || part(&(0..weights.len())))
    }

    /// An expression takes whatever room is left for its spilled values, so runs side by side could starve each other.
    fn has_room_for<E>(&self, runs: usize) -> bool {
        let (memory, each) =
            (self.device().memory(), MAX_SPILLED_BYTES + 2 * self.count * size_of::<E>());
        memory.limit.is_none_or(|limit| limit.saturating_sub(memory.in_use) / each >= runs)
    }

    fn weighted_sum<E: ExtensionOf<F>>(
        &self,
        table: &Table<F, E>,
        constraints: &[Id],
        weights: &[E],
        scale: &Column<F>,
    ) -> Result<Column<E>> {
        let (mut terms, mut total) =
            (constraints.iter().zip(weights).peekable(), None::<Column<E>>);
        while terms.peek().is_some() {
            let next = self.device().fuse(self.count).order(self.order).run(|row| {
                let (mut evaluator, mut products) =
                    (table.graph.evaluator(|leaf| self.leaf(row, table, leaf)), Vec::new());
                while let Some((&constraint, &weight)) =
                    terms.next_if(|_| evaluator.computed + 3 * products.len() < MAX_FUSED_NODES)
                {
                    products.push(evaluator.get(constraint) * weight);
                }
                let part = products.into_iter().sum::<Expr<E>>()
                    * row.get(scale.input().periodic()).lift::<E>();
                total.as_ref().map_or(part, |total| part + row.get(total))
            })?;
            total = Some(next);
        }
        Ok(total.map_or_else(|| self.device().zeros(self.count), Ok)?)
    }
}
