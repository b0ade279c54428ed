//! A call of a user's function on each row of some columns, and its module.

use super::check::{check_text, parse};
use super::flatten::flattened;
use super::library::library;
use super::stand_ins::{Sizes, stand_ins};
use super::{
    ElementType, NamedField, Source, WgslError, constants, entry, guards, lifts, pointers, tables,
    words,
};
use crate::kernel::views::ViewKind;
use crate::spec::Flavour;
use crate::wgsl::Names;

/// The module's entry point.
pub const ENTRY: &str = "gpu_field_main";
/// The threads in a workgroup. A user's function may need many registers.
pub const THREADS: u32 = 64;

/// The name of one of [`Call::buffers`].
pub fn buffer_name(index: usize) -> String {
    format!("gpu_field_buffer{index}")
}

/// Where an element of each row is. One that is longer than its buffer's has a column for each word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// A position in [`Call::buffers`].
    pub buffer: usize,
    /// A position in [`Call::views`].
    pub view: usize,
    /// The column within the buffer.
    pub column: u32,
}

/// One of the module's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// In each element.
    pub words: usize,
    /// Whether a result goes there.
    pub is_written: bool,
}

/// What a parameter of the function gets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A value whose words are shared equally among these places.
    Read(ElementType, Vec<Place>),
    /// The next of the parameters' constants.
    Constant(ElementType),
    /// The row's number.
    RowIndex,
    /// The same, where the rows are in bit-reversed order.
    ReversedRowIndex,
}

/// A column that the text declares by name. Its length, and the bits of an index within one buffer, are two
/// constants. Those of all tables come first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// The name.
    pub name: String,
    /// What it holds.
    pub element: ElementType,
    /// Positions in [`Call::buffers`].
    pub buffers: std::ops::Range<usize>,
}

/// The rows of one dispatch.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    /// The position of the first.
    pub first: u32,
    /// Their count.
    pub rows: u32,
    /// The bits of a position, in bit-reversed order.
    pub bits: u32,
}

impl Slice {
    /// The first words of the parameters.
    pub fn words(self) -> [u32; 4] {
        [self.rows, self.first, 2, 32 - self.bits.clamp(1, 32)]
    }
}

/// A function of a user's, and the types that it is called with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The text that declares it.
    pub source: Source,
    /// The fields that the text uses.
    pub fields: Vec<NamedField>,
    /// Its name.
    pub function: String,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
    /// Its result, or the members of the struct that it returns.
    pub results: Vec<(ElementType, Place)>,
    /// What the text's tables are given.
    pub tables: Vec<Table>,
    /// The buffers that places and tables name.
    pub buffers: Vec<Binding>,
    /// The views that places name.
    pub views: Vec<ViewKind>,
}

impl Call {
    /// Its text, which naga has accepted. This, and whatever compiles it, needs [`super::with_deep_stack`].
    pub fn module(&self, flavour: Flavour) -> Result<String, WgslError> {
        let names: Vec<&Names> = self.fields.iter().map(|field| &field.names).collect();
        check_text(&self.source, &names)?;
        let (sizes, constants) = (Sizes::of(&self.fields), constants::find(&self.source, &names)?);
        let source = &constants::hidden(&self.source, &constants);
        lifts::check(source, &names, &sizes)?;
        // The stand-ins hide what is not public.
        let parsed = parse(&stand_ins(&names, &sizes, None), source, flavour)
            .map_err(|refusal| refusal.explained(source, &names, &sizes))?;
        pointers::check(source, &parsed)?;
        let (meanings, tables) =
            (words::check(source, &parsed, &self.fields)?, tables::declared(source, &parsed));
        let mut prelude =
            library(&self.fields, flavour)? + &entry::text(self, &parsed, &tables, &meanings)?;

        let mut edits = guards::edits(source, &parsed);
        edits.extend(tables::edits(source, &parsed, &tables)?);
        edits.extend(constants::edits(source, &constants, &self.fields, flavour)?);
        let source = flattened(&source.edited(edits));
        if source.text().contains("gpu_field_long_index") && flavour == Flavour::Wide {
            prelude += include_str!("../../wgsl/long_index.wgsl");
        }
        let whole = parse(&prelude, &source, flavour);
        Ok(whole
            .map_err(|refusal| WgslError::new(refusal.diagnosis(&source, &names).message))?
            .frame
            .text)
    }
}
