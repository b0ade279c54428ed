//! Residues and integers, to a device and back.

use gpu_field_compute::Waiting;
use gpu_field_runtime::algorithm::{MIN_TASK_LEN, Shape, Storage, zeros};
use gpu_field_runtime::{BigInt, Device, Error, Result};
use gpu_field_templates::kernel::rns::Width;
use rayon::prelude::*;

use crate::ring::mistake;
use crate::rows::stored;
use crate::{Form, Polynomials, Ring};

fn check_whole(len: usize, each: usize, what: &str) -> Result<()> {
    match len.is_multiple_of(each) {
        true => Ok(()),
        false => Err(mistake(format_args!(
            "{len} {what} are no whole number of polynomials, which have {each} each"
        ))),
    }
}

impl Ring {
    /// Copies coefficients to a device, polynomial after polynomial and channel after channel. Each is below its prime.
    pub fn upload(&self, device: &Device, residues: &[u64]) -> Result<Polynomials> {
        self.upload_as(device, residues, Form::Coefficients)
    }

    /// The same for residues that are [values](Form::Values).
    pub fn upload_values(&self, device: &Device, residues: &[u64]) -> Result<Polynomials> {
        self.upload_as(device, residues, Form::Values)
    }

    /// Copies n coefficients for each polynomial to a device. They are integers of any sign and size, and count modulo Q.
    pub fn upload_integers<T: Clone + Into<BigInt> + Sync>(
        &self,
        device: &Device,
        integers: &[T],
    ) -> Result<Polynomials> {
        check_whole(integers.len(), self.n(), "integers")?;
        let mut residues = zeros::<u64>(integers.len().saturating_mul(self.channel_count()))?;
        residues.par_chunks_mut(self.residues()).zip(integers.par_chunks(self.n())).for_each(
            |(rows, integers)| {
                let integers: Vec<BigInt> = integers.iter().cloned().map(Into::into).collect();
                rows.par_chunks_mut(self.n()).zip(self.channels()).for_each(|(row, channel)| {
                    row.iter_mut()
                        .zip(&integers)
                        .for_each(|(residue, integer)| *residue = channel.residue(integer));
                });
            },
        );
        self.upload(device, &residues)
    }

    /// So many zero polynomials, as coefficients.
    pub fn zeros(&self, device: &Device, len: usize) -> Result<Polynomials> {
        let zeros = Polynomials::unspecified(device, self, len, Form::Coefficients)?;
        Ok(Polynomials { storage: zeros.storage.zeroed()?, ..zeros })
    }

    pub(crate) fn upload_as(
        &self,
        device: &Device,
        residues: &[u64],
        form: Form,
    ) -> Result<Polynomials> {
        check_whole(residues.len(), self.residues(), "residues")?;
        let unreduced =
            residues.par_chunks(self.n()).enumerate().find_map_first(|(row, residues)| {
                let (item, modulus) = (
                    row / self.channel_count(),
                    self.channels()[row % self.channel_count()].modulus,
                );
                let at = residues.iter().position(|&residue| residue >= modulus)?;
                Some(Error::ResidueOutOfRange {
                    index: row * self.n() + at,
                    item,
                    residue: residues[at],
                    modulus,
                })
            });
        unreduced.map_or(Ok(()), Err)?;
        let storage = Storage::upload(
            device,
            bytemuck::cast_slice(&stored(residues, self.width())?),
            self.polynomial_bytes(),
        )?;
        Ok(Polynomials { storage, ring: self.clone(), form })
    }

    /// The integers with these residues, by the Chinese remainder theorem.
    fn integers(&self, residues: &[u64]) -> Vec<BigInt> {
        let (modulus, n) = (BigInt::from(self.modulus()), self.n());
        let units: Vec<BigInt> = self
            .channels()
            .iter()
            .map(|channel| {
                let others = &modulus / channel.modulus;
                channel.invert(channel.residue(&others)) * others
            })
            .collect();
        let half = &modulus >> 1;
        let integer = |index: usize| {
            let column = residues[index / n * self.residues() + index % n..].iter().step_by(n);
            (units.iter().zip(column).map(|(unit, &residue)| unit * residue).sum::<BigInt>()
                + &half)
                % &modulus
                - &half
        };
        (0..residues.len() / self.channel_count()).into_par_iter().map(integer).collect()
    }
}

impl Polynomials {
    /// Waits for the work that is queued, and copies the residues to the host in the order of [`Ring::upload`]. They are
    /// coefficients or values, as [`Polynomials::form`] says.
    pub fn to_residues(&self) -> Result<Vec<u64>> {
        self.device().block("to_residues_async", self.residues(Waiting::Blocking))
    }

    /// [`Polynomials::to_residues`] without blocking.
    pub async fn to_residues_async(&self) -> Result<Vec<u64>> {
        self.residues(Waiting::Async).await
    }

    /// Each polynomial's n coefficients, whatever its form, as the integers with -Q/2 < x <= Q/2.
    pub fn to_bigints(&self) -> Result<Vec<BigInt>> {
        self.device().block("to_bigints_async", self.integers(Waiting::Blocking))
    }

    /// [`Polynomials::to_bigints`] without blocking.
    pub async fn to_bigints_async(&self) -> Result<Vec<BigInt>> {
        self.integers(Waiting::Async).await
    }

    /// A copy on any device.
    pub fn to_device(&self, device: &Device) -> Result<Self> {
        self.device().block("to_device_async", self.copy_to(device, Waiting::Blocking))
    }

    /// [`Polynomials::to_device`] without blocking.
    pub async fn to_device_async(&self, device: &Device) -> Result<Self> {
        self.copy_to(device, Waiting::Async).await
    }

    async fn copy_to(&self, device: &Device, waiting: Waiting) -> Result<Self> {
        Ok(self.with(self.storage.to_device(Shape::column(self.len()), device, waiting).await?))
    }

    async fn integers(&self, waiting: Waiting) -> Result<Vec<BigInt>> {
        Ok(self.ring.integers(&self.in_form(Form::Coefficients)?.residues(waiting).await?))
    }

    pub(crate) async fn residues(&self, waiting: Waiting) -> Result<Vec<u64>> {
        let mut residues = zeros::<u64>(self.len() * self.ring.residues())?;
        if self.ring.width() == Width::Wide {
            self.storage.read(bytemuck::cast_slice_mut(&mut residues), waiting).await?;
        } else {
            let mut words = zeros::<u32>(residues.len())?;
            self.storage.read(bytemuck::cast_slice_mut(&mut words), waiting).await?;
            residues
                .par_iter_mut()
                .zip(&words)
                .with_min_len(MIN_TASK_LEN)
                .for_each(|(residue, &word)| *residue = word.into());
        }
        Ok(residues)
    }
}
