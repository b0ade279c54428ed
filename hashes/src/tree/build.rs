//! Fills a heap: first each level's rows, and then the nodes from the leaves up.

use gpu_field_compute::{Buffer, Recorder};
use gpu_field_runtime::algorithm::{Job, Storage, per_binding};
use gpu_field_runtime::{Device, Error, Result};
use gpu_field_templates::kernel::WORKGROUP_SIZE;
use rayon::prelude::*;

use super::Outline;
use crate::function::Function;
use crate::hasher::Source;
use crate::kernel::{NodeParameters, Nodes, dispatch};
use crate::leaves::{self, HOST_BATCH};
use crate::self_test::HashTest;

/// A level of no more nodes leaves a large GPU waiting on each thread, so its workgroups go on up their own subtrees.
const MAX_FUSED_LEN: usize = 1 << 15;

pub(super) struct Plan<'a> {
    rows: &'a Function,
    nodes: &'a Function,
    pub outline: Outline,
    /// Each source's.
    levels: Vec<u32>,
}

pub(crate) fn build(
    rows: &Function,
    nodes: &Function,
    sources: &[Source],
) -> Result<(Storage, Outline)> {
    let plan = Plan::new(rows, nodes, sources)?;
    let _span =
        tracing::debug_span!("commit", height = plan.outline.height, matrices = sources.len())
            .entered();
    let mut heap = plan.allocate_heap(sources[0].storage.device())?;
    let job = Job {
        name: "a Merkle tree",
        inputs: &sources.iter().map(|source| source.storage).collect::<Vec<_>>(),
        record: &|recorder, heap| plan.record(recorder, sources, &heap[0]),
        host: &|inputs, heap| {
            let sources: Vec<_> = sources
                .iter()
                .zip(inputs)
                .map(|(&source, storage)| Source { storage, ..source })
                .collect();
            plan.on_host(&sources, bytemuck::cast_slice_mut(heap[0].host_bytes_mut()));
        },
        spot_check: None,
    };
    job.run(&plan.test(), &mut heap).map(|()| (heap, plan.outline))
}

impl<'a> Plan<'a> {
    pub fn new(rows: &'a Function, nodes: &'a Function, sources: &[Source]) -> Result<Self> {
        let height = sources.iter().map(|source| source.shape.height).max().unwrap_or(0);
        if height == 0 {
            return Err(Error::Empty { what: "the data of a tree" });
        }
        if height > 1 << 31 {
            return Err(Error::Unsupported { what: "a tree", context: "over 2^31 rows" });
        }
        let (outline, device) = (Outline { height }, sources[0].storage.device());
        let level = |source: &Source| {
            device.check_same(source.storage.device()).and(outline.level_of(source.shape.height))
        };
        let plan = Self {
            rows,
            nodes,
            outline,
            levels: sources.iter().map(level).collect::<Result<_>>()?,
        };
        plan.groups(sources).try_for_each(|(_, group)| leaves::message_words(&group).map(drop))?;
        Ok(plan)
    }

    pub fn test(&self) -> HashTest {
        HashTest::Tree { rows: self.rows.clone(), nodes: self.nodes.clone() }
    }

    pub fn allocate_heap(&self, device: &Device) -> Result<Storage> {
        let Self { outline, rows, .. } = self;
        let heap = Storage::new(
            device,
            outline.start(0) + outline.padded_len(0),
            4 * rows.digest_words(),
        )?;
        if outline.height.is_power_of_two() { Ok(heap) } else { heap.zeroed() }
    }

