//! The functions that `straight.wgsl` calls.

use gpu_field_runtime::BigUint;
use gpu_field_templates::arith::Value;
use gpu_field_templates::kernel::skeleton;
use gpu_field_templates::limb::{Builder, Word};
use gpu_field_templates::wgsl::Names;

use super::{Formulas, Kind, define_test, flag, signature};

impl Formulas<'_> {
    /// Returns the text that calls them.
    pub(super) fn define_straight(&self, b: &mut Builder) -> String {
        let (slope, part) = (
            || self.slot("slope", Kind::Slope),
            |limbs: &[Word], index: usize| self.values::<2>(Kind::Slope, limbs)[index].clone(),
        );
        define_test(
            b,
            "may_be_vertical",
            "A cheap test, which is seldom true of others.",
            slope(),
            |b, limbs| self.field.may_be_zero(b, &part(limbs, 0)),
        );
        define_test(b, "is_vertical", "Whether the run is zero.", slope(), |b, limbs| {
            self.is_zero(b, &part(limbs, 0))
        });
        define_test(b, "is_flat", "Whether the rise is zero.", slope(), |b, limbs| {
            self.is_zero(b, &part(limbs, 1))
        });
        self.define_slopes(b);
        self.define_finish(b);
        skeleton(include_str!("../../../wgsl/straight.wgsl"), &Names::default())
            .with("SLOPE_LIMBS", self.slope.limbs.len())
            .render()
    }

    fn define_slopes(&self, b: &mut Builder) {
        let (field, sum, slope) =
            (&*self.field, |name| self.slot(name, Kind::Sum), self.shape(Kind::Slope));
        // From `start` to (x, y), once that has the denominators of `p`.
        let chord = |b: &mut Builder, p: &[Word], [x, y]: [&Value; 2], start: &[Word]| {
            let ([.., zz, zzz], [start_x, start_y, ..]) =
                (self.values::<4>(Kind::Sum, p), self.values::<4>(Kind::Sum, start));
            let differences = [(x, zz, start_x), (y, zzz, start_y)].map(|(end, z, start)| {
                let scaled = self.mul(b, end, &z);
                let settled = field.settle(b, &scaled);
                field.sub(b, &settled, &start)
            });
            self.limbs_of(b, Kind::Slope, &differences)
        };
        b.function(
            signature(
                "chord",
                "The line through p and q.",
                vec![sum("p"), self.slot("q", Kind::Affine)],
                slope.clone(),
            ),
            |b, limbs| {
                let [x, y] = self.values(Kind::Affine, &limbs[1]);
                chord(b, &limbs[0], [&x, &y], &limbs[0])
            },
        );
        b.function(
            signature(
                "rescale",
                "p, over the product of both denominators.",
                vec![sum("p"), sum("q")],
                self.shape(Kind::Sum),
            ),
            |b, limbs| {
                let (p, q) = (
                    self.values::<4>(Kind::Sum, &limbs[0]),
                    self.values::<4>(Kind::Sum, &limbs[1]),
                );
                let products: [Value; 4] =
                    std::array::from_fn(|index| self.mul(b, &p[index], &q[2 + index % 2]));
                self.limbs_of(b, Kind::Sum, &products)
            },
        );
        b.function(
            signature(
                "rescaled_chord",
                "The line through p and q, given `rescale(p, q)`.",
                vec![sum("p"), sum("q"), sum("rescaled")],
                slope.clone(),
            ),
            |b, limbs| {
                let [x, y, ..] = self.values::<4>(Kind::Sum, &limbs[1]);
                chord(b, &limbs[0], [&x, &y], &limbs[2])
            },
        );
        b.function(
            signature("tangent", "The line that touches the curve at p.", vec![sum("p")], slope),
            |b, limbs| {
                let [x, y, zz, _] = self.values(Kind::Sum, &limbs[0]);
                let square = self.mul(b, &x, &x);
                let double = field.add(b, &square, &square);
                let mut rise = field.add(b, &double, &square);
                if self.facts.a.iter().any(|coordinate| *coordinate != BigUint::ZERO) {
                    let (a, fourth) = (self.constant(b, &self.facts.a), self.mul(b, &zz, &zz));
                    let term = self.mul(b, &fourth, &a);
                    rise = field.add(b, &rise, &term);
                }
                let settled = [field.add(b, &y, &y), rise].map(|x| field.settle(b, &x));
                self.limbs_of(b, Kind::Slope, &settled)
            },
        );
    }

    fn define_finish(&self, b: &mut Builder) {
        let (field, parameters) = (
            &*self.field,
            vec![self.slot("p", Kind::Sum), self.slot("slope", Kind::Slope), flag("is_tangent")],
        );
        b.function(
            signature(
                "finish",
                "The sum that a line through p gives, unless it is vertical.",
                parameters,
                self.shape(Kind::Sum),
            ),
            |b, limbs| {
                let ([x, y, zz, zzz], [run, rise]) =
                    (self.values(Kind::Sum, &limbs[0]), self.values(Kind::Slope, &limbs[1]));
                // In this order each operand's last use comes early, which frees its registers.
                let square = self.mul(b, &run, &run);
                let (cube, zz, own_x) = (
                    self.mul(b, &run, &square),
                    self.mul(b, &zz, &square),
                    self.mul(b, &x, &square),
                );
                let (zzz, cube) = (self.mul(b, &zzz, &cube), field.settle(b, &cube));
                let (cube_limbs, rise_square) =
                    (field.resting().limbs_of(b, &cube), self.mul(b, &rise, &rise));
                let x = self.third_x(b, &rise_square, &own_x, &cube_limbs, limbs[2][0]);
                let x = field.settle_loosely(b, &x);
                let (distance, minus_y) = (field.sub(b, &own_x, &x), self.neg(b, &y));
                let y = field.sum_of_products(b, &[[rise, distance], [minus_y, cube]]);
                self.limbs_of(b, Kind::Sum, &[x, y, zz, zzz])
            },
        );
    }
}
