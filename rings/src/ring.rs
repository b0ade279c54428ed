//! A ring's degree and primes, and their tables on a device.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use gpu_field_compute::{Buffer, Recorder};
use gpu_field_runtime::algorithm::per_binding;
use gpu_field_runtime::{BigUint, Error, Result, RnsBasis};
use gpu_field_templates::kernel::rns::Width;
use gpu_field_templates::modulus;
use rayon::prelude::*;

use crate::channel::Channel;
use crate::rows::stored;

const MAX_DEGREE: usize = 1 << 17;
pub(crate) const MAX_CHANNELS: usize = 128;
/// A word holds four times a prime, so that butterflies can put their reductions off.
const SPARE_BITS: u32 = 2;
const MAX_BITS: u32 = u64::BITS - SPARE_BITS;

/// `Z_Q[x] / (x^n + 1)`, where Q is a product of primes. Each of them is a *channel*.
///
/// It holds no device memory, and a clone is cheap. Two rings are equal if they have the same n, and the same primes and
/// roots in the same order.
///
/// ```
/// use gpu_field::prelude::*;
/// use gpu_field::rings::Ring;
///
/// let ring = Ring::new(2, &RnsBasis::new(&[13, 17])?)?;
/// let x = ring.upload_integers(&Device::new()?, &[0, 1])?;
/// assert_eq!(x.mul(&x)?.to_residues()?, [12, 0, 16, 0]);
/// # Ok::<(), gpu_field::Error>(())
/// ```
#[derive(Clone)]
pub struct Ring {
    own: Arc<Description>,
    /// The ring that this one was selected from, whose twiddles it shares; or that one's narrow channels, if only this is narrow.
    parent: Arc<Description>,
}

#[derive(PartialEq, Eq, Hash)]
struct Description {
    n: usize,
    channels: Vec<Channel>,
    width: Width,
}

pub(crate) fn mistake(reason: fmt::Arguments) -> Error {
    Error::BadRing { reason: reason.to_string() }
}

fn check_degree(n: usize) -> Result<()> {
    match n.is_power_of_two() && (2..=MAX_DEGREE).contains(&n) {
        true => Ok(()),
        false => Err(mistake(format_args!(
            "a ring's n is {n}; it must be a power of two from 2 to {MAX_DEGREE}"
        ))),
    }
}

fn check_count(count: usize) -> Result<()> {
    match (1..=MAX_CHANNELS).contains(&count) {
        true => Ok(()),
        false => {
            Err(mistake(format_args!("a ring has 1 to {MAX_CHANNELS} primes, and not {count}")))
        }
    }
}

fn is_narrow(channel: &Channel) -> bool {
    channel.modulus >> (u32::BITS - SPARE_BITS) == 0
}

fn is_prime(x: u64) -> bool {
    modulus::check(x.into()).is_ok()
}

fn check_moduli(n: usize, moduli: &[u64]) -> Result<()> {
    check_degree(n).and(check_count(moduli.len()))?;
    moduli.iter().enumerate().try_for_each(|(index, &modulus)| {
        let condition = match () {
            () if modulus >> MAX_BITS != 0 => format!("have at most {MAX_BITS} bits"),
            () if modulus % (2 * n as u64) != 1 => format!("be 1 modulo 2n = {}", 2 * n),
            () if !is_prime(modulus) => "be prime".to_owned(),
            () => return Ok(()),
        };
        Err(mistake(format_args!(
            "the modulus at index {index} is {modulus}; a ring's must {condition}, and `rings::primes` finds some that fit"
        )))
    })
}

