//! The WGSL types in which a user's function may take or give an element, and their words.

use std::ops::Range;

use naga::{ArraySize, Handle, Module, Scalar, Type, TypeInner, VectorSize};

use super::Fault;
use crate::limb::Shape;
use crate::spec::FieldSpec;
use crate::wgsl::{Names, components, construct};

/// What a column holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "named after the Rust types")]
pub enum ElementType {
    U32,
    U64,
    Field(FieldSpec),
    Array(Box<ElementType>, usize),
    /// Its members follow one another without padding.
    Struct {
        name: &'static str,
        members: Vec<(&'static str, ElementType)>,
    },
}

/// A field under the names that a user gave it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedField {
    /// The field.
    pub spec: FieldSpec,
    /// Its names.
    pub names: Names,
}

impl ElementType {
    /// A struct of `x` and `y`.
    pub fn point(name: &'static str, coordinate: Self) -> Self {
        Self::Struct { name, members: vec![("x", coordinate.clone()), ("y", coordinate)] }
    }

    /// The `u32` words in one.
    pub fn words(&self) -> usize {
        match self {
            Self::U32 => 1,
            Self::U64 => 2,
            Self::Field(spec) => spec.words(),
            Self::Array(element, len) => element.words() * len,
            Self::Struct { members, .. } => members.iter().map(|(_, member)| member.words()).sum(),
        }
    }

    /// Each field element in it, after the position of its first word.
    pub fn field_elements(&self) -> Vec<(usize, &FieldSpec)> {
        let parts: Vec<&Self> = match self {
            Self::U32 | Self::U64 => Vec::new(),
            Self::Field(spec) => return vec![(0, spec)],
            Self::Array(element, _) if element.field_elements().is_empty() => Vec::new(),
            Self::Array(element, len) => vec![element; *len],
            Self::Struct { members, .. } => members.iter().map(|(_, member)| member).collect(),
        };
        let (mut found, mut start) = (Vec::new(), 0);
        for part in parts {
            found
                .extend(part.field_elements().into_iter().map(|(word, spec)| (start + word, spec)));
            start += part.words();
        }
        found
    }

    /// Its usual type in WGSL, or what to do if it has none.
    pub(super) fn type_name(&self, fields: &[NamedField]) -> Result<String, String> {
        Ok(match self {
            Self::U32 => "u32".to_owned(),
            Self::U64 => "vec2<u32>".to_owned(),
            Self::Field(spec) => match fields.iter().find(|field| field.spec == *spec) {
                Some(field) => field.names.element().to_owned(),
                None => {
                    let p = spec.modulus();
                    let kind = if spec.dimension() > 1 { "an extension of " } else { "" };
                    return Err(format!(
                        "{kind}the field of {p:#x}, which was given no name; name it"
                    ));
                }
            },
            Self::Array(element, len) => format!("array<{}, {len}>", element.type_name(fields)?),
            Self::Struct { name, members } => {
                let member = |(name, member): &(&str, Self)| {
                    Ok(format!("{name}: {}", member.type_name(fields)?))
                };
                let members: Result<Vec<String>, String> = members.iter().map(member).collect();
                format!("struct {name} {{ {} }}", members?.join(", "))
            }
        })
    }
}

/// An element's type together with the WGSL type that the user wrote for it.
pub(super) enum Form<'a> {
    U32,
    /// The low word first.
    U64,
    Opaque(&'a NamedField),
    /// The field's stored words, as an array.
    Words(&'a NamedField, Box<Form<'a>>),
    Array {
        item: Box<Form<'a>>,
        len: usize,
        /// To naga an array of an alias is a type of its own, so this is as the user spelled it.
        item_type: String,
    },
    Struct {
        name: String,
        /// In the order of the WGSL.
        members: Vec<Member<'a>>,
    },
}

pub(super) struct Member<'a> {
    name: &'static str,
    /// Its place in the stored element.
    words: Range<usize>,
    form: Form<'a>,
}

/// The text for a type that a [`Form`] can have.
pub(super) fn spelled(module: &Module, written: Handle<Type>) -> String {
    match &module.types[written] {
        Type { name: Some(name), .. } => name.clone(),
        Type { inner: TypeInner::Array { base, size: ArraySize::Constant(len), .. }, .. } => {
            format!("array<{}, {len}>", spelled(module, *base))
        }
        Type { inner: TypeInner::Vector { .. }, .. } => "vec2<u32>".to_owned(),
        _ => "u32".to_owned(),
    }
}

/// Why a WGSL type cannot hold an element.
pub(super) enum Mismatch {
    Shape,
    /// It is the type of this name, which belongs to another field.
    Field(String),
}

