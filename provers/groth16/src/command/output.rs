//! Writes files whole or not at all, and never over a key or a witness.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{InFile, Result};

const INPUT_KINDS: [&[u8]; 4] = [b"zkey", b"wtns", b"r1cs", b"ptau"];

pub fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

enum Target {
    /// A new file beside it takes its place.
    File { path: PathBuf, staged: NamedTempFile },
    /// Such as `/dev/stdout`, which must not be replaced.
    Stream,
}

impl Target {
    fn new(path: &Path) -> Result<Self> {
        let old = fs::metadata(path).ok();
        match &old {
            Some(old) if old.is_dir() => return Err("this is a folder; name a file in it".into()),
            Some(old) if !old.is_file() || names_a_descriptor(path) => return Ok(Self::Stream),
            Some(old) if old.permissions().readonly() => {
                return Err("this file is read-only".into());
            }
            Some(_) => check_no_input(path)?,
            None => {}
        }
        let (absolute, name) =
            (std::path::absolute(path)?, path.file_name().ok_or("this is no file's name")?);
        // A link's target is replaced, and not the link.
        let path = if old.is_some() {
            path.canonicalize()?
        } else {
            absolute.with_file_name("").canonicalize()?.join(name)
        };
        let create = |staged: &Path| File::create_new(staged);
        let staged = tempfile::Builder::new().make_in(path.with_file_name(""), create)?;
        old.map_or(Ok(()), |old| staged.as_file().set_permissions(old.permissions()))?;
        Ok(Self::File { path, staged })
    }
}

/// The shell may have opened a file there, whose earlier contents must stay.
fn names_a_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|start| path.starts_with(start))
}

/// A pattern such as `*.wtns` on the command line puts witnesses where the outputs go.
fn check_no_input(path: &Path) -> Result<()> {
    let mut magic = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut magic)?;
    if INPUT_KINDS.contains(&&magic[..]) {
        let kind = String::from_utf8_lossy(&magic);
        return Err(format!("this is a .{kind} file, and an output would overwrite it; after each witness come its two outputs").into());
    }
    Ok(())
}

/// An error unless all can be written, and no two are one file.
pub fn check<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    let mut seen = HashSet::new();
    for given in paths {
        if let Target::File { path, .. } = Target::new(given).in_file(given)?
            && !seen.insert(path)
        {
            return Err("this is named for two outputs").in_file(given);
        }
    }
    Ok(())
}

/// No file changes before both texts are on the disk.
pub fn write(outputs: [(&PathBuf, String); 2]) -> Result<()> {
    let mut files = Vec::new();
    for (given, text) in outputs {
        match Target::new(given).in_file(given)? {
            Target::Stream => {
                let mut stream = File::options().append(true).open(given).in_file(given)?;
                stream.write_all(text.as_bytes()).in_file(given)?;
            }
            Target::File { path, mut staged } => {
                staged
                    .write_all(text.as_bytes())
                    .and_then(|()| staged.as_file().sync_all())
                    .in_file(given)?;
                files.push((staged, path));
            }
        }
    }
    files.into_iter().try_for_each(|(staged, path)| staged.persist(&path).map(drop).in_file(&path))
}
