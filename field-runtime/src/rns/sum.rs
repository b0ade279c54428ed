//! The sum of a column's items.

use gpu_field_compute::{Recorder, parameters};
use gpu_field_templates::kernel::divisor;
use gpu_field_templates::kernel::rns::Kernel;

use super::dispatch::{self, Load};
use super::grid::Grid;
use super::lines::{ALIGNMENT, runs};
use super::residue::{Residue, add, with_residue};
use super::residues::Residues;
use super::self_test::RnsTest;
use crate::Result;
use crate::data::{Job, Storage};
use crate::ops::tasks::{MIN_TASK_LEN, for_each_run};

/// The items that one thread sums. It divides the length of a part of a line that fills a buffer.
const SHARE: usize = 64;

impl Residues {
    pub fn sum(&self) -> Result<Self> {
        let _span = tracing::debug_span!("rns_sum", len = self.len()).entered();
        if self.len() == 0 {
            return Self::upload(self.device(), self.basis(), &vec![0; self.grid.channels().len()]);
        }
        let grid = Grid { len: 1, ..self.grid.clone() };
        let mut storage = grid.allocate(self.device())?.zeroed()?;
        let job = Job {
            name: "an RNS sum",
            inputs: &[&self.storage],
            record: &|recorder, total| record(recorder, &self.grid, &self.storage, &total[0]),
            host: &|lines, total| with_residue!(grid.basis, R => on_host::<R>(&self.grid, lines[0], &mut total[0])),
            spot_check: None,
        };
        job.run(&RnsTest::new(self.basis(), Kernel::Sum), &mut storage)?;
        Ok(Self { grid, storage })
    }
}

fn on_host<R: Residue>(grid: &Grid, lines: &Storage, total: &mut Storage) {
    let (lines, line_len) = (lines.host::<R>(), grid.line_len());
    for_each_run(total.host_mut::<R>(), ALIGNMENT, |first, total| {
        let channel = first / ALIGNMENT;
        let (line, m) = (&lines[channel * line_len..][..line_len], grid.basis.moduli()[channel]);
        let mut sums = vec![0u64; line_len.div_ceil(MIN_TASK_LEN)];
        for_each_run(&mut sums, 1, |run, sum| {
            let residues = line[run * MIN_TASK_LEN..].iter().take(MIN_TASK_LEN);
            sum[0] = residues.fold(0, |sum, &x| add(sum, x.into(), m));
        });
        total[0] = R::truncated(sums.into_iter().fold(0, |x, y| add(x, y, m)));
    });
}

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        line: [u32; 2],
        threads: u32,
        count: u32,
        first_residue: u32,
        residue_step: u32,
        first_sum: u32,
        sum_step: u32,
        channels: Vec<u32>,
    }
}

fn record(recorder: &mut Recorder, grid: &Grid, lines: &Storage, total: &Storage) -> Result<()> {
    let shorter = Grid { len: grid.len.div_ceil(SHARE), ..grid.clone() };
    let partials = (shorter.len > 1).then(|| shorter.allocate(lines.device())).transpose()?;
    let (basis, limits) = (&grid.basis, recorder.limits());
    for source in grid.blocks(limits, lines, 0..grid.len, grid.channels())? {
        let (first, items) = (
            source.region.rows.start,
            grid.len.min(source.region.rows.end) - source.region.rows.start,
        );
        let (first_sum, sums) = (first / SHARE, items.div_ceil(SHARE));
        for target in shorter.blocks(
            limits,
            partials.as_ref().unwrap_or(total),
            first_sum..first_sum + sums,
            source.region.columns.clone(),
        )? {
            for channels in
                runs(source.region.overlap(&target.region).columns, basis.width().max_channels())
            {
                let parameters = Parameters {
                    line: divisor(sums as u32),
                    threads: (sums * channels.len()) as u32,
                    count: items as u32,
                    first_residue: source.position(first, channels.start),
                    residue_step: source.shape.height as u32,
                    first_sum: target.position(first_sum, channels.start),
                    sum_step: target.shape.height as u32,
                    channels: basis.channels(channels, |_| 0),
                };
                let load = Load { threads: parameters.threads, products: (items / sums) as u32 };
                dispatch::record(recorder, basis, Kernel::Sum, &parameters, load)
                    .bind("sums", target.buffer)
                    .bind("residues", source.buffer);
            }
        }
    }
    partials.map_or(Ok(()), |partials| record(recorder, &shorter, &partials, total))
}
