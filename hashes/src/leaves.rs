//! Hashes rows. Those of several matrices, side by side, are one message.

use std::ops::Range;

use gpu_field_compute::{Buffer, Limits, Recorder};
use gpu_field_runtime::algorithm::{Block, Job, Partition, Region, Storage, per_binding};
use gpu_field_runtime::{Error, Result};
use gpu_field_templates::limb::MAX_ITERATIONS;
use rayon::prelude::*;

use crate::function::{Function, MAX_MESSAGE_WORDS};
use crate::hasher::Source;
use crate::kernel::{LeafParameters, Leaves, dispatch};
use crate::self_test::HashTest;

/// The most that the states of unfinished messages take.
const MAX_STATE_BYTES: u64 = 128 << 20;
/// The messages that a thread of the host hashes together, unless they are long.
pub(crate) const HOST_BATCH: usize = 64;
const HOST_BATCH_BYTES: usize = 1 << 20;

impl Source<'_> {
    fn row_words(&self) -> usize {
        self.shape.width.saturating_mul(self.storage.element_bytes() / 4)
    }
}

/// The words in a row of them all.
pub(crate) fn message_words(sources: &[Source]) -> Result<usize> {
    match sources.iter().map(Source::row_words).fold(0, usize::saturating_add) {
        _ if sources.iter().any(|source| source.row_words() == 0) => {
            Err(Error::Empty { what: "a row to hash" })
        }
        words @ ..=MAX_MESSAGE_WORDS => Ok(words),
        _ => Err(Error::Unsupported { what: "a hash", context: "a row of 4 GiB" }),
    }
}

pub(crate) fn hash_rows(function: &Function, source: Source) -> Result<Storage> {
    let _span = tracing::debug_span!("hash_rows", rows = source.shape.height).entered();
    message_words(&[source])?;
    let mut digests =
        Storage::new(source.storage.device(), source.shape.height, 4 * function.digest_words())?;
    if !digests.is_empty() {
        let job = Job {
            name: "hash_rows",
            inputs: &[source.storage],
            record: &|recorder, digests| record(recorder, function, &[source], &digests[0], 0),
            host: &|inputs, digests| {
                on_host(
                    function,
                    &[Source { storage: inputs[0], ..source }],
                    bytemuck::cast_slice_mut(digests[0].host_bytes_mut()),
                )
            },
            spot_check: None,
        };
        job.run(&HashTest::Rows(function.clone()), &mut digests)?;
    }
    Ok(digests)
}

/// One block of a sponge, which takes up and leaves a whole state.
pub(crate) fn absorb(function: &Function, state: &mut Storage, block: &Storage) -> Result<()> {
    let Function::Sponge { permutation, rate, .. } = function else {
        unreachable!("only a sponge shows its state")
    };
    let record = |recorder: &mut Recorder, state: &[Storage]| {
        per_binding(
            recorder.limits(),
            "a sponge's state",
            4 * function.state_words().next_power_of_two(),
        )?;
        let (len, block) = (*rate as u32, block.locate(0).0);
        let parameters = LeafParameters {
            rows: 1,
            element_words: 1,
            blocks: 1,
            len,
            padded_len: len,
            ..LeafParameters::ZERO
        };
        let no_digests = recorder.gpu().allocate(4 * function.digest_words() as u64)?;
        dispatch(recorder, &Leaves(function.clone()), function, &parameters, 1)?
            .bind("words", block)
            .bind("vectors", block)
            .bind("states", state[0].locate(0).0)
            .bind("digests", &no_digests)
            .work(function.work());
        Ok(())
    };
    let host = |block: &[&Storage], state: &mut [Storage]| {
        let state = state[0].host_bytes_mut();
        state[..4 * rate].copy_from_slice(block[0].host_bytes());
        permutation.host.permute(bytemuck::cast_slice_mut(state));
    };
    Job { name: "absorb", inputs: &[block], record: &record, host: &host, spot_check: None }
        .run(&HashTest::Absorb(function.clone()), state)
}

