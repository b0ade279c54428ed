//! Has naga check a user's text, after the text that declares its fields.

use naga::valid::ModuleInfo;
use naga::{Block, Module, Span, Statement};

use super::diagnosis::Refusal;
use super::source::Frame;
use super::syntax::lexemes;
use super::{Source, WgslError, limits, operators, rules, with_deep_stack};
use crate::spec::{Flavour, MAX_ELEMENT_BYTES};
use crate::validate::validator;
use crate::wgsl::{Names, Skeleton};

/// A module that naga has accepted.
pub(super) struct Parsed {
    pub module: Module,
    pub info: ModuleInfo,
    pub frame: Frame,
}

/// The module of `prelude` and the user's text.
pub(super) fn parse(
    prelude: &str,
    source: &Source,
    flavour: Flavour,
) -> Result<Parsed, Box<Refusal>> {
    let frame = source.after(prelude);
    let module = match naga::front::wgsl::parse_str(&frame.text) {
        Ok(module) => module,
        Err(error) => return Err(Box::new(Refusal::Parsing { error, frame })),
    };
    match validator(flavour).validate(&module) {
        Ok(info) => Ok(Parsed { module, info, frame }),
        Err(error) => {
            Err(Box::new(Refusal::Validating { error: *error, module: Box::new(module), frame }))
        }
    }
}

/// The statements of a block, at any depth.
pub(super) fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    let (mut statements, mut blocks) = (Vec::new(), vec![block]);
    while let Some(block) = blocks.pop() {
        for (statement, &span) in block.span_iter() {
            match statement {
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => {
                    blocks.extend(cases.iter().map(|case| &case.body))
                }
                _ => {}
            }
            statements.push((statement, span));
        }
    }
    statements
}

/// The public names of fields with these counts of words. An element is opaque, or an `alias` of a type.
pub(super) fn stand_ins(fields: &[&Names], words: &[usize], alias: Option<&str>) -> String {
    let stand_in = |(names, words): (&Names, _)| {
        let name = names.element();
        let element = match alias {
            Some(alias) => format!("alias {name} = {alias};"),
            // naga lets an index into a struct, so no number may be found that way.
            None => format!(
                "struct {name}Hidden {{ hidden: bool }} struct {name} {{ gpu_field_hidden: {name}Hidden }}"
            ),
        };
        Skeleton::new(include_str!("../../wgsl/stand_in.wgsl"), names)
            .with("WORD_COUNT", words)
            .with("ELEMENT", element)
            .render()
    };
    fields.iter().copied().zip(words).map(stand_in).collect()
}

/// [`check_shape`], and the rules for a text whose functions are called on rows.
pub(super) fn check_text(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    limits::check_size(source)?;
    rules::check(source, fields)?;
    check_shape(source, fields)
}

/// Refuses names that two fields would share, text past the limits, and operators that only naga accepts.
pub(super) fn check_shape(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    for (index, names) in fields.iter().enumerate() {
        if fields[..index].iter().any(|earlier| earlier.prefix() == names.prefix()) {
            let name = names.element();
            return Err(WgslError::new(format_args!(
                "two fields are named `{name}`; give each its own name"
            )));
        }
    }
    limits::check_size(source)?;
    let lexemes = lexemes(source.text());
    limits::check_depths(source, &lexemes)?;
    operators::check(source, &lexemes)
}

/// The check at compile time, when a field is only a name: the text must be valid for some count of
/// words in each.
pub fn check_for_any_fields(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    check_text(source, fields)?;
    with_deep_stack(|| search(source, fields))?
}

/// While the text is not valid, this tries other counts of words, and keeps those that get further.
fn search(source: &Source, fields: &[&Names]) -> Result<(), WgslError> {
    const MAX_WORDS: usize = MAX_ELEMENT_BYTES / 4;
    let attempt =
        |words: &[usize]| parse(&stand_ins(fields, words, None), source, Flavour::Wide).err();
    let mut words = vec![MAX_WORDS; fields.len()];
    let Some(mut furthest) = attempt(&words) else { return Ok(()) };
    let has_words = |names: &&Names| {
        let functions = ["load", "store", "to_canonical"].map(|name| names.function(name));
        functions.iter().chain([&names.words()]).any(|name| source.text().contains(name))
    };
    while fields.iter().any(has_words) {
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
            if refusal.progress() > furthest.progress() {
                (furthest, words) = (refusal, candidate);
            }
        }
        if words == start {
            break;
        }
    }
    Err(furthest.explained(source, fields, &words))
}
