//! The kernels of a residue number system. Its moduli are parameters, so no text depends on them.

use super::{MAX_PARAMETER_WORDS, division, skeleton};
use crate::arith::barrett::{Barrett, product_plus};
use crate::limb::{self, Builder, Shape, Signature, Slot, Word};
use crate::spec::Flavour;
use crate::wgsl::{self, Names};

/// The most words in any kernel's parameters before the channels.
const HEADER_WORDS: usize = 8;

/// The type of a residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// `u32`.
    Narrow = 1,
    /// `u64`.
    Wide = 2,
}

impl Width {
    /// The `u32` words in one residue.
    pub fn words(self) -> usize {
        self as usize
    }

    /// The most channels in one dispatch's parameters.
    pub fn max_channels(self) -> usize {
        (MAX_PARAMETER_WORDS - HEADER_WORDS) / (4 * self.words())
    }
}

/// An operation on each residue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the rest are named after their operations")]
pub enum Operation {
    Add,
    Sub,
    Mul,
    Neg,
    /// The product with the channel's constant.
    Scale,
}

/// A module whose skeleton in `wgsl/` describes its parameters and bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// `rns_elementwise.wgsl`, from the buffers that it reads.
    Apply(Operation),
    /// The same, with the results as the first operand.
    Assign(Operation),
    /// `rns_sum.wgsl`.
    Sum,
    /// `rns_horner.wgsl`.
    Horner,
    /// `rns_digits.wgsl`.
    Digits,
    /// `rns_words.wgsl`.
    Words,
}

/// One channel in the parameters.
#[derive(Clone, Copy, Debug)]
pub struct Channel {
    /// From 2 up.
    pub modulus: u64,
    /// (2^128 - 1) / `modulus`.
    pub reciprocal: u128,
    /// Below the modulus.
    pub constant: u64,
}

impl Channel {
    /// Its words in the parameters.
    pub fn words(self, width: Width) -> impl Iterator<Item = u32> {
        let (Self { modulus, reciprocal, constant }, n) = (self, width.words());
        let members =
            [(modulus.into(), n), (reciprocal >> (128 - 64 * n), 2 * n), (constant.into(), n)];
        members.into_iter().flat_map(|(x, len)| (0..len).map(move |word| (x >> (32 * word)) as u32))
    }
}

/// A [`Channel`] in limb code.
struct Constants<'a> {
    barrett: Barrett<'a>,
    constant: &'a [Word],
}

impl<'a> Constants<'a> {
    fn of(words: &'a [Word]) -> Self {
        let n = words.len() / 4;
        Self {
            barrett: Barrett { modulus: &words[..n], reciprocal: &words[n..3 * n] },
            constant: &words[3 * n..],
        }
    }
}

impl Operation {
    fn operands(self) -> usize {
        if matches!(self, Self::Neg | Self::Scale) { 1 } else { 2 }
    }

    fn lower(self, b: &mut Builder, operands: &[&[Word]], channel: &[Word]) -> Vec<Word> {
        let (Constants { barrett, constant }, x) = (Constants::of(channel), operands[0]);
        let zero = &vec![b.u32(0); x.len()];
        match self {
            Self::Add => barrett.add(b, x, operands[1]),
            Self::Sub => barrett.sub(b, x, operands[1]),
            Self::Mul => barrett.mul_add(b, x, operands[1], zero),
            Self::Neg => barrett.sub(b, zero, x),
            Self::Scale => barrett.mul_add(b, x, constant, zero),
        }
    }
}

impl Kernel {
    /// Its limb code.
    pub fn functions(self, width: Width, flavour: Flavour) -> Result<limb::Module, limb::Error> {
        let (n, mut b) = (width.words(), Builder::new(flavour));
        let channel = Slot::words("channel", Shape::Vectors(4), 4 * n);
        let signature =
            |name: &str, summary: &str, operands: usize, operand: Slot, channel: Option<&Slot>| {
                let named = ["x", "y", "z"].map(|name| Slot { name, ..operand.clone() });
                let parameters = named[..operands].iter().chain(channel).cloned().collect();
                Signature {
                    name: name.to_owned(),
                    summary: summary.to_owned(),
                    parameters,
                    result: operand.shape,
                }
            };
        if let Self::Apply(operation) | Self::Assign(operation) = self {
            let (count, packet) = (operation.operands(), Slot::words("", Shape::Vectors(4), 4));
            let summary = format!("{operation:?}, on each residue of a vector.");
            b.function(
                signature("operation", &summary, count, packet, Some(&channel)),
                |b, words| {
                    let each = (0..4).step_by(n).flat_map(|start| {
                        let operands: Vec<&[Word]> =
                            words[..count].iter().map(|x| &x[start..][..n]).collect();
                        operation.lower(b, &operands, &words[count])
                    });
                    each.collect()
                },
            );
            return b.finish();
        }
        let residue = Slot::words("", Shape::Array, n);
        let modular = |name, summary, operands| {
            signature(name, summary, operands, residue.clone(), Some(&channel))
        };
        b.function(modular("modulus", "The channel's modulus.", 0), |_, w| {
            Constants::of(&w[0]).barrett.modulus.to_vec()
        });
        b.function(modular("constant", "The channel's constant.", 0), |_, w| {
            Constants::of(&w[0]).constant.to_vec()
        });
        b.function(modular("add", "x + y.", 2), |b, w| {
            Constants::of(&w[2]).barrett.add(b, &w[0], &w[1])
        });
        b.function(modular("sub", "x - y.", 2), |b, w| {
            Constants::of(&w[2]).barrett.sub(b, &w[0], &w[1])
        });
        b.function(modular("mul_add", "x * y + z, where only x must be reduced.", 3), |b, w| {
            Constants::of(&w[3]).barrett.mul_add(b, &w[0], &w[1], &w[2])
        });
        for (name, start) in [("low_half", 0), ("high_half", n)] {
            let signature =
                signature(name, "One half of the integer x * y + z.", 3, residue.clone(), None);
            b.function(signature, |b, w| {
                product_plus(b, &w[0], &w[1], &w[2])[start..][..n].to_vec()
            });
        }
        b.finish()
    }

    /// Its text.
    pub fn module(self, width: Width, flavour: Flavour) -> Result<String, limb::Error> {
        let (names, elementwise) =
            (&Names::default(), include_str!("../../wgsl/rns_elementwise.wgsl"));
        let operands =
            |operation: Operation, sources: [&str; 2]| sources[..operation.operands()].join(", ");
        let entry = match self {
            Self::Apply(op) => skeleton(elementwise, names)
                .with("OPERANDS", operands(op, ["first[i]", "second[i]"])),
            Self::Assign(op) => skeleton(elementwise, names)
                .with("OPERANDS", operands(op, ["results[i]", "first[i]"])),
            Self::Sum => skeleton(include_str!("../../wgsl/rns_sum.wgsl"), names),
            Self::Horner => skeleton(include_str!("../../wgsl/rns_horner.wgsl"), names),
            Self::Digits => skeleton(include_str!("../../wgsl/rns_digits.wgsl"), names),
            Self::Words => skeleton(include_str!("../../wgsl/rns_words.wgsl"), names),
        };
        let shared = skeleton(include_str!("../../wgsl/rns.wgsl"), names)
            .with("WORD_COUNT", width.words())
            .with("FUNCTIONS", wgsl::print(&self.functions(width, flavour)?, ..));
        let entry =
            entry.with("WORD_COUNT", width.words()).with("CHANNEL_COUNT", width.max_channels());
        Ok([shared.render(), entry.render(), division()].concat())
    }
}
