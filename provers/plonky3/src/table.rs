//! One AIR at one height: its constraints, and their values on the host.

use std::ops::Range;

use gpu_field::{Device, Ntt};
use p3_air::BaseAir;
use rayon::prelude::*;

use crate::error::require;
use crate::graph::{Fraction, Graph, Id, Leaf, Part, Selector};
use crate::{ExtensionOf, Result, StarkField, Trace};

/// The least nodes that are worth a thread of the host, and the most such threads.
const MIN_RUN_NODES: usize = 1 << 11;
const MAX_RUNS: usize = 16;

/// What is known of an instance before its constraints are.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub height: usize,
    pub main_width: usize,
    pub preprocessed_width: usize,
    pub opens_next_main: bool,
    pub opens_next_preprocessed: bool,
}

impl Shape {
    /// An error for whatever would make Plonky3 panic.
    pub fn checked<F: StarkField>(
        air: &impl BaseAir<F>,
        trace: Trace<F>,
        public_values: &[F],
    ) -> Result<Self> {
        let (height, width, periodic) = (trace.height(), air.width(), air.periodic_columns());
        require(
            trace.width() == width,
            format_args!("the trace has {} columns, and the AIR {width}", trace.width()),
        )?;
        require(
            height.is_power_of_two(),
            format_args!("the trace has {height} rows, which is no power of two"),
        )?;
        let counts = [public_values.len(), air.num_public_values()];
        require(
            counts[0] == counts[1],
            format_args!("there are {} public values, and the AIR has {}", counts[0], counts[1]),
        )?;
        require(
            air.public_boundary_io().is_empty(),
            "the AIR has boundary public values, which Plonky3's STARKs do not take",
        )?;
        require(
            periodic.len() == air.num_periodic_columns(),
            "the AIR gives another count of periodic columns than it declares",
        )?;
        let fits = |column: &Vec<F>| column.len().is_power_of_two() && column.len() <= height;
        require(
            periodic.iter().all(fits),
            format_args!(
                "each periodic column's length must be a power of two, and at most the height, {height}"
            ),
        )?;
        Ok(Self {
            height,
            main_width: width,
            preprocessed_width: air.preprocessed_width(),
            opens_next_main: !air.main_next_row_columns().is_empty(),
            opens_next_preprocessed: !air.preprocessed_next_row_columns().is_empty(),
        })
    }

    pub fn bits(self) -> usize {
        self.height.ilog2() as usize
    }

    /// The points at which a part is opened.
    pub fn points<F: StarkField, E: ExtensionOf<F>>(self, part: Part, zeta: E) -> Vec<E> {
        if self.opens_next(part) {
            vec![zeta, zeta * F::two_adic_generator(self.bits())]
        } else {
            vec![zeta]
        }
    }

    fn opens_next(self, part: Part) -> bool {
        match part {
            Part::Main => self.opens_next_main,
            Part::Preprocessed => self.opens_next_preprocessed,
            Part::Permutation => true,
        }
    }
}

pub(crate) struct Table<F, E> {
    pub shape: Shape,
    pub graph: Graph<F, E>,
    pub constraints: Vec<Id>,
    /// Runs of them, which threads of the host take side by side.
    pub runs: Vec<Range<usize>>,
    /// One for each lookup.
    pub fractions: Vec<Fraction>,
    /// log2 of the count of the quotient's chunks.
    pub chunk_bits: usize,
    pub periodic: Vec<Vec<F>>,
    pub public_values: Vec<F>,
    /// The lookups'.
    pub challenges: Vec<E>,
    pub terminal: E,
}

/// Everything that varies from row to row, at one point.
pub(crate) struct Point<'a, E> {
    /// For each `Part`, its row and perhaps the next. The permutation's are its coordinates.
    pub rows: [&'a [Vec<E>]; 3],
    pub periodic: Vec<E>,
    /// For each `Selector`.
    pub selectors: [E; 3],
}

/// Each table with its own of each `Part`'s items, which are one for each table that has that part.
pub(crate) fn shares<'a, 'b, F: StarkField, E: ExtensionOf<F>, T>(
    tables: &'a [Table<F, E>],
    items: [&'b [T]; 3],
) -> impl Iterator<Item = (&'a Table<F, E>, [Option<&'b T>; 3])> {
    let mut items = items.map(<[T]>::iter);
    tables.iter().map(move |table| {
        let own = |part: Part| table.has(part).then(|| items[part as usize].next()).flatten();
        (table, [Part::Main, Part::Preprocessed, Part::Permutation].map(own))
    })
}

pub(crate) fn basis<F: StarkField, E: ExtensionOf<F>>() -> impl Iterator<Item = E> {
    (0..E::DIMENSION).filter_map(E::ith_basis_element)
}

fn from_coordinates<F: StarkField, E: ExtensionOf<F>>(coordinates: &[E]) -> E {
    basis::<F, E>().zip(coordinates).map(|(unit, &coordinate)| unit * coordinate).sum()
}

