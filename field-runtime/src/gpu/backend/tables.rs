//! Keeps tables that were built on the device, until their memory is needed.

use std::sync::{Arc, Mutex};

use super::{Buffer, Gpu, lock};
use crate::Result;
use crate::gpu::{Cache, Key};

const MAX_TABLES: usize = 64;
/// Room for both directions of the largest transform in a buffer.
const MAX_BYTES: u64 = 4 << 30;

pub(super) fn cache() -> Arc<Mutex<Cache<Arc<Buffer>>>> {
    Arc::new(Mutex::new(Cache::new(MAX_TABLES, MAX_BYTES)))
}

impl Gpu {
    /// The table for `key`. `build` queues the work that fills it, and nothing may write it later.
    pub fn table(
        &self,
        key: &impl Key,
        build: impl FnOnce() -> Result<Buffer>,
    ) -> Result<Arc<Buffer>> {
        let known = lock(&self.tables).get(key, self.limits.flavour);
        if let Some(table) = known.filter(|table| table.contents.check().is_ok()) {
            return Ok(table);
        }
        let table = Arc::new(build()?);
        lock(&self.tables).insert(key, self.limits.flavour, table.clone(), table.raw.size());
        Ok(table)
    }

    /// For when a kernel that built one may have been wrong.
    pub fn forget_tables(&self) {
        while lock(&self.tables).forget_oldest(|_| true) {}
    }
}
