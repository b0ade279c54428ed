//! The sum of a column's items.

use gpu_field_templates::kernel::rns::{Header, Kernel};
use rayon::prelude::*;

use super::RnsColumn;
use super::dispatch::Dispatch;
use super::lines::runs;
use super::residue::{Residue, add, with_residue};
use crate::Result;
use crate::gpu::{Gpu, Script};
use crate::ops::MIN_TASK_LEN;

/// The items that one thread sums. It divides the length of a part of a line that fills a buffer.
const SHARE: usize = 64;

impl RnsColumn {
    /// A column whose one item is the sum of these, which is zero if there are none.
    pub fn sum(&self) -> Result<Self> {
        let _span = tracing::debug_span!("rns_sum", len = self.len()).entered();
        let residues = match self.device().as_gpu() {
            _ if self.is_empty() => vec![0; self.channels().len()],
            None => with_residue!(self.basis, R => self.sum_on_host::<R>()),
            Some(gpu) => {
                let partials = self.partial_sums(gpu)?;
                return if partials.len() == 1 { Ok(partials) } else { partials.sum() };
            }
        };
        self.device().upload_residues(&self.basis, &residues)
    }

    fn sum_on_host<R: Residue>(&self) -> Vec<u64> {
        let (len, lines) = (self.len(), self.storage.host::<R>().par_chunks(self.line_len()));
        let sums = lines.zip(self.basis.moduli()).map(|(line, &m)| {
            let residues = line[..len].par_iter().with_min_len(MIN_TASK_LEN);
            residues.map(|&x| x.into()).reduce(|| 0, |x, y| add(x, y, m))
        });
        sums.collect()
    }

    fn partial_sums(&self, gpu: &Gpu) -> Result<Self> {
        let basis = &self.basis;
        let (partials, mut script) = (
            Self::unspecified(self.device(), basis, self.len().div_ceil(SHARE))?,
            Script::new(gpu),
        );
        for source in self.blocks(gpu, 0..self.len(), self.channels())? {
            let (first, items) = (
                source.region.rows.start,
                self.len().min(source.region.rows.end) - source.region.rows.start,
            );
            let (first_sum, sums) = (first / SHARE, items.div_ceil(SHARE));
            for target in
                partials.blocks(gpu, first_sum..first_sum + sums, source.region.columns.clone())?
            {
                for channels in runs(
                    source.region.overlap(&target.region).columns,
                    basis.width().max_channels(),
                ) {
                    let figures = [
                        source.position(first, channels.start),
                        source.shape.height as u32,
                        target.position(first_sum, channels.start),
                        target.shape.height as u32,
                    ];
                    let header = Header {
                        line: sums as u32,
                        threads: (sums * channels.len()) as u32,
                        count: items as u32,
                        figures,
                    };
                    Dispatch {
                        kernel: Kernel::Sum,
                        header,
                        writes: vec![target.buffer],
                        reads: vec![source.buffer],
                    }
                    .push(
                        &mut script,
                        basis,
                        basis.channels(channels, |_| 0),
                    )?;
                }
            }
        }
        script.run().map(|()| partials)
    }
}
