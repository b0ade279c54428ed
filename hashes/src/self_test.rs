//! Holds a small run of each kernel against the CPU back end's.

use gpu_field_runtime::algorithm::{Reference, SelfTest, Storage, TEST_WAITING};
use gpu_field_runtime::{Device, Layout, Matrix, Result};

use crate::function::Function;
use crate::grind::Puzzle;
use crate::hasher::Source;
use crate::{leaves, tree};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HashTest {
    Rows(Function),
    Absorb(Function),
    Tree { rows: Function, nodes: Function },
    Grind(Function),
    Positions,
}

/// Whole elements of a sponge's field, half of them extreme, or else words with no pattern.
fn words(function: &Function, len: usize) -> Vec<u32> {
    let samples: Vec<u32> = match function {
        Function::Sponge { permutation, .. } => {
            let reference = Reference::new(permutation.field.spec());
            bytemuck::pod_collect_to_vec(&reference.encode(&reference.samples()[1..]))
        }
        _ => (1..98u32).map(|i| (i * i).wrapping_mul(0x9e37_79b9)).collect(),
    };
    samples.into_iter().cycle().take(len).collect()
}

/// Rows that take whole blocks as vectors and as words, and parts of blocks. Blake3's have three chunks.
fn matrices(device: &Device, function: &Function, height: usize) -> Result<[Matrix<u32>; 2]> {
    let (element, block) = (
        if let Function::Sponge { permutation, .. } = function {
            permutation.field.spec().words()
        } else {
            1
        },
        function.block_words(),
    );
    let widths = [
        if *function == Function::Blake3 { 532 } else { (block + 1).next_multiple_of(4 * element) },
        2 * block + element,
    ];
    let [first, second] = widths.map(|width| {
        device.upload_matrix(&words(function, height * width), width, Layout::RowMajor)
    });
    Ok([first?, second?])
}

impl HashTest {
    async fn run(&self, device: &Device) -> Result<Vec<u32>> {
        let positions;
        let results = match self {
            Self::Rows(function) => {
                let digests = matrices(device, function, 3)?
                    .map(|matrix| leaves::hash_rows(function, Source::of(&matrix)));
                digests.into_iter().collect::<Result<_>>()?
            }
            Self::Absorb(function) => {
                let upload =
                    |words: &[u32]| Storage::upload(device, bytemuck::cast_slice(words), 4);
                let words = words(function, function.state_words() + function.block_words());
                let (state, block) = words.split_at(function.state_words());
                let mut state = upload(state)?;
                leaves::absorb(function, &mut state, &upload(block)?)?;
                vec![state]
            }
            Self::Tree { rows, nodes } => {
                // Enough rows for digests to pass between a GPU's subgroups.
                let ([first, second], [shorter, _]) =
                    (matrices(device, rows, 133)?, matrices(device, rows, 2)?);
                vec![tree::build(rows, nodes, &[&first, &shorter, &second].map(Source::of))?.0]
            }
            Self::Grind(function) => {
                let (message, nonce_start) = match function {
                    Function::Sponge { rate, .. } => (words(function, *rate), 0),
                    _ => ([words(function, 40), vec![0; 3]].concat(), 161),
                };
                let message = bytemuck::pod_collect_to_vec(&message);
                let puzzle = Puzzle {
                    function: function.clone(),
                    message,
                    nonce_start,
                    sample_start: 0,
                    bits: 1,
                    end: u64::MAX,
                };
                // Any field has these three nonces.
                let search = |first| {
                    let mut distance = Storage::new(device, 1, 4)?.zeroed()?;
                    puzzle.search(first, 2 - first as u32 / 2, &mut distance).map(|()| distance)
                };
                vec![search(0)?, search(2)?]
            }
            Self::Positions => {
                positions = tree::positions(&device.upload(&[0, 77, 99])?, 100, 128, 2, 1)?;
                return read(&[Source::of(&positions).storage]).await;
            }
        };
        read(&results.iter().collect::<Vec<_>>()).await
    }
}

async fn read(results: &[&Storage]) -> Result<Vec<u32>> {
    let mut all = Vec::new();
    for storage in results {
        let mut words = vec![0u32; storage.len() * storage.element_bytes() / 4];
        storage.read(bytemuck::cast_slice_mut(&mut words), TEST_WAITING).await?;
        all.extend(words);
    }
    Ok(all)
}

impl SelfTest for HashTest {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let (found, expected) = (self.run(probe).await?, self.run(&Device::cpu()).await?);
        let index = found.iter().zip(&expected).position(|(found, expected)| found != expected);
        Ok(index.map(|index| {
            format!(
                "in {self:?}, word {index} was {:#x}, and not {:#x}",
                found[index], expected[index]
            )
        }))
    }
}
