//! Gives each column of a call a place in its kernel. Those that it cannot bind pass through one scratch buffer.

use gpu_field_compute::Buffer;
use gpu_field_templates::kernel::views::ViewKind;
use gpu_field_templates::user::{Argument, Binding, Call, ElementType, Place, Source};

use crate::inputs::{Located, Mapping, Rows, position_or_push};

/// Each takes eight words of the parameters.
const MAX_VIEWS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    In,
    Out,
}

/// What a binding holds.
#[derive(Clone, Copy)]
pub(super) enum Bound<'a> {
    Column(Located<'a>, Direction),
    /// A part of one, and the words in an element.
    Table(&'a Buffer, usize),
    /// A column for each word of the staged elements.
    Scratch,
}

/// A column that is copied to the scratch buffer before the call, or from it afterwards.
pub(super) struct Staged<'a> {
    located: Located<'a>,
    pub direction: Direction,
    first_word: usize,
}

pub(super) struct Bindings<'a> {
    pub buffers: Vec<Bound<'a>>,
    /// `None` is the scratch buffer's, from its column `first_word` on.
    pub views: Vec<Option<Mapping>>,
    pub first_word: usize,
    pub staged: Vec<Staged<'a>>,
    pub staged_words: usize,
    /// The buffers that it may have before the scratch buffer.
    room: usize,
}

fn is_same(left: &Bound, right: &Bound) -> bool {
    match (left, right) {
        (Bound::Column(left, _), Bound::Column(right, _)) => left.shares_binding(right),
        _ => matches!((left, right), (Bound::Scratch, Bound::Scratch)),
    }
}

impl<'a> Bindings<'a> {
    /// Places the columns, after the `tables`, in at most `max` buffers. One more than the tables is enough.
    pub fn new(
        tables: Vec<Bound<'a>>,
        columns: &[(Located<'a>, Direction)],
        max: usize,
    ) -> (Self, Vec<Place>) {
        let within = |room| {
            let mut bindings = Self { buffers: tables.clone(), ..Self::empty(room) };
            let places = columns
                .iter()
                .map(|&(located, direction)| bindings.place(located, direction))
                .collect();
            (bindings, places)
        };
        Some(within(max))
            .filter(|(bindings, _)| bindings.buffers.len() <= max)
            .unwrap_or_else(|| within(max - 1))
    }

    fn empty(room: usize) -> Self {
        Self {
            buffers: Vec::new(),
            views: Vec::new(),
            first_word: 0,
            staged: Vec::new(),
            staged_words: 0,
            room,
        }
    }

    fn place(&mut self, located: Located<'a>, direction: Direction) -> Place {
        let (bound, view) = (Bound::Column(located, direction), Some(located.mapping));
        let has_buffer = self.buffers.len() < self.room
            || self.buffers.iter().any(|known| is_same(known, &bound));
        if has_buffer && (self.views.len() < MAX_VIEWS || self.views.contains(&view)) {
            return self.bind(bound, view, located.column_in_block());
        }
        let staged = Staged { located, direction, first_word: self.staged_words };
        let place = self.bind(Bound::Scratch, None, staged.first_word);
        self.staged_words += staged.words();
        self.staged.push(staged);
        place
    }

    fn bind(&mut self, bound: Bound<'a>, view: Option<Mapping>, column: usize) -> Place {
        Place {
            buffer: position_or_push(&mut self.buffers, bound, is_same),
            view: position_or_push(&mut self.views, view, Option::eq),
            column: column as u32,
        }
    }

    pub fn buffer_types(&self) -> Vec<Binding> {
        let binding = |bound: &Bound| match *bound {
            Bound::Column(located, direction) => Binding {
                words: located.storage.element_bytes() / 4,
                is_written: direction == Direction::Out,
            },
            Bound::Table(_, words) => Binding { words, is_written: false },
            Bound::Scratch => Binding { words: 1, is_written: true },
        };
        self.buffers.iter().map(binding).collect()
    }

    pub fn view_kinds(&self, rows: Rows) -> Vec<ViewKind> {
        self.views
            .iter()
            .map(|view| view.map_or(ViewKind::Straight, |mapping| mapping.kind(rows)))
            .collect()
    }
}

impl<'a> Staged<'a> {
    pub fn words(&self) -> usize {
        self.located.storage.element_bytes() / 4
    }

    /// The call that copies it.
    pub fn copy(&self, rows: Rows) -> (Call, Bindings<'a>) {
        let mut bindings = Bindings { first_word: self.first_word, ..Bindings::empty(1) };
        let (column, scratch) =
            (bindings.place(self.located, self.direction), bindings.bind(Bound::Scratch, None, 0));
        let (from, to) =
            if self.direction == Direction::In { (column, scratch) } else { (scratch, column) };
        let (element, len) =
            (ElementType::Array(Box::new(ElementType::U32), self.words()), self.words());
        let call = Call {
            source: Source::new(&format!(
                "fn copy(x: array<u32, {len}>) -> array<u32, {len}> {{ return x; }}"
            )),
            fields: Vec::new(),
            function: "copy".to_owned(),
            arguments: vec![Argument::Read(element.clone(), vec![from])],
            results: vec![(element, to)],
            tables: Vec::new(),
            buffers: bindings.buffer_types(),
            views: bindings.view_kinds(rows),
        };
        (call, bindings)
    }
}
