//! Reads an element's integer from text.

use gpu_field_templates::modulus::MAX_BITS;
use num_bigint::BigUint;

use crate::{Error, Result};

/// How much of a bad text its error repeats.
const QUOTED_CHARS: usize = 80;

/// The integer, or `None` if it is negative or too long for any field.
pub(super) fn parse(text: &str) -> Result<Option<BigUint>> {
    let trimmed = text.trim_start_matches('\u{feff}').trim();
    let unsigned = trimmed.strip_prefix(['+', '-']).unwrap_or(trimmed);
    let hexadecimal = unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X"));
    let (radix, digits) = hexadecimal.map_or((10, unsigned), |digits| (16, digits));
    let values =
        digits.chars().filter(|&c| c != '_').map(|c| c.to_digit(radix).map(|digit| digit as u8));
    let Some(mut values) = values.collect::<Option<Vec<u8>>>().filter(|values| !values.is_empty())
    else {
        return Err(Error::NotANumber { text: text.chars().take(QUOTED_CHARS).collect() });
    };
    values.drain(..values.iter().take_while(|&&digit| digit == 0).count());
    let is_negative = trimmed.starts_with('-') && !values.is_empty();
    Ok(if is_negative || values.len() as u64 > MAX_BITS {
        None
    } else {
        BigUint::from_radix_be(&values, radix)
    })
}
