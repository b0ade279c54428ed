//! The proof that queued work ran. wgpu never asks Metal whether a command buffer failed.
//!
//! Every compute pass and every run of copies gets a serial number, which its own last command adds to a
//! total on the device. A read brings that total along, and holds it against the host's.

use gpu_field_templates::kernel::{MAIN, TOKEN};
use wgpu::BufferUsages;

use super::binding::{Binder, Dispatch};
use super::pipeline::{self, Pipelines};
use super::queue::{Place, Transfer};
use super::{Driver, Pipeline};
use crate::Result;
use crate::gpu::Bindings;

/// The size of each member of `token.wgsl`'s `Token`.
pub(super) const TOKEN_BYTES: u64 = 4;

pub(super) struct Token {
    buffer: wgpu::Buffer,
    pipeline: Pipeline,
    /// What the kernel binds in a pass that has no result.
    no_result: wgpu::Buffer,
    is_on: bool,
    serial: u32,
    /// The sum of the serial numbers so far, modulo 2^32.
    pub total: u32,
    last_read: u32,
}

impl Token {
    pub fn new(driver: &Driver, pipelines: &Pipelines, is_on: bool) -> Result<Self> {
        let (module, bindings) =
            (pipeline::parse(driver, TOKEN)?, Bindings { writes: 2, reads: 0 });
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Self {
            buffer: driver.buffer(2 * TOKEN_BYTES, usage),
            pipeline: pipelines.compile(driver, &module, MAIN, "Token", bindings)?,
            no_result: driver.buffer(TOKEN_BYTES, BufferUsages::STORAGE),
            is_on,
            serial: 0x9e37_79b9,
            total: 0,
            last_read: 0,
        })
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn no_result(&self) -> Place {
        Place { buffer: self.no_result.clone(), offset: 0 }
    }

    /// The dispatch that ends a pass. Binding the pass's last result makes it wait for that.
    pub fn count(
        &mut self,
        driver: &Driver,
        binder: &mut Binder,
        last_written: wgpu::Buffer,
    ) -> Option<Dispatch> {
        let (serial, buffers) = (self.next_serial()?, vec![self.buffer.clone(), last_written]);
        Some(binder.bind(driver, &self.pipeline, buffers, &[serial], 0..1))
    }

    /// The copies that end a run of them, which a pass must follow. The first, from the run's last target,
    /// only makes the second wait for that.
    pub fn stamp(&mut self, binder: &mut Binder, last_written: Place) -> Vec<Transfer> {
        let Some(serial) = self.next_serial() else { return Vec::new() };
        let target = Place { buffer: self.buffer.clone(), offset: TOKEN_BYTES };
        let sources = [last_written, binder.place(serial)].into_iter();
        let sources =
            sources.filter(|source| source.buffer.usage().contains(BufferUsages::COPY_SRC));
        sources
            .map(|source| Transfer::Copy { source, target: target.clone(), len: TOKEN_BYTES })
            .collect()
    }

    /// Whether a readback buffer that the next read fails to write could still hold the right total.
    pub fn is_unchanged(&self) -> bool {
        self.is_on && self.total == self.last_read
    }

    pub fn copy_to(&self, target: Place) -> Transfer {
        Transfer::Copy {
            source: Place { buffer: self.buffer.clone(), offset: 0 },
            target,
            len: TOKEN_BYTES,
        }
    }

    /// The total that a read must find now.
    pub fn read(&mut self) -> u32 {
        self.last_read = self.total;
        self.total
    }

    fn next_serial(&mut self) -> Option<u32> {
        self.is_on.then(|| {
            // Xorshift. Counting would give small numbers, which stale parameters can equal.
            self.serial ^= self.serial << 13;
            self.serial ^= self.serial >> 17;
            self.serial ^= self.serial << 5;
            self.total = self.total.wrapping_add(self.serial);
            self.serial
        })
    }
}
