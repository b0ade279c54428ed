//! Messages on the standard error, and below them, on a terminal, what is going on.

use std::fmt::Arguments;
use std::fs::File;
use std::io::{Read, Seek};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Result;

const TICK: Duration = Duration::from_millis(100);

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        Self(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear))
    }

    pub fn say(&self, line: Arguments) {
        self.0.suspend(|| eprintln!("{line}"));
    }

    pub fn step(&self, what: &'static str) {
        self.0.set_style(ProgressStyle::default_spinner());
        self.0.set_message(what);
        self.0.enable_steady_tick(TICK);
    }

    /// The file, with a bar that follows it.
    pub fn reading(&self, file: File) -> Result<impl Read + Seek> {
        self.0.set_style(ProgressStyle::with_template(
            "reading the key {wide_bar} {bytes} of {total_bytes}",
        )?);
        self.0.set_length(file.metadata()?.len());
        Ok(self.0.wrap_read(file))
    }
}
