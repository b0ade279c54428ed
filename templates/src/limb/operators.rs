//! Operations on words, each with the range of its result.

use super::{Binary, Builder, Error, Op, Range, Unary, Width, Word};

/// The least 2^k - 1 that is `x` or more.
fn smear(x: u64) -> u64 {
    u64::MAX.checked_shr(x.leading_zeros()).unwrap_or(0)
}

/// The range of an arithmetic result, if it cannot wrap.
fn exact_range(op: Binary, x: Word, y: Word) -> Option<Range> {
    let (a, b) = (x.range, y.range);
    let range = match op {
        Binary::Add => Range { min: a.min.checked_add(b.min)?, max: a.max.checked_add(b.max)? },
        Binary::Sub => Range { min: a.min.checked_sub(b.max)?, max: a.max.checked_sub(b.min)? },
        Binary::Mul => Range { min: a.min.checked_mul(b.min)?, max: a.max.checked_mul(b.max)? },
        Binary::And => Range::up_to(a.max.min(b.max)),
        Binary::Or | Binary::Xor => {
            Range::up_to(smear(a.max | b.max).min(a.max.saturating_add(b.max)))
        }
        Binary::Min => Range { min: a.min.min(b.min), max: a.max.min(b.max) },
        Binary::Less => Range { min: (a.max < b.min).into(), max: (a.min < b.max).into() },
        Binary::Join => {
            return Some(Range { min: a.min | (b.min << 32), max: a.max | (b.max << 32) });
        }
    };
    (range.max <= x.width.max()).then_some(range)
}

impl Builder {
    /// x + y. Refused if it could overflow.
    pub fn add(&mut self, x: Word, y: Word) -> Word {
        self.checked("sum", Binary::Add, x, y)
    }

    /// x - y. Refused if it could be negative.
    pub fn sub(&mut self, x: Word, y: Word) -> Word {
        self.checked("difference", Binary::Sub, x, y)
    }

    /// x * y. Refused if it could overflow.
    pub fn mul(&mut self, x: Word, y: Word) -> Word {
        self.checked("product", Binary::Mul, x, y)
    }

    fn checked(&mut self, operation: &'static str, op: Binary, x: Word, y: Word) -> Word {
        if exact_range(op, x, y).is_none() {
            self.refuse(Error::Overflow {
                operation,
                left: x.range,
                right: y.range,
                width: x.width,
            });
        }
        self.wrapping(op, x, y)
    }

    /// Any operation, where wrapping is meant or cannot happen.
    pub fn wrapping(&mut self, op: Binary, x: Word, y: Word) -> Word {
        if x.width != y.width {
            self.refuse(Error::Malformed("the operands have different types"));
        }
        let width = match op {
            Binary::Less => Width::Bool,
            Binary::Join => Width::U64,
            _ => x.width,
        };
        let commutes = !matches!(op, Binary::Sub | Binary::Less | Binary::Join);
        let (x, y) = if commutes && x.constant().is_some() { (y, x) } else { (x, y) };
        match (op, x.constant(), y.constant()) {
            (_, Some(a), Some(b)) => return self.constant(width, op.apply(a, b, width)),
            (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, _, Some(0))
            | (Binary::Mul, _, Some(1)) => return x,
            (Binary::And, _, Some(mask)) if smear(x.max()) & !mask == 0 => return x,
            _ => {}
        }
        let range = exact_range(op, x, y).unwrap_or(Range::up_to(width.max()));
        if self.is_emulated(x) {
            return self.emulate(op, x, y, range);
        }
        self.push(Op::Binary(op, x.id, y.id), width, range)
    }

    /// An operation with a literal on the right.
    pub fn wrapping_with(&mut self, op: Binary, x: Word, literal: u64) -> Word {
        let y = self.constant(x.width, literal);
        self.wrapping(op, x, y)
    }

    /// The low `bits` bits of x, for 1 to 64 bits.
    pub fn low_bits(&mut self, x: Word, bits: u32) -> Word {
        self.wrapping_with(Binary::And, x, (u64::MAX >> (64 - bits)) & x.width.max())
    }

    /// x << distance, without the bits that leave the word.
    pub fn shift_left(&mut self, x: Word, distance: u32) -> Word {
        let fits = x.max() <= x.width.max() >> distance;
        let range = if fits {
            Range { min: x.range.min << distance, max: x.max() << distance }
        } else {
            Range::up_to((x.width.max() << distance) & x.width.max())
        };
        if distance == 0 { x } else { self.unary(Unary::ShiftLeft(distance), x, x.width, range) }
    }

    /// x >> distance.
    pub fn shift_right(&mut self, x: Word, distance: u32) -> Word {
        let range = Range { min: x.range.min >> distance, max: x.max() >> distance };
        if distance == 0 { x } else { self.unary(Unary::ShiftRight(distance), x, x.width, range) }
    }

    pub(super) fn unary(&mut self, op: Unary, x: Word, width: Width, range: Range) -> Word {
        if let Some(value) = x.constant() {
            return self.constant(width, op.apply(value, width));
        }
        if self.is_emulated(x) {
            self.refuse(Error::Malformed("the portable flavour cannot shift a u64"));
        }
        self.push(Op::Unary(op, x.id), width, range)
    }

    /// One of two words, without a branch.
    pub fn select(&mut self, condition: Word, if_true: Word, if_false: Word) -> Word {
        if let Some(known) = condition.constant() {
            return if known == 1 { if_true } else { if_false };
        }
        let (a, b) = (if_true.range, if_false.range);
        let range = Range { min: a.min.min(b.min), max: a.max.max(b.max) };
        if self.is_emulated(if_true) {
            return self.by_halves(if_true, if_false, range, |b, x, y| b.select(condition, x, y));
        }
        let op = Op::Select { condition: condition.id, if_true: if_true.id, if_false: if_false.id };
        self.push(op, if_true.width, range)
    }

    /// x - m if x >= m, else x.
    pub fn subtract_if_reached(&mut self, x: Word, m: u64) -> Word {
        if x.max() < m {
            return x;
        }
        // Below m the difference wraps to something greater than x.
        let difference = self.wrapping_with(Binary::Sub, x, m);
        let least = self.wrapping(Binary::Min, x, difference);
        self.at_most(least, (x.max() - m).max(m - 1))
    }

    /// x - y, plus m if that is negative. Refused unless y <= m.
    pub fn subtract_modulo(&mut self, x: Word, y: Word, m: u64) -> Word {
        if y.max() > m {
            let operation = "modular difference";
            self.refuse(Error::Overflow {
                operation,
                left: x.range,
                right: y.range,
                width: x.width,
            });
        }
        let borrow = self.wrapping(Binary::Less, x, y);
        let difference = self.wrapping(Binary::Sub, x, y);
        let (modulus, zero) = (self.constant(x.width, m), self.constant(x.width, 0));
        let correction = self.select(borrow, modulus, zero);
        let result = self.wrapping(Binary::Add, difference, correction);
        self.at_most(result, x.max().max(m - 1))
    }
}
