//! LogUp's permutation trace: a running sum, and then a column of fractions for each lookup.

use gpu_field::{Column, Expr, Matrix, Value};
use p3_air::AirLayout;
use p3_lookup::Lookup;

use crate::graph::{Flattener, Fraction, Id, Leaf, Node, Part};
use crate::quotient::flattened;
use crate::rows::Rows;
use crate::table::Table;
use crate::{ExtensionOf, Result, StarkField};

impl<'a, F: StarkField, E: ExtensionOf<F>> Flattener<'a, F, E> {
    /// The sum of each tuple's multiplicity over alpha less its combination by beta.
    pub fn fraction(&mut self, lookup: &'a Lookup<F>) -> Fraction {
        let [alpha, beta] =
            [0, 1].map(|index| self.graph.leaf(Leaf::Challenge(2 * lookup.column + index)));
        let [zero, one] =
            [F::ZERO, F::ONE].map(|constant| self.graph.leaf(Leaf::Constant(constant)));
        let mut sum = Fraction { numerator: zero, denominator: one };
        for (index, (tuple, multiplicity)) in
            lookup.elements.iter().zip(&lookup.multiplicities).enumerate()
        {
            let elements: Vec<Id> = tuple.iter().map(|element| self.base(element)).collect();
            let combined = elements
                .into_iter()
                .reduce(|sum, element| self.mul_add(sum, beta, element))
                .unwrap_or(zero);
            let (numerator, denominator) =
                (self.base(multiplicity), self.graph.push(Node::Sub(alpha, combined)));
            sum = match &lookup.flags {
                // At most one flag is 1, and picks its tuple.
                Some(flags) => {
                    let (flag, change) =
                        (self.base(&flags[index]), self.graph.push(Node::Sub(denominator, one)));
                    Fraction {
                        numerator: self.mul_add(flag, numerator, sum.numerator),
                        denominator: self.mul_add(flag, change, sum.denominator),
                    }
                }
                None if index == 0 => Fraction { numerator, denominator },
                None => {
                    let own = self.graph.push(Node::Mul(numerator, sum.denominator));
                    Fraction {
                        numerator: self.mul_add(sum.numerator, denominator, own),
                        denominator: self.graph.push(Node::Mul(sum.denominator, denominator)),
                    }
                }
            };
        }
        sum
    }

    fn mul_add(&mut self, x: Id, y: Id, addend: Id) -> Id {
        let product = self.graph.push(Node::Mul(x, y));
        self.graph.push(Node::Add(product, addend))
    }
}

/// Whether an AIR has all that these lookups name. Plonky3 panics otherwise.
pub(crate) fn fit<F: StarkField, E: ExtensionOf<F>>(
    lookups: &[Lookup<F>],
    layout: AirLayout,
) -> bool {
    let mut flattener = Flattener::<F, E>::new();
    for lookup in lookups {
        flattener.fraction(lookup);
    }
    flattener.graph.leaves().all(|leaf| match leaf {
        Leaf::Cell { part: Part::Main, column, .. } => column < layout.main_width,
        Leaf::Cell { part: Part::Preprocessed, column, .. } => column < layout.preprocessed_width,
        Leaf::Periodic(index) => index < layout.num_periodic_columns,
        Leaf::Public(index) => index < layout.num_public_values,
        _ => true,
    })
}

/// The trace's coordinates, and the sum of all its fractions.
pub(crate) fn permutation<F: StarkField, E: ExtensionOf<F>>(
    table: &Table<F, E>,
    rows: &Rows<F>,
) -> Result<(Matrix<F>, Value<E>)> {
    let fractions = &table.fractions;
    let _span = tracing::debug_span!("permutation", lookups = fractions.len()).entered();
    let nodes: Vec<Id> =
        fractions.iter().flat_map(|fraction| [fraction.numerator, fraction.denominator]).collect();
    let (mut parts, mut columns) =
        (rows.evaluate(table, &nodes)?.into_iter(), Vec::<Column<E>>::new());
    while let Some((mut numerators, denominators)) = parts.next().zip(parts.next()) {
        numerators.mul_assign(&denominators.inverse()?)?;
        columns.push(numerators);
    }
    let totals = columns[0]
        .device()
        .fuse(rows.count)
        .run(|row| columns.iter().map(|column| row.get(column)).sum::<Expr<E>>())?;
    columns.insert(0, totals.running_sum_exclusive()?);
    Ok((flattened(columns)?, totals.sum()?))
}
