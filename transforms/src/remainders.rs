//! Products of the remainders that an incomplete transform leaves.

use gpu_field_runtime::{Column, Error, Expr, FieldElement, Layout, Matrix, Order, Result};

use crate::description::{Coset, Domain, Transform, element};

/// An expression holds a product for each pair of coefficients.
const MAX_DEGREE: usize = 64;

/// Each remainder has `degree` coefficients, and is modulo x^`degree` less one of the transform's points.
pub(crate) fn mul<F: FieldElement>(
    transform: &Transform,
    degree: usize,
    a: &Column<F>,
    b: &Column<F>,
) -> Result<Column<F>> {
    let Transform { field, bits, domain, evaluations, .. } = transform;
    Error::check_same_len(a.len(), b.len())?;
    Error::check_len(
        a.len().next_multiple_of(degree << bits),
        a.len(),
        "a column must hold whole transforms",
    )?;
    let Coset { root, shift } = match domain {
        _ if degree > MAX_DEGREE => {
            return Err(Error::Unsupported { what: "`mul`", context: "a degree over 64" });
        }
        Domain::Coset(coset) if degree > 1 && !a.is_empty() => coset,
        _ => return a.mul(b),
    };
    let [root, shift] = [root, shift].map(|integer| element::<F>(&field.words(integer)));
    let mut points = a.device().powers(root, 1 << bits)?.scale(shift)?;
    if *evaluations == Order::BitReversed {
        points.bit_reverse()?;
    }
    let coefficients = a.device().fuse(a.len() / degree).run(|row| {
        let [a, b] = [a, b].map(|column| {
            (0..degree).map(|i| row.get(column.input().strided(degree, i))).collect::<Vec<_>>()
        });
        let of_power = |power: usize| -> Expr<F> {
            (power.saturating_sub(degree - 1)..degree.min(power + 1))
                .map(|i| a[i] * b[power - i])
                .sum()
        };
        let point = row.get(points.input().periodic());
        (0..degree)
            .map(|k| {
                if k + 1 < degree {
                    of_power(k) + of_power(k + degree) * point
                } else {
                    of_power(k)
                }
            })
            .collect::<Vec<_>>()
    })?;
    Matrix::from_columns(&coefficients, Layout::RowMajor)?.take_flat()
}