/// The `count` greatest primes of exactly `bits` bits that are 1 modulo 2n, in descending order.
///
/// A ring is fastest, and takes half the memory, if all of its primes have at most 30 bits.
pub fn primes(n: usize, bits: u32, count: usize) -> Result<Vec<u64>> {
    check_degree(n).and(check_count(count))?;
    if !(3..=MAX_BITS).contains(&bits) {
        return Err(mistake(format_args!(
            "a ring's primes have 3 to {MAX_BITS} bits, and not {bits}"
        )));
    }
    let step = 2 * n as u64;
    let candidates = (1..(1 << bits) / step).rev().map(|multiple| multiple * step + 1);
    let found: Vec<u64> = candidates
        .take_while(|x| x >> (bits - 1) == 1)
        .filter(|&x| is_prime(x))
        .take(count)
        .collect();
    match found.len() {
        len if len == count => Ok(found),
        len => Err(mistake(format_args!(
            "only {len} primes of {bits} bits are 1 modulo 2n = {step}, and not {count}"
        ))),
    }
}

impl Ring {
    /// n is a power of two from 2 to 2^17. The basis has up to 128 primes of up to 62 bits, each 1 modulo 2n.
    ///
    /// Each channel's psi is its least primitive 2n-th root of unity.
    pub fn new(n: usize, basis: &RnsBasis) -> Result<Self> {
        check_moduli(n, basis.moduli())?;
        Ok(Self::of(
            n,
            basis
                .moduli()
                .par_iter()
                .map(|&modulus| Channel::with_least_root(modulus, n))
                .collect(),
        ))
    }

    /// [`Ring::new`] with your own psi for each prime: a primitive 2n-th root of unity below it.
    pub fn with_roots(n: usize, basis: &RnsBasis, psis: &[u64]) -> Result<Self> {
        check_moduli(n, basis.moduli())?;
        Error::check_len(basis.moduli().len(), psis.len(), "each prime takes one psi")?;
        let channel = |(&modulus, &psi)| match Channel::new(modulus, psi) {
            channel if channel.has_root_for(n) => Ok(channel),
            _ => Err(mistake(format_args!(
                "psi is {psi} for the modulus {modulus}; it must be below that, and have the order 2n = {}",
                2 * n
            ))),
        };
        Ok(Self::of(n, basis.moduli().iter().zip(psis).map(channel).collect::<Result<_>>()?))
    }

    fn of(n: usize, channels: Vec<Channel>) -> Self {
        let width = if channels.iter().all(is_narrow) { Width::Narrow } else { Width::Wide };
        let own = Arc::new(Description { n, channels, width });
        Self { parent: own.clone(), own }
    }

    /// The ring of these channels, in this order. Unlike a new one, it shares this ring's tables on a device.
    pub fn select(&self, channels: impl IntoIterator<Item: Borrow<usize>>) -> Result<Self> {
        let mut selected = Vec::new();
        for index in channels {
            let (index, count) = (*index.borrow(), self.channel_count());
            let channel = self.channels().get(index);
            let channel = channel.ok_or_else(|| {
                mistake(format_args!("there is no channel {index} in a ring of {count} primes"))
            })?;
            if selected.contains(channel) {
                return Err(mistake(format_args!("channel {index} is selected twice")));
            }
            selected.push(*channel);
        }
        check_count(selected.len())?;
        let ring = Self::of(self.n(), selected);
        let narrow = || self.parent.channels.iter().copied().filter(is_narrow).collect();
        let parent = if ring.width() == self.width() {
            self.parent.clone()
        } else {
            Self::of(self.n(), narrow()).own
        };
        Ok(Self { parent, ..ring })
    }

    /// The count of a polynomial's coefficients.
    pub fn n(&self) -> usize {
        self.own.n
    }

    /// The count of its primes.
    pub fn channel_count(&self) -> usize {
        self.channels().len()
    }

    /// Its primes, in the order of the channels.
    pub fn moduli(&self) -> Vec<u64> {
        self.channels().iter().map(|channel| channel.modulus).collect()
    }

    /// Each channel's psi.
    pub fn roots(&self) -> Vec<u64> {
        self.channels().iter().map(|channel| channel.psi).collect()
    }

    /// Q.
    pub fn modulus(&self) -> BigUint {
        self.channels().iter().map(|channel| channel.modulus).product()
    }

    pub(crate) fn channels(&self) -> &[Channel] {
        &self.own.channels
    }

    pub(crate) fn width(&self) -> Width {
        self.own.width
    }

    /// log2 of n.
    pub(crate) fn bits(&self) -> u32 {
        self.n().ilog2()
    }

