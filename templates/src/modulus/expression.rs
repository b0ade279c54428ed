//! Evaluates an integer expression, within limits that keep any input quick.

use num_bigint::BigInt;

use super::MAX_BITS;
use super::token::{Spelled, Token, tokenize};

/// Leaves room for a modulus that is written as a quotient or a difference.
const MAX_INTERMEDIATE_BITS: u64 = 4 * MAX_BITS;
const MAX_DEPTH: usize = 64;
const MAX_TEXT_BYTES: usize = 16 << 10;

/// Why some text is not an integer expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message is its variant's description")]
pub enum ParseError {
    #[error("unexpected character {0:?}; write integers joined by + - * / ^ << >> and brackets")]
    Character(char),
    #[error("`{0}` has hexadecimal letters but no prefix; write `0x{0}`")]
    HexWithoutPrefix(String),
    #[error(
        "`{0}` is a name, and a constant's value cannot be seen from here; write the number itself"
    )]
    Name(String),
    #[error(
        "`{0}` is not a number; write decimal digits, or hexadecimal ones after `0x`, and `*` for a product"
    )]
    Digits(String),
    #[error(
        "the commas in `{0}` do not separate thousands; write one number, grouped with `_` or spaces"
    )]
    Comma(String),
    #[error("expected a number {0}; write an expression such as `15 * 2^27 + 1`")]
    ExpectedNumber(String),
    #[error("expected an operator before `{0}`; write `*` for a product")]
    ExpectedOperator(String),
    #[error("a bracket is left open; write `{0}` to close it")]
    Unclosed(char),
    #[error("`{0}` closes no bracket; remove it")]
    Unopened(char),
    #[error(
        "a shift beside `+` or `-` reads two ways; write parentheses: `(1 << 31) - 1` or `1 << (31 - 1)`"
    )]
    AmbiguousShift,
    #[error("an exponent or a shift is negative; write one of 0 or more")]
    NegativeExponent,
    #[error("a division has a remainder or is by zero; write only exact quotients")]
    InexactDivision,
    #[error(
        "a value in the expression has over {MAX_INTERMEDIATE_BITS} bits; write a number of at most {MAX_BITS} bits"
    )]
    TooLarge,
    #[error(
        "the expression is over {MAX_TEXT_BYTES} bytes long or {MAX_DEPTH} levels deep; write its value instead"
    )]
    TooLong,
}

/// The value of `text`. `^` is a power, which binds tightest and to the right.
pub fn evaluate(text: &str) -> Result<BigInt, ParseError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ParseError::TooLong);
    }
    let tokens = tokenize(text)?;
    let mut parser = Parser { rest: &tokens, depth: 0 };
    let value = parser.shifts()?;
    parser.close(None)?;
    Ok(value)
}

struct Parser<'a> {
    rest: &'a [Spelled<'a>],
    depth: usize,
}

struct Sum {
    value: BigInt,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, wanted: &[Token]) -> Option<&'a Token> {
        let next = self.rest.first().filter(|next| wanted.contains(&next.token))?;
        self.rest = &self.rest[1..];
        Some(&next.token)
    }

    fn close(&mut self, bracket: Option<char>) -> Result<(), ParseError> {
        match (self.rest.split_off_first(), bracket) {
            (None, None) => Ok(()),
            (Some(Spelled { token: Token::Close(found), .. }), Some(wanted))
                if *found == wanted =>
            {
                Ok(())
            }
            (Some(Spelled { token: Token::Close(found), .. }), None) => {
                Err(ParseError::Unopened(*found))
            }
            (Some(Spelled { token: Token::Close(_), .. }) | None, Some(wanted)) => {
                Err(ParseError::Unclosed(wanted))
            }
            (Some(other), _) => Err(ParseError::ExpectedOperator(other.text.to_owned())),
        }
    }

    fn shifts(&mut self) -> Result<BigInt, ParseError> {
        let Sum { mut value, terms } = self.sum()?;
        while let Some(operator) = self.take(&[Token::ShiftLeft, Token::ShiftRight]) {
            let distance = self.sum()?;
            if terms > 1 || distance.terms > 1 {
                return Err(ParseError::AmbiguousShift);
            }
            let distance = exponent(&distance.value)?;
            value = bounded(if *operator == Token::ShiftLeft {
                value << distance
            } else {
                value >> distance
            })?;
        }
        Ok(value)
    }

    fn sum(&mut self) -> Result<Sum, ParseError> {
        let mut sum = Sum { value: self.product()?, terms: 1 };
        while let Some(operator) = self.take(&[Token::Plus, Token::Minus]) {
            let term = self.product()?;
            sum.value += if *operator == Token::Plus { term } else { -term };
            sum.terms += 1;
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<BigInt, ParseError> {
        let mut value = self.signed_power()?;
        while let Some(operator) = self.take(&[Token::Times, Token::Divide]) {
            let operand = self.signed_power()?;
            value = match operator {
                Token::Times => bounded(value * operand)?,
                _ if operand != BigInt::ZERO && &value % &operand == BigInt::ZERO => {
                    value / operand
                }
                _ => return Err(ParseError::InexactDivision),
            };
        }
        Ok(value)
    }

    /// Every recursion passes through here, so this is where depth is counted.
    fn signed_power(&mut self) -> Result<BigInt, ParseError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(ParseError::TooLong);
        }
        let value = match self.take(&[Token::Plus, Token::Minus]) {
            Some(Token::Minus) => -self.signed_power()?,
            Some(_) => self.signed_power()?,
            None => self.power()?,
        };
        self.depth -= 1;
        Ok(value)
    }

    fn power(&mut self) -> Result<BigInt, ParseError> {
        let base = self.atom()?;
        if self.take(&[Token::Power]).is_none() {
            return Ok(base);
        }
        let exponent = exponent(&self.signed_power()?)?;
        if base.bits().saturating_sub(1) * u64::from(exponent) > MAX_INTERMEDIATE_BITS {
            return Err(ParseError::TooLarge);
        }
        bounded(base.pow(exponent))
    }

    fn atom(&mut self) -> Result<BigInt, ParseError> {
        match self.rest.split_off_first() {
            Some(Spelled { token: Token::Number(value), .. }) => bounded(value.clone()),
            Some(Spelled { token: Token::Open(bracket), .. }) => {
                let value = self.shifts()?;
                self.close(Some(*bracket))?;
                Ok(value)
            }
            Some(other) => Err(ParseError::ExpectedNumber(format!("before `{}`", other.text))),
            None => Err(ParseError::ExpectedNumber("where the text ends".to_owned())),
        }
    }
}

fn exponent(value: &BigInt) -> Result<u32, ParseError> {
    match u32::try_from(value) {
        Ok(exponent) if u64::from(exponent) <= MAX_INTERMEDIATE_BITS => Ok(exponent),
        _ if *value < BigInt::ZERO => Err(ParseError::NegativeExponent),
        _ => Err(ParseError::TooLarge),
    }
}

fn bounded(value: BigInt) -> Result<BigInt, ParseError> {
    if value.bits() > MAX_INTERMEDIATE_BITS { Err(ParseError::TooLarge) } else { Ok(value) }
}
