//! Elliptic curves, columns of their points, and multi-scalar multiplication. Use them through the `gpu-field` crate.
//!
//! Each module uses only those before it: `point`, `xyzz`, `samples`, `curve`, `declared`, [`kernel`], `launch`, `columns`, `msm`, `wgsl`
//! and the adapter.

#[cfg(feature = "arkworks")]
pub mod arkworks;
mod columns;
mod curve;
mod declared;
pub mod kernel;
mod launch;
mod msm;
mod point;
mod samples;
mod wgsl;
mod xyzz;

pub use columns::{Points, multiples_of};
pub use curve::Curve;
pub use msm::{Msm, Msms, PendingSum};
pub use point::Point;
pub use wgsl::point_functions;

/// What generated code and tests need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use gpu_field_runtime::__private::*;
    pub use gpu_field_runtime::{__serde_field as serde_field, Element, Field, Result};

    pub use crate::declared::{
        Declaration, Flaw, add, check_order, element_type, mul, neg, show, sum,
    };
    pub use crate::msm::{Windows, windows_of};
    pub use crate::{__curve as curve, __serde_curve as serde_curve};
}