    /// The levels that have rows, with their sources.
    fn groups<'s>(&self, sources: &[Source<'s>]) -> impl Iterator<Item = (u32, Vec<Source<'s>>)> {
        let group = move |level| {
            sources
                .iter()
                .zip(&self.levels)
                .filter(|(_, own)| **own == level)
                .map(|(source, _)| *source)
                .collect()
        };
        (0..=self.outline.depth())
            .filter(|level| self.levels.contains(level))
            .map(move |level| (level, group(level)))
    }

    fn on_host(&self, sources: &[Source], heap: &mut [u32]) {
        let (Self { outline, nodes, .. }, words) = (self, self.nodes.digest_words());
        for (level, group) in self.groups(sources) {
            leaves::on_host(
                self.rows,
                &group,
                &mut heap[words * outline.start(level)..][..words * outline.len(level)],
            );
        }
        for level in 1..=outline.depth() {
            let (above, children) = heap.split_at_mut(words * outline.start(level - 1));
            let parents = &mut above[words * outline.start(level)..][..words * outline.len(level)];
            let has_rows = self.levels.contains(&level);
            parents
                .par_chunks_mut(HOST_BATCH * words)
                .zip(children.par_chunks(2 * HOST_BATCH * words))
                .for_each(|(parents, children)| {
                    let rows = has_rows.then(|| parents.to_vec());
                    nodes.on_host(bytemuck::cast_slice(&children[..2 * parents.len()]), parents);
                    if let Some(rows) = rows {
                        let pairs: Vec<u32> = parents
                            .chunks(words)
                            .zip(rows.chunks(words))
                            .flat_map(|(node, row)| node.iter().chain(row))
                            .copied()
                            .collect();
                        nodes.on_host(bytemuck::cast_slice(&pairs), parents);
                    }
                });
        }
    }

    fn record(&self, recorder: &mut Recorder, sources: &[Source], heap: &Storage) -> Result<()> {
        for (level, group) in self.groups(sources) {
            leaves::record(recorder, self.rows, &group, heap, self.outline.start(level))?;
        }
        self.record_levels(recorder, heap)
    }

    /// The nodes, once the rows' digests are in the heap.
    pub fn record_levels(&self, recorder: &mut Recorder, heap: &Storage) -> Result<()> {
        let (mut level, fused_levels) = (1, Nodes(self.nodes.clone()).passed_len().ilog2() + 1);
        while level <= self.outline.depth() {
            let (start, len, first_buffer) =
                (self.outline.start(level), self.outline.len(level), &heap.chunks()[0]);
            let is_in_one_buffer = 2 * (start + len) <= first_buffer.len;
            let count = if is_in_one_buffer && len <= MAX_FUSED_LEN {
                fused_levels.min(start.ilog2() + 1)
            } else {
                1
            };
            let with_rows = (0..count)
                .filter(|above| self.levels.contains(&(level + above)))
                .map(|above| 1 << above)
                .sum();
            let parameters =
                NodeParameters { first: start as u32, len: len as u32, levels: count, with_rows };
            if is_in_one_buffer {
                self.record_nodes(recorder, &first_buffer.buffer, &parameters)?;
            } else {
                self.record_across_buffers(recorder, heap, parameters)?;
            }
            level += count;
        }
        Ok(())
    }

    fn record_nodes(
        &self,
        recorder: &mut Recorder,
        heap: &Buffer,
        parameters: &NodeParameters,
    ) -> Result<()> {
        let work = 4 * self.nodes.work() * u64::from(parameters.len.max(WORKGROUP_SIZE));
        dispatch(
            recorder,
            &Nodes(self.nodes.clone()),
            self.nodes,
            parameters,
            parameters.len as usize,
        )?
        .bind("heap", heap)
        .work(work);
        Ok(())
    }

    /// One level, whose runs pass through a small heap of their own.
    fn record_across_buffers(
        &self,
        recorder: &mut Recorder,
        heap: &Storage,
        level: NodeParameters,
    ) -> Result<()> {
        let bytes = heap.element_bytes();
        let run_len = per_binding(recorder.limits(), "four digests", 4 * bytes)?.min(1 << 20);
        let scratch = recorder.gpu().allocate((4 * run_len * bytes) as u64)?;
        let end = (level.first + level.len) as usize;
        for start in (level.first as usize..end).step_by(run_len) {
            let len = run_len.min(end - start);
            let [parents, children] = [1, 2]
                .map(|times| heap.ranges_of(times * start * bytes..times * (start + len) * bytes));
            let [own_parents, own_children] = [1, 2].map(|times| {
                [scratch.range(
                    (times * run_len * bytes) as u64..(times * (run_len + len) * bytes) as u64,
                )]
            });
            recorder.copy(&children, &own_children);
            if level.with_rows != 0 {
                recorder.copy(&parents, &own_parents);
            }
            self.record_nodes(
                recorder,
                &scratch,
                &NodeParameters { first: run_len as u32, len: len as u32, ..level },
            )?;
            recorder.copy(&own_parents, &parents);
        }
        Ok(())
    }
}
