//! The group law for a user's own WGSL.

use gpu_field_runtime::algorithm::{Computable, stored_words};
use gpu_field_runtime::{Error, Result, Wgsl};
use gpu_field_templates::wgsl::{Names, Skeleton};

use crate::Point;

const FUNCTIONS: [&str; 12] = [
    "point_identity",
    "point_is_identity",
    "point_neg",
    "point_is_on_curve",
    "point_from_affine",
    "point_to_affine",
    "point_along",
    "point_double",
    "point_add_scaled",
    "point_add_affine",
    "point_add",
    "point_mul",
];

/// A curve's types and functions, to [join](Wgsl::join) with your own text. The name `G1` gives `G1`, `G1Sum`, `g1_add`
/// and so on, and `field` names the coordinates' field, as [`Wgsl::field`] does. The manual's page on curves lists them.
pub fn point_functions<C: Point>(name: &str, field: &str) -> Result<Wgsl> {
    C::__check()?;
    let named = |name: &str| Names::new(name.trim()).map_err(Error::from);
    let (point, coordinate, description) =
        (named(name)?, named(field)?, C::Coordinate::description());
    let [a, b] = C::__equation().map(|x| {
        description
            .integers(&stored_words(&x))
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    });
    let text = Skeleton::new(include_str!("../wgsl/point_functions.wgsl"), &coordinate)
        .with("Point", point.element())
        .with("PointSum", format_args!("{}Sum", point.element()))
        .with("COEFFICIENT_A", &a)
        .with("COEFFICIENT_B", b)
        .with("HAS_A", a.contains(|digit| matches!(digit, '1'..='9')))
        .with("SCALAR_WORDS", size_of::<C::Multiplier>() / 4);
    let text = FUNCTIONS.iter().fold(text, |text, function| {
        text.with(function, point.function(&function["point_".len()..]))
    });
    Ok(Wgsl::new(text.render())
        .file_name(&format!("the functions of {}", point.element()))
        .field::<C::Coordinate>(field))
}
