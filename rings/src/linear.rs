//! Sums, scaling, automorphisms and the choice of channels. Each is a case of f * x(X^g) + h * y, with factors for each channel.

use std::borrow::Borrow;

use gpu_field_compute::{Recorder, parameters};
use gpu_field_runtime::algorithm::{Job, Storage, reversed};
use gpu_field_runtime::{BigInt, Result};
use gpu_field_templates::kernel::divisor;

use crate::channel::Channel;
use crate::kernel::{Operation, dispatch, work};
use crate::ring::mistake;
use crate::rows::{HostRows, Row, Run, runs, update_rows};
use crate::self_test::RingTest;
use crate::{Form, Polynomials, Ring};

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        channels: [u32; 2],
        result_place: [u32; 2],
        x_place: [u32; 2],
        y_place: [u32; 2],
        len: u32,
        bits: u32,
        x_shift: u32,
        exponent: u32,
        holds_values: bool,
        has_y: bool,
        sources: Vec<u32>,
        factors: Vec<u32>,
    }
}

/// How one of the result's channels is made.
pub(crate) struct Weights {
    /// The channel of x, which has the same prime.
    pub source: usize,
    pub x: u64,
    pub y: u64,
}

pub(crate) struct Linear<'a> {
    pub x: &'a Polynomials,
    /// In the result's ring, and in the form of x.
    pub y: Option<&'a Polynomials>,
    /// g, which is odd and below 2n.
    pub exponent: usize,
    pub ring: &'a Ring,
    pub weights: Vec<Weights>,
}

impl Polynomials {
    /// x + y for each pair of polynomials.
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.plus_multiple(other, |_| 1)
    }

    /// x - y for each pair of polynomials.
    pub fn sub(&self, other: &Self) -> Result<Self> {
        self.plus_multiple(other, |channel| channel.modulus - 1)
    }

    /// -x for each polynomial.
    pub fn neg(&self) -> Result<Self> {
        self.scale(&BigInt::from(-1))
    }

    /// x * `factor` for each polynomial. The factor may be of any size.
    pub fn scale(&self, factor: &BigInt) -> Result<Self> {
        self.weighted(|channel| [channel.residue(factor), 0]).run(self.len())
    }

    /// a(x^`exponent`) for each polynomial a. The exponent is odd, and counts modulo 2n.
    pub fn automorphism(&self, exponent: usize) -> Result<Self> {
        if exponent.is_multiple_of(2) {
            return Err(mistake(format_args!(
                "x -> x^{exponent} is no automorphism; the exponent must be odd"
            )));
        }
        Linear { exponent: exponent % (2 * self.ring.n()), ..self.weighted(|_| [1, 0]) }
            .run(self.len())
    }

    /// The same polynomials modulo the primes of these channels, in the ring that [`Ring::select`] gives.
    pub fn select_channels(
        &self,
        channels: impl IntoIterator<Item: Borrow<usize>>,
    ) -> Result<Self> {
        let ring = &self.ring.select(channels)?;
        let weights = self
            .ring
            .positions_of(ring)?
            .into_iter()
            .map(|source| Weights { source, x: 1, y: 0 })
            .collect();
        Linear { x: self, y: None, exponent: 1, ring, weights }.run(self.len())
    }

    fn plus_multiple(&self, other: &Self, factor: fn(&Channel) -> u64) -> Result<Self> {
        let (len, other) = (self.result_len([other])?, other.in_form(self.form)?);
        Linear { y: Some(&other), ..self.weighted(|channel| [1, factor(channel)]) }.run(len)
    }

    fn weighted(&self, factors: impl Fn(&Channel) -> [u64; 2]) -> Linear<'_> {
        let weights =
            self.ring.channels().iter().map(factors).enumerate().map(|(source, [x, y])| Weights {
                source,
                x,
                y,
            });
        Linear { x: self, y: None, exponent: 1, ring: &self.ring, weights: weights.collect() }
    }
}

