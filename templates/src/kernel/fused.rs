//! Kernels that run a user's program on each row, with its operands anywhere in several buffers.

use std::sync::LazyLock;

use super::helper::threads_with;
use super::stored::{stored_shape, stored_slot, stored_type, word_slot};
use super::views::{self, ViewKind, header_words};
use super::{SLICE_BINDING, WORKGROUP_SIZE, skeleton};
use crate::arith::{self, Arithmetic, Value};
use crate::limb::{self, Binary, Builder, FunctionId, Import, Shape, Signature, Slot, Word};
use crate::program::Program;
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::{self, Names, Skeleton};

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

/// Where an output of the program goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A buffer. One of the prime field takes the lowest coordinate.
    Place(Place),
    /// Its sum over the rows goes to this column of the buffer `partials`, which has a row for each workgroup.
    Sum(u32),
}

/// The size of one dispatch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Segment {
    /// Its rows.
    pub rows: u32,
    /// With sums, the workgroups that share them.
    pub groups: u32,
    /// The width of `partials`.
    pub sums: u32,
}

impl Segment {
    /// The first words of the parameters.
    pub fn words(self) -> [u32; 4] {
        [self.rows, self.groups, self.sums, 0]
    }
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
    pub outputs: Vec<Target>,
    /// The views that places name.
    pub views: Vec<ViewKind>,
    /// For each buffer that it writes, the words in an element, which may be of the prime field.
    pub writes: Vec<usize>,
    /// The same for those that it only reads.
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

impl Fused {
    /// The rows that one workgroup takes.
    pub fn group_rows(&self) -> u32 {
        self.rows_per_thread * WORKGROUP_SIZE
    }

    /// The columns of `partials` that it writes.
    pub fn sums(&self) -> impl Iterator<Item = u32> {
        self.outputs.iter().filter_map(|target| {
            if let Target::Sum(column) = *target { Some(column) } else { None }
        })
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
        let entry = match self.sums().next() {
            None => skeleton(include_str!("../../wgsl/fused_rows.wgsl"), names),
            Some(_) => self.summing(&mut b, field, names),
        };
        let buffers: String = (0..self.buffers()).map(|index| self.buffer(index, names)).collect();
        let kernel = skeleton(include_str!("../../wgsl/fused.wgsl"), names)
            .with("BUFFERS_AND_FUNCTIONS", buffers + &wgsl::print(&b.finish()?, ..));
        let entry = entry.with("GROUP_ROWS", format_args!("{}u", self.group_rows()));
        let views = views::TEXTS.map(|text| skeleton(text, names).render()).concat();
        Ok([kernel.render(), entry.render(), views].concat())
    }

    /// The entry point of a kernel with sums.
    fn summing<'a>(
        &self,
        b: &mut Builder,
        field: &dyn Arithmetic,
        names: &'a Names,
    ) -> Skeleton<'a> {
        let words = field.spec().words();
        let signature = Signature {
            name: "add_stored".to_owned(),
            summary: "x + y.".to_owned(),
            parameters: vec![stored_slot("x", words), stored_slot("y", words)],
            result: stored_shape(words),
        };
        b.function(signature, |b, operands| {
            let [x, y] = [0, 1].map(|operand| field.load(b, &operands[operand]));
            let sum = field.add(b, &x, &y);
            field.store(b, &sum)
        });
        let write =
            |(total, column)| format!("    write_sum(totals[{total}], start + {column}u, thread);");
        let writes: Vec<String> = self.sums().enumerate().map(write).collect();
        skeleton(include_str!("../../wgsl/fused_sums.wgsl"), names)
            .with("BINDING", self.buffers() + 1)
            .with("STORED_TYPE", stored_type(words))
            .with("SLOT_COUNT", format_args!("{}u", threads_with(words).min(WORKGROUP_SIZE / 2)))
            .with("TOTAL_COUNT", writes.len())
            .with("WRITES", writes.join("\n"))
    }

    fn buffers(&self) -> usize {
        self.writes.len() + self.reads.len()
    }

    fn element_words(&self, buffer: usize) -> usize {
        buffer
            .checked_sub(self.writes.len())
            .map_or_else(|| self.writes[buffer], |read| self.reads[read])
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

    fn buffer(&self, index: usize, names: &Names) -> String {
        let is_written = index < self.writes.len();
        let render = |text| {
            skeleton(text, names)
                .with("BINDING", index + 1)
                .with("ACCESS", if is_written { "read_write" } else { "read" })
                .with("BUFFER", buffer_name(index))
                .with("LOAD", format_args!("load{index}"))
                .with("STORE", format_args!("store{index}"))
                .with("STORED_TYPE", stored_type(self.element_words(index)))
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
    accumulate: FunctionId,
}

impl<'a> Access<'a> {
    fn import(b: &mut Builder, kernel: &'a Fused, field: &'a dyn Arithmetic) -> Self {
        let word = word_slot("word");
        let mut pure = |name: &str, parameters: usize, result: &Slot| {
            b.import(name, Import::Pure, vec![word.clone(); parameters], result.clone())
        };
        let views = ViewKind::ALL.map(|kind| pure(kind.function(), 2, &word));
        let (locate, constant) = (pure("locate", 3, &word), pure("constant", 1, &word));
        let loads = (0..kernel.buffers()).map(|index| {
            let element = stored_slot("words", kernel.element_words(index));
            pure(&format!("load{index}"), 1, &element)
        });
        let loads = loads.collect();
        let mut effect = |name: &str, words| {
            b.import(
                name,
                Import::Effect,
                vec![word.clone(), word.clone(), stored_slot("words", words)],
                Slot::nothing(),
            )
        };
        let stores = kernel
            .writes
            .iter()
            .enumerate()
            .map(|(index, &words)| effect(&format!("store{index}"), words))
            .collect();
        Self {
            kernel,
            field,
            views,
            locate,
            constant,
            loads,
            stores,
            accumulate: effect("accumulate", field.spec().words()),
        }
    }

    fn index(&self, buffer: Binding) -> usize {
        match buffer {
            Binding::Written(position) => position,
            Binding::Read(position) => self.kernel.writes.len() + position,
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

    fn store(&self, b: &mut Builder, target: Target, row: Word, value: &Value) {
        let (function, position, len) = match target {
            Target::Place(place) => {
                let buffer = self.index(place.buffer);
                (self.stores[buffer], self.position(b, place, row), self.kernel.writes[buffer])
            }
            Target::Sum(column) => {
                let total = self.kernel.sums().take_while(|&earlier| earlier != column).count();
                (self.accumulate, b.u32(total as u32), self.field.spec().words())
            }
        };
        let words = self.field.store(b, value);
        b.call(function, &[&[row], &[position], &words[..len]]);
    }
}
