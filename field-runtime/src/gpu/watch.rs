//! Notes the pipelines that an operation asks for, and whose results nobody has verified yet.

#![cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only wgpu's side has pipelines"))]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::lock;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Watch {
    /// The flags of those pipelines.
    unverified: Mutex<Vec<Arc<AtomicBool>>>,
    refuses: bool,
}

impl Watch {
    /// One that stops an operation at the first such pipeline, before it has changed anything.
    pub fn refusing() -> Self {
        Self { refuses: true, ..Self::default() }
    }

    pub fn met_unverified(&self) -> bool {
        !lock(&self.unverified).is_empty()
    }

    pub fn approve(&self) {
        lock(&self.unverified).iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
    }

    pub(super) fn note(&self, is_verified: &Arc<AtomicBool>) -> Result<()> {
        if is_verified.load(Ordering::Relaxed) {
            return Ok(());
        }
        lock(&self.unverified).push(is_verified.clone());
        if self.refuses {
            Err(Error::Kernel { reason: "it is not verified".to_owned() })
        } else {
            Ok(())
        }
    }
}