impl Linear<'_> {
    pub fn run(&self, len: usize) -> Result<Polynomials> {
        let mut result = Polynomials::unspecified(self.x.device(), self.ring, len, self.x.form)?;
        let operands: Vec<&Storage> =
            [self.x].into_iter().chain(self.y).map(|operand| &operand.storage).collect();
        let job = Job {
            name: "a sum of polynomials",
            inputs: &operands,
            record: &|recorder, result| self.record(recorder, &operands, &result[0]),
            host: &|operands, result| self.on_host(operands, &mut result[0]),
            spot_check: None,
        };
        job.run(&RingTest::Linear(self.ring.width()), &mut result.storage).map(|()| result)
    }

    /// A result's coefficient i comes from the power i / g, and its value at psi^e from that at psi^(e * g).
    fn index_factor(&self) -> usize {
        let (g, mask) = (self.exponent as u32, 2 * self.ring.n() - 1);
        // g is its own inverse to 3 bits, and each of Newton's steps doubles them.
        let inverse = (0..3).fold(g, |x, _| x.wrapping_mul(2u32.wrapping_sub(g.wrapping_mul(x))));
        (if self.x.form == Form::Values { g } else { inverse }) as usize & mask
    }

    fn record(
        &self,
        recorder: &mut Recorder,
        operands: &[&Storage],
        result: &Storage,
    ) -> Result<()> {
        let (ring, width) = (self.ring, self.ring.width());
        let factors = self.weights.iter().zip(ring.channels());
        let factors: Vec<u64> = factors
            .flat_map(|(weights, channel)| {
                [weights.x, weights.y].map(|factor| channel.prepared_for(width, factor))
            })
            .collect();
        for run in runs(result, operands) {
            let (result, x) =
                (Run::new(result, ring, &run), Run::new(operands[0], &self.x.ring, &run));
            let (y, len) =
                (operands.get(1).map(|y| Run::new(y, ring, &run)), run.len() * ring.residues());
            let parameters = Parameters {
                channels: divisor(ring.channel_count() as u32),
                result_place: result.place,
                x_place: x.place,
                y_place: y.as_ref().unwrap_or(&x).place,
                len: len as u32,
                bits: ring.bits(),
                x_shift: (self.x.ring.width().words() - width.words()) as u32,
                exponent: self.index_factor() as u32,
                holds_values: self.x.form == Form::Values,
                has_y: y.is_some(),
                sources: self.weights.iter().map(|weights| weights.source as u32).collect(),
                factors: bytemuck::pod_collect_to_vec(&factors),
            };
            dispatch(recorder, Operation::Linear, ring, &parameters, len / 2)?
                .bind("results", result.buffer)
                .bind("xs", x.buffer)
                .bind("ys", y.as_ref().unwrap_or(&x).buffer)
                .work(work(ring, len, 2));
        }
        Ok(())
    }

    fn on_host(&self, operands: &[&Storage], result: &mut Storage) {
        let (ring, x_ring, form, factor) =
            (self.ring, &self.x.ring, self.x.form, self.index_factor());
        let (n, bits, all_weights) = (ring.n(), ring.bits(), &self.weights);
        let (x, y) =
            (HostRows::new(operands[0], x_ring), operands.get(1).map(|y| HostRows::new(y, ring)));
        update_rows(result, ring, |row, results| {
            let (channel, weights) = (ring.channels()[row.channel], &all_weights[row.channel]);
            let (xs, [x_factor, y_factor]) = (
                x.row(Row { channel: weights.source, ..row }),
                [weights.x, weights.y].map(|k| channel.prepared(k)),
            );
            for (i, result) in results.iter_mut().enumerate() {
                let x = match (form, i.wrapping_mul(factor) & (2 * n - 1)) {
                    _ if factor == 1 => xs[i],
                    (Form::Values, _) => {
                        xs[reversed(
                            ((2 * reversed(i, bits) + 1).wrapping_mul(factor) >> 1) & (n - 1),
                            bits,
                        )]
                    }
                    (Form::Coefficients, power) if power < n => xs[power],
                    (Form::Coefficients, power) => channel.modulus - xs[power - n],
                };
                *result = channel.mul_prepared(x, x_factor);
            }
            if let Some(y) = y {
                for (result, &y) in results.iter_mut().zip(&*y.row(row)) {
                    *result = channel.add(*result, channel.mul_prepared(y, y_factor));
                }
            }
        });
    }
}
