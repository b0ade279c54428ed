//! Known answers for a small transform, which has a large one's butterflies, tables and exchanges.

use super::{Coset, Direction, Domain, Transform, untyped};
use crate::device::SelfTest;
use crate::field::Description;
use crate::ops::{Answers, FieldTest};
use crate::{Device, Order, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct TransformTest {
    field: Description,
    is_circle: bool,
    direction: Direction,
}

impl TransformTest {
    pub fn like(transform: &Transform, direction: Direction) -> Self {
        Self {
            field: transform.field.clone(),
            is_circle: matches!(transform.domain, Domain::Circle),
            direction,
        }
    }

    fn transform(&self) -> Transform {
        // Enough stages to pass elements between threads, and for a wide field to use a prepared twiddle.
        let wanted = if self.field.spec().words() == 1 { 6 } else { 5 };
        let bits = if self.is_circle { wanted } else { self.field.roots().two_adicity.min(wanted) };
        let domain = match self.is_circle {
            true => Domain::Circle,
            false => Domain::Coset(Coset {
                root: self.field.root_of_unity(bits),
                shift: self.field.roots().generator.clone(),
            }),
        };
        Transform {
            field: self.field.clone(),
            bits,
            domain,
            coefficients: Order::Natural,
            evaluations: Order::BitReversed,
        }
    }
}

impl SelfTest for TransformTest {
    async fn mismatch(&self, probe: &Device) -> Result<Option<String>> {
        if let Some(mismatch) = FieldTest::basic(&self.field).mismatch(probe).await? {
            return Ok(Some(mismatch));
        }
        let (transform, answers) = (self.transform(), Answers::new(&self.field, probe));
        // Even the smallest has both random and extreme values.
        let operands = answers.operands(5, 1 << transform.bits);
        let run = |device: &Device| {
            let mut column = answers.upload(device, &operands)?;
            untyped(&transform, self.direction, &mut column).map(|()| column)
        };
        let mismatch =
            answers.compare(&run(probe)?, &run(&Device::cpu())?, |_| operands.clone()).await?;
        Ok(mismatch.map(|mismatch| format!("in a transform ({:?}) {mismatch}", self.direction)))
    }
}
