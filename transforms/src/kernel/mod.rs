//! The kernels of a transform: passes within a buffer, stages across buffers, and their tables.

mod butterfly;
mod crossing;
mod exchange;
mod joint;
mod pass;
mod prepared;
mod rounds;
mod thread;
mod twiddle;

pub use butterfly::{Butterfly, Digits, Scaling, Side};
pub use crossing::Crossing;
pub use joint::Joint;
pub use pass::{Indexing, Pass};
pub use prepared::prepared_words;
pub use rounds::Tile;

use gpu_field_templates::kernel::{field, reversal, skeleton};
use gpu_field_templates::limb;
use gpu_field_templates::spec::{FieldSpec, Flavour};
use gpu_field_templates::wgsl::Names;

/// A table, by the module that fills it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableKind {
    /// `table.wgsl`.
    Powers,
    /// `circle_table.wgsl`.
    Circle,
    /// `prepare.wgsl`.
    Prepared,
}

impl TableKind {
    /// Its text.
    pub fn module(self, spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
        let names = Names::default();
        let kernel = match self {
            Self::Prepared => return prepared::module(spec, flavour),
            Self::Powers => skeleton(include_str!("../../wgsl/table.wgsl"), &names).render(),
            Self::Circle => {
                skeleton(include_str!("../../wgsl/circle_table.wgsl"), &names).render()
                    + &reversal()
            }
        };
        Ok(field::text(spec, flavour, &names)? + &kernel)
    }
}

/// The module of `weighted_sum.wgsl`.
pub fn weighted_sum(spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
    let names = Names::default();
    Ok(field::text(spec, flavour, &names)?
        + &skeleton(include_str!("../../wgsl/weighted_sum.wgsl"), &names).render())
}

/// The module of `fold.wgsl`.
pub fn fold(spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
    let names = Names::default();
    Ok(field::text(spec, flavour, &names)?
        + &skeleton(include_str!("../../wgsl/fold.wgsl"), &names).render())
}
