//! A bounded map from keys of any type, which forgets what has gone unused for longest.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::num::NonZero;

use foldhash::quality::RandomState;
use lru::LruCache;

/// What a [`Cache`] can file a value under.
pub trait Key: Clone + Eq + Hash + Send + Sync + 'static {}

impl<K: Clone + Eq + Hash + Send + Sync + 'static> Key for K {}

struct Entry<V> {
    key: Box<dyn Any + Send + Sync>,
    value: V,
    bytes: u64,
}

/// Values by keys of any type, up to a count and a size in all.
pub struct Cache<V> {
    /// By hash. Keys that collide displace one another.
    entries: LruCache<u64, Entry<V>, RandomState>,
    hasher: RandomState,
    max_entries: NonZero<usize>,
    max_bytes: u64,
    bytes: u64,
}

impl<V: Clone> Cache<V> {
    /// An empty one.
    pub fn new(max_entries: usize, max_bytes: u64) -> Self {
        let max_entries = NonZero::new(max_entries).unwrap_or(NonZero::<usize>::MIN);
        Self {
            entries: LruCache::unbounded_with_hasher(RandomState::default()),
            hasher: RandomState::default(),
            max_entries,
            max_bytes,
            bytes: 0,
        }
    }

    /// The value for `key`, which becomes the latest to be used.
    pub fn get<K: Key>(&mut self, key: &K) -> Option<V> {
        let entry = self.entries.get(&self.hash(key))?;
        (entry.key.downcast_ref() == Some(key)).then(|| entry.value.clone())
    }

    /// Adds a value that takes so many bytes. The newest stays, whatever its size.
    pub fn insert<K: Key>(&mut self, key: &K, value: V, bytes: u64) {
        let is_full = |cache: &Self| {
            cache.entries.len() >= cache.max_entries.get() || cache.bytes + bytes > cache.max_bytes
        };
        while is_full(self) && self.forget_oldest(|_| true) {}
        let displaced =
            self.entries.put(self.hash(key), Entry { key: Box::new(key.clone()), value, bytes });
        self.bytes = self.bytes + bytes - displaced.map_or(0, |entry| entry.bytes);
    }

    /// Whether there was a value to forget.
    pub(crate) fn forget_oldest(&mut self, may_go: impl Fn(&V) -> bool) -> bool {
        let oldest = self
            .entries
            .iter()
            .rev()
            .find(|(_, entry)| may_go(&entry.value))
            .map(|(&hash, _)| hash);
        oldest
            .and_then(|hash| self.entries.pop(&hash))
            .map(|entry| self.bytes -= entry.bytes)
            .is_some()
    }

    fn hash<K: Key>(&self, key: &K) -> u64 {
        self.hasher.hash_one((TypeId::of::<K>(), key))
    }
}