pub(crate) fn on_host(function: &Function, sources: &[Source], digests: &mut [u32]) {
    let (words, row_bytes) = (
        function.digest_words(),
        sources.iter().map(|source| 4 * source.row_words()).sum::<usize>(),
    );
    let batch = (HOST_BATCH_BYTES / row_bytes).clamp(1, HOST_BATCH);
    let sources: Vec<_> = sources
        .iter()
        .map(|source| (source.storage.host_bytes(), source.storage.element_bytes(), source.shape))
        .collect();
    digests.par_chunks_mut(batch * words).enumerate().for_each_init(
        Vec::new,
        |messages, (index, digests)| {
            messages.clear();
            for row in index * batch..index * batch + digests.len() / words {
                for &(bytes, size, shape) in &sources {
                    let run = shape.steps().row;
                    (0..shape.strips()).for_each(|strip| {
                        messages
                            .extend(&bytes[size * shape.index(row, strip * run)..][..size * run])
                    });
                }
            }
            function.on_host(messages, digests);
        },
    );
}

/// Writes the digests of matrices of one height, from the index `first` on.
pub(crate) fn record(
    recorder: &mut Recorder,
    function: &Function,
    sources: &[Source],
    digests: &Storage,
    first: usize,
) -> Result<()> {
    let messages = Messages::new(recorder.limits(), function, sources, digests, first)?;
    let states = messages.allocate_states(recorder, messages.max_rows)?;
    messages
        .batches()
        .try_for_each(|rows| messages.record(recorder, rows, 0..messages.words, &states))
}

/// The rows of matrices of one height, and where their digests go.
pub(crate) struct Messages<'a> {
    function: &'a Function,
    sources: &'a [Source<'a>],
    partitions: Vec<Partition>,
    digests: &'a Storage,
    first: usize,
    /// In each message.
    words: usize,
    /// The most that one dispatch takes of them.
    max_run: usize,
    state_words: usize,
    /// In a batch.
    max_rows: usize,
}

