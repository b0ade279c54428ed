//! `TwoAdicFriPcs`'s commitments, on a device.

use gpu_field::hashes::MerkleTree;
use gpu_field::{Column, Device, Element, Matrix, Ntt, Order};
use p3_fri::FriParameters;

use crate::error::require;
use crate::{ExtensionOf, Result, StarkField, StarkHasher, Trace};

/// What a config hides of its commitment scheme.
pub(crate) struct Scheme<'a, H> {
    pub device: &'a Device,
    pub hasher: &'a H,
    pub settings: &'a Settings,
}

pub(crate) struct Settings {
    pub fri: FriParameters<()>,
    /// That of the traces' trees.
    pub cap_height: usize,
    pub fri_cap_height: usize,
}

/// Extensions in bit-reversed order on the generator's coset, and their tree.
pub(crate) struct Committed<F, D> {
    pub extensions: Vec<Matrix<F>>,
    pub tree: MerkleTree<D>,
}

/// The transform with bit-reversed values on a coset.
pub(crate) fn coset<F: StarkField>(len: usize, shift: F) -> Result<Ntt<F>> {
    Ok(Ntt::new(len)?.coset(shift).evaluations(Order::BitReversed))
}

/// The points of an extension's rows.
pub(crate) fn points<F: StarkField>(device: &Device, len: usize) -> Result<Column<F>> {
    Ok(device
        .fuse(len)
        .order(Order::BitReversed)
        .run(|row| row.powers(F::two_adic_generator(len.ilog2() as usize)) * F::GENERATOR)?)
}

impl<H> Scheme<'_, H> {
    pub fn extended_height(&self, height: usize) -> usize {
        height << self.settings.fri.log_blowup
    }

    /// An error unless FRI takes a trace of this height, whose quotient has so many chunks.
    pub fn check_height<F: StarkField>(&self, bits: usize, chunk_bits: usize) -> Result<()> {
        let FriParameters { log_blowup, log_final_poly_len, .. } = self.settings.fri;
        require(
            log_final_poly_len == 0 || bits > log_final_poly_len,
            format_args!("a trace of 2^{bits} rows is not longer than FRI's final polynomial"),
        )?;
        let (needed, most) = (bits + log_blowup.max(chunk_bits), F::TWO_ADICITY);
        require(
            needed <= most,
            format_args!(
                "a trace of 2^{bits} rows needs a domain of 2^{needed} points, and this field's largest has 2^{most}"
            ),
        )
    }

    pub fn extend<F: StarkField>(&self, trace: Trace<F>) -> Result<Matrix<F>> {
        let height = self.extended_height(trace.height());
        let mut extension = trace.upload(self.device, height)?;
        Ntt::new(trace.height())?.ignore_padding().inverse(&mut extension)?;
        coset(height, F::GENERATOR)?.forward(&mut extension)?;
        Ok(extension)
    }

    pub fn commit<F: StarkField, D: Element>(
        &self,
        extensions: Vec<Matrix<F>>,
    ) -> Result<Committed<F, D>>
    where
        H: gpu_field::hashes::Absorbs<F, Digest = D>,
    {
        Ok(Committed {
            tree: MerkleTree::commit(self.hasher, &extensions.iter().collect::<Vec<_>>())?,
            extensions,
        })
    }

    /// It waits.
    pub fn cap<F: StarkField, E: ExtensionOf<F>>(
        tree: &MerkleTree<H::Digest>,
        cap_height: usize,
    ) -> Result<Vec<H::Wire>>
    where
        H: StarkHasher<F, E>,
    {
        Ok(tree.cap(cap_height)?.to_vec()?.into_iter().map(H::wire).collect())
    }
}
