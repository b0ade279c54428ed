//! The container that both files are: a magic word, a version, and numbered sections in any order.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom, Take};
use std::ops::Range;

use rayon::prelude::*;

use crate::{Error, Result};

/// The magic words of iden3's files, which are also their extensions.
const KINDS: [&str; 4] = ["zkey", "wtns", "r1cs", "ptau"];
const MAX_VERSION: u32 = 2;
/// A real file has at most 17.
const MAX_SECTIONS: u32 = 256;
/// Those of the file's head, and of each section's.
const HEAD_BYTES: u64 = 12;
/// Few enough to stay in a cache until they are decoded.
const BLOCK_BYTES: usize = 4 << 20;
const MAX_PRIME_BYTES: u32 = 128;

/// A section's number, and what messages call it.
#[derive(Clone, Copy)]
pub(super) struct Id(pub u32, pub &'static str);

pub(super) struct Sections<R> {
    file: R,
    /// Each lies within the file.
    places: BTreeMap<u32, Range<u64>>,
}

fn bytes<const N: usize>(file: &mut impl Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    Ok(file.read_exact(&mut bytes).map(|()| bytes)?)
}

fn check_magic(magic: &[u8], kind: &str) -> Result<()> {
    match KINDS.into_iter().find(|other| other.as_bytes() == magic) {
        Some(found) if found == kind => Ok(()),
        Some(found) => Err(Error::bad_file(format_args!(
            "this is a .{found} file, where a .{kind} file is needed"
        ))),
        None if magic.is_empty() => Err(Error::bad_file("the file is empty")),
        None => Err(Error::bad_file(format_args!(
            "this is no .{kind} file, since it does not start with {kind:?}"
        ))),
    }
}

impl<R: Read + Seek> Sections<R> {
    /// Finds the sections, and reads none.
    pub fn new(mut file: R, kind: &str) -> Result<Self> {
        let (len, mut magic) = (file.seek(SeekFrom::End(0))?, Vec::new());
        file.rewind()?;
        file.by_ref().take(4).read_to_end(&mut magic)?;
        check_magic(&magic, kind)?;
        let within = |start: u64, bytes: u64| {
            let end = start.saturating_add(bytes);
            let cut = || {
                Error::bad_file(format_args!(
                    "the file is cut short: it has {len} bytes, and its sections need at least {end}"
                ))
            };
            if end <= len { Ok(end) } else { Err(cut()) }
        };
        let mut next = within(0, HEAD_BYTES)?;
        let [version, count] = [bytes(&mut file)?, bytes(&mut file)?].map(u32::from_le_bytes);
        if version > MAX_VERSION {
            return Err(Error::bad_file(format_args!(
                "its format has the version {version}, and the last known one is {MAX_VERSION}"
            )));
        }
        if count > MAX_SECTIONS {
            return Err(Error::bad_file(format_args!(
                "it claims {count} sections, and the limit is {MAX_SECTIONS}"
            )));
        }
        let mut places = BTreeMap::new();
        for _ in 0..count {
            let start = within(next, HEAD_BYTES)?;
            file.seek(SeekFrom::Start(next))?;
            let id = u32::from_le_bytes(bytes(&mut file)?);
            next = within(start, u64::from_le_bytes(bytes(&mut file)?))?;
            if places.insert(id, start..next).is_some() {
                return Err(Error::bad_file(format_args!("it has section {id} twice")));
            }
        }
        Ok(Self { file, places })
    }

    pub fn open(&mut self, id: Id) -> Result<Section<'_, R>> {
        let missing = || Error::bad_file(format_args!("it lacks section {} ({})", id.0, id.1));
        let place = self.places.get(&id.0).ok_or_else(missing)?;
        self.file.seek(SeekFrom::Start(place.start))?;
        Ok(Section { id, rest: self.file.by_ref().take(place.end - place.start) })
    }
}

/// What is still unread of one section.
pub(super) struct Section<'a, R> {
    id: Id,
    rest: Take<&'a mut R>,
}

impl<R: Read> Section<'_, R> {
    pub fn error(&self, defect: impl std::fmt::Display) -> Error {
        Error::bad_file(format_args!("section {} ({}) is damaged: {defect}", self.id.0, self.id.1))
    }

    /// A few.
    pub fn bytes(&mut self, len: usize) -> Result<Vec<u8>> {
        if self.rest.limit() < len as u64 {
            return Err(self.error("it is too short"));
        }
        let mut bytes = vec![0; len];
        Ok(self.rest.read_exact(&mut bytes).map(|()| bytes)?)
    }

    pub fn number(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(bytes(&mut &self.bytes(4)?[..])?))
    }

    /// Its little-endian bytes, which follow their count.
    pub fn prime(&mut self) -> Result<Vec<u8>> {
        match self.number()? {
            len @ ..=MAX_PRIME_BYTES => self.bytes(len as usize),
            len => Err(self.error(format_args!("it claims a prime of {len} bytes"))),
        }
    }

    /// The rest, which must be `count` items of `item_bytes` each. `defect` is what an item is that `decode` refuses.
    pub fn items<T: Copy + Default + Send>(
        mut self,
        count: u32,
        item_bytes: usize,
        defect: &str,
        decode: impl Fn(&[u8]) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let (found, expected) = (self.rest.limit(), u64::from(count) * item_bytes as u64);
        if found != expected {
            return Err(self.error(format_args!(
                "it has {found} bytes for {count} items, which take {expected}"
            )));
        }
        let (mut items, count, block_len) = (Vec::new(), count as usize, BLOCK_BYTES / item_bytes);
        items
            .try_reserve_exact(count)
            .map_err(|_| std::io::Error::from(std::io::ErrorKind::OutOfMemory))?;
        let (mut block, mut decoded) = (vec![0; count.min(block_len) * item_bytes], Vec::new());
        while items.len() < count {
            let block = &mut block[..(count - items.len()).min(block_len) * item_bytes];
            self.rest.read_exact(block)?;
            block.par_chunks(item_bytes).map(&decode).collect_into_vec(&mut decoded);
            if let Some(index) = decoded.iter().position(Option::is_none) {
                return Err(self
                    .error(format_args!("the item at index {} is {defect}", items.len() + index)));
            }
            items.par_extend(decoded.par_drain(..).map(Option::unwrap_or_default));
        }
        Ok(items)
    }
}
