//! The middle of an extension in one pass: the interpolation's highest stages, the scaling, and then
//! the evaluation's highest stages on each coset. The coefficients never reach the buffer.

use super::thread::{Imports, Thread};
use super::twiddle::Twiddles;
use super::{Butterfly, Pass, Scaling, Side};

/// What a descending [`Pass`] with a scaling of its input does besides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Joint {
    /// log2 of the cosets. The rows of each follow those of the one before.
    pub blowup_bits: u32,
}

impl Joint {
    pub(super) fn run(self, thread: Thread, earlier_twiddles: Twiddles) {
        let Thread { imports, pass, .. } = thread;
        let earlier = Pass {
            butterfly: Butterfly::GentlemanSande,
            scaling: pass.scaling.map(|scaling| Scaling { side: Side::Output, ..scaling }),
            ..*pass
        };
        // A round without stages only serves a load or a store.
        let (mut ascent, mut descent) = (earlier.rounds(), pass.rounds());
        if descent[0].stages.is_empty() {
            descent.remove(0);
            ascent.pop();
        }

        let mut thread = Thread {
            pass: &earlier,
            imports: Imports { twiddles: earlier_twiddles, ..imports },
            ..thread
        };
        let mut coefficients = thread.load(&ascent[0]);
        thread.stages(&ascent, &mut coefficients);
        for (register, x) in coefficients.iter_mut().enumerate() {
            *x = thread.scale(&descent[0], register, Side::Output, x.clone());
        }

        let mut thread = Thread { pass, imports, ..thread };
        for coset in 0..1 << self.blowup_bits {
            // Other threads may still be taking the last coset's elements from the slots.
            if coset > 0 {
                thread.b.call(imports.barrier, &[]);
            }
            let mut values = coefficients.clone();
            thread.top_block = coset;
            thread.stages(&descent, &mut values);
            thread.store(&descent[descent.len() - 1], &values);
        }
    }
}
