//! Outside a browser, a driver refuses a buffer or a shader at once.

use std::ops::Deref;

use crate::driver::Seam;
use crate::{Error, Result};

/// A driver, with what it has refused.
pub(crate) struct Link(Seam);

impl Deref for Link {
    type Target = Seam;

    fn deref(&self) -> &Seam {
        &self.0
    }
}

/// Whether an object, or a buffer's contents, met with a refusal. Here none that exists has.
#[derive(Clone, Default)]
pub(crate) struct Standing(());

impl Standing {
    pub fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// What one command depends on.
pub(crate) struct Uses;

impl Uses {
    pub fn new<'a>(
        _: impl Iterator<Item = &'a Standing>,
        _: impl Iterator<Item = (&'a Standing, bool)>,
    ) -> Self {
        Self
    }
}

impl Link {
    pub fn new(seam: Seam) -> Self {
        Self(seam)
    }

    /// Runs `create`, and turns the error that it causes into a refusal.
    pub fn create<T>(
        &self,
        refusal: impl FnOnce(String) -> Error,
        create: impl FnOnce() -> T,
    ) -> Result<(T, Standing)> {
        let (created, answer) = self.caught(create);
        let error = pollster::block_on(answer);
        // A lost device reports no errors, and creates nothing.
        self.check()?;
        error.map_or(Ok((created, Standing(()))), |error| Err(refusal(error)))
    }

    /// Runs `record` on the queue. `submit` submits what that holds, and gives its token's total.
    pub fn recording<Q>(
        &self,
        queue: &mut Q,
        _: Uses,
        _: fn(&mut Q) -> Result<u32>,
        record: impl FnOnce(&mut Q) -> Result<()>,
    ) -> Result<()> {
        record(queue)
    }

    pub async fn check_refusals(&self, _: Vec<Standing>) -> Result<()> {
        Ok(())
    }

    pub fn refused_serials(&self) -> u32 {
        0
    }
}
