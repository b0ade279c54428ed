//! The fields' functions, as a user's text gets them.

use super::stand_ins::Sizes;
use super::{Fault, NamedField, WgslError, lifts};
use crate::kernel::{field, skeleton};
use crate::spec::Flavour;

pub(super) fn library(fields: &[NamedField], flavour: Flavour) -> Result<String, WgslError> {
    let text = |(field, sizes): (&NamedField, Sizes)| {
        Ok(guarded(field, flavour)?
            + &sizes
                .prime
                .map(|prime| lifts::text(field, &fields[prime].names))
                .unwrap_or_default())
    };
    fields.iter().zip(Sizes::of(fields)).map(text).collect()
}

/// A field's text, with a `load` that refuses words of p or more.
fn guarded(NamedField { spec, names }: &NamedField, flavour: Flavour) -> Result<String, WgslError> {
    let load = format!("fn {}", names.function("load"));
    let arithmetic = field::text(spec, flavour, names).map_err(WgslError::new)?;
    let modulus = spec.split(spec.modulus());
    let comparisons = (0..spec.words()).map(|index| {
        let (place, word) = (index % modulus.len(), format!("words[{index}]"));
        let digit = format!("{:#x}u", modulus[place]);
        let mut line = match place {
            0 => format!("    is_below = {word} < {digit};"),
            _ => format!("    is_below = select(({word} < {digit}), is_below, {word} == {digit});"),
        };
        if place + 1 == modulus.len() {
            line += "\n    is_reduced &= is_below;";
        }
        line
    });
    let guard = skeleton(include_str!("../../wgsl/guard.wgsl"), names)
        .with("COMPARISONS", comparisons.collect::<Vec<_>>().join("\n"))
        .with("UNREDUCED_LOAD", Fault::UnreducedLoad.literal());
    Ok(arithmetic.replacen(&format!("{load}("), &format!("{load}_unchecked("), 1) + &guard.render())
}
