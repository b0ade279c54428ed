//! Many independent products in a prime field, written out or rolled into a loop.
//!
//! A driver inlines every call, and its time grows faster than the code. Written out, the 18 products
//! of 381 bits in one of degree 6 take it three times as long as the loop, or more.

use super::{Arithmetic, Bound, Value};
use crate::limb::{Builder, Shape, Signature, Slot, Word};
use crate::spec::FieldSpec;

fn is_worthwhile(spec: &FieldSpec, products: usize) -> bool {
    let words = spec.prime_words();
    words >= 4 && products > 3 && products * words * words >= 500
}

/// The most loop iterations that one product in this field runs.
pub fn product_iterations(spec: &FieldSpec) -> usize {
    let products = spec.tower().iter().map(|step| step.degree * (step.degree + 1) / 2).product();
    if is_worthwhile(spec, products) { products } else { 0 }
}

pub(super) fn products(
    b: &mut Builder,
    prime: &dyn Arithmetic,
    prefix: &str,
    pairs: &[[Value; 2]],
) -> Vec<Value> {
    if !is_worthwhile(prime.spec(), pairs.len()) {
        let product =
            |[x, y]: &[Value; 2]| if x == y { prime.square(b, x) } else { prime.mul(b, x, y) };
        return pairs.iter().map(product).collect();
    }
    let bound = Bound::covering(pairs.as_flattened());
    let signature = Signature {
        name: b.unused_name(&format!("{prefix}_pair_product")),
        summary: "The product of two elements that lie side by side.".to_owned(),
        parameters: vec![Slot::new("pair", Shape::Array, bound.limbs.repeat(2))],
        result: Shape::Array,
    };
    let mut result = prime.resting();
    let function = b.function(signature, |b, words| {
        let (x, y) = words[0].split_at(bound.limbs.len());
        let product = prime.mul(b, &bound.value(x), &bound.value(y));
        result = Bound::covering(std::slice::from_ref(&product));
        product.limbs
    });
    let side_by_side = |pair: &[Value; 2]| pair.iter().flat_map(|x| bound.limbs_of(b, x)).collect();
    let arguments: Vec<Vec<Word>> = pairs.iter().map(side_by_side).collect();
    b.map(function, &arguments).iter().map(|limbs| result.value(limbs)).collect()
}
