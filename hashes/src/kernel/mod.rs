//! The kernels, as values that generate their WGSL.
//!
//! Each hash's text defines `State`, an array of words that starts with the digest; `start()`; and `compress(state, block)`,
//! which takes a state into which a block has been put.

mod bytes;
mod parameters;
mod poseidon2;

use std::borrow::Cow;

use gpu_field_compute::{self as compute, Buffer, Checks, Dispatch, Kernel, Limits, Recorder};
use gpu_field_runtime::Result;
use gpu_field_runtime::algorithm::flavour;
use gpu_field_templates::kernel::stored::{stored_shape, stored_type};
use gpu_field_templates::kernel::{WORKGROUP_SIZE, skeleton};
use gpu_field_templates::spec::Flavour;
use gpu_field_templates::wgsl::{Names, components, construct, expand_aliases};

pub(crate) use self::parameters::*;
pub use crate::function::Function;

/// A line for each index, at one depth of indentation. Every index into a state is a literal, so that it stays in registers.
fn lines(count: usize, depth: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join(&format!("\n{}", "    ".repeat(depth)))
}

/// Fills a skeleton's placeholders.
fn render(text: &'static str, placeholders: &[(&'static str, &dyn std::fmt::Display)]) -> String {
    let names = Names::default();
    placeholders
        .iter()
        .fold(skeleton(text, &names), |text, (name, value)| text.with(name, value))
        .render()
}

impl Function {
    fn text(&self, flavour: Flavour) -> Result<String> {
        let (own, digest) = (
            match self {
                Self::Sponge { permutation, .. } => poseidon2::text(permutation, flavour)?,
                _ => bytes::text(self),
            },
            self.digest_words(),
        );
        let words: Vec<String> = (0..digest).map(|index| format!("state[{index}]")).collect();
        let shared = render(
            include_str!("../../wgsl/hash.wgsl"),
            &[
                ("STATE_WORDS", &self.state_words()),
                ("BLOCK_WORDS", &format_args!("{}u", self.block_words())),
                ("DIGEST_TYPE", &stored_type(digest)),
                ("DIGEST_WORDS", &construct(&stored_shape(digest), &words)),
            ],
        );
        Ok(shared + &own)
    }

    /// The statement that puts a block's word into the state.
    fn put(&self, index: usize, word: &str) -> String {
        format!(
            "state[{}] {} {word};",
            self.block_start() + index,
            if *self == Self::Keccak256 { "^=" } else { "=" }
        )
    }

    /// The buffer for the binding `constants`, if its text has that.
    fn constants(&self, recorder: &mut Recorder) -> compute::Result<Option<Buffer>> {
        match self {
            Self::Sponge { permutation, .. } => recorder
                .uploaded_table(permutation, |gpu| gpu.upload(&permutation.rounds.constants))
                .map(Some),
            Self::Keccak256 | Self::KeccakSponge => recorder
                .uploaded_table(&Self::Keccak256, |gpu| gpu.upload(&bytes::keccak_constants()))
                .map(Some),
            _ => Ok(None),
        }
    }
}

/// Records a kernel of this function's on so many threads.
pub(crate) fn dispatch<'r, K: Kernel>(
    recorder: &'r mut Recorder,
    kernel: &K,
    function: &Function,
    parameters: &K::Parameters,
    threads: usize,
) -> Result<&'r mut Dispatch> {
    let table = function.constants(recorder)?;
    let dispatch = recorder.dispatch(kernel, parameters, (threads as u32).div_ceil(WORKGROUP_SIZE));
    Ok(if let Some(table) = table { dispatch.bind("constants", &table) } else { dispatch })
}

/// A kernel whose text needs only a flavour.
pub trait Module {
    /// Its text.
    fn module(&self, flavour: Flavour) -> Result<String>;
}

/// The kernel that takes a run of words from each row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leaves(pub Function);

impl Module for Leaves {
    fn module(&self, flavour: Flavour) -> Result<String> {
        let (function, block, is_tree) =
            (&self.0, self.0.block_words(), self.0 == Function::Blake3);
        let vector = |index: usize| {
            let puts =
                (0..4).map(|lane| function.put(4 * index + lane, &format!("v{index}[{lane}]")));
            format!(
                "let v{index} = vectors[(address >> 2u) + {index}u]; {}",
                puts.collect::<Vec<_>>().join(" ")
            )
        };
        let kernel = render(
            include_str!("../../wgsl/leaves.wgsl"),
            &[
                (
                    "RESUME",
                    &lines(function.state_words(), 3, |index| {
                        format!("state[{index}] = states[saved({index}u, row)];")
                    }),
                ),
                (
                    "SUSPEND",
                    &lines(function.state_words(), 3, |index| {
                        format!("states[saved({index}u, row)] = state[{index}];")
                    }),
                ),
                ("PUT_VECTORS", &lines(if block % 4 == 0 { block / 4 } else { 0 }, 4, vector)),
                ("PUT_WORDS", &lines(block, 4, |index| function.put(index, "next_word()"))),
                (
                    "PUT_SOME",
                    &lines(block, 4, |index| {
                        format!(
                            "if (k + {index}u) < parameters.padded_len {{ {} }}",
                            function.put(index, &format!("padded_word(k + {index}u)"))
                        )
                    }),
                ),
                (
                    "COMPRESS",
                    &if is_tree {
                        "join_chunks(compress(state, block), block, row)"
                    } else {
                        "compress(state, block)"
                    },
                ),
            ],
        );
        Ok(function.text(flavour)?
            + &kernel
            + &if is_tree { bytes::blake3_chunks() } else { String::new() })
    }
}

