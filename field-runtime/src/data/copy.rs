//! Copies of whole storage, on its own device or to another.

use gpu_field_compute::{Recorder, Waiting, parameters};
use gpu_field_templates::kernel::movement::Movement;

use super::{Job, Shape, Storage, record_movement, spots};
use crate::field::plain;
use crate::{Device, Result};

/// What passes through the host's memory at a time, between two GPUs.
const PIECE_BYTES: usize = 128 << 20;

parameters! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Parameters {
        vectors: u32,
    }
}

impl Storage {
    /// A copy on the same device.
    pub fn try_clone(&self) -> Result<Self> {
        let mut clone = self.like()?;
        let job = Job {
            name: "try_clone",
            inputs: &[self],
            record: &|recorder, clone| {
                record(recorder, self, &clone[0]);
                Ok(())
            },
            host: &|source, clone| clone[0].copy_on_host(source[0]),
            spot_check: Some(&|sampler, clone| {
                sampler.moved(self, &clone[0], spots(self.len()).map(|index| [index, index]))
            }),
        };
        job.run(&(), &mut clone).map(|()| clone)
    }

    /// A copy on any device, of storage that has this shape.
    pub async fn to_device(&self, shape: Shape, device: &Device, waiting: Waiting) -> Result<Self> {
        if device == self.device() {
            return self.try_clone();
        }
        let mut copy = shape.allocate(device, self.element_bytes())?;
        match (self.device().as_gpu(), device.as_gpu()) {
            (_, None) => self.read(copy.host_bytes_mut(), waiting).await?,
            (None, Some(_)) => self.check_on_host().and_then(|()| copy.write(self.host_bytes()))?,
            (Some(_), Some(gpu)) => {
                let total = self.len() * self.element_bytes();
                let mut piece = plain::zeros::<u32>(total.min(PIECE_BYTES) / 4)?;
                for start in (0..total).step_by(PIECE_BYTES) {
                    let bytes = start..start + PIECE_BYTES.min(total - start);
                    let piece = &mut plain::bytes_mut(&mut piece)[..bytes.len()];
                    self.device()
                        .read_ranges(&self.ranges_of(bytes.clone()), piece, waiting)
                        .await?;
                    gpu.write(piece, &copy.ranges_of(bytes))?;
                }
            }
        }
        Ok(copy)
    }
}

/// Both have buffers of the same sizes.
fn record(recorder: &mut Recorder, source: &Storage, target: &Storage) {
    for (from, to) in source.chunks().iter().zip(target.chunks()) {
        let vectors = (from.len * source.element_bytes()).div_ceil(16) as u32;
        record_movement(recorder, Movement::Copy, &Parameters { vectors }, vectors)
            .bind("copy", &to.buffer)
            .bind("original", &from.buffer);
    }
}
