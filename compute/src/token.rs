//! The proof that queued work ran. wgpu never asks Metal whether a command buffer failed.
//!
//! Every compute pass and every run of copies gets a serial number, which its own last command adds to a
//! total on the device. A read brings that total along, and holds it against the host's.

use std::sync::Arc;

use crate::Checks;
use crate::driver::{Compiled, Driver, Launch, Place, Role, Transfer, Usage, Workgroups};
use crate::kernel::Layout;
use crate::uniforms::Uniforms;

/// The size of each member of `token.wgsl`'s `Token`.
pub(crate) const TOKEN_BYTES: u64 = 4;

pub(crate) struct Token {
    words: Place,
    pipeline: Arc<Compiled>,
    /// What the kernel binds in a pass that has no result.
    no_result: Place,
    is_on: bool,
    serial: u32,
    /// The sum of the serial numbers so far, modulo 2^32.
    pub total: u32,
    last_read: u32,
}

impl Token {
    pub fn new(driver: &dyn Driver, is_on: bool) -> Self {
        let module =
            driver.create_module(include_str!("../wgsl/token.wgsl"), None, Checks::CLAMPED);
        let (layout, usage) = (Layout::of_words(2), Usage::Storage);
        let raw = driver.create_pipeline(&module, "main", &layout, Checks::CLAMPED);
        let place = |len| Place { buffer: driver.create_buffer(usage, len), usage, offset: 0, len };
        Self {
            words: place(2 * TOKEN_BYTES),
            pipeline: Arc::new(Compiled { raw, layout, label: String::new() }),
            no_result: place(TOKEN_BYTES),
            is_on,
            serial: 0x9e37_79b9,
            total: 0,
            last_read: 0,
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn no_result(&self) -> Place {
        self.no_result.clone()
    }

    /// The dispatch that ends a pass. Binding the pass's last result makes it wait for that.
    pub fn count(&mut self, uniforms: &mut Uniforms, last_written: &Place) -> Option<Launch> {
        let serial = self.next_serial()?;
        Some(Launch {
            pipeline: self.pipeline.clone(),
            buffers: vec![self.words.clone(), Place { offset: 0, ..last_written.first_word() }],
            parameters: uniforms.parameters(&[serial]),
            slice: uniforms.short(&[]),
            workgroups: Workgroups::Direct(1),
            role: Role::Bookkeeping,
        })
    }

    /// The copies that end a run of them, which a pass must follow. The first, from the run's last target,
    /// only makes the second wait for that.
    pub fn stamp(&mut self, uniforms: &mut Uniforms, last_written: Place) -> Vec<Transfer> {
        let Some(serial) = self.next_serial() else { return Vec::new() };
        let target = Place { offset: TOKEN_BYTES, ..self.words.first_word() };
        let sources = [last_written, uniforms.short(&[serial])]
            .into_iter()
            .filter(|source| source.usage != Usage::Readback);
        sources
            .map(|source| Transfer::Copy { source: source.first_word(), target: target.clone() })
            .collect()
    }

    /// Whether a readback buffer that the next read fails to write could still hold the right total.
    pub fn is_unchanged(&self) -> bool {
        self.is_on && self.total == self.last_read
    }

    pub fn copy_to(&self, target: Place) -> Transfer {
        Transfer::Copy { source: self.words.first_word(), target }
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
