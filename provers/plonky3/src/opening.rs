//! Opens committed matrices at some points.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use gpu_field::{Column, Device, Expr, Matrix};
use p3_commit::OpenedValues;

use crate::pcs::{Committed, points};
use crate::{ExtensionOf, Result, StarkField};

/// A commitment, and the points for each of its matrices.
pub(crate) struct Round<'a, F, E, D> {
    pub committed: &'a Committed<F, D>,
    pub points: Vec<Vec<E>>,
}

/// The claims of some rounds, which are still to prove.
pub(crate) struct Claims<'a, F, E, D> {
    pub rounds: Vec<Round<'a, F, E, D>>,
    /// For each round, matrix, point and column.
    pub values: OpenedValues<E>,
    /// 1 / (point - x), for each height and point.
    inverses: HashMap<(usize, E), Column<E>>,
}

fn matrices<'r, F, E, D>(
    rounds: &'r [Round<F, E, D>],
) -> impl Iterator<Item = (&'r Matrix<F>, &'r Vec<E>)> {
    rounds.iter().flat_map(|round| round.committed.extensions.iter().zip(&round.points))
}

impl<'a, F: StarkField, E: ExtensionOf<F>, D> Claims<'a, F, E, D> {
    /// By the barycentric formula on each whole extension, with one read.
    pub fn new(device: &Device, rounds: Vec<Round<'a, F, E, D>>) -> Result<Self> {
        let _span = tracing::debug_span!("open").entered();
        let (mut inverses, mut weights, mut sums) = (HashMap::new(), HashMap::new(), Vec::new());
        for (matrix, &point) in matrices(&rounds)
            .flat_map(|(matrix, points)| points.iter().map(move |point| (matrix, point)))
        {
            let (len, key) = (matrix.height(), (matrix.height(), point));
            if let Entry::Vacant(place) = inverses.entry(key) {
                let xs = points::<F>(device, len)?;
                let own =
                    device.map([&xs], |[x]| Expr::constant(point) - x.lift::<E>())?.inverse()?;
                let power = F::GENERATOR.exp_u64(len as u64);
                let scale =
                    (point.exp_u64(len as u64) - power) * (power * F::from_usize(len)).inverse();
                weights.insert(
                    key,
                    device.fuse(len).run(|row| row.get(&own) * row.get(&xs).lift::<E>() * scale)?,
                );
                place.insert(own);
            }
            sums.push(matrix.dot_lifted(&weights[&key])?);
        }
        let mut sums = device.read(&sums)?.into_iter();
        let values = rounds
            .iter()
            .map(|round| {
                round
                    .points
                    .iter()
                    .map(|points| sums.by_ref().take(points.len()).collect())
                    .collect()
            })
            .collect();
        Ok(Self { rounds, values, inverses })
    }

    /// For each height, tallest first, the sum of (value - column) / (point - x), each times the next power of `alpha`.
    pub fn reduce(&mut self, device: &Device, alpha: E) -> Result<Vec<Column<E>>> {
        let (inverses, mut sums) = (std::mem::take(&mut self.inverses), BTreeMap::new());
        for ((matrix, points), values) in matrices(&self.rounds).zip(self.values.iter().flatten()) {
            let (len, powers) = (matrix.height(), alpha.powers().collect_n(matrix.width()));
            let combined = matrix.combine(&device.powers(alpha, matrix.width())?)?;
            for (&point, values) in points.iter().zip(values) {
                let (earlier, weight): (Option<Column<E>>, E) =
                    sums.remove(&len).map_or((None, E::ONE), |(sum, weight)| (Some(sum), weight));
                let value: E =
                    powers.iter().zip(values).map(|(&power, &value)| power * value).sum();
                let sum = device.fuse(len).run(|row| {
                    let term = (Expr::constant(value) - row.get(&combined))
                        * row.get(&inverses[&(len, point)])
                        * weight;
                    earlier.as_ref().map_or(term, |earlier| term + row.get(earlier))
                })?;
                sums.insert(len, (sum, weight * alpha.exp_u64(powers.len() as u64)));
            }
        }
        Ok(sums.into_values().rev().map(|(sum, _)| sum).collect())
    }
}
