//! Changes of basis, and rescaling.
//!
//! A conversion writes each integer as a sum of *digits* times fixed integers, and takes that sum modulo each new prime.
//! The exact one has Garner's mixed-radix digits of x + (Q - 1) / 2, which lies in 0..Q, so nothing is estimated. The fast one's
//! digit i is x * (Q / q_i)^-1 modulo q_i, and its integer Q / q_i.

use gpu_field_compute::{Buffer, Recorder, parameters};
use gpu_field_runtime::Result;
use gpu_field_runtime::algorithm::{Job, Storage};
use gpu_field_templates::kernel::divisor;
use rayon::prelude::*;

use crate::channel::Channel;
use crate::kernel::{Operation, dispatch, work};
use crate::linear::{Linear, Weights};
use crate::ring::mistake;
use crate::rows::{HostRows, Row, Run, runs, update_rows};
use crate::self_test::RingTest;
use crate::{Form, Polynomials, Ring};

/// The channels that a thread of `combine.wgsl` finds from one reading of the digits.
const GROUP_LEN: usize = 4;

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct DigitParameters {
        x_place: [u32; 2],
        len: u32,
        bits: u32,
        channel_count: u32,
        is_exact: bool,
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    struct CombineParameters {
        groups: [u32; 2],
        result_place: [u32; 2],
        len: u32,
        bits: u32,
        channel_count: u32,
        terms: u32,
        word_bits: u32,
    }
}

impl Polynomials {
    /// The polynomials with exactly the same coefficients, -Q/2 < x <= Q/2, modulo another ring's Q. It has the same n.
    pub fn convert(&self, ring: &Ring) -> Result<Self> {
        self.converted(ring, Method::Exact)
    }

    /// The usual fast conversion, which may add a multiple of Q. A coefficient 0 <= x < Q becomes x + u * Q, where u is
    /// from 0 up to one less than the count of Q's primes.
    pub fn convert_fast(&self, ring: &Ring) -> Result<Self> {
        self.converted(ring, Method::Fast)
    }

    /// Each coefficient divided by the last prime and rounded to the nearest, in the ring without that prime.
    pub fn rescale(&self) -> Result<Self> {
        match self.ring.channel_count() - 1 {
            0 => {
                Err(mistake(format_args!("the ring has one prime, so a rescale would leave none")))
            }
            kept => self.rescale_to(&self.ring.select(0..kept)?),
        }
    }

    /// The same for a ring that has any of this one's channels: it divides by the product of the others, and rounds once.
    pub fn rescale_to(&self, ring: &Ring) -> Result<Self> {
        let kept = self.ring.positions_of(ring)?;
        let dropped: Vec<usize> =
            (0..self.ring.channel_count()).filter(|index| !kept.contains(index)).collect();
        if dropped.is_empty() {
            return self.select_channels(kept);
        }
        // x less its remainder of least size is the nearest multiple.
        let remainder = self
            .select_channels(&dropped)?
            .into_form(Form::Coefficients)?
            .convert(ring)?
            .into_form(self.form)?;
        let weights = |(source, channel): (usize, &Channel)| {
            let inverse = channel.invert(
                channel.product(dropped.iter().map(|&index| self.ring.channels()[index].modulus)),
            );
            Weights { source, x: inverse, y: channel.modulus - inverse }
        };
        let weights = kept.into_iter().zip(ring.channels()).map(weights).collect();
        Linear { x: self, y: Some(&remainder), exponent: 1, ring, weights }.run(self.len())
    }

    fn converted(&self, ring: &Ring, method: Method) -> Result<Self> {
        self.ring.check_same_degree(ring)?;
        let conversion =
            Conversion { digits: Digits { ring: self.ring.clone(), method }, to: ring.clone() };
        let source = self.in_form(Form::Coefficients)?;
        let mut result = Self::unspecified(self.device(), ring, self.len(), Form::Coefficients)?;
        let job = Job {
            name: "a conversion of polynomials",
            inputs: &[&source.storage],
            record: &|recorder, result| conversion.record(recorder, &source.storage, &result[0]),
            host: &|source, result| conversion.on_host(source[0], &mut result[0]),
            spot_check: None,
        };
        job.run(
            &RingTest::Conversion { from: self.ring.width(), to: ring.width() },
            &mut result.storage,
        )?;
        result.into_form(self.form)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Method {
    Exact,
    Fast,
}

/// A constant plus a multiple of each digit, modulo one prime.
struct Sum {
    constant: u64,
    factors: Vec<u64>,
}

impl Sum {
    fn on_host<'a>(
        &self,
        channel: Channel,
        terms: impl Iterator<Item = &'a [u64]>,
        sums: &mut [u64],
    ) {
        sums.fill(self.constant);
        for (terms, &factor) in terms.zip(&self.factors).filter(|(_, factor)| **factor != 0) {
            let factor = channel.prepared(factor);
            sums.iter_mut().zip(terms).for_each(|(sum, &term)| {
                *sum = channel.add(*sum, channel.mul_prepared(term, factor))
            });
        }
    }
}

/// The first half of a conversion, and the key of its table.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Digits {
    ring: Ring,
    method: Method,
}

impl Digits {
    /// An integer from all of its digits, modulo any prime.
    fn integer(&self, channel: Channel) -> Sum {
        let moduli = self.ring.moduli();
        let (mut factors, mut product) = (Vec::new(), 1);
        for &modulus in &moduli {
            factors.push(product);
            product = channel.mul(product, modulus);
        }
        if self.method == Method::Exact {
            return Sum {
                constant: channel.mul(channel.sub(1, product), channel.modulus.div_ceil(2)),
                factors,
            };
        }
        factors.iter_mut().zip(&moduli).rev().fold(1, |later, (factor, &modulus)| {
            *factor = channel.mul(*factor, later);
            channel.mul(later, modulus)
        });
        Sum { constant: 0, factors }
    }

