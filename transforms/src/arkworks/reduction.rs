//! ark-groth16's reduction from R1CS to a QAP, with the quotient on a GPU.

use std::marker::PhantomData;

use ark_ff::{BigInteger, PrimeField};
use ark_groth16::r1cs_to_qap::{LibsnarkReduction, R1CSToQAP, evaluate_constraint};
use ark_poly::EvaluationDomain;
use ark_relations::gr1cs::{ConstraintSystemRef, Matrix, SynthesisError};
use num_bigint::BigUint;
use rayon::prelude::*;

use crate::quotient::{Operand, Quotient};
use gpu_field_runtime::algorithm::MIN_TASK_LEN;
use gpu_field_runtime::algorithm::zeros;
use gpu_field_runtime::interop::arkworks::{dyn_field, integer};
use gpu_field_runtime::{Device, Error, Executor, Result};

/// Where a [`GpuReduction`], which is never a value, gets its executor.
pub trait ExecutorSource {
    /// The executor for one proof. Return a clone of one that you keep in a static: a new one would
    /// start its counts again, and a new device would compile its kernels again.
    fn executor() -> Executor;
}

/// [`Executor::shared`].
#[derive(Clone, Copy, Debug)]
pub enum SharedExecutor {}

impl ExecutorSource for SharedExecutor {
    fn executor() -> Executor {
        Executor::shared()
    }
}

/// Write `Groth16<E, GpuReduction>` for `Groth16<E>`. Keys and proofs are those of `LibsnarkReduction`,
/// which also does the work wherever the executor picks the CPU.
#[derive(Debug)]
pub struct GpuReduction<S = SharedExecutor>(PhantomData<S>);

impl<S: ExecutorSource> R1CSToQAP for GpuReduction<S> {
    fn instance_map_with_evaluation<F: PrimeField, D: EvaluationDomain<F>>(
        system: ConstraintSystemRef<F>,
        point: &F,
    ) -> Result<(Vec<F>, Vec<F>, Vec<F>, F, usize, usize), SynthesisError> {
        LibsnarkReduction::instance_map_with_evaluation::<F, D>(system, point)
    }

    fn witness_map_from_matrices<F: PrimeField, D: EvaluationDomain<F>>(
        matrices: &[Matrix<F>],
        inputs: usize,
        constraints: usize,
        assignment: &[F],
    ) -> Result<Vec<F>, SynthesisError> {
        let domain =
            D::new(constraints + inputs).ok_or(SynthesisError::PolynomialDegreeTooLarge)?;
        let witness = Witness { matrices, inputs, constraints, assignment };
        match S::executor().offload(domain.size(), |device| witness.quotient(device, &domain)) {
            Some(quotient) => Ok(quotient),
            None => LibsnarkReduction::witness_map_from_matrices::<F, D>(
                matrices,
                inputs,
                constraints,
                assignment,
            ),
        }
    }

    fn h_query_scalars<F: PrimeField, D: EvaluationDomain<F>>(
        max_power: usize,
        point: F,
        vanishing: F,
        delta_inverse: F,
    ) -> Result<Vec<F>, SynthesisError> {
        LibsnarkReduction::h_query_scalars::<F, D>(max_power, point, vanishing, delta_inverse)
    }
}

struct Witness<'a, F> {
    matrices: &'a [Matrix<F>],
    inputs: usize,
    constraints: usize,
    assignment: &'a [F],
}

impl<F: PrimeField> Witness<'_, F> {
    /// `F` shows only its integers, so those go to the device as if they were stored words, and there
    /// stand for x / R. With A scaled by R, the quotient comes out as H / R, whose stored words are H's integers.
    fn quotient(&self, device: &Device, domain: &impl EvaluationDomain<F>) -> Result<Vec<F>> {
        let (field, limbs) = (dyn_field::<F>()?, F::BigInt::NUM_LIMBS);
        Error::check_power_of_two("the size of a domain", domain.size())?;
        let quotient = Quotient::new(field.description(), domain.size())?;
        if Some(integer(domain.group_gen().into_bigint())) != field.root_of_unity(domain.size()) {
            return Err(Error::Unsupported {
                what: "a quotient",
                context: "a domain that has a root of its own",
            });
        }
        let mut words = zeros::<u64>(limbs * domain.size())?;
        let h = quotient.run(|operand| {
            let rows = words.par_chunks_mut(limbs).enumerate().with_min_len(MIN_TASK_LEN);
            rows.for_each(|(row, words)| {
                // Only an unreduced zero comes out as p.
                let integer =
                    Some(self.evaluation(operand, row).into_bigint()).filter(|x| *x < F::MODULUS);
                words.copy_from_slice(integer.unwrap_or_default().as_ref())
            });
            let mut column = device.upload_stored(&field, bytemuck::cast_slice(&words))?;
            if operand == Operand::A {
                column.scale_assign(&field.description().spec().to_stored(&BigUint::ONE))?;
            }
            Ok(column)
        })?;
        h.read_stored(bytemuck::cast_slice_mut(&mut words))?;
        let element = |words: &[u64]| {
            let mut integer = F::BigInt::default();
            integer.as_mut().copy_from_slice(words);
            F::from_bigint(integer).expect("a device's elements are reduced")
        };
        Ok(words.par_chunks(limbs).with_min_len(MIN_TASK_LEN).map(element).collect())
    }

    /// The constraints' rows come first. Below them A has the inputs, and the rest is zero.
    fn evaluation(&self, operand: Operand, row: usize) -> F {
        match row.checked_sub(self.constraints) {
            None => evaluate_constraint(&self.matrices[operand as usize][row], self.assignment),
            Some(input) if operand == Operand::A && input < self.inputs => self.assignment[input],
            Some(_) => F::ZERO,
        }
    }
}
