//! One dispatch of an RNS kernel.

use std::borrow::Cow;
use std::ops::Range;

use gpu_field_templates::kernel::WORKGROUP_SIZE;
use gpu_field_templates::kernel::rns::{Channel, Header, Kernel, Width};
use gpu_field_templates::spec::Flavour;

use super::RnsBasis;
use crate::Result;
use crate::gpu::{Buffer, Script, Shader, Step};

#[derive(Clone, PartialEq, Eq, Hash)]
struct RnsShader(Width, Kernel);

impl Shader for RnsShader {
    fn source(&self, flavour: Flavour) -> Result<Cow<'static, str>> {
        Ok(self.1.module(self.0, flavour)?.into())
    }

    fn label(&self, _: &str) -> String {
        format!("RNS {:?}", self.1)
    }
}

pub(super) struct Dispatch<'a> {
    pub kernel: Kernel,
    pub header: Header,
    pub writes: Vec<&'a Buffer>,
    pub reads: Vec<&'a Buffer>,
}

impl<'a> Dispatch<'a> {
    /// An elementwise kernel on some of the lines of its buffers, of which it writes the first.
    pub fn elementwise(
        kernel: Kernel,
        buffers: &[&'a Buffer],
        lines: Range<usize>,
        line_bytes: usize,
    ) -> Self {
        let line = (line_bytes / 16) as u32;
        let (threads, first) = (lines.len() as u32 * line, lines.start as u32 * line);
        let header = Header { line, threads, count: 0, figures: [first, 0, 0, 0] };
        Self { kernel, header, writes: buffers[..1].to_vec(), reads: buffers[1..].to_vec() }
    }

    pub fn push(
        self,
        script: &mut Script<'a>,
        basis: &RnsBasis,
        channels: impl Iterator<Item = Channel>,
    ) -> Result<()> {
        let (Self { kernel, header, writes, reads }, width) = (self, basis.width());
        let products = match kernel {
            Kernel::Apply(_) | Kernel::Assign(_) => 4,
            Kernel::Sum => header.count / header.line,
            Kernel::Horner => header.count,
            Kernel::Digits | Kernel::Words => header.count * header.count,
        };
        let step = Step {
            parameters: header.parameters(width, channels),
            writes,
            reads,
            workgroups: header.threads.div_ceil(WORKGROUP_SIZE),
            work: u64::from(header.threads)
                * u64::from(products)
                * 16
                * width.words().pow(2) as u64,
        };
        script.push(&RnsShader(width, kernel), step)
    }
}
