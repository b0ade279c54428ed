//! Staging buffers in the host's memory.

use std::ops::Range;

use futures_channel::oneshot::{self, Receiver};

use super::connection::Connection;
use crate::driver::{Fence, Later, Mapping, Source};
use crate::{Result, Waiting};

/// What one thread copies at a time.
const STRIPE_BYTES: usize = 512 << 10;

pub(super) struct Request {
    connection: Connection,
    buffer: wgpu::Buffer,
    fence: Fence,
    outcome: Receiver<Result<(), wgpu::BufferAsyncError>>,
}

struct View(wgpu::BufferView);

impl AsRef<[u8]> for View {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Request {
    pub fn new(
        connection: &Connection,
        buffer: &wgpu::Buffer,
        mode: wgpu::MapMode,
        fence: Fence,
    ) -> Self {
        let (sender, outcome) = oneshot::channel();
        buffer.map_async(mode, .., move |outcome| drop(sender.send(outcome)));
        Self { connection: connection.clone(), buffer: buffer.clone(), fence, outcome }
    }
}

impl Mapping for Request {
    fn ready(&mut self, waiting: Waiting) -> Later<'_, Result<()>> {
        let Self { connection, fence, outcome, .. } = self;
        Box::pin(async move {
            match waiting {
                Waiting::Blocking => connection.wait(*fence)?,
                Waiting::Async => connection.wait_async(*fence).await?,
            }
            let outcome =
                outcome.await.map_err(|_| connection.lose("the driver dropped a request"))?;
            outcome.map_err(|error| connection.lose(error)).and(connection.check())
        })
    }

    fn view(&self, len: u64) -> Result<Box<dyn AsRef<[u8]>>> {
        Ok(Box::new(View(
            self.buffer.get_mapped_range(..len).map_err(|error| self.connection.lose(error))?,
        )))
    }

    fn fill(&mut self, source: Source, range: Range<usize>) -> Result<()> {
        let view = self.buffer.get_mapped_range_mut(..range.len() as u64);
        fill(view.map_err(|error| self.connection.lose(error))?.slice(..), source, range);
        Ok(())
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.buffer.unmap();
    }
}

fn fill(mut target: wgpu::WriteOnly<'_, [u8]>, source: Source, range: Range<usize>) {
    if range.len() <= STRIPE_BYTES {
        return source(range, &mut |bytes| target.copy_from_slice(bytes));
    }
    let half = (range.len() / 2).next_multiple_of(STRIPE_BYTES);
    let ((left, right), middle) = (target.split_at(half), range.start + half);
    rayon::join(
        || fill(left, source, range.start..middle),
        || fill(right, source, middle..range.end),
    );
}
