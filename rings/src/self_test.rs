//! Holds a small run of each kernel against the CPU back end's.

use gpu_field_runtime::algorithm::{SelfTest, TEST_WAITING};
use gpu_field_runtime::{Device, Result, RnsBasis};
use gpu_field_templates::kernel::rns::Width;

use crate::tile::Shape;
use crate::{Form, Polynomials, Ring, primes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RingTest {
    /// To this form.
    Transform(Width, Form),
    Linear(Width),
    Products(Width),
    Conversion {
        from: Width,
        to: Width,
    },
}

/// Its primes are the greatest of their width, where the ranges are tightest.
fn ring(n: usize, width: Width, count: usize) -> Result<Ring> {
    Ring::new(n, &RnsBasis::new(&primes(n, 32 * width.words() as u32 - 2, count)?)?)
}

/// Three polynomials, with extreme residues among others that have no pattern.
fn samples(device: &Device, ring: &Ring, form: Form, seed: usize) -> Result<Polynomials> {
    let residue = |index: usize| {
        let (modulus, key) = (
            ring.channels()[index / ring.n() % ring.channel_count()].modulus,
            (index + seed) as u64,
        );
        match key % 7 {
            0 | 1 => modulus - 1,
            2 => 0,
            _ => (key * key).wrapping_mul(0x9e37_79b9_7f4a_7c15) % modulus,
        }
    };
    ring.upload_as(device, &(0..3 * ring.residues()).map(residue).collect::<Vec<_>>(), form)
}

impl RingTest {
    async fn run(self, device: &Device) -> Result<Vec<u64>> {
        let results = match self {
            Self::Transform(width, form) => {
                let other = if form == Form::Values { Form::Coefficients } else { Form::Values };
                let transformed =
                    |n| samples(device, &ring(n, width, 2)?, other, 0)?.into_form(form);
                // The shortest rows, others that share a tile, and rows of two passes.
                vec![
                    transformed(2)?,
                    transformed(4)?,
                    transformed(2 << Shape::of(width, u32::MAX).residue_bits())?,
                ]
            }
            Self::Linear(width) => {
                let ring = ring(16, width, 5)?;
                let (x, values) = (
                    samples(device, &ring, Form::Coefficients, 0)?,
                    samples(device, &ring, Form::Values, 0)?,
                );
                let y = samples(device, &ring, Form::Coefficients, 1)?;
                vec![
                    x.sub(&y)?,
                    x.automorphism(5)?,
                    values.automorphism(5)?,
                    x.select_channels([4, 1])?,
                ]
            }
            Self::Products(width) => {
                let ring = ring(16, width, 2)?;
                let factors = (0..8)
                    .map(|seed| samples(device, &ring, Form::Values, seed))
                    .collect::<Result<Vec<_>>>()?;
                vec![Polynomials::sum_of_products(
                    factors.chunks(2).map(|pair| (&pair[0], &pair[1])),
                )?]
            }
            Self::Conversion { from, to } => {
                let x = samples(device, &ring(16, from, 3)?, Form::Coefficients, 0)?;
                let to = ring(16, to, 7)?.select(2..7)?;
                vec![x.convert(&to)?, x.convert_fast(&to)?]
            }
        };
        let mut all = Vec::new();
        for result in results {
            all.extend(result.residues(TEST_WAITING).await?);
        }
        Ok(all)
    }
}

impl SelfTest for RingTest {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        let (found, expected) = (self.run(probe).await?, self.run(&Device::cpu()).await?);
        let index = found.iter().zip(&expected).position(|(found, expected)| found != expected);
        Ok(index.map(|index| {
            format!(
                "in a ring's {self:?}, residue {index} was {}, and not {}",
                found[index], expected[index]
            )
        }))
    }
}
