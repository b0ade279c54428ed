//! The shape of a transform's tile, and the text of the kernel that works on one.

use gpu_field_templates::kernel::rns::Width;
use gpu_field_templates::kernel::skeleton;
use gpu_field_templates::wgsl::{Names, Skeleton};

use crate::Form;

/// log2 of the words in the 16 KiB that every workgroup may have.
const TILE_WORD_BITS: u32 = 12;
/// log2 of the residues that a thread holds.
const THREAD_RESIDUE_BITS: u32 = 4;

/// A thread moves *vectors* of neighbouring residues, which share their addresses and most of their twiddles.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shape {
    /// log2 of a residue's words, of a vector's residues, and of a thread's vectors.
    word_bits: u32,
    pub lane_bits: u32,
    pub register_bits: u32,
}

impl Shape {
    /// For rows of 2^`bits` residues. A vector has 16 bytes, unless a row has fewer.
    pub fn of(width: Width, bits: u32) -> Self {
        let word_bits = width.words().ilog2();
        let lane_bits = bits.min(2 - word_bits);
        Self { word_bits, lane_bits, register_bits: THREAD_RESIDUE_BITS - lane_bits }
    }

    fn vector_word_bits(self) -> u32 {
        self.word_bits + self.lane_bits
    }

    /// log2 of a tile's vectors.
    pub fn tile_bits(self) -> u32 {
        TILE_WORD_BITS - self.vector_word_bits()
    }

    /// log2 of a tile's residues.
    pub fn residue_bits(self) -> u32 {
        self.tile_bits() + self.lane_bits
    }

    /// log2 of the vectors in 32 bytes, which neighbouring threads should load and store together.
    pub fn run_bits(self) -> u32 {
        3 - self.vector_word_bits()
    }

    pub fn threads(self) -> u32 {
        1 << (self.tile_bits() - self.register_bits)
    }

    /// The variables that hold a register's residues.
    fn lanes(self, register: u32) -> impl Iterator<Item = String> {
        (0..1 << self.lane_bits).map(move |lane| format!("x{register}_{lane}"))
    }

    fn packed(self, register: u32) -> String {
        format!(
            "vec{}({})",
            1 << self.vector_word_bits(),
            self.lanes(register).map(|x| format!("pack({x})")).collect::<Vec<_>>().join(", ")
        )
    }

    /// `start` goes before each variable.
    fn unpacked(self, register: u32, start: &str, vector: &str) -> String {
        let components = ["x", "y", "z", "w"];
        let lanes = self
            .lanes(register)
            .zip(components.chunks(1 << self.word_bits))
            .map(|(x, words)| format!(" {start}{x} = unpack(v{register}.{});", words.concat()));
        format!("let v{register} = {vector};{}", lanes.collect::<String>())
    }

    /// The bit of each stage among so many, in the order in which they run.
    fn stage_bits(count: u32, form: Form) -> impl Iterator<Item = u32> {
        (0..count).map(move |step| if form == Form::Values { count - 1 - step } else { step })
    }

    fn blocks(self, bit: u32) -> std::ops::Range<u32> {
        0..1 << (self.register_bits - 1 - bit)
    }

    fn twiddles(self) -> impl Iterator<Item = String> {
        (0..self.register_bits).flat_map(move |bit| {
            self.blocks(bit)
                .map(move |block| format!("let w{bit}_{block} = twiddle(next, {bit}u, {block}u);"))
        })
    }

    /// The stage on a bit of a register's number.
    fn stage(self, bit: u32) -> impl Iterator<Item = String> {
        let block = move |block: u32| {
            let pairs = (block << (bit + 1)..)
                .take(1 << bit)
                .flat_map(move |low| self.lanes(low).zip(self.lanes(low + (1 << bit))));
            let butterflies =
                pairs.map(move |(x, y)| format!("    butterfly(&{x}, &{y}, f{block}, prime);"));
            [format!("    let f{block} = factor_of(w{bit}_{block}, prime);")]
                .into_iter()
                .chain(butterflies)
        };
        [format!("if (stages & {}u) != 0u {{", 1 << bit)]
            .into_iter()
            .chain(self.blocks(bit).flat_map(block))
            .chain(["}".to_owned()])
    }

    /// The stage on a bit of a lane's number.
    fn lane_stage(self, bit: u32) -> impl Iterator<Item = String> {
        let block_bits = self.lane_bits - 1 - bit;
        (0..1 << self.register_bits).flat_map(move |register| {
            (0..1u32 << self.lane_bits).filter(move |lane| lane >> bit & 1 == 0).map(move |lane| {
                let twiddle = format!(
                    "factor_of(lane_twiddle(own, {register}u, {block_bits}u, {}u), prime)",
                    lane >> (bit + 1)
                );
                format!(
                    "butterfly(&x{register}_{lane}, &x{register}_{}, {twiddle}, prime);",
                    lane + (1 << bit)
                )
            })
        })
    }
}

fn indented(depth: usize, lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join(&format!("\n{}", "    ".repeat(depth)))
}

/// Every residue is a variable of its own, so that it stays in a register.
pub(crate) fn skeleton_for(shape: Shape, form: Form, names: &Names) -> Skeleton<'_> {
    let registers = |depth, line: &dyn Fn(u32) -> String| {
        indented(depth, (0..1 << shape.register_bits).map(line))
    };
    let lane_stages =
        indented(2, Shape::stage_bits(shape.lane_bits, form).flat_map(|bit| shape.lane_stage(bit)));
    let (butterfly, first_stages, last_stages) = match form {
        Form::Values => (include_str!("../wgsl/forward.wgsl"), "", &*lane_stages),
        Form::Coefficients => (include_str!("../wgsl/inverse.wgsl"), &*lane_stages, ""),
    };
    let finish = (0..1 << shape.register_bits)
        .flat_map(|register| shape.lanes(register))
        .map(|x| format!("{x} = finished({x}, scale, prime);"));
    skeleton(include_str!("../wgsl/transform.wgsl"), names)
        .with("BUTTERFLY", skeleton(butterfly, names).render().trim_end())
        .with("VECTOR_TYPE", format_args!("vec{}<u32>", 1 << shape.vector_word_bits()))
        .with("BANK_MASK", format_args!("{}u", 31 >> shape.vector_word_bits()))
        .with("REGISTER_BITS", format_args!("{}u", shape.register_bits))
        .with("TILE_BITS", format_args!("{}u", shape.tile_bits()))
        .with("TILE_LEN", 1 << shape.tile_bits())
        .with("THREAD_COUNT", shape.threads())
        .with("LOAD", registers(1, &|r| shape.unpacked(r, "var ", &format!("load(own, {r}u)"))))
        .with("FIRST_STAGES", first_stages)
        .with("TWIDDLES", indented(2, shape.twiddles()))
        .with("PUT", registers(3, &|r| format!("slots[slot(own, {r}u)] = {};", shape.packed(r))))
        .with("TAKE", registers(3, &|r| shape.unpacked(r, "", &format!("slots[slot(own, {r}u)]"))))
        .with(
            "STAGES",
            indented(
                2,
                Shape::stage_bits(shape.register_bits, form).flat_map(|bit| shape.stage(bit)),
            ),
        )
        .with("LAST_STAGES", last_stages)
        .with("FINISH", indented(2, finish))
        .with("STORE", registers(1, &|r| format!("store(own, {r}u, {});", shape.packed(r))))
}
