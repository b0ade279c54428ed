//! Transforms over ark-poly's domains.

use ark_ff::FftField;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};

use crate::Ntt;
use crate::quotient::Quotient;
use gpu_field_runtime::algorithm::overwrite;
use gpu_field_runtime::{Column, Device, Error, Executor, FieldElement, Result};

/// The plan that does to a column what `domain`, which may be a coset, does to a vector.
pub fn ntt<F: FftField + FieldElement<PrimeSubfield = F>>(
    domain: &Radix2EvaluationDomain<F>,
) -> Result<Ntt<F>> {
    let ntt = Ntt::new(domain.size())?.coset(domain.offset);
    let own_root = (domain.log_size_of_group..F::TWO_ADICITY)
        .fold(F::TWO_ADIC_ROOT_OF_UNITY, |root, _| root.square());
    Ok(if domain.group_gen == own_root { ntt } else { ntt.root(domain.group_gen) })
}

/// `domain.fft_in_place(values)`, on the executor's GPU or else by ark-poly.
///
/// As there, the vector is first cut, or padded with zeros, to the domain's size.
pub fn fft_in_place<F: FftField + FieldElement<PrimeSubfield = F>>(
    executor: &Executor,
    domain: &Radix2EvaluationDomain<F>,
    values: &mut Vec<F>,
) {
    offload(executor, domain, values, Ntt::forward).unwrap_or_else(|| domain.fft_in_place(values));
}

/// `domain.ifft_in_place(values)`, in the same way as [`fft_in_place`].
pub fn ifft_in_place<F: FftField + FieldElement<PrimeSubfield = F>>(
    executor: &Executor,
    domain: &Radix2EvaluationDomain<F>,
    values: &mut Vec<F>,
) {
    offload(executor, domain, values, Ntt::inverse).unwrap_or_else(|| domain.ifft_in_place(values));
}

fn offload<F: FftField + FieldElement<PrimeSubfield = F>>(
    executor: &Executor,
    domain: &Radix2EvaluationDomain<F>,
    values: &mut Vec<F>,
    transform: fn(&Ntt<F>, &mut Column<F>) -> Result<()>,
) -> Option<()> {
    executor.offload(domain.size(), |device| {
        let mut column = upload_resized(device, values, domain.size())?;
        transform(&ntt(domain)?, &mut column)?;
        overwrite(values, &column)
    })
}

/// [`groth16::quotient`](crate::groth16::quotient) from host to host. The GPU transforms each input
/// while the next is uploaded.
pub fn quotient<F: FftField + FieldElement<PrimeSubfield = F>>(
    executor: &Executor,
    a: &[F],
    b: &[F],
    c: &[F],
) -> Result<Vec<F>> {
    [b, c].iter().try_for_each(|other| Error::check_same_len(a.len(), other.len()))?;
    let quotient = Quotient::new(&F::description(), a.len())?;
    executor.run(quotient.len(), |device| {
        quotient
            .run(|operand| upload_resized(device, [a, b, c][operand as usize], quotient.len()))?
            .to_vec()
    })
}

fn upload_resized<F: FieldElement>(device: &Device, values: &[F], len: usize) -> Result<Column<F>> {
    let column = device.upload(&values[..len.min(values.len())])?;
    if column.len() == len { Ok(column) } else { column.resized(len) }
}
