//! Polynomial rings: their transforms, and a product of ciphertexts.

#[path = "../../../examples/ckks/scheme.rs"]
#[expect(dead_code, reason = "no row rotates")]
mod scheme;

use bytemuck::cast_slice;
use gpu_field::fields::{BabyBear, Goldilocks};
use gpu_field::rings::{Form, Ring, primes};
use gpu_field::{Device, FieldElement, Layout, Ntt, Order, RnsBasis};

use self::scheme::{Ckks, Parameters, SLOTS};
use super::{Bench, Row};
use crate::data::{BenchField, check, random};
use crate::peers::Program;
use crate::report::{Peer, Report, Unit};
use crate::{Result, timing};

const N: usize = 1 << 16;
const CHANNELS: usize = 32;
const POLYNOMIALS: usize = 16;

pub fn rows() -> Vec<Row> {
    vec![
        Row::new("ring/forward/30-bit/resident", |bench| {
            Batch::new(30)?.resident::<BabyBear>(bench)
        }),
        Row::new("ring/forward/60-bit/resident", |bench| {
            Batch::new(60)?.resident::<Goldilocks>(bench)
        }),
        Row::new("ring/forward/30-bit/host-to-host", |bench| {
            Batch::new(30)?.host_to_host(&bench.device)
        }),
        Row::new("ring/forward/60-bit/host-to-host", |bench| {
            Batch::new(60)?.host_to_host(&bench.device)
        }),
        Row::new("ring/ckks-product/1200-bit", ckks_product),
    ]
}

struct Batch {
    ring: Ring,
    coefficients: Vec<u64>,
}

impl Batch {
    fn new(bits: u32) -> Result<Self> {
        let (moduli, mut rng) = (primes(N, bits, CHANNELS)?, fastrand::Rng::with_seed(1));
        let coefficients =
            (0..POLYNOMIALS * CHANNELS * N).map(|i| rng.u64(..moduli[i / N % CHANNELS])).collect();
        Ok(Self { ring: Ring::new(N, &RnsBasis::new(&moduli)?)?, coefficients })
    }

    fn values(&self, device: &Device) -> gpu_field::Result<Vec<u64>> {
        let mut batch = self.ring.upload(device, &self.coefficients)?;
        batch.forward()?;
        batch.to_residues()
    }

    /// The peer has roots of its own, and puts its values in our order outside the timing.
    fn tfhe_ntt(&self, device: &Device) -> Result<Peer> {
        let mut x = self.ring.upload_integers(
            &Device::cpu(),
            &(0..N).map(|i| u8::from(i == 1)).collect::<Vec<_>>(),
        )?;
        x.forward()?;
        let inputs = [&self.ring.moduli(), &x.to_residues()?, &self.coefficients];
        Program::Rust { name: "tfhe-ntt" }.time(
            &[&"tfhe-ntt", &N, &CHANNELS, &POLYNOMIALS],
            &inputs.map(|words| cast_slice(words)),
            cast_slice(&self.values(device)?),
        )
    }

    /// Beside it is a field whose elements are as large as the residues.
    fn resident<F: BenchField + FieldElement<PrimeSubfield = F>>(
        &self,
        bench: &Bench,
    ) -> Result<Report> {
        let device = &bench.device;
        check("gpu-field", &self.values(device)?, &self.values(&Device::cpu())?)?;
        let mut batch = self.ring.upload(device, &self.coefficients)?;
        let seconds = bench.seconds(device, || {
            batch.assume_form(Form::Coefficients);
            batch.forward()
        })?;
        let ntt = Ntt::<F>::negacyclic(N)?.evaluations(Order::BitReversed);
        let mut matrix = device.upload_matrix(
            &random::<F>(self.coefficients.len(), 1),
            POLYNOMIALS * CHANNELS,
            Layout::ColumnMajor,
        )?;
        let own = Peer::Measured {
            name: "our NTT of one prime",
            cost: timing::seconds(device, || ntt.forward(&mut matrix))?,
        };
        Ok(Report { unit: Unit::Time, cost: seconds, peers: vec![own, self.tfhe_ntt(device)?] })
    }

    fn host_to_host(&self, device: &Device) -> Result<Report> {
        let cost = timing::call_seconds(|| (), |()| self.values(device))?;
        Ok(Report { unit: Unit::Time, cost, peers: vec![self.tfhe_ntt(device)?] })
    }
}

/// Q has 40 primes of 30 bits, in four digits, and P has ten.
fn ckks_product(bench: &Bench) -> Result<Report> {
    let mut ckks = Ckks::new(
        &bench.device,
        Parameters { n: N, primes: 40, digit_primes: 10 },
        fastrand::Rng::with_seed(1),
    )?;
    let [xs, ys] =
        [1.5, -0.25].map(|first| std::array::from_fn::<_, SLOTS, _>(|slot| first + slot as f64));
    let (x, y) = (ckks.encrypt(&xs)?, ckks.encrypt(&ys)?);
    let found = ckks.decrypt(&ckks.multiply(&x, &y)?)?;
    check(
        "gpu-field",
        &std::array::from_fn::<_, SLOTS, _>(|slot| {
            (found[slot] - xs[slot] * ys[slot]).abs() < 1e-9
        }),
        &[true; SLOTS],
    )?;
    Ok(Report {
        unit: Unit::Time,
        cost: bench.seconds(&bench.device, || ckks.multiply(&x, &y))?,
        peers: Vec::new(),
    })
}
