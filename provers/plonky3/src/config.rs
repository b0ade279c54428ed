//! The bounds on a config and its fields.

use gpu_field::FieldElement;
use p3_commit::{Pcs, PolynomialSpace};
use p3_field::{ExtensionField, PrimeField64, TwoAdicField};
use p3_uni_stark::StarkGenericConfig;

use crate::StarkChallenger;

/// BabyBear, KoalaBear, Goldilocks, or another of Plonky3's two-adic fields that a device can compute in.
pub trait StarkField: TwoAdicField + PrimeField64 + FieldElement<PrimeSubfield = Self> {}

impl<F: TwoAdicField + PrimeField64 + FieldElement<PrimeSubfield = F>> StarkField for F {}

/// One of its binomial extensions.
pub trait ExtensionOf<F: StarkField>: ExtensionField<F> + FieldElement<PrimeSubfield = F> {}

impl<F: StarkField, E: ExtensionField<F> + FieldElement<PrimeSubfield = F>> ExtensionOf<F> for E {}

/// Any config whose fields and challenger fit. [`Prover::new`](crate::Prover::new) judges the rest of it.
pub trait DeviceConfig:
    StarkGenericConfig<
        Pcs: Pcs<
            Self::Challenge,
            Self::Challenger,
            Domain: PolynomialSpace<Val = <Self as DeviceConfig>::Field>,
        >,
        Challenge: ExtensionOf<<Self as DeviceConfig>::Field>,
        Challenger: StarkChallenger<<Self as DeviceConfig>::Field>,
    >
{
    /// That of its traces.
    type Field: StarkField;
}

impl<F: StarkField, SC> DeviceConfig for SC
where
    SC: StarkGenericConfig<
            Pcs: Pcs<SC::Challenge, SC::Challenger, Domain: PolynomialSpace<Val = F>>,
            Challenge: ExtensionOf<F>,
            Challenger: StarkChallenger<F>,
        >,
{
    type Field = F;
}
