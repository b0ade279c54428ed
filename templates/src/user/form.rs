//! The WGSL types in which a user's function may take or give an element, and their words.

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
    /// The `u32` words in one.
    pub fn words(&self) -> usize {
        match self {
            Self::U32 => 1,
            Self::U64 => 2,
            Self::Field(spec) => spec.words(),
            Self::Array(element, len) => element.words() * len,
        }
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
}

/// The text for a type that a [`Form`] can have.
fn spelled(module: &Module, written: Handle<Type>) -> String {
    match &module.types[written] {
        Type { name: Some(name), .. } => name.clone(),
        Type { inner: TypeInner::Array { base, size: ArraySize::Constant(len), .. }, .. } => {
            format!("array<{}, {len}>", spelled(module, *base))
        }
        Type { inner: TypeInner::Vector { .. }, .. } => "vec2<u32>".to_owned(),
        _ => "u32".to_owned(),
    }
}

impl<'a> Form<'a> {
    /// `None` if `written` cannot hold such an element.
    pub fn of(
        element: &ElementType,
        module: &Module,
        written: Handle<Type>,
        fields: &'a [NamedField],
    ) -> Option<Self> {
        let Type { name, inner } = &module.types[written];
        match element {
            ElementType::U32 => (*inner == TypeInner::Scalar(Scalar::U32)).then_some(Self::U32),
            ElementType::U64 => {
                let pair = TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 };
                (*inner == pair).then_some(Self::U64)
            }
            ElementType::Field(spec) => {
                let mut named = fields.iter().filter(|field| field.spec == *spec);
                let words = ElementType::Array(Box::new(ElementType::U32), spec.words());
                match Self::of(&words, module, written, fields) {
                    Some(words) => Some(Self::Words(named.next()?, Box::new(words))),
                    None => named
                        .find(|field| name.as_deref() == Some(field.names.element()))
                        .map(Self::Opaque),
                }
            }
            ElementType::Array(element, wanted) => match *inner {
                TypeInner::Array { base, size: ArraySize::Constant(len), .. }
                    if len.get() as usize == *wanted =>
                {
                    let item = Box::new(Self::of(element, module, base, fields)?);
                    Some(Self::Array { item, len: *wanted, item_type: spelled(module, base) })
                }
                _ => None,
            },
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
