//! A permutation without its field's type, made from parameters that pass every check.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use gpu_field_runtime::algorithm::{Description, work};
use gpu_field_runtime::{BigUint, Error, FieldElement, Result};

use super::host::{Host, HostPermutation, integer, is_invertible, words};
use super::layers::{Block, Layer, Writer};
use super::{ExternalBlock, Poseidon2Parameters};

const MAX_WIDTH: usize = 64;
/// A kernel keeps a few copies of the state, within WGSL's limit on a function's variables.
const MAX_STATE_BYTES: usize = 1024;
/// Eighteen permutations, as a tree's top has them, stay within a thread's loop iterations.
const MAX_ROUNDS: usize = 1024;

/// All that decides a permutation.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Rounds {
    /// The full rounds' matrix alone, which comes first.
    pub first: Layer,
    pub full: Layer,
    pub partial: Layer,
    /// Half of them come before the partial ones.
    pub full_count: usize,
    pub partial_count: usize,
    /// The stored words of the full rounds' constants, and then of the partial ones'.
    pub constants: Vec<u32>,
}

/// A permutation as kernels see it.
pub struct Instance {
    pub(crate) field: Description,
    pub(crate) width: usize,
    pub(crate) rounds: Arc<Rounds>,
    pub(crate) host: Box<dyn HostPermutation>,
    /// Of the rounds. Each dispatch looks its kernel up by this.
    hash: u64,
}

fn require(holds: bool, otherwise: impl fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::BadHash { reason: otherwise.to_string() }) }
}

fn check_shape<F>(
    Poseidon2Parameters { initial, partial, terminal, external, diagonal, .. }: &Poseidon2Parameters<F>,
) -> Result<()> {
    let (width, most) = (diagonal.len(), MAX_WIDTH.min(MAX_STATE_BYTES / size_of::<F>()));
    require(
        (2..=most).contains(&width),
        format_args!("the width is {width}, and in this field it must be from 2 to {most}"),
    )?;
    require(
        !initial.is_empty() && initial.len() == terminal.len(),
        format_args!(
            "there are {} full rounds before the partial ones and {} after; there must be equally many, and some",
            initial.len(),
            terminal.len()
        ),
    )?;
    require(
        2 * initial.len() + partial.len() <= MAX_ROUNDS,
        format_args!("there are over {MAX_ROUNDS} rounds"),
    )?;
    require(
        initial.iter().chain(terminal).all(|round| round.len() == width),
        format_args!("each full round needs {width} constants, as many as the diagonal has"),
    )?;
    let size = match external {
        ExternalBlock::Circulant | ExternalBlock::Paper => 4,
        ExternalBlock::One => 1,
        ExternalBlock::Rows(rows) => require(
            rows.iter().all(|row| row.len() == rows.len()),
            "the external block is not square",
        )
        .map(|()| rows.len())?,
    };
    require(
        width.is_multiple_of(size),
        format_args!("the external block's size, {size}, does not divide the width, {width}"),
    )
}

impl Instance {
    pub(super) fn new<F: FieldElement>(parameters: &Poseidon2Parameters<F>) -> Result<Self> {
        check_shape(parameters)?;
        let (field, width, power) = (F::description(), parameters.diagonal.len(), parameters.power);
        let (p, integers) =
            (field.spec().modulus(), |row: &Vec<F>| row.iter().map(integer).collect::<Vec<_>>());
        require(power >= 3, format_args!("the power is {power}, and must be at least 3"))?;
        require(
            BigUint::from(power).modinv(&(p - 1u32)).is_some(),
            format_args!(
                "x^{power} is no permutation, since {power} has a factor in common with p - 1"
            ),
        )?;

        let block = match &parameters.external {
            ExternalBlock::Circulant => Block::Circulant,
            ExternalBlock::Paper => Block::Paper,
            ExternalBlock::One => Block::Rows(vec![vec![BigUint::ONE]]),
            ExternalBlock::Rows(rows) => Block::Rows(rows.iter().map(integers).collect()),
        };
        let (diagonal, off_diagonal) =
            (integers(&parameters.diagonal), integer(&parameters.off_diagonal));
        let first = Writer::layer(p, width, |writer, state| writer.external(&block, &state));
        let internal = Writer::layer(p, width, |writer, state| {
            writer.internal(&diagonal, &off_diagonal, &state)
        });
        require(is_invertible::<F>(&first), "the full rounds' matrix is singular")?;
        require(is_invertible::<F>(&internal), "the partial rounds' matrix is singular")?;

        let full = Writer::layer(p, 2 * width, |writer, inputs| {
            let state: Vec<_> = (0..width)
                .map(|index| writer.s_box(inputs[index], inputs[width + index], power))
                .collect();
            writer.external(&block, &state)
        });
        let partial = Writer::layer(p, width + 1, |writer, mut inputs| {
            inputs[0] = writer.s_box(inputs[0], inputs[width], power);
            writer.internal(&diagonal, &off_diagonal, &inputs[..width])
        });
        let constants = parameters
            .initial
            .iter()
            .chain(&parameters.terminal)
            .chain([&parameters.partial])
            .flat_map(|round| words(round))
            .collect();
        let rounds = Arc::new(Rounds {
            first,
            full,
            partial,
            full_count: 2 * parameters.initial.len(),
            partial_count: parameters.partial.len(),
            constants,
        });
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&rounds);
        Ok(Self { host: Box::new(Host::<F>::new(rounds.clone())), field, width, rounds, hash })
    }

    pub(crate) fn state_words(&self) -> usize {
        self.width * self.field.spec().words()
    }

    pub(crate) fn rounds(&self) -> usize {
        self.rounds.full_count + self.rounds.partial_count
    }

    pub(crate) fn work(&self) -> u64 {
        let Rounds { full, partial, full_count, partial_count, .. } = &*self.rounds;
        work(self.field.spec(), 1, (full.len() * full_count + partial.len() * partial_count) as u64)
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        (&self.field, &self.rounds) == (&other.field, &other.rounds)
    }
}

impl Eq for Instance {}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rounds { full_count, partial_count, .. } = &*self.rounds;
        write!(
            f,
            "Poseidon2(width {}, {full_count} + {partial_count} rounds, modulo {})",
            self.width,
            self.field.spec().modulus()
        )
    }
}
