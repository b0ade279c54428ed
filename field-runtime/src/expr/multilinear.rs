//! Columns as the values of multilinear polynomials. Variable j goes with bit j of the row.

use crate::Input;
use crate::data::Storage;
use crate::{Column, Device, Error, Expr, FieldElement, Order, Result, Scalar, Value};

impl Device {
    /// For each of 2^k rows, the product of `point[j]` for its set bits and 1 - `point[j]` for the others. It needs
    /// room for a second such column while it runs.
    pub fn eq_table<F: FieldElement>(&self, point: &[F]) -> Result<Column<F>> {
        let rows = 2usize.saturating_pow(point.len().try_into().unwrap_or(u32::MAX));
        Storage::check_size(rows, size_of::<F>())?;
        let (low, high) = point.split_at(point.len() / 2);
        let (low, high) = (self.upload(&eq_on_host(low))?, self.upload(&eq_on_host(high))?);
        // In bit-reversed order a periodic input gives each of its elements to a run of rows.
        let high = self
            .fuse(rows)
            .order(Order::BitReversed)
            .run(|row| row.get(high.input().periodic()))?;
        self.fuse(rows).run(|row| row.get(&high) * row.get(low.input().periodic()))
    }
}

fn eq_on_host<F: FieldElement>(point: &[F]) -> Vec<F> {
    point.iter().fold(vec![F::host_one()], |table, &r| {
        let set: Vec<F> = table.iter().map(|&x| F::host_mul(x, F::__reduced(r))).collect();
        table
            .iter()
            .zip(&set)
            .map(|(&x, &y)| F::host_sub(x, y))
            .chain(set.iter().copied())
            .collect()
    })
}

impl<F: FieldElement> Column<F> {
    /// Sets the lowest variable to r: x\[2i\] + r * (x\[2i + 1\] - x\[2i\]). The length is even.
    pub fn bind_low(&self, r: impl Scalar<F>) -> Result<Self> {
        self.bind([0, 1].map(|offset| self.input().strided(2, offset)), r)
    }

    /// The same for the highest variable, which pairs i with i + n/2.
    pub fn bind_high(&self, r: impl Scalar<F>) -> Result<Self> {
        self.bind([self.input().slice(..self.len() / 2), self.input().slice(self.len() / 2..)], r)
    }

    /// The value at a point, which has a coordinate for each bit of a row. It needs room for [`Device::eq_table`].
    pub fn evaluate_multilinear(&self, point: &[F]) -> Result<Value<F>> {
        self.dot(&self.eq_table_for(point)?)
    }

    fn eq_table_for<E: FieldElement>(&self, point: &[E]) -> Result<Column<E>> {
        let bits = Error::check_power_of_two("the length of a multilinear polynomial", self.len())?;
        Error::check_len(
            bits as usize,
            point.len(),
            "the point has a coordinate for each bit of a row",
        )?;
        self.device().eq_table(point)
    }

    fn bind(&self, halves: [Input<F>; 2], r: impl Scalar<F>) -> Result<Self> {
        Error::check_len(
            self.len().next_multiple_of(2).max(2),
            self.len(),
            "binding a variable takes pairs of rows",
        )?;
        self.device().fuse(self.len() / 2).run(|row| {
            let [x, y] = halves.map(|half| row.get(half));
            x + (y - x) * Expr::constant(r)
        })
    }
}

impl<P: FieldElement<PrimeSubfield = P>> Column<P> {
    /// [`Column::evaluate_multilinear`] at a point of an extension.
    pub fn evaluate_multilinear_lifted<E: FieldElement<PrimeSubfield = P>>(
        &self,
        point: &[E],
    ) -> Result<Value<E>> {
        self.dot_lifted(&self.eq_table_for(point)?)
    }
}
