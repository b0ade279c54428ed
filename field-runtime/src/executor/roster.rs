//! An executor's devices, and the jobs that each has.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Device;

#[derive(Clone, Debug)]
pub(super) struct Roster(Arc<[Member]>);

#[derive(Debug)]
struct Member {
    device: Device,
    jobs: AtomicUsize,
}

/// A device, which has one job more for as long as this lives.
pub(super) struct Lease<'a> {
    device: Device,
    _job: Option<Job<'a>>,
}

struct Job<'a>(&'a AtomicUsize);

impl Roster {
    pub fn new(devices: impl IntoIterator<Item = Device>) -> Self {
        Self(
            devices
                .into_iter()
                .map(|device| Member { device, jobs: AtomicUsize::new(0) })
                .collect(),
        )
    }

    /// The first of the least busy. A lost device is taken only if all are, so that the job reports it.
    pub fn lease(&self, suits: impl Fn(&Device) -> bool) -> Option<Lease<'_>> {
        if let [Member { device, .. }] = &*self.0 {
            return suits(device).then(|| Lease::uncounted(device.clone()));
        }
        loop {
            let members = self.0.iter().filter(|member| suits(&member.device));
            let loads = members.map(|member| (member, member.jobs.load(Ordering::Relaxed)));
            let (Member { device, jobs }, seen) =
                loads.min_by_key(|&(member, jobs)| (member.device.check().is_err(), jobs))?;
            // Another thread may have chosen it meanwhile.
            if jobs.compare_exchange(seen, seen + 1, Ordering::Relaxed, Ordering::Relaxed).is_ok() {
                return Some(Lease { device: device.clone(), _job: Some(Job(jobs)) });
            }
        }
    }
}

impl Lease<'_> {
    /// For a device that has no other to share its jobs with.
    pub fn uncounted(device: Device) -> Self {
        Self { device, _job: None }
    }

    pub fn into_device(self) -> Device {
        self.device
    }
}

impl Deref for Lease<'_> {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
