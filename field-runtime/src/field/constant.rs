//! Stored elements at compile time. Const evaluation cannot call a trait, so these only add, on arrays of one size.

use gpu_field_templates::modulus::MAX_BITS;

use super::words::Parameters;

/// Lowest first, with room for a carry.
type Integer = [u32; MAX_BITS as usize / 32 + 1];

/// Words of any kind as an [`Integer`].
#[repr(C)]
union Padded<W: Copy> {
    words: W,
    integer: Integer,
}

#[expect(unsafe_code, reason = "a generic const fn has no other way into its words")]
const fn widened<F: Parameters>(words: F::Words) -> Integer {
    let mut padded = Padded { integer: [0; _] };
    padded.words = words;
    // SAFETY: every byte was written, and words have no padding.
    unsafe { padded.integer }
}

#[expect(unsafe_code, reason = "as for `widened`")]
const fn narrowed<F: Parameters>(integer: Integer) -> F::Words {
    // SAFETY: words are no larger than an integer, and any bits are words.
    unsafe { Padded { integer }.words }
}

/// A sum modulo p, and whether it has ever been reduced.
#[derive(Clone, Copy)]
struct Sum(Integer, bool);

impl Sum {
    /// Both are below p.
    const fn plus<F: Parameters>(self, other: &Integer) -> Self {
        let (p, mut sum, mut difference) = (widened::<F>(F::MODULUS), self.0, self.0);
        let (mut index, mut carry, mut borrow) = (0, 0u64, 0i64);
        while index <= size_of::<F::Words>() / 4 {
            carry += sum[index] as u64 + other[index] as u64;
            borrow += carry as u32 as i64 - p[index] as i64;
            (sum[index], difference[index]) = (carry as u32, borrow as u32);
            (index, carry, borrow) = (index + 1, carry >> 32, borrow >> 32);
        }
        if borrow < 0 { Self(sum, self.1) } else { Self(difference, true) }
    }

    /// `radix` times this, and `digit` times `unit`. Both are at most 16.
    const fn then<F: Parameters>(self, radix: u32, digit: u32, unit: &Integer) -> Self {
        let (mut sum, mut bit) = (Self([0; _], self.1), 5);
        while bit > 0 {
            bit -= 1;
            sum = sum.plus::<F>(&sum.0);
            if (radix >> bit) & 1 == 1 {
                sum = sum.plus::<F>(&self.0);
            }
            if (digit >> bit) & 1 == 1 {
                sum = sum.plus::<F>(unit);
            }
        }
        sum
    }
}

pub(super) const fn from_u64<F: Parameters>(value: u64) -> F::Words {
    let (mut stored, mut shift) = (Sum([0; _], false), 64);
    while shift > 0 {
        shift -= 4;
        stored = stored.then::<F>(16, (value >> shift) as u32 % 16, &widened::<F>(F::ONE));
    }
    narrowed::<F>(stored.0)
}

pub(super) const fn parse<F: Parameters>(text: &str) -> F::Words {
    let (radix, mut digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        digits => (10, digits),
    };
    assert!(!digits.is_empty(), "the text has no digits");
    let (mut stored, mut integer, mut one) = (Sum([0; _], false), Sum([0; _], false), [0; _]);
    one[0] = 1;
    while let [first, rest @ ..] = digits {
        digits = rest;
        if *first != b'_' {
            let digit = (*first as char)
                .to_digit(radix)
                .expect("write decimal digits, or hexadecimal ones after `0x`");
            (stored, integer) = (
                stored.then::<F>(radix, digit, &widened::<F>(F::ONE)),
                integer.then::<F>(radix, digit, &one),
            );
        }
    }
    assert!(!integer.1, "the value is not below the modulus");
    narrowed::<F>(stored.0)
}
