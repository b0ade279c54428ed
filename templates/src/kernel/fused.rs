//! Kernels that run a user's program on each row, with its operands anywhere in several buffers.

use std::sync::LazyLock;

use super::stored::{stored_slot, stored_type, word_slot};
use super::{SLICE_BINDING, WORKGROUP_SIZE, division, divisor, reversal, skeleton};
use crate::arith::{self, Arithmetic, Value};
use crate::limb::{self, Binary, Builder, FunctionId, Import, Shape, Signature, Slot, Word};
use crate::program::Program;
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{self, Names};

/// How a view turns a row of a segment into a row of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewKind {
    /// See [`View::Straight`].
    Straight,
    /// See [`View::Cyclic`].
    Cyclic,
    /// See [`View::Reversed`].
    Reversed,
}

/// A view with its numbers for one segment, in which the rows are numbered t = 0, 1, ...
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each variant's formula describes its fields")]
pub enum View {
    /// first + t.
    Straight { first: u32 },
    /// (first + t) mod period.
    Cyclic { first: u32, period: u32 },
    /// r(r(((low + t) >> shift) + high) + rotation), where r reverses the low `bits` bits.
    Reversed { low: u32, shift: u32, high: u32, bits: u32, rotation: u32 },
}

impl View {
    fn vectors(self) -> [[u32; 4]; 2] {
        match self {
            Self::Straight { first } => [[first, 0, 0, 0], [0; 4]],
            Self::Cyclic { first, period } => {
                let [period, reciprocal] = divisor(period);
                [[first, period, reciprocal, 0], [0; 4]]
            }
            Self::Reversed { low, shift, high, bits, rotation } => {
                [[low, shift, high, bits], [rotation, 0, 0, 0]]
            }
        }
    }
}

/// The distances between a buffer's elements.
#[derive(Clone, Copy, Debug)]
pub struct Strides {
    /// From one row to the next.
    pub row: u32,
    /// From one column to the next.
    pub column: u32,
}

/// One of a kernel's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// At this position among those that it writes.
    Written(usize),
    /// At this position among those that it only reads.
    Read(usize),
}

/// Where an element of each row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The buffer.
    pub buffer: Binding,
    /// A position in [`Fused::views`].
    pub view: usize,
    /// The column within the buffer.
    pub column: u32,
}

/// Where an input of the program comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A buffer.
    Place(Place),
    /// The constant that starts at this word of the parameters' constants.
    Constant(usize),
}

/// An input of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// Where it is.
    pub source: Source,
    /// The words there that it takes: an element's, or for a lifted value its lowest coordinate's.
    pub words: usize,
}

/// A module whose entry point runs a program. No place is both an input and an output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fused {
    /// The program.
    pub program: Program,
    /// One for each of its inputs.
    pub inputs: Vec<Input>,
    /// One for each of its outputs.
    pub outputs: Vec<Place>,
    /// The views that places name.
    pub views: Vec<ViewKind>,
    /// The count of buffers that it writes.
    pub writes: usize,
    /// For each that it only reads, the words in an element, which may be of the prime field.
    pub reads: Vec<usize>,
    /// More than one keeps more loads in flight, for programs that memory limits.
    pub rows_per_thread: u32,
}

/// The name of a buffer. Those that are written come first.
pub fn buffer_name(index: usize) -> &'static str {
    static NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| (0..SLICE_BINDING).map(|index| format!("buffer{index}")).collect());
    &NAMES[index]
}

/// The words in the parameters, before the constants.
pub fn header_words(views: usize, buffers: usize) -> usize {
    4 * (1 + 2 * views + buffers)
}

/// The parameters for a segment. `strides` are in the order of the bindings.
pub fn parameters(
    rows: u32,
    views: impl Iterator<Item = View>,
    strides: impl Iterator<Item = Strides>,
    constants: &[u32],
) -> Vec<u32> {
    let vectors = [[rows, 0, 0, 0]]
        .into_iter()
        .chain(views.flat_map(View::vectors))
        .chain(strides.map(|Strides { row, column }| [row, column, 0, 0]));
    vectors.flatten().chain(constants.iter().copied()).collect()
}

impl Fused {
    /// The rows that one workgroup takes.
    pub fn group_rows(&self) -> u32 {
        self.rows_per_thread * WORKGROUP_SIZE
    }

    /// Its text.
    pub fn module(&self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let names = &Names::default();
        let field = &*arith::for_field(spec, flavour, names.prefix());
        let mut b = Builder::new(flavour);
        let access = Access::import(&mut b, self, field);
        let signature = Signature {
            name: "evaluate".to_owned(),
            summary: "The program on each of a thread's rows.".to_owned(),
            parameters: vec![word_slot("first"), word_slot("last")],
            result: Shape::Array,
        };
        b.function(signature, |b, words| {
            self.evaluate(b, &access, words[0][0], words[1][0]);
            Vec::new()
        });
        let buffers: String =
            (0..self.buffers()).map(|index| self.buffer(index, spec, names)).collect();
        let kernel = skeleton(include_str!("../../wgsl/fused.wgsl"), names)
            .with("BUFFERS_AND_FUNCTIONS", buffers + &wgsl::print(&b.finish()?, ..))
            .with("GROUP_ROWS", format_args!("{}u", self.group_rows()));
        Ok([kernel.render(), division(), reversal()].concat())
    }

