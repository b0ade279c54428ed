//! Has naga check a user's text, after the text that declares its fields.

use std::error::Error;

use naga::{Module, Span};

use super::{Source, WgslError, rules};

use crate::spec::{Flavour, MAX_ELEMENT_BYTES};
use crate::validate::validator;
use crate::wgsl::{Names, Skeleton};

/// How far naga got. Later is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Parsing(Option<usize>),
    Validating(Option<usize>),
}

pub(super) struct Refusal {
    progress: Progress,
    message: String,
}

impl Refusal {
    pub fn located(self, source: &Source) -> WgslError {
        match self.progress {
            Progress::Parsing(Some(offset)) | Progress::Validating(Some(offset)) => {
                source.error_at(offset, self.message)
            }
            _ => WgslError::new(self.message),
        }
    }
}

/// The module of `prelude` and then the user's text, which comes last so that an open bracket or
/// comment in it swallows nothing.
pub(super) fn parse(prelude: &str, source: &Source, flavour: Flavour) -> Result<Module, Refusal> {
    let offset = |span: Span| span.to_range()?.start.checked_sub(prelude.len());
    let module =
        naga::front::wgsl::parse_str(&[prelude, source.text()].concat()).map_err(|error| {
            let message = [error.message()].into_iter().chain(error.notes()).collect::<Vec<_>>();
            Refusal {
                progress: Progress::Parsing(error.labels().find_map(|(span, _)| offset(span))),
                message: message.join("; "),
            }
        })?;
    validator(flavour).validate(&module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&e| e.source());
        Refusal {
            // The spans narrow from the function to the expression.
            progress: Progress::Validating(
                error.spans().filter_map(|&(span, _)| offset(span)).last(),
            ),
            message: causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
        }
    })?;
    Ok(module)
}

/// The public names of fields with these counts of words.
pub(super) fn stand_ins(fields: &[&Names], words: &[usize]) -> String {
    let stand_in = |(names, words)| {
        Skeleton::new(include_str!("../../wgsl/stand_in.wgsl"), names)
            .with("WORD_COUNT", words)
            .render()
    };
    fields.iter().copied().zip(words).map(stand_in).collect()
}

/// Refuses names that two fields would share, and text that breaks the rules.
pub(super) fn check_names(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    for (index, names) in fields.iter().enumerate() {
        if fields[..index].iter().any(|earlier| earlier.prefix() == names.prefix()) {
            let name = names.element();
            return Err(WgslError::new(format_args!(
                "two fields are named `{name}`; give each its own name"
            )));
        }
    }
    rules::check(source, fields)
}

/// The check at compile time, when a field is only a name: the text must be valid for some count of
/// words in each. While it is not, this tries other counts, and keeps those that get further.
pub fn check_for_any_fields(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    const MAX_WORDS: usize = MAX_ELEMENT_BYTES / 4;
    check_names(source, fields)?;
    let attempt = |words: &[usize]| parse(&stand_ins(fields, words), source, Flavour::Wide).err();
    let mut words = vec![MAX_WORDS; fields.len()];
    let Some(mut furthest) = attempt(&words) else { return Ok(()) };
    loop {
        let start = words.clone();
        let candidates = (1..=MAX_WORDS).flat_map(|count| {
            let one_changed = (0..start.len()).map(|field| {
                let mut words = start.clone();
                words[field] = count;
                words
            });
            let all_changed = (start.len() > 1).then(|| vec![count; start.len()]);
            one_changed.chain(all_changed).collect::<Vec<_>>()
        });
        for candidate in candidates {
            let Some(refusal) = attempt(&candidate) else { return Ok(()) };
            if refusal.progress > furthest.progress {
                (furthest, words) = (refusal, candidate);
            }
        }
        if words == start {
            return Err(furthest.located(source));
        }
    }
}