impl<'a> Messages<'a> {
    pub fn new(
        limits: &Limits,
        function: &'a Function,
        sources: &'a [Source<'a>],
        digests: &'a Storage,
        first: usize,
    ) -> Result<Self> {
        let mut messages = Self::in_parts(limits, function, sources, digests, first)?;
        let Self { words, max_run, ref partitions, .. } = messages;
        let is_one_run = sources.len() == 1
            && partitions[0].columns >= sources[0].shape.width
            && words <= max_run;
        if is_one_run && function.stack_words(words) == 0 {
            (messages.state_words, messages.max_rows) = (0, sources[0].shape.height);
        }
        Ok(messages)
    }

    /// With states, so that a message can be taken some words at a time.
    pub fn in_parts(
        limits: &Limits,
        function: &'a Function,
        sources: &'a [Source<'a>],
        digests: &'a Storage,
        first: usize,
    ) -> Result<Self> {
        let (height, words) = (sources[0].shape.height, message_words(sources)?);
        let partitions = sources
            .iter()
            .map(|source| Partition::new(limits, source.shape, source.storage.element_bytes()))
            .collect::<Result<Vec<_>>>()?;
        let max_run =
            function.block_words() * (MAX_ITERATIONS as usize / function.iterations() - 3);
        let state_words = function.state_words() + function.stack_words(words);
        let max_rows =
            (MAX_STATE_BYTES.min(limits.binding_bytes) as usize / 4 / state_words).clamp(1, height);
        Ok(Self {
            function,
            sources,
            partitions,
            digests,
            first,
            words,
            max_run,
            state_words,
            max_rows,
        })
    }

    pub fn allocate_states(&self, recorder: &Recorder, rows: usize) -> Result<Buffer> {
        Ok(recorder.gpu().allocate(4 * (rows * self.state_words).max(1) as u64)?)
    }

    /// Rows that lie in one buffer of each column, and of the digests.
    pub fn batches(&self) -> impl Iterator<Item = Range<usize>> {
        let (Self { digests, first, .. }, height) = (self, self.sources[0].shape.height);
        let from = move |start: usize| {
            let in_digests =
                digests.within_buffers(first + start..first + height).next()?.end - first;
            let ends = self
                .partitions
                .iter()
                .map(|partition| (start + 1).next_multiple_of(partition.rows));
            Some(start..ends.fold(in_digests.min(start + self.max_rows), usize::min))
        };
        std::iter::successors(
            from(0),
            move |rows| if rows.end < height { from(rows.end) } else { None },
        )
    }

    /// Takes these words of a batch's messages. `states` is as the words before them left it.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        rows: Range<usize>,
        words: Range<usize>,
        states: &Buffer,
    ) -> Result<()> {
        let (&Self { function, max_run, .. }, mut block_start) = (self, 0);
        let (target, first_digest) = self.digests.locate(self.first + rows.start);
        for (source, partition) in self.sources.iter().zip(&self.partitions) {
            let element_words = source.storage.element_bytes() / 4;
            let region = Region { rows: rows.clone(), columns: 0..source.shape.width };
            for block in partition.blocks(source.storage, &region) {
                let block_end = block_start + block.shape.width * element_words;
                let end = words.end.min(block_end);
                for position in (words.start.max(block_start)..end).step_by(max_run) {
                    let run = Run {
                        block: &block,
                        rows: rows.clone(),
                        element_words,
                        own: position - block_start..end.min(position + max_run) - block_start,
                        position,
                        message_words: self.words,
                    };
                    let parameters = run.parameters(function, first_digest);
                    let work = u64::from(parameters.blocks) * function.work() * rows.len() as u64;
                    dispatch(
                        recorder,
                        &Leaves(function.clone()),
                        function,
                        &parameters,
                        rows.len(),
                    )?
                    .bind("words", block.buffer)
                    .bind("vectors", block.buffer)
                    .bind("states", states)
                    .bind("digests", target)
                    .work(work);
                }
                block_start = block_end;
            }
        }
        Ok(())
    }
}

/// What one dispatch takes of some rows.
struct Run<'a> {
    block: &'a Block<'a>,
    rows: Range<usize>,
    element_words: usize,
    /// Among the words of the block's rows.
    own: Range<usize>,
    /// That of its first word in the message.
    position: usize,
    message_words: usize,
}

impl Run<'_> {
    fn parameters(&self, function: &Function, first_digest: u32) -> LeafParameters {
        let Self { block, rows, element_words, own, position, message_words } = self;
        let (steps, block_words, padding) =
            (block.shape.steps(), function.block_words(), function.padding(4 * message_words));
        let first_element =
            block.position(rows.start, block.region.columns.start + own.start / element_words);
        let (first_word, row_step) = (
            first_element as usize * element_words + own.start % element_words,
            steps.row * element_words,
        );
        let (skipped, is_last) = (position % block_words, position + own.len() == *message_words);
        let padded_len = if is_last { padding.words - position } else { own.len() };
        let is_contiguous = steps.column == 1 || block.shape.width == 1;
        LeafParameters {
            last_padding: padding.end,
            first_padding: padding.marker.into(),
            rows: rows.len() as u32,
            first_digest,
            first_word: first_word as u32,
            row_step: row_step as u32,
            element_words: *element_words as u32,
            element_gap: if is_contiguous {
                0
            } else {
                ((steps.column - 1) * element_words) as u32
            },
            phase: (own.start % element_words) as u32,
            first_block: (position / block_words) as u32,
            blocks: (skipped + padded_len).div_ceil(block_words) as u32,
            skipped: skipped as u32,
            len: own.len() as u32,
            padded_len: padded_len as u32,
            message_bytes: 4 * *message_words as u32,
            is_first: *position == 0,
            is_last,
            is_aligned: is_contiguous
                && [first_word, row_step, skipped, block_words].iter().all(|words| words % 4 == 0),
        }
    }
}
