//! Small AIRs with every kind of column.

use std::borrow::Cow;

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_field::{Field, PrimeCharacteristicRing};
use p3_lookup::{Count, InteractionBuilder};
use p3_matrix::dense::RowMajorMatrix;

/// Elements of full size.
fn scrambled<F: Field>(len: usize, seed: usize) -> Vec<F> {
    (0..len).map(|index| F::from_usize(seed + index).exp_u64(0x1234_5677) + F::GENERATOR).collect()
}

/// (x, y) becomes (y, x^degree + y), plus two periodic columns and a preprocessed one's step if it has extras. The public values are
/// the first x and the last y.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    pub height: usize,
    pub degree: u64,
    pub has_extras: bool,
}

impl Steps {
    pub fn witness<F: Field>(self) -> (RowMajorMatrix<F>, [F; 2]) {
        let (fixed, periodic, mut cells) =
            (self.preprocessed_trace(), self.periodic_columns(), scrambled::<F>(2, 7));
        for row in 0..self.height - 1 {
            let extra = fixed.as_ref().map_or(F::ZERO, |fixed: &RowMajorMatrix<F>| {
                fixed.values[row + 1] - fixed.values[row]
            });
            let [x, y] = [cells[2 * row], cells[2 * row + 1]];
            cells.extend([
                y,
                x.exp_u64(self.degree)
                    + y
                    + extra
                    + periodic.iter().map(|column: &Vec<F>| column[row % column.len()]).sum::<F>(),
            ]);
        }
        let public_values = [cells[0], cells[cells.len() - 1]];
        (RowMajorMatrix::new(cells, 2), public_values)
    }
}

impl<F: Field> BaseAir<F> for Steps {
    fn width(&self) -> usize {
        2
    }

    fn num_public_values(&self) -> usize {
        2
    }

    fn preprocessed_width(&self) -> usize {
        self.has_extras.into()
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        self.has_extras.then(|| RowMajorMatrix::new_col(scrambled(self.height, 1)))
    }

    fn num_periodic_columns(&self) -> usize {
        2 * usize::from(self.has_extras)
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        [1, self.height.min(8)]
            .into_iter()
            .filter(|_| self.has_extras)
            .map(|period| scrambled(period, period))
            .collect()
    }
}

impl<B: AirBuilder<F: Field>> Air<B> for Steps {
    fn eval(&self, builder: &mut B) {
        let (main, public_values) =
            (builder.main(), [0, 1].map(|index| builder.public_values()[index]));
        let (row, next) = (main.current_slice(), main.next_slice());
        let mut sum = row[0].into().exp_u64(self.degree)
            + row[1]
            + builder.periodic_values().iter().map(|&value| value.into()).sum::<B::Expr>();
        if self.has_extras {
            sum +=
                builder.preprocessed().next_slice()[0] - builder.preprocessed().current_slice()[0];
        }
        builder.when_first_row().assert_eq(row[0], public_values[0]);
        builder.when_transition().assert_eq(next[0], row[1]);
        builder.when_transition().assert_eq(next[1], sum);
        builder.when_last_row().assert_eq(row[1], public_values[1]);
    }
}

/// The AIRs of a batch.
#[derive(Clone, Copy)]
pub enum Chip {
    Steps(Steps),
    /// The preprocessed pairs (i, i^2), with how often each is looked up.
    Squares {
        height: usize,
    },
    /// A row (x, x^2, y, flag) looks up (x, x^2), and if the flag is set (0, 0), or else (1, 1). The ys are the xs in another order.
    Reader,
}

impl Chip {
    /// Those of a reader, and of its table.
    pub fn lookups<F: Field>(height: usize, table_height: usize) -> [RowMajorMatrix<F>; 2] {
        let (x, mut counts) =
            (|row: usize| (row % height * 5 + 3) % table_height, vec![0; table_height]);
        (0..height)
            .flat_map(|row| [x(row), usize::from(row % 3 != 0)])
            .for_each(|index| counts[index] += 1);
        let cells = (0..height)
            .flat_map(|row| [x(row), x(row) * x(row), x(row + 3), usize::from(row % 3 == 0)]);
        [
            RowMajorMatrix::new(cells.map(F::from_usize).collect(), 4),
            RowMajorMatrix::new_col(counts.into_iter().map(F::from_usize).collect()),
        ]
    }

    fn steps(&self) -> Option<&Steps> {
        if let Self::Steps(steps) = self { Some(steps) } else { None }
    }
}

impl<F: Field> BaseAir<F> for Chip {
    fn width(&self) -> usize {
        match self {
            Self::Steps(_) => 2,
            Self::Squares { .. } => 1,
            Self::Reader => 4,
        }
    }

    fn num_public_values(&self) -> usize {
        self.steps().map_or(0, BaseAir::<F>::num_public_values)
    }

    fn preprocessed_width(&self) -> usize {
        BaseAir::<F>::preprocessed_trace(self).map_or(0, |trace| trace.width)
    }

    fn preprocessed_trace(&self) -> Option<RowMajorMatrix<F>> {
        match *self {
            Self::Squares { height } => Some(RowMajorMatrix::new(
                (0..height).flat_map(|i| [i, i * i]).map(F::from_usize).collect(),
                2,
            )),
            _ => self.steps()?.preprocessed_trace(),
        }
    }

    fn num_periodic_columns(&self) -> usize {
        self.steps().map_or(0, BaseAir::<F>::num_periodic_columns)
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        self.steps().map_or(Cow::Borrowed(&[]), Steps::periodic_columns)
    }

    fn main_next_row_columns(&self) -> Vec<usize> {
        self.steps().map_or(Vec::new(), |_| vec![0, 1])
    }

    fn preprocessed_next_row_columns(&self) -> Vec<usize> {
        self.steps().map_or(Vec::new(), BaseAir::<F>::preprocessed_next_row_columns)
    }
}

impl<B: InteractionBuilder<F: Field>> Air<B> for Chip {
    fn eval(&self, builder: &mut B) {
        let row: Vec<B::Expr> =
            builder.main().current_slice().iter().map(|&cell| cell.into()).collect();
        match self {
            Self::Steps(steps) => steps.eval(builder),
            Self::Squares { .. } => {
                let pair = builder.preprocessed().current_slice().to_vec();
                builder.push_interaction("squares", pair, -Count::provided(row[0].clone()));
            }
            Self::Reader => {
                builder.assert_bool(row[3].clone());
                builder.push_interaction("squares", row[..2].to_vec(), 1);
                builder.push_local_interaction([
                    (vec![row[0].clone()], 1.into()),
                    (vec![row[2].clone()], (-1).into()),
                ]);
                let branches = [
                    (row[3].clone(), B::Expr::ZERO),
                    (B::Expr::ONE - row[3].clone(), B::Expr::ONE),
                ];
                builder.push_exclusive_interaction(
                    "squares",
                    branches.map(|(flag, value)| (flag, 1.into(), vec![value; 2])),
                );
            }
        }
    }
}