    /// Digit i from those before it and then from residue i. That is [`Digits::integer`] in its channel, solved for it.
    fn digit(&self, index: usize) -> Sum {
        let channel = self.ring.channels()[index];
        let Sum { constant, factors } = self.integer(channel);
        let inverse = channel.invert(factors[index]);
        let moved = |x| channel.mul(x, channel.modulus - inverse);
        Sum {
            constant: moved(constant),
            factors: factors[..index].iter().copied().map(moved).chain([inverse]).collect(),
        }
    }

    /// For each channel, its constant and then a factor for every channel.
    fn table(&self, recorder: &mut Recorder) -> Result<Buffer> {
        let row = |(index, channel): (usize, &Channel)| {
            let Sum { constant, mut factors } = self.digit(index);
            factors.resize(self.ring.channel_count(), 0);
            factors
                .iter_mut()
                .for_each(|factor| *factor = channel.prepared_for(self.ring.width(), *factor));
            [constant].into_iter().chain(factors)
        };
        recorder.table(self, |recorder| {
            upload(recorder, self.ring.channels().iter().enumerate().flat_map(row))
        })
    }
}

fn upload(recorder: &Recorder, entries: impl Iterator<Item = u64>) -> Result<Buffer> {
    Ok(recorder.gpu().upload(bytemuck::cast_slice(&entries.collect::<Vec<_>>()))?)
}

/// It is also the key of its second half's table.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Conversion {
    digits: Digits,
    to: Ring,
}

impl Conversion {
    /// For each new channel, its constant and then a factor for every 32-bit word of the digits.
    fn table(&self, recorder: &mut Recorder) -> Result<Buffer> {
        let (words, width) = (self.digits.ring.width().words(), self.to.width());
        let row = |&channel: &Channel| {
            let Sum { constant, factors } = self.digits.integer(channel);
            let by_word = factors.into_iter().flat_map(move |factor| {
                (0..words).map(move |word| channel.mul(factor, 1 << (32 * word)))
            });
            [constant]
                .into_iter()
                .chain(by_word.map(move |factor| channel.prepared_for(width, factor)))
        };
        recorder.table(self, |recorder| upload(recorder, self.to.channels().iter().flat_map(row)))
    }

    fn record(&self, recorder: &mut Recorder, source: &Storage, result: &Storage) -> Result<()> {
        let (from, to) = (&self.digits.ring, &self.to);
        let Some(longest) = runs(result, &[source]).next() else { return Ok(()) };
        let (digit_table, table) = (self.digits.table(recorder)?, self.table(recorder)?);
        let digits = recorder.gpu().allocate((longest.len() * from.polynomial_bytes()) as u64)?;
        let (count, groups, words) =
            (from.channel_count(), to.channel_count().div_ceil(GROUP_LEN), from.width().words());
        let is_exact = self.digits.method == Method::Exact;
        for run in runs(result, &[source]) {
            let (x, result, len) =
                (Run::new(source, from, &run), Run::new(result, to, &run), run.len() * from.n());
            let parameters = DigitParameters {
                x_place: x.place,
                len: len as u32,
                bits: from.bits(),
                channel_count: count as u32,
                is_exact,
            };
            dispatch(recorder, Operation::Digits, from, &parameters, len)?
                .bind("digits", &digits)
                .bind("xs", x.buffer)
                .bind("weights", &digit_table)
                .work(work(from, len * count, if is_exact { count } else { 1 }));
            let parameters = CombineParameters {
                groups: divisor(groups as u32),
                result_place: result.place,
                len: (len * groups) as u32,
                bits: to.bits(),
                channel_count: to.channel_count() as u32,
                terms: (count * words) as u32,
                word_bits: words.ilog2(),
            };
            dispatch(recorder, Operation::Combine, to, &parameters, len * groups / 2)?
                .bind("results", result.buffer)
                .bind("digits", &digits)
                .bind("weights", &table)
                .work(work(to, len * groups * GROUP_LEN, count * words));
        }
        Ok(())
    }

    fn on_host(&self, source: &Storage, result: &mut Storage) {
        let (from, rows) = (&self.digits.ring, HostRows::new(source, &self.digits.ring));
        let rules: Vec<Sum> =
            (0..from.channel_count()).map(|index| self.digits.digit(index)).collect();
        let digits_of = |polynomial| {
            let mut digits = vec![0; from.residues()];
            for (index, (rule, &channel)) in rules.iter().zip(from.channels()).enumerate() {
                let ((earlier, rest), residues) = (
                    digits.split_at_mut(index * from.n()),
                    rows.row(Row { polynomial, channel: index }),
                );
                rule.on_host(
                    channel,
                    earlier.chunks(from.n()).chain([&*residues]),
                    &mut rest[..from.n()],
                );
            }
            digits
        };
        let digits: Vec<Vec<u64>> = (0..source.len()).into_par_iter().map(digits_of).collect();
        let integers: Vec<Sum> =
            self.to.channels().iter().map(|&channel| self.digits.integer(channel)).collect();
        update_rows(result, &self.to, |row, residues| {
            integers[row.channel].on_host(
                self.to.channels()[row.channel],
                digits[row.polynomial].chunks(from.n()),
                residues,
            );
        });
    }
}
