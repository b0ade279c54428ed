//! Stands in for wgpu's side when the `gpu` feature is off. No adapter opens, so no value of
//! these types exists.

use std::sync::Arc;

use super::{Bindings, DeviceInfo, DispatchTime, Launch, Limits, Options, Shader, Span, Waiting};
use crate::{Error, Result};

pub(crate) enum Gpu {}
/// The private field keeps rustc from calling the code that handles one unreachable.
pub(crate) struct Buffer(std::convert::Infallible);
pub(crate) enum Pipeline {}

pub(crate) async fn adapters() -> Vec<DeviceInfo> {
    Vec::new()
}

impl Gpu {
    pub async fn open(_: &Options) -> Result<Self> {
        Err(Error::NoAdapter { reason: "gpu-field was built without its `gpu` feature".to_owned() })
    }

    pub fn info(&self) -> &DeviceInfo {
        match *self {}
    }

    pub fn limits(&self) -> Limits {
        match *self {}
    }

    pub fn check(&self) -> Result<()> {
        match *self {}
    }

    pub fn destroy(&self) {
        match *self {}
    }

    pub fn check_room(&self, _: u64) -> Result<()> {
        match *self {}
    }

    pub fn allocate(&self, _: &[u64]) -> Result<Vec<Buffer>> {
        match *self {}
    }

    pub fn table<K>(&self, _: &K, _: impl FnOnce() -> Result<Buffer>) -> Result<Arc<Buffer>> {
        match *self {}
    }

    pub async fn profile(&self, _: impl FnOnce() -> Result<()>) -> Result<Vec<DispatchTime>> {
        match *self {}
    }

    pub fn clear(&self, _: &Buffer) -> Result<()> {
        match *self {}
    }

    pub fn copy(&self, _: &[Span], _: &[Span]) -> Result<()> {
        match *self {}
    }

    pub fn pipeline(&self, _: &impl Shader, _: &'static str, _: Bindings) -> Result<Pipeline> {
        match *self {}
    }

    pub fn compilations(&self) -> usize {
        match *self {}
    }

    pub fn pipelines(&self, _: &[(&impl Shader, Bindings)]) -> Result<Vec<Pipeline>> {
        match *self {}
    }

    pub fn attach_verdict(&self, _: Buffer, _: &str, _: &[&Buffer]) {
        match *self {}
    }

    pub fn dispatch(&self, _: &Pipeline, _: Launch) -> Result<()> {
        match *self {}
    }

    pub fn write(&self, _: &[u8], _: &[Span]) -> Result<()> {
        match *self {}
    }

    pub async fn read(&self, _: &[Span<'_>], _: &mut [u8], _: Waiting) -> Result<()> {
        match *self {}
    }
}
