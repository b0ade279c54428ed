//! The GPU's own time for each dispatch, for benchmarks.

use std::sync::Arc;

use super::{Gpu, lock};
use crate::Result;
use crate::gpu::{DispatchTime, Span, Waiting};

/// Later dispatches are not timed.
const MAX_DISPATCHES: u32 = 512;
const TIMESTAMP_BYTES: u64 = 8;

pub(super) struct Profile {
    timestamps: wgpu::QuerySet,
    labels: Vec<Arc<str>>,
}

impl Profile {
    /// Where the compute pass of one more dispatch writes its start and end.
    pub fn next(&mut self, label: &Arc<str>) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let index = Some(self.labels.len() as u32).filter(|&index| index < MAX_DISPATCHES)?;
        self.labels.push(label.clone());
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.timestamps,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        })
    }
}

impl Gpu {
    /// Times the dispatches that `queue_work` queues. There are none where the adapter has no timestamps.
    pub async fn profile(
        &self,
        queue_work: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<DispatchTime>> {
        let (driver, device) = (&self.driver, &self.driver.device);
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return queue_work().map(|()| Vec::new());
        }
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MAX_DISPATCHES,
        };
        lock(&self.queue).replace_profile(
            driver,
            Some(Profile { timestamps: device.create_query_set(&descriptor), labels: Vec::new() }),
        )?;
        let outcome = queue_work();
        let profile = lock(&self.queue).replace_profile(driver, None)?;
        outcome?;
        let Some(Profile { timestamps, labels }) =
            profile.filter(|profile| !profile.labels.is_empty())
        else {
            return Ok(Vec::new());
        };

        let len = 2 * labels.len() as u64 * TIMESTAMP_BYTES;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = driver.buffer(len, usage);
        let buffer = &self.allocate(&[len])?.remove(0);
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&timestamps, 0..2 * labels.len() as u32, &resolved, 0);
        encoder.copy_buffer_to_buffer(&resolved, 0, &buffer.raw, 0, len);
        driver.submit(encoder.finish())?;

        let mut ticks = vec![[0u64; 2]; labels.len()];
        self.read(
            &[Span { buffer, offset: 0, len }],
            bytemuck::cast_slice_mut(&mut ticks),
            Waiting::Blocking,
        )
        .await?;
        let tick_seconds = f64::from(driver.queue.get_timestamp_period()) * 1e-9;
        let time = |(label, [start, end]): (Arc<str>, [u64; 2])| DispatchTime {
            label: label.to_string(),
            seconds: end.saturating_sub(start) as f64 * tick_seconds,
        };
        Ok(labels.into_iter().zip(ticks).map(time).collect())
    }
}