/// The kernel that hashes levels of a tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Nodes(pub Function);

impl Nodes {
    /// The digests that a workgroup passes from level to level: one for each thread, if they fit the 16 KiB that WGSL guarantees.
    pub fn passed_len(&self) -> u32 {
        if 4 * self.0.digest_words() * WORKGROUP_SIZE as usize <= 16 << 10 {
            WORKGROUP_SIZE
        } else {
            1
        }
    }
}

impl Module for Nodes {
    fn module(&self, flavour: Flavour) -> Result<String> {
        let (function, digest) = (&self.0, self.0.digest_words());
        let padding = function
            .padding(8 * digest)
            .apply(&vec![0; 8 * digest])
            .into_iter()
            .skip(2 * digest)
            .map(|word| format!("{word:#x}u"));
        let words: Vec<String> = ["left", "right"]
            .into_iter()
            .flat_map(|child| components(child, &stored_shape(digest), digest))
            .chain(padding)
            .collect();
        let blocks: Vec<&[String]> = words.chunks(function.block_words()).collect();
        let block = |index: usize| {
            let puts =
                lines(blocks[index].len(), 1, |word| function.put(word, &blocks[index][word]));
            format!(
                "{puts}\n    state = compress(state, Block({index}u, {}u, {}));",
                8 * digest,
                index + 1 == blocks.len()
            )
        };
        Ok(function.text(flavour)?
            + &render(
                include_str!("../../wgsl/nodes.wgsl"),
                &[("BLOCKS", &lines(blocks.len(), 1, block)), ("PASSED_LEN", &self.passed_len())],
            ))
    }
}

/// The kernel that tries a nonce in each thread.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grind(pub Function);

impl Module for Grind {
    fn module(&self, flavour: Flavour) -> Result<String> {
        let function = &self.0;
        let (nonce_words, own) = match function {
            Function::Sponge { permutation, .. } => {
                (permutation.field.spec().words(), poseidon2::nonce_text(permutation, flavour)?)
            }
            _ => (2, render(include_str!("../../wgsl/byte_nonce.wgsl"), &[])),
        };
        let kernel = render(
            include_str!("../../wgsl/grind.wgsl"),
            &[
                ("NONCE_WORDS", &nonce_words),
                (
                    "PICK_NONCE",
                    &lines(nonce_words, 1, |index| {
                        format!(
                            "word = select(word, nonce[{index}], k == (parameters.nonce_word + {index}u));"
                        )
                    }),
                ),
                (
                    "PUT_SOME",
                    &lines(function.block_words(), 3, |index| {
                        format!(
                            "if (k + {index}u) < parameters.words {{ {} }}",
                            function.put(index, &format!("message_word(k + {index}u, nonce)"))
                        )
                    }),
                ),
            ],
        );
        Ok(function.text(flavour)? + &kernel + &own)
    }
}

/// The kernel that turns leaves' indices into those of rows or siblings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Positions;

impl Module for Positions {
    fn module(&self, _: Flavour) -> Result<String> {
        Ok(render(include_str!("../../wgsl/positions.wgsl"), &[]))
    }
}

macro_rules! kernels {
    ($($kernel:ident: $parameters:ident),*) => {$(
        impl Kernel for $kernel {
            type Parameters = $parameters;

            #[expect(unsafe_code, reason = "checks would slow the kernel")]
            // SAFETY: only this crate can make the parameters, which it takes from the buffers' sizes.
            const CHECKS: Checks = unsafe { Checks::none() };

            fn source(&self, limits: &Limits) -> compute::Result<Cow<'static, str>> {
                Ok(expand_aliases(&self.module(flavour(limits))?).into())
            }

            fn label(&self, _: &str) -> String {
                stringify!($kernel).to_lowercase()
            }
        }
    )*};
}

kernels!(Leaves: LeafParameters, Nodes: NodeParameters, Grind: GrindParameters, Positions: PositionParameters);
