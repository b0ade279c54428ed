//! A field's public names with no arithmetic, against which a user's text is checked.

use super::check::{check_text, parse};
use super::{NamedField, Source, WgslError, constants, lifts, pointers, with_deep_stack};
use crate::spec::{Flavour, MAX_DIMENSION, MAX_ELEMENT_BYTES};
use crate::wgsl::{Names, Skeleton};

const MAX_WORDS: usize = MAX_ELEMENT_BYTES / 4;

/// What the types of a field's functions depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Sizes {
    pub words: usize,
    pub dimension: usize,
    /// An extension's prime field, by its position among the fields.
    pub prime: Option<usize>,
}

impl Sizes {
    pub fn of(fields: &[NamedField]) -> Vec<Self> {
        let sizes = |NamedField { spec, .. }: &NamedField| Self {
            words: spec.words(),
            dimension: spec.dimension(),
            prime: fields
                .iter()
                .position(|other| spec.dimension() > 1 && other.spec == spec.prime()),
        };
        fields.iter().map(sizes).collect()
    }
}

/// Their text. An element is opaque, or an `alias` of a type.
pub(super) fn stand_ins(fields: &[&Names], sizes: &[Sizes], alias: Option<&str>) -> String {
    let stand_in = |(names, sizes): (&Names, &Sizes)| {
        let name = names.element();
        let element = match alias {
            Some(alias) => format!("alias {name} = {alias};"),
            // naga lets an index into a struct, so no number may be found that way.
            None => format!(
                "struct {name}Hidden {{ hidden: bool }} struct {name} {{ gpu_field_hidden: {name}Hidden }}"
            ),
        };
        let own = Skeleton::new(include_str!("../../wgsl/stand_in.wgsl"), names)
            .with("WORD_COUNT", sizes.words)
            .with("ELEMENT", element);
        let lifts = sizes.prime.map(|prime| {
            Skeleton::new(include_str!("../../wgsl/stand_in_lift.wgsl"), names)
                .with("PRIME", fields[prime].element())
                .with("DIMENSION", sizes.dimension)
                .render()
        });
        own.render() + &lifts.unwrap_or_default()
    };
    fields.iter().copied().zip(sizes).map(stand_in).collect()
}

/// The check at compile time, when a field is only a name: the text must be valid for some sizes of each.
pub fn check_for_any_fields(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    check_text(source, fields)?;
    let source = constants::hidden(source, &constants::find(source, fields)?);
    with_deep_stack(|| search(&source, fields))?
}

/// While the text is not valid, this tries other sizes, and keeps those that get further.
fn search(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    let attempt = |sizes: &[Sizes]| parse(&stand_ins(fields, sizes, None), source, Flavour::Wide);
    let is_lifted: Vec<bool> =
        fields.iter().map(|names| lifts::first_use(source, names).is_some()).collect();
    let primes: Vec<usize> = (0..fields.len()).filter(|&field| !is_lifted[field]).collect();
    let first_guess = |&is_lifted: &bool| Sizes {
        words: MAX_WORDS,
        dimension: MAX_DIMENSION,
        prime: primes.first().copied().filter(|_| is_lifted),
    };
    let mut sizes: Vec<Sizes> = is_lifted.iter().map(first_guess).collect();
    lifts::check(source, fields, &sizes)?;
    let mut furthest = match attempt(&sizes) {
        Ok(parsed) => return pointers::check(source, &parsed),
        Err(refusal) => refusal,
    };
    let has_words = fields.iter().any(|names| {
        let functions =
            ["load", "store", "to_canonical", "from_canonical"].map(|name| names.function(name));
        functions.iter().chain([&names.words()]).any(|name| source.text().contains(name))
    });
    loop {
        let start = sizes.clone();
        for candidate in neighbours(&start, if has_words { MAX_WORDS } else { 0 }, &primes) {
            match attempt(&candidate) {
                Ok(parsed) => return pointers::check(source, &parsed),
                Err(refusal) if refusal.progress() > furthest.progress() => {
                    (furthest, sizes) = (refusal, candidate);
                }
                Err(_) => {}
            }
        }
        if sizes == start {
            return Err(furthest.explained(source, fields, &sizes));
        }
    }
}

/// The sizes that differ from these in one field, or that have one count of words for all.
fn neighbours(sizes: &[Sizes], max_words: usize, primes: &[usize]) -> Vec<Vec<Sizes>> {
    let with = |field: usize, own: Sizes| [&sizes[..field], &[own], &sizes[field + 1..]].concat();
    let mut neighbours = Vec::new();
    for (field, &own) in sizes.iter().enumerate().filter(|(_, own)| own.prime.is_some()) {
        for dimension in 2..=MAX_DIMENSION {
            neighbours.extend(
                primes
                    .iter()
                    .map(|&prime| with(field, Sizes { dimension, prime: Some(prime), ..own })),
            );
        }
    }
    for words in 1..=max_words {
        neighbours.extend(
            sizes.iter().enumerate().map(|(field, &own)| with(field, Sizes { words, ..own })),
        );
        neighbours.extend(
            (sizes.len() > 1).then(|| sizes.iter().map(|&own| Sizes { words, ..own }).collect()),
        );
    }
    neighbours
}
