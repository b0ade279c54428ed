//! An AIR with its symbolic constraints. It is an AIR again, so that Plonky3 finds their degree without building them twice.

use std::borrow::Cow;

use p3_air::{
    Air, AirBuilder, AirLayout, BaseAir, ConstraintLayout, SymbolicAirBuilder, SymbolicExpression,
    SymbolicExpressionExt,
};
use p3_uni_stark::get_log_quotient_degree_extension;

use crate::{ExtensionOf, StarkField};

pub(crate) struct Evaluated<'a, F, E, A> {
    air: &'a A,
    pub base: Vec<SymbolicExpression<F>>,
    pub extension: Vec<SymbolicExpressionExt<F, E>>,
    pub order: ConstraintLayout,
}

impl<'a, F: StarkField, E: ExtensionOf<F>, A: Air<SymbolicAirBuilder<F, E>>>
    Evaluated<'a, F, E, A>
{
    pub fn new(air: &'a A) -> Self {
        let mut builder = SymbolicAirBuilder::new(AirLayout::from_air(air));
        air.eval(&mut builder);
        Self {
            air,
            base: builder.base_constraints(),
            extension: builder.extension_constraints(),
            order: builder.constraint_layout(),
        }
    }

    /// log2 of the count of the quotient's chunks.
    pub fn chunk_bits(&self, height: usize) -> usize {
        let layout = AirLayout::from_air(self.air);
        // Only the base field's can be given to a builder again without a further bound on `E`.
        match self.extension.is_empty() {
            true => get_log_quotient_degree_extension::<F, E, _>(self, layout, height, 0),
            false => get_log_quotient_degree_extension::<F, E, _>(self.air, layout, height, 0),
        }
    }
}

impl<F: StarkField, E: ExtensionOf<F>, A: BaseAir<F>> BaseAir<F> for Evaluated<'_, F, E, A> {
    fn width(&self) -> usize {
        self.air.width()
    }

    fn preprocessed_width(&self) -> usize {
        self.air.preprocessed_width()
    }

    fn num_public_values(&self) -> usize {
        self.air.num_public_values()
    }

    fn num_periodic_columns(&self) -> usize {
        self.air.num_periodic_columns()
    }

    fn periodic_columns(&self) -> Cow<'_, [Vec<F>]> {
        self.air.periodic_columns()
    }

    fn max_constraint_degree(&self) -> Option<usize> {
        self.air.max_constraint_degree()
    }
}

impl<F: StarkField, E: ExtensionOf<F>, A: BaseAir<F>> Air<SymbolicAirBuilder<F, E>>
    for Evaluated<'_, F, E, A>
{
    fn eval(&self, builder: &mut SymbolicAirBuilder<F, E>) {
        self.base.iter().for_each(|expression| builder.assert_zero(expression.clone()));
    }
}
