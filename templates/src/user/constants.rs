//! `fp_constant(123)`: an element of any size as a constant expression.
//!
//! WGSL has no such integers. naga checks the text without them, where the name is a constructor.

use std::ops::Range;

use num_bigint::{BigInt, BigUint, Sign};

use super::source::Edit;
use super::syntax::{Lexeme, lexemes};
use super::{NamedField, Source, WgslError};
use crate::kernel::field;
use crate::limb::{Shape, interpret};
use crate::modulus::MAX_BITS;
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{Names, construct};

pub(super) struct Constant {
    /// A position among the fields.
    field: usize,
    name: Range<usize>,
    arguments: Range<usize>,
    coordinates: Vec<BigInt>,
}

fn integer(lexemes: &[Lexeme]) -> Option<BigInt> {
    let (sign, literal) = match lexemes {
        [literal] => (Sign::Plus, literal),
        [minus, literal] if minus.text == "-" => (Sign::Minus, literal),
        _ => return None,
    };
    let text = literal.text.to_ascii_lowercase();
    let text = text.strip_suffix('u').unwrap_or(&text);
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    // Parsing takes quadratic time.
    (digits.len() as u64 <= MAX_BITS)
        .then(|| BigUint::parse_bytes(digits.as_bytes(), radix))?
        .map(|x| BigInt::from_biguint(sign, x))
}

pub(super) fn find(source: &Source, fields: &[&Names]) -> Result<Vec<Constant>, WgslError> {
    let (lexemes, names) = (
        lexemes(source.text()),
        fields.iter().map(|names| names.function("constant")).collect::<Vec<_>>(),
    );
    let constant = |field, name: Lexeme, after: &[Lexeme]| {
        let [open, inside @ .., close] =
            after.split_inclusive(|lexeme| lexeme.text == ")").next()?
        else {
            return None;
        };
        let items = inside
            .split_last()
            .filter(|(last, _)| last.text == ",")
            .map_or(inside, |(_, items)| items);
        let coordinates =
            items.split(|lexeme| lexeme.text == ",").map(integer).collect::<Option<_>>()?;
        (open.text == "(" && close.text == ")").then(|| Constant {
            field,
            name: name.offset..name.end(),
            arguments: open.end()..close.offset,
            coordinates,
        })
    };
    let uses = lexemes.iter().enumerate().filter_map(|(index, name)| {
        Some((index, names.iter().position(|known| known == name.text)?))
    });
    uses.map(|(index, field)| {
        let name = lexemes[index];
        constant(field, name, &lexemes[index + 1..]).ok_or_else(|| {
            source.error_at(name.offset, format_args!("`{}` takes an integer in decimal or hexadecimal digits, or one for each coordinate", name.text))
        })
    })
    .collect()
}

/// The text as naga can read it.
pub(super) fn hidden(source: &Source, constants: &[Constant]) -> Source {
    source.blanked(constants.iter().map(|constant| constant.arguments.clone()))
}

impl Constant {
    /// An error is the rest of a sentence about it.
    fn stored(&self, spec: &FieldSpec) -> Result<Vec<u32>, String> {
        let (p, given) = (spec.modulus(), self.coordinates.len());
        if given > spec.dimension() {
            return Err(format!("has {given} coordinates, and its field has {}", spec.dimension()));
        }
        let mut words = Vec::new();
        for x in &self.coordinates {
            if x.magnitude() >= p {
                return Err(format!("is not below the modulus {p}"));
            }
            words.extend(spec.split(&spec.to_stored(&if x.sign() == Sign::Minus {
                p - x.magnitude()
            } else {
                x.magnitude().clone()
            })));
        }
        words.resize(spec.words(), 0);
        Ok(words)
    }
}

/// Gives each its limbs, in the [`hidden`] text. No line moves.
pub(super) fn edits(
    source: &Source,
    constants: &[Constant],
    fields: &[NamedField],
    flavour: Flavour,
) -> Result<Vec<Edit>, WgslError> {
    let mut edits = Vec::new();
    for (index, NamedField { spec, names }) in fields
        .iter()
        .enumerate()
        .filter(|&(index, _)| constants.iter().any(|constant| constant.field == index))
    {
        let module = field::functions(spec, flavour, names).map_err(WgslError::new)?;
        let load = module.find(&names.function("load")).expect("a field has a `load`");
        for constant in constants.iter().filter(|constant| constant.field == index) {
            let words = constant.stored(spec).map_err(|problem| {
                source.error_at(constant.name.start, format_args!("this constant {problem}"))
            })?;
            let limbs: Vec<String> = interpret(&module, load, &[&words])
                .map_err(WgslError::new)?
                .iter()
                .map(|limb| format!("{limb}u"))
                .collect();
            edits.push(Edit { bytes: constant.name.clone(), text: names.element().to_owned() });
            edits.push(Edit::insertion(
                constant.arguments.start,
                construct(&Shape::Array, &limbs).replace('\n', ""),
            ));
        }
    }
    Ok(edits)
}