    fn buffers(&self) -> usize {
        self.writes + self.reads.len()
    }

    fn element_words(&self, buffer: usize, spec: &FieldSpec) -> usize {
        buffer.checked_sub(self.writes).map_or(spec.words(), |read| self.reads[read])
    }

    fn evaluate(&self, b: &mut Builder, access: &Access, first: Word, last: Word) {
        let rows: Vec<Word> = (0..self.rows_per_thread)
            .map(|k| b.wrapping_with(Binary::Add, first, (k * WORKGROUP_SIZE).into()))
            .collect();
        // A row past the end reads the last one, and is not stored.
        let load = |b: &mut Builder, row: Word, position: usize| {
            let row = if row == first { row } else { b.wrapping(Binary::Min, row, last) };
            access.load(b, self.inputs[position], row)
        };
        // A driver moves no load above a store, so all come first. The builder finds them again.
        for &row in rows.iter().filter(|_| rows.len() > 1) {
            (0..self.inputs.len()).for_each(|position| drop(load(b, row, position)));
        }
        for &row in &rows {
            self.program.lower_with(
                b,
                access.field,
                |b, position| load(b, row, position),
                |b, position, value| access.store(b, self.outputs[position], row, value),
            );
        }
    }

    fn buffer(&self, index: usize, spec: &FieldSpec, names: &Names) -> String {
        let is_written = index < self.writes;
        let render = |text| {
            skeleton(text, names)
                .with("BINDING", index + 1)
                .with("ACCESS", if is_written { "read_write" } else { "read" })
                .with("BUFFER", buffer_name(index))
                .with("LOAD", format_args!("load{index}"))
                .with("STORE", format_args!("store{index}"))
                .with("STORED_TYPE", stored_type(self.element_words(index, spec)))
                .render()
        };
        let store = is_written.then(|| render(include_str!("../../wgsl/fused_store.wgsl")));
        render(include_str!("../../wgsl/fused_buffer.wgsl")) + &store.unwrap_or_default()
    }
}

/// The skeleton's functions, through which limb code reaches the buffers.
struct Access<'a> {
    kernel: &'a Fused,
    field: &'a dyn Arithmetic,
    /// In the order of [`ViewKind`].
    views: [FunctionId; 3],
    locate: FunctionId,
    constant: FunctionId,
    loads: Vec<FunctionId>,
    stores: Vec<FunctionId>,
}

impl<'a> Access<'a> {
    fn import(b: &mut Builder, kernel: &'a Fused, field: &'a dyn Arithmetic) -> Self {
        let (word, element) = (word_slot("word"), stored_slot("words", field.spec().words()));
        let mut pure = |name: &str, parameters: usize, result: &Slot| {
            b.import(name, Import::Pure, vec![word.clone(); parameters], result.clone())
        };
        let views = ["straight", "cyclic", "reversed"].map(|name| pure(name, 2, &word));
        let (locate, constant) = (pure("locate", 3, &word), pure("constant", 1, &word));
        let loads = (0..kernel.buffers()).map(|index| {
            let element = stored_slot("words", kernel.element_words(index, field.spec()));
            pure(&format!("load{index}"), 1, &element)
        });
        let loads = loads.collect();
        let stores = (0..kernel.writes).map(|index| {
            let parameters = vec![word.clone(), word.clone(), element.clone()];
            let nothing = Slot::words("nothing", Shape::Array, 0);
            b.import(&format!("store{index}"), Import::Effect, parameters, nothing)
        });
        Self { kernel, field, views, locate, constant, loads, stores: stores.collect() }
    }

    fn index(&self, buffer: Binding) -> usize {
        match buffer {
            Binding::Written(position) => position,
            Binding::Read(position) => self.kernel.writes + position,
        }
    }

    fn position(&self, b: &mut Builder, place: Place, row: Word) -> Word {
        let vector = |views, buffers| (header_words(views, buffers) / 4) as u32;
        let view = b.u32(vector(place.view, 0));
        let row = b.call(self.views[self.kernel.views[place.view] as usize], &[&[view], &[row]]);
        let steps = b.u32(vector(self.kernel.views.len(), self.index(place.buffer)));
        let column = b.u32(place.column);
        b.call(self.locate, &[&[steps], &row, &[column]])[0]
    }

    fn load(&self, b: &mut Builder, input: Input, row: Word) -> Value {
        let words = match input.source {
            Source::Place(place) => {
                let position = self.position(b, place, row);
                b.call(self.loads[self.index(place.buffer)], &[&[position]])
            }
            Source::Constant(offset) => {
                let start = header_words(self.kernel.views.len(), self.kernel.buffers()) + offset;
                let words = (start..start + input.words).flat_map(|word| {
                    let word = b.u32(word as u32);
                    b.call(self.constant, &[&[word]])
                });
                words.collect()
            }
        };
        self.field.load(b, &words[..input.words])
    }

    fn store(&self, b: &mut Builder, place: Place, row: Word, value: &Value) {
        let (position, words) = (self.position(b, place, row), self.field.store(b, value));
        b.call(self.stores[self.index(place.buffer)], &[&[row], &[position], &words]);
    }
}