/// Runs that each bring about so many new nodes. Those are numbered in the order in which they are first met.
fn runs(constraints: &[Id], nodes: usize) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for (index, &node) in constraints.iter().enumerate() {
        if node >= (runs.len() + 1) * nodes || index + 1 == constraints.len() {
            runs.push(start..index + 1);
            start = index + 1;
        }
    }
    runs
}

impl<F: StarkField, E: ExtensionOf<F>> Table<F, E> {
    pub fn new(
        air: &impl BaseAir<F>,
        shape: Shape,
        public_values: &[F],
        graph: Graph<F, E>,
        constraints: Vec<Id>,
        chunk_bits: usize,
    ) -> Result<Self> {
        for (part, method) in [
            (Part::Main, "main_next_row_columns"),
            (Part::Preprocessed, "preprocessed_next_row_columns"),
        ] {
            require(
                shape.opens_next(part) || !graph.reads_next_row(part),
                format_args!("the AIR reads a next row, but its `{method}` is empty"),
            )?;
        }
        let (periodic, public_values) =
            (air.periodic_columns().into_owned(), public_values.to_vec());
        // Each run makes a column of the extension, and those stay small beside the trace.
        let count = (graph.len() / MIN_RUN_NODES)
            .min(shape.main_width / (16 * E::DIMENSION))
            .clamp(1, MAX_RUNS);
        Ok(Self {
            shape,
            runs: runs(&constraints, graph.len().div_ceil(count)),
            graph,
            constraints,
            fractions: Vec::new(),
            chunk_bits,
            periodic,
            public_values,
            challenges: Vec::new(),
            terminal: E::ZERO,
        })
    }

    pub fn has(&self, part: Part) -> bool {
        match part {
            Part::Main => true,
            Part::Preprocessed => self.shape.preprocessed_width > 0,
            Part::Permutation => !self.fractions.is_empty(),
        }
    }

    /// Each constraint's value.
    pub fn at(&self, point: &Point<E>) -> Vec<E> {
        let leaf = |leaf: Leaf<F, E>| match leaf {
            Leaf::Cell { part, column, is_next } => match &point.rows[part as usize]
                [usize::from(is_next)]
            {
                row if part == Part::Permutation => from_coordinates(&row[column * E::DIMENSION..]),
                row => row[column],
            },
            Leaf::Periodic(index) => point.periodic[index],
            Leaf::Selector(selector) => point.selectors[selector as usize],
            Leaf::Public(index) => self.public_values[index].into(),
            Leaf::Constant(constant) => constant.into(),
            Leaf::Challenge(index) => self.challenges[index],
            Leaf::Terminal => self.terminal,
            Leaf::ExtensionConstant(constant) => constant,
        };
        let values = |run: &Range<usize>| {
            let mut evaluator = self.graph.evaluator(&leaf);
            self.constraints[run.clone()].iter().map(move |&constraint| evaluator.get(constraint))
        };
        self.runs.par_iter().flat_map_iter(values).collect()
    }

    /// The coset on which a chunk of the quotient has its values.
    pub fn chunk_shift(&self, chunk: usize) -> F {
        F::GENERATOR
            * F::two_adic_generator(self.shape.bits() + self.chunk_bits).exp_u64(chunk as u64)
    }

    /// The verifier's own check, on the opened values. A trace that breaks any constraint all but surely fails it.
    pub fn holds_at(
        &self,
        zeta: E,
        alpha: E,
        rows: [&[Vec<E>]; 3],
        chunks: &[Vec<E>],
    ) -> Result<bool> {
        let (bits, cpu) = (self.shape.bits(), Device::cpu());
        let periodic = |values: &Vec<F>| -> Result<E> {
            let mut column = cpu.upload(values)?;
            Ntt::new(values.len())?.inverse(&mut column)?;
            Ok(column
                .evaluate_lifted(zeta.exp_u64((self.shape.height / values.len()) as u64))?
                .read()?)
        };
        let (power, to_last) =
            (zeta.exp_power_of_2(bits), zeta - F::two_adic_generator(bits).inverse());
        let mut selectors = [to_last; 3];
        selectors[Selector::FirstRow as usize] = (power - F::ONE) / (zeta - F::ONE);
        selectors[Selector::LastRow as usize] = (power - F::ONE) / to_last;
        let point = Point {
            rows,
            periodic: self.periodic.iter().map(periodic).collect::<Result<_>>()?,
            selectors,
        };

        // x^height is constant on each chunk's coset, so Lagrange's weights in that join the chunks.
        let constants: Vec<F> =
            (0..chunks.len()).map(|chunk| self.chunk_shift(chunk).exp_power_of_2(bits)).collect();
        let weight = |own: F| {
            constants
                .iter()
                .filter(|&&other| other != own)
                .map(|&other| (power - other) * (own - other).inverse())
                .product::<E>()
        };
        let quotient: E = chunks
            .iter()
            .zip(&constants)
            .map(|(chunk, &own)| weight(own) * from_coordinates(chunk))
            .sum();
        Ok(self.at(&point).into_iter().fold(E::ZERO, |sum, value| sum * alpha + value)
            == quotient * (power - F::ONE))
    }
}
