//! Keeps tables that were built on the device, until their memory is needed.

use std::any::Any;
use std::sync::Arc;

use super::{Buffer, Gpu, lock};
use crate::{Error, Result};

/// Past this many, the table that has gone unused for longest is dropped.
const MAX_TABLES: usize = 64;

pub(super) struct Entry {
    key: Box<dyn Any + Send + Sync>,
    table: Arc<Buffer>,
}

impl Gpu {
    /// The table for `key`. `build` queues the work that fills it, and nothing may write it later.
    pub fn table<K>(&self, key: &K, build: impl FnOnce() -> Result<Buffer>) -> Result<Arc<Buffer>>
    where
        K: Clone + PartialEq + Send + Sync + 'static,
    {
        let mut entries = lock(&self.tables);
        if let Some(position) =
            entries.iter().position(|entry| entry.key.downcast_ref() == Some(key))
        {
            entries[..=position].rotate_right(1);
            return Ok(entries[0].table.clone());
        }
        // Building allocates, and an allocation may evict.
        drop(entries);
        let table = Arc::new(build()?);
        let mut entries = lock(&self.tables);
        entries.truncate(MAX_TABLES - 1);
        entries.insert(0, Entry { key: Box::new(key.clone()), table: table.clone() });
        Ok(table)
    }

    /// Repeats a request that lacks memory, dropping one idle table each time, the oldest first.
    pub(super) fn evicting<T>(&self, mut request: impl FnMut() -> Result<T>) -> Result<T> {
        loop {
            let outcome = request();
            if !matches!(outcome, Err(Error::MemoryLimit { .. } | Error::OutOfMemory { .. })) {
                return outcome;
            }
            let mut entries = lock(&self.tables);
            let Some(oldest) =
                entries.iter().rposition(|entry| Arc::strong_count(&entry.table) == 1)
            else {
                return outcome;
            };
            entries.remove(oldest);
        }
    }
}
