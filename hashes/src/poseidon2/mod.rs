//! The Poseidon2 permutation, over any prime field.

mod grain;
mod host;
mod instance;
mod layers;
mod standard;
mod user_text;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use gpu_field_compute::Waiting;
use gpu_field_runtime::algorithm::Shaped;
use gpu_field_runtime::{Column, Device, Error, FieldElement, Result};

use self::host::{element, elements, words};
pub use self::instance::Instance;
pub(crate) use self::layers::{Layer, Operations};
use crate::function::Function;
use crate::grind::Puzzle;
use crate::hasher::Source;
use crate::leaves;

/// The matrix M of the full rounds, whose own matrix has 2M on its diagonal and M everywhere else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExternalBlock<F> {
    /// The circulant of (2, 3, 1, 1), as Plonky3 and SP1 have it.
    Circulant,
    /// The paper's, with the rows (5, 7, 1, 3), (4, 6, 1, 1), (1, 3, 5, 7) and (1, 1, 4, 6), as RISC Zero has it.
    Paper,
    /// The number 1, as the widths 2 and 3 have it.
    One,
    /// The rows of any square matrix whose size divides the width.
    Rows(Vec<Vec<F>>),
}

/// What [`Poseidon2::new`] takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Poseidon2Parameters<F> {
    /// The S-box is x to this power.
    pub power: u32,
    /// The constants of each full round before the partial ones.
    pub initial: Vec<Vec<F>>,
    /// The constant of each partial round.
    pub partial: Vec<F>,
    /// Those of each full round after them. There are as many as before them.
    pub terminal: Vec<Vec<F>>,
    /// The full rounds' matrix.
    pub external: ExternalBlock<F>,
    /// A partial round's matrix takes x to `diagonal[i] * x[i] + off_diagonal * sum(x)`. Its length is the width.
    pub diagonal: Vec<F>,
    /// Nearly always 1.
    pub off_diagonal: F,
}

/// Where a sponge's state takes a witness, and where the permuted state is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the struct describes its fields")]
pub struct WitnessPlaces {
    pub witness: usize,
    pub sample: usize,
}

/// A Poseidon2 permutation. It holds no device memory, and a clone is cheap.
#[derive(Clone, PartialEq, Eq)]
pub struct Poseidon2<F> {
    instance: Arc<Instance>,
    field: PhantomData<F>,
}

impl<F: FieldElement<PrimeSubfield = F>> Poseidon2<F> {
    /// Any instance of at most 1,024 rounds, whose state has at most 64 elements and 1,024 bytes.
    ///
    /// It is an error unless the S-box and both matrices are invertible. Whether the instance is secure is not judged.
    pub fn new(parameters: &Poseidon2Parameters<F>) -> Result<Self> {
        F::__check()?;
        Ok(Self { instance: Arc::new(Instance::new(parameters)?), field: PhantomData })
    }

    /// Plonky3's default instance of this width: 16, 24 or 32 for BabyBear, KoalaBear and Mersenne31, and 8, 12 or 16 for
    /// Goldilocks. BN254's scalars have the paper's of width 3.
    pub fn standard(width: usize) -> Result<Self> {
        Self::new(&Poseidon2Parameters::standard(width)?)
    }

    /// The elements in its state.
    pub fn width(&self) -> usize {
        self.instance.width
    }

    /// Permutes one state, on the host.
    pub fn permute(&self, state: &mut [F]) -> Result<()> {
        let mut words = self.state_words(state)?;
        self.instance.host.permute(&mut words);
        // The host's arithmetic leaves them reduced.
        state.iter_mut().zip(elements(&words)).for_each(|(x, permuted)| *x = permuted);
        Ok(())
    }

    /// Overwrites the start of a state on a device with `block`, and permutes it. With this a transcript needs no read.
    #[expect(unsafe_code, reason = "storage has no type")]
    pub fn absorb(&self, state: &mut Column<F>, block: &Column<F>) -> Result<()> {
        Error::check_len(self.width(), state.len(), "a state has the permutation's width")?;
        Error::check_len(
            block.len().clamp(1, self.width()),
            block.len(),
            "a block is not empty, and no longer than the state",
        )?;
        state.device().check_same(block.device())?;
        // SAFETY: the permutation leaves its elements reduced.
        let state = unsafe { state.raw_mut().storage() };
        leaves::absorb(&self.sponge(block.len(), block.len()), state, Source::of(block).storage)
    }

    /// The least witness that, put into `state`, gives a sample whose integer has `bits` low zero bits. It waits.
    ///
    /// `bits` is at most 48, and 2^`bits` is below the modulus.
    pub fn grind(
        &self,
        device: &Device,
        state: &[F],
        places: WitnessPlaces,
        bits: u32,
    ) -> Result<F> {
        device.block("grind_async", self.solve(device, state, places, bits, Waiting::Blocking))
    }

    /// [`Poseidon2::grind`] without blocking.
    pub async fn grind_async(
        &self,
        device: &Device,
        state: &[F],
        places: WitnessPlaces,
        bits: u32,
    ) -> Result<F> {
        self.solve(device, state, places, bits, Waiting::Async).await
    }

    async fn solve(
        &self,
        device: &Device,
        state: &[F],
        places: WitnessPlaces,
        bits: u32,
        waiting: Waiting,
    ) -> Result<F> {
        let (width, size) = (self.width(), size_of::<F>());
        Error::check_index(places.witness.max(places.sample), width)?;
        let puzzle = Puzzle {
            function: self.sponge(width, width),
            message: bytemuck::pod_collect_to_vec(&self.state_words(state)?),
            nonce_start: places.witness * size,
            sample_start: places.sample * size / 4,
            bits,
            end: self.instance.field.spec().modulus().try_into().unwrap_or(u64::MAX),
        };
        Ok(element(&puzzle.solve(device, waiting).await?.into()))
    }

    fn state_words(&self, state: &[F]) -> Result<Vec<u32>> {
        Error::check_len(self.width(), state.len(), "a state has the permutation's width")
            .map(|()| words(state))
    }

    /// The rate and the digest are in elements.
    #[doc(hidden)]
    pub fn sponge(&self, rate: usize, digest: usize) -> Function {
        let words = size_of::<F>() / 4;
        Function::Sponge {
            permutation: self.instance.clone(),
            rate: rate * words,
            digest: digest * words,
        }
    }
}

impl<F> fmt::Debug for Poseidon2<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.instance.fmt(f)
    }
}