    /// The residues in one polynomial.
    pub(crate) fn residues(&self) -> usize {
        self.n() * self.channel_count()
    }

    pub(crate) fn polynomial_bytes(&self) -> usize {
        4 * self.width().words() * self.residues()
    }

    pub(crate) fn check_same_degree(&self, other: &Self) -> Result<()> {
        match [self.n(), other.n()] {
            [left, right] if left == right => Ok(()),
            [left, right] => Err(mistake(format_args!(
                "the rings differ: one has n = {left}, and the other {right}"
            ))),
        }
    }

    /// Which of this ring's channels each of `part`'s is.
    pub(crate) fn positions_of(&self, part: &Self) -> Result<Vec<usize>> {
        self.check_same_degree(part)?;
        let position = |channel @ Channel { modulus, psi, .. }: &Channel| {
            self.channels().iter().position(|own| own == channel).ok_or_else(|| {
                mistake(format_args!(
                    "the polynomials' ring has no channel with the prime {modulus} and psi = {psi}"
                ))
            })
        };
        part.channels().iter().map(position).collect()
    }

    pub(crate) fn check_same(&self, other: &Self) -> Result<()> {
        if self == other {
            return Ok(());
        }
        self.check_same_degree(other)?;
        let index =
            self.channels().iter().zip(other.channels()).take_while(|(x, y)| x == y).count();
        let [left, right] = [self, other].map(|ring| match ring.channels().get(index) {
            Some(Channel { modulus, psi, .. }) => format!("the prime {modulus} with psi = {psi}"),
            None => "none".to_owned(),
        });
        Err(mistake(format_args!(
            "the rings differ: in channel {index} one has {left}, and the other {right}; use `select_channels` or `convert`"
        )))
    }
}

/// The tables that kernels read.
impl Ring {
    /// The ring whose channels have the rows of this one's table of twiddles.
    pub(crate) fn parent(&self) -> Self {
        Self { own: self.parent.clone(), parent: self.parent.clone() }
    }

    /// Where one of its channels has its row there.
    pub(crate) fn first_twiddle(&self, channel: &Channel) -> usize {
        self.parent.channels.iter().take_while(|other| *other != channel).count() * self.n()
    }

    /// A `Channel` of `modular.wgsl` for each prime.
    pub(crate) fn channel_table(&self, recorder: &mut Recorder) -> Result<Buffer> {
        let entry = |channel: &Channel| {
            let prepared = |x| channel.prepared_for(self.width(), x);
            let scale = channel.invert(self.n() as u64);
            [
                channel.modulus,
                channel.inverse,
                prepared(prepared(1)),
                prepared(scale),
                self.first_twiddle(channel) as u64,
            ]
        };
        Ok(recorder.uploaded_table(&[self.own.clone(), self.parent.clone()], |gpu| {
            let entries: Vec<u64> = self.channels().iter().flat_map(entry).collect();
            gpu.upload(bytemuck::cast_slice(&entries))
        })?)
    }

    /// A row of twiddles for each of the parent's channels. It serves both directions.
    pub(crate) fn twiddle_table(&self, recorder: &mut Recorder) -> Result<Buffer> {
        let Description { n, channels, width } = &*self.parent;
        recorder.uploaded_table(&self.parent, |gpu| {
            let bytes = 4 * width.words() * n * channels.len();
            per_binding(gpu.limits(), "a ring's table", bytes)?;
            let rows: Vec<Vec<u64>> =
                channels.par_iter().map(|channel| channel.twiddles(*n, *width)).collect();
            Ok(gpu.upload(&stored(&rows.concat(), *width)?)?)
        })
    }
}

impl PartialEq for Ring {
    fn eq(&self, other: &Self) -> bool {
        self.own == other.own
    }
}

impl Eq for Ring {}

impl Hash for Ring {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.own.hash(state);
    }
}

impl fmt::Debug for Ring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ring")
            .field("n", &self.n())
            .field("moduli", &self.moduli())
            .field("roots", &self.roots())
            .finish()
    }
}
