//! The kernels of a transform: passes within a buffer, stages across buffers, and their tables.

mod butterfly;
mod crossing;
mod exchange;
mod pass;
mod prepared;
mod rounds;
mod thread;
mod twiddle;

pub use butterfly::{Butterfly, Digits, Scaling, Side};
pub use crossing::Crossing;
pub use pass::{Indexing, Pass, PassParameters};
pub use prepared::prepared_words;
pub use rounds::Tile;

use super::{field, reversal, skeleton};
use crate::limb;
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::Names;

/// A module that fills a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filler {
    /// `table.wgsl`.
    Powers,
    /// `circle_table.wgsl`.
    Circle,
    /// `prepare.wgsl`.
    Prepared,
}

impl Filler {
    /// Its text.
    pub fn module(self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let names = Names::default();
        let kernel = match self {
            Self::Prepared => return prepared::module(spec, flavour),
            Self::Powers => skeleton(include_str!("../../../wgsl/table.wgsl"), &names).render(),
            Self::Circle => {
                skeleton(include_str!("../../../wgsl/circle_table.wgsl"), &names).render()
                    + &reversal()
            }
        };
        Ok(field::text(spec, flavour, &names)? + &kernel)
    }
}