/// The field that has a type of this name.
pub(super) fn owner<'a>(written: &Type, fields: &'a [NamedField]) -> Option<&'a NamedField> {
    let name = written.name.as_deref()?;
    fields.iter().find(|field| name == field.names.element() || name == field.names.words())
}

impl<'a> Form<'a> {
    pub fn of(
        element: &ElementType,
        module: &Module,
        written: Handle<Type>,
        fields: &'a [NamedField],
    ) -> Result<Self, Mismatch> {
        let Type { name, inner } = &module.types[written];
        let pair = TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 };
        match (element, inner) {
            (ElementType::U32, &TypeInner::Scalar(Scalar::U32)) => Ok(Self::U32),
            (ElementType::U64, _) if *inner == pair => Ok(Self::U64),
            (ElementType::Field(spec), _) => {
                let field = match owner(&module.types[written], fields) {
                    Some(owner) if owner.spec != *spec => {
                        return Err(Mismatch::Field(name.clone().unwrap_or_default()));
                    }
                    Some(owner) if name.as_deref() == Some(owner.names.element()) => {
                        return Ok(Self::Opaque(owner));
                    }
                    _ => fields.iter().find(|field| field.spec == *spec).ok_or(Mismatch::Shape)?,
                };
                let words = ElementType::Array(Box::new(ElementType::U32), spec.words());
                Ok(Self::Words(field, Box::new(Self::of(&words, module, written, fields)?)))
            }
            (
                ElementType::Array(element, wanted),
                &TypeInner::Array { base, size: ArraySize::Constant(len), .. },
            ) if len.get() as usize == *wanted => {
                let item = Box::new(Self::of(element, module, base, fields)?);
                Ok(Self::Array { item, len: *wanted, item_type: spelled(module, base) })
            }
            (ElementType::Struct { members: stored, .. }, TypeInner::Struct { members, .. })
                if stored.len() == members.len() =>
            {
                let member = |written: &naga::StructMember| {
                    let index =
                        stored.iter().position(|(name, _)| written.name.as_deref() == Some(name));
                    let (before, after) = stored.split_at(index.ok_or(Mismatch::Shape)?);
                    let ((name, element), start) =
                        (&after[0], before.iter().map(|(_, member)| member.words()).sum());
                    Ok(Member {
                        name,
                        words: start..start + element.words(),
                        form: Self::of(element, module, written.ty, fields)?,
                    })
                };
                Ok(Self::Struct {
                    name: spelled(module, written),
                    members: members.iter().map(member).collect::<Result<_, _>>()?,
                })
            }
            _ => Err(Mismatch::Shape),
        }
    }

    /// The expression for the value whose stored words these are.
    pub fn build(&self, words: &[String]) -> String {
        match self {
            Self::U32 => words[0].clone(),
            Self::U64 => format!("vec2<u32>({})", words.join(", ")),
            Self::Words(_, array) => array.build(words),
            Self::Opaque(field) => {
                let load = field.names.function("load_unchecked");
                format!("{load}({})", construct(&Shape::Array, words))
            }
            Self::Array { item: form, len, item_type } => {
                let items: Vec<String> =
                    words.chunks(words.len() / len).map(|item| form.build(item)).collect();
                format!("array<{item_type}, {len}>({})", items.join(", "))
            }
            Self::Struct { name, members } => {
                let values: Vec<String> = members
                    .iter()
                    .map(|member| member.form.build(&words[member.words.clone()]))
                    .collect();
                format!("{name}({})", values.join(", "))
            }
        }
    }

    /// The expressions for the stored words of `value`. `declare` gives an expression a name.
    pub fn flatten(&self, value: &str, declare: &mut impl FnMut(String) -> String) -> Vec<String> {
        let (field, stored) = match self {
            Self::U32 => return vec![value.to_owned()],
            Self::U64 => return vec![format!("{value}.x"), format!("{value}.y")],
            Self::Array { item: form, len, .. } => {
                let items =
                    (0..*len).map(|item| form.flatten(&format!("{value}[{item}]"), declare));
                return items.flatten().collect();
            }
            Self::Struct { members, .. } => {
                let mut members: Vec<&Member> = members.iter().collect();
                members.sort_by_key(|member| member.words.start);
                let words = members.iter().map(|Member { name, form, .. }| {
                    form.flatten(&format!("{value}.{name}"), declare)
                });
                return words.flatten().collect();
            }
            Self::Opaque(field) => (field, format!("{}({value})", field.names.function("store"))),
            Self::Words(field, array) => {
                let words = construct(&Shape::Array, &array.flatten(value, declare));
                let fault = Fault::UnreducedResult.literal();
                (field, format!("{}({words}, {fault})", field.names.function("checked")))
            }
        };
        components(&declare(stored), &Shape::Array, field.spec.words())
    }
}
