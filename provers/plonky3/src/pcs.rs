//! `TwoAdicFriPcs`'s commitments, on a device.

use std::borrow::Borrow;
use std::slice;

use gpu_field::hashes::{Absorbs, MerkleTree};
use gpu_field::{Column, Device, Element, Matrix, Ntt, Order};
use p3_fri::FriParameters;

use crate::error::require;
use crate::memory::or_leaner;
use crate::trace::{bands, own, panel_width};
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
pub(crate) fn coset<F: StarkField>(len: usize, shift: F) -> gpu_field::Result<Ntt<F>> {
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

    /// The column-major extension of bands that have so many rows in all.
    pub fn extend<F: StarkField>(
        &self,
        height: usize,
        bands: impl IntoIterator<Item = gpu_field::Result<impl Borrow<Matrix<F>>>>,
    ) -> gpu_field::Result<Matrix<F>> {
        Ntt::new(height)?.extend_bands(bands, &coset(self.extended_height(height), F::GENERATOR)?)
    }

    /// [`Self::commit`] to one trace's extension.
    pub fn commit_trace<F: StarkField, D: Element>(
        &self,
        trace: Trace<F>,
    ) -> Result<Committed<F, D>>
    where
        H: Absorbs<F, Digest = D>,
    {
        let (height, width) = (trace.height(), trace.width());
        let trace = match trace {
            Trace::Host(trace) => trace,
            Trace::Device(trace) => {
                return self.commit_traces(slice::from_ref(own(self.device, trace)?));
            }
        };
        let (step, extend) = (panel_width::<F>(self.device, height, width), |columns| {
            self.extend(height, bands(self.device, trace, columns))
        });
        let panels = (0..width).step_by(step).map(|first| extend(first..width.min(first + step)));
        let in_panels = || {
            let (extension, tree) = MerkleTree::commit_panels(self.hasher, width, panels)?;
            Ok(Committed { extensions: vec![extension], tree })
        };
        // A panel's extension needs room beside the whole one.
        or_leaner((step < width).then(in_panels), || self.commit(vec![extend(0..width)?]))
    }

    /// [`Self::commit`] to the extensions of traces on the device.
    pub fn commit_traces<F: StarkField, D: Element>(
        &self,
        traces: &[Matrix<F>],
    ) -> Result<Committed<F, D>>
    where
        H: Absorbs<F, Digest = D>,
    {
        self.commit(
            traces
                .iter()
                .map(|trace| self.extend(trace.height(), [Ok(trace)]))
                .collect::<Result<_, _>>()?,
        )
    }

    pub fn commit<F: StarkField, D: Element>(
        &self,
        extensions: Vec<Matrix<F>>,
    ) -> Result<Committed<F, D>>
    where
        H: Absorbs<F, Digest = D>,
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
