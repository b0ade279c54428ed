//! The kernels of a transform: passes within a buffer, stages across buffers, and their tables.

mod butterfly;
mod crossing;
mod pass;
mod rounds;

pub use butterfly::{Butterfly, Digits, Scaling, Side};
pub use crossing::Crossing;
pub use pass::{Pass, PassParameters};
pub use rounds::Tile;

use super::{field, skeleton};
use crate::limb;
use crate::spec::{FieldSpec, Flavour};
use crate::wgsl::Names;

/// The module of `table.wgsl`, which builds tables of powers.
pub fn table_module(spec: &FieldSpec, flavour: Flavour) -> Result<String, limb::Error> {
    let names = Names::default();
    Ok(field::text(spec, flavour, &names)?
        + &skeleton(include_str!("../../../wgsl/table.wgsl"), &names).render())
}
