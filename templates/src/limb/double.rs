//! 64-bit words. In the portable flavour each is a pair of halves that is never joined in the text.

use super::{Binary, Builder, Error, Op, Range, Unary, Width, Word};
use crate::spec::Flavour;

impl Builder {
    /// A `u32` as a `u64`.
    pub fn widen(&mut self, x: Word) -> Word {
        let zero = self.u32(0);
        self.join(x, zero)
    }

    /// low + high * 2^32.
    pub fn join(&mut self, low: Word, high: Word) -> Word {
        match (self.op(low), self.op(high)) {
            (&Op::Unary(Unary::Low, x), &Op::Unary(Unary::High, y)) if x == y => self.word(x),
            (_, Op::Constant(0)) => self.unary(Unary::Widen, low, Width::U64, low.range),
            _ => self.wrapping(Binary::Join, low, high),
        }
    }

    /// x modulo 2^32, as a `u32`.
    pub fn low(&mut self, x: Word) -> Word {
        let range = if Range::U32.covers(x.range) { x.range } else { Range::U32 };
        match *self.op(x) {
            _ if x.width == Width::U32 => x,
            Op::Binary(Binary::Join, low, _) | Op::Unary(Unary::Widen, low) => {
                self.at_most(self.word(low), range.max)
            }
            _ => self.unary(Unary::Low, x, Width::U32, range),
        }
    }

    /// x / 2^32, as a `u32`.
    pub fn high(&mut self, x: Word) -> Word {
        let range = Range { min: x.range.min >> 32, max: x.max() >> 32 };
        match *self.op(x) {
            _ if range.max == 0 => self.u32(0),
            Op::Binary(Binary::Join, _, high) => self.at_most(self.word(high), range.max),
            _ => self.unary(Unary::High, x, Width::U32, range),
        }
    }

    /// The `u64` product of two `u32`.
    pub fn mul_wide(&mut self, x: Word, y: Word) -> Word {
        if self.flavour() == Flavour::Wide {
            let (x, y) = (self.widen(x), self.widen(y));
            return self.mul(x, y);
        }
        let [x0, y0] = [x, y].map(|word| self.low_bits(word, 16));
        let [x1, y1] = [x, y].map(|word| self.shift_right(word, 16));
        let [lowest, left, right, highest] =
            [[x0, y0], [x1, y0], [x0, y1], [x1, y1]].map(|[a, b]| self.mul(a, b));
        let carry = self.shift_right(lowest, 16);
        let left = self.add(left, carry);
        let middle = self.low_bits(left, 16);
        let right = self.add(right, middle);
        let high = [left, right].into_iter().fold(highest, |sum, part| {
            let carry = self.shift_right(part, 16);
            self.add(sum, carry)
        });
        let low = self.wrapping(Binary::Mul, x, y);
        let product = self.join(low, high);
        self.at_most(product, x.max() * y.max())
    }

    /// x - y as a `u64` in two's complement, which GPUs multiply as cheaply as a `u32`.
    /// Refused unless the difference fits an `i32`.
    pub fn signed_difference(&mut self, x: Word, y: Word) -> Word {
        if x.max().max(y.max()) > i32::MAX as u64 {
            let (operation, width) = ("signed difference", x.width);
            self.refuse(Error::Overflow { operation, left: x.range, right: y.range, width });
        }
        let difference = self.wrapping(Binary::Sub, x, y);
        self.sign_extend(difference)
    }

    /// An `i32` as an `i64`, both in two's complement.
    pub fn sign_extend(&mut self, x: Word) -> Word {
        if self.flavour() == Flavour::Wide {
            return self.unary(Unary::SignExtend, x, Width::U64, Range::up_to(u64::MAX));
        }
        let (zero, sign) = (self.u32(0), self.shift_right(x, 31));
        let high = self.wrapping(Binary::Sub, zero, sign);
        self.join(x, high)
    }

    pub(super) fn is_emulated(&self, x: Word) -> bool {
        x.width == Width::U64 && self.flavour() == Flavour::Portable
    }

    pub(super) fn by_halves(
        &mut self,
        x: Word,
        y: Word,
        range: Range,
        mut each: impl FnMut(&mut Self, Word, Word) -> Word,
    ) -> Word {
        let [low, high] = [Self::low, Self::high].map(|half| {
            let (x, y) = (half(self, x), half(self, y));
            each(self, x, y)
        });
        let joined = self.join(low, high);
        self.at_most(joined, range.max)
    }

    pub(super) fn emulate(&mut self, op: Binary, x: Word, y: Word, range: Range) -> Word {
        let [x0, y0] = [x, y].map(|word| self.low(word));
        let [x1, y1] = [x, y].map(|word| self.high(word));
        match op {
            Binary::Add | Binary::Sub => {
                let low = self.wrapping(op, x0, y0);
                let wrapped = match op {
                    Binary::Add => self.wrapping(Binary::Less, low, x0),
                    _ => self.wrapping(Binary::Less, x0, y0),
                };
                let (one, zero) = (self.u32(1), self.u32(0));
                let carry = self.select(wrapped, one, zero);
                let high = self.wrapping(op, x1, y1);
                let high = self.wrapping(op, high, carry);
                let joined = self.join(low, high);
                self.at_most(joined, range.max)
            }
            Binary::Less => {
                let differences = self.wrapping(Binary::Xor, x1, y1);
                let tied = self.wrapping_with(Binary::Less, differences, 1);
                let (by_low, by_high) = (self.wrapping(op, x0, y0), self.wrapping(op, x1, y1));
                self.select(tied, by_low, by_high)
            }
            Binary::Min => {
                let less = self.wrapping(Binary::Less, x, y);
                let least = self.select(less, x, y);
                self.at_most(least, range.max)
            }
            Binary::And | Binary::Or | Binary::Xor => {
                self.by_halves(x, y, range, |b, x, y| b.wrapping(op, x, y))
            }
            Binary::Mul | Binary::Join => {
                self.refuse(Error::Malformed(
                    "the portable flavour cannot multiply or join two u64",
                ));
                x
            }
        }
    }
}
