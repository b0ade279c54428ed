//! The functions that `looped.wgsl` calls, each on single coordinates.

use gpu_field_runtime::BigUint;
use gpu_field_templates::arith::Value;
use gpu_field_templates::kernel::skeleton;
use gpu_field_templates::limb::Builder;
use gpu_field_templates::wgsl::Names;

use super::{Formulas, Kind, define_test, flag, signature};

impl Formulas<'_> {
    /// Returns the text that calls them.
    pub(super) fn define_looped(&self, b: &mut Builder) -> String {
        let (field, x) = (&*self.field, || self.slot("x", Kind::Factor));
        let (factors, addends) = ([Kind::Factor, Kind::Coordinate], [Kind::Coordinate; 2]);
        self.define_parts(b);
        self.define_step(b, "product", "x * y.", ["x", "y"], factors, |b, [x, y]| {
            self.mul(b, &x, &y)
        });
        self.define_step(b, "square", "x * x.", ["x"], factors, |b, [x]| self.mul(b, &x, &x));
        self.define_step(b, "plus", "x + y.", ["x", "y"], addends, |b, [x, y]| {
            field.add(b, &x, &y)
        });
        self.define_step(b, "minus", "x - y.", ["x", "y"], addends, |b, [x, y]| {
            field.sub(b, &x, &y)
        });
        self.define_step(
            b,
            "difference",
            "x - y, as a factor.",
            ["x", "y"],
            [Kind::Coordinate, Kind::Factor],
            |b, [x, y]| field.sub(b, &x, &y),
        );
        self.define_step(b, "coefficient_a", "The curve's.", [], addends, |b, []| {
            self.constant(b, &self.facts.a)
        });
        define_test(
            b,
            "may_be_zero",
            "A cheap test, which is seldom true of others.",
            x(),
            |b, limbs| field.may_be_zero(b, &self.factor.value(limbs)),
        );
        define_test(b, "is_zero", "Whether it is a multiple of p.", x(), |b, limbs| {
            self.is_zero(b, &self.factor.value(limbs))
        });

        let mut parameters =
            ["rise_square", "x", "cube"].map(|name| self.slot(name, Kind::Coordinate)).to_vec();
        parameters.push(flag("is_tangent"));
        let summary = "The sum's x, given p's own over the new denominator.";
        b.function(
            signature("third_x", summary, parameters, self.shape(Kind::Coordinate)),
            |b, limbs| {
                let [rise_square, x] = [0, 1].map(|index| field.resting().value(&limbs[index]));
                let third = self.third_x(b, &rise_square, &x, &limbs[2], limbs[3][0]);
                self.limbs_of(b, Kind::Coordinate, &[third])
            },
        );
        skeleton(include_str!("../../../wgsl/looped.wgsl"), &Names::default())
            .with("LIMB_COUNT", self.limbs())
            .with("HAS_A", self.facts.a.iter().any(|coordinate| *coordinate != BigUint::ZERO))
            .render()
    }

    fn define_step<const N: usize>(
        &self,
        b: &mut Builder,
        name: &str,
        summary: &str,
        operands: [&'static str; N],
        [operand, result]: [Kind; 2],
        step: impl FnOnce(&mut Builder, [Value; N]) -> Value,
    ) {
        let parameters = operands.map(|name| self.slot(name, operand)).to_vec();
        b.function(signature(name, summary, parameters, self.shape(result)), |b, limbs| {
            let value = step(
                b,
                std::array::from_fn(|index| self.values::<1>(operand, &limbs[index])[0].clone()),
            );
            self.limbs_of(b, result, &[value])
        });
    }

    /// Those that take a sum apart, and put one together.
    fn define_parts(&self, b: &mut Builder) {
        let names = ["x", "y", "zz", "zzz"];
        for (index, name) in names.into_iter().enumerate() {
            let parameters = vec![self.slot("p", Kind::Sum)];
            b.function(
                signature(
                    &format!("{name}_of"),
                    "One coordinate.",
                    parameters,
                    self.shape(Kind::Coordinate),
                ),
                |_, limbs| limbs[0][index..].iter().copied().step_by(names.len()).collect(),
            );
        }
        let parameters = names.map(|name| self.slot(name, Kind::Coordinate)).to_vec();
        b.function(
            signature(
                "sum_of",
                "The sum with these coordinates.",
                parameters,
                self.shape(Kind::Sum),
            ),
            |_, limbs| {
                (0..self.limbs())
                    .flat_map(|limb| limbs.iter().map(move |limbs| limbs[limb]))
                    .collect()
            },
        );
    }
}
