//! A bounded map from keys of any type, which forgets what has gone unused for longest.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

use gpu_field_templates::spec::Flavour;

/// What a [`Cache`] can file a value under.
pub(crate) trait Key: Clone + Eq + Hash + Send + Sync + 'static {}

impl<K: Clone + Eq + Hash + Send + Sync + 'static> Key for K {}

struct Entry<V> {
    key: Box<dyn Any + Send + Sync>,
    flavour: Flavour,
    value: V,
    bytes: u64,
    last_use: u64,
}

/// Each flavour has its own value for a key.
pub(crate) struct Cache<V> {
    /// By hash. Keys that collide displace one another.
    entries: HashMap<u64, Entry<V>>,
    max_entries: usize,
    max_bytes: u64,
    clock: u64,
}

impl<V: Clone> Cache<V> {
    pub fn new(max_entries: usize, max_bytes: u64) -> Self {
        Self { entries: HashMap::new(), max_entries, max_bytes, clock: 0 }
    }

    pub fn get<K: Key>(&mut self, key: &K, flavour: Flavour) -> Option<V> {
        let hash = self.hash(key, flavour);
        let entry = self.entries.get_mut(&hash)?;
        self.clock += 1;
        entry.last_use = self.clock;
        (entry.key.downcast_ref() == Some(key) && entry.flavour == flavour)
            .then(|| entry.value.clone())
    }

    /// The newest value stays, whatever its size.
    pub fn insert<K: Key>(&mut self, key: &K, flavour: Flavour, value: V, bytes: u64) {
        let is_full = |cache: &Self| {
            let held: u64 = cache.entries.values().map(|entry| entry.bytes).sum();
            cache.entries.len() >= cache.max_entries || held + bytes > cache.max_bytes
        };
        while is_full(self) && self.forget_oldest(|_| true) {}
        self.clock += 1;
        let entry =
            Entry { key: Box::new(key.clone()), flavour, value, bytes, last_use: self.clock };
        self.entries.insert(self.hash(key, flavour), entry);
    }

    /// Whether there was a value to forget.
    pub fn forget_oldest(&mut self, may_go: impl Fn(&V) -> bool) -> bool {
        let candidates = self.entries.iter().filter(|(_, entry)| may_go(&entry.value));
        let oldest = candidates.min_by_key(|(_, entry)| entry.last_use).map(|(&hash, _)| hash);
        oldest.is_some_and(|hash| self.entries.remove(&hash).is_some())
    }

    fn hash<K: Key>(&self, key: &K, flavour: Flavour) -> u64 {
        self.entries.hasher().hash_one((TypeId::of::<K>(), key, flavour))
    }
}
