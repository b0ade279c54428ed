//! Stands in for wgpu's side when the `gpu` feature is off. No adapter opens, so no value of
//! these types exists.

use std::sync::{Arc, Mutex};

use super::{
    Bindings, DeviceInfo, DispatchTime, Injector, Launch, Limits, MemoryUse, Options, Origin,
    Shader, Span, Waiting, Watch,
};
use crate::{Error, Result};

// The private fields keep rustc from calling the code that handles these unreachable.
#[derive(Clone)]
pub(crate) struct Gpu(std::convert::Infallible);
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
        match self.0 {}
    }

    pub fn limits(&self) -> Limits {
        match self.0 {}
    }

    pub fn check(&self) -> Result<()> {
        match self.0 {}
    }

    pub fn check_ready(&self) -> Result<()> {
        match self.0 {}
    }

    pub fn reopened(&self, _: &Options) -> Result<Self> {
        match self.0 {}
    }

    pub fn portable(&self) -> Self {
        match self.0 {}
    }

    pub fn probe(&self) -> Self {
        match self.0 {}
    }

    pub fn watched(&self, _: Option<&Arc<Watch>>) -> Self {
        match self.0 {}
    }

    pub fn injector(&self) -> &Mutex<Injector> {
        match self.0 {}
    }

    pub fn memory_use(&self) -> MemoryUse {
        match self.0 {}
    }

    pub fn forget_tables(&self) {
        match self.0 {}
    }

    pub fn destroy(&self) {
        match self.0 {}
    }

    pub fn check_room(&self, _: u64) -> Result<()> {
        match self.0 {}
    }

    pub fn allocate(&self, _: &[u64]) -> Result<Vec<Buffer>> {
        match self.0 {}
    }

    pub fn table<K>(&self, _: &K, _: impl FnOnce() -> Result<Buffer>) -> Result<Arc<Buffer>> {
        match self.0 {}
    }

    pub async fn profile(&self, _: impl FnOnce() -> Result<()>) -> Result<Vec<DispatchTime>> {
        match self.0 {}
    }

    pub fn clear(&self, _: &Buffer) -> Result<()> {
        match self.0 {}
    }

    pub fn copy(&self, _: &[Span], _: &[Span]) -> Result<()> {
        match self.0 {}
    }

    pub fn pipeline(&self, _: &impl Shader, _: &'static str, _: Bindings) -> Result<Pipeline> {
        match self.0 {}
    }

    pub fn compilations(&self) -> usize {
        match self.0 {}
    }

    pub fn pipelines(&self, _: &[(&impl Shader, Bindings)]) -> Result<Vec<Pipeline>> {
        match self.0 {}
    }

    pub fn verdict_word(&self) -> Result<Buffer> {
        match self.0 {}
    }

    pub fn attach_verdict(&self, _: Buffer, _: Origin, _: &[&Buffer]) {
        match self.0 {}
    }

    pub fn dispatch(&self, _: &Pipeline, _: Launch) -> Result<()> {
        match self.0 {}
    }

    pub fn write(&self, _: &[u8], _: &[Span]) -> Result<()> {
        match self.0 {}
    }

    #[cfg(any(feature = "arkworks", feature = "plonky3"))]
    pub fn can_read_whole(&self, _: usize) -> bool {
        match self.0 {}
    }

    #[cfg(any(feature = "arkworks", feature = "plonky3"))]
    pub async fn read_whole(&self, _: &[Span<'_>], _: &mut [u8]) -> Result<()> {
        match self.0 {}
    }

    pub async fn read(&self, _: &[Span<'_>], _: &mut [u8], _: Waiting) -> Result<()> {
        match self.0 {}
    }
}
