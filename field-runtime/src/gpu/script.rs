//! The dispatches of one operation. All are compiled before any is queued, so an operation that
//! is refused has changed nothing.

use super::{Bindings, Buffer, Gpu, Launch, Pipeline, Shader};
use crate::Result;

/// One dispatch of a shader's [`Shader::entry`].
pub(crate) struct Step<'a> {
    pub parameters: Vec<u32>,
    pub writes: Vec<&'a Buffer>,
    pub reads: Vec<&'a Buffer>,
    pub workgroups: u32,
    /// See [`Launch::work`].
    pub work: u64,
}

pub(crate) struct Script<'a> {
    pub gpu: &'a Gpu,
    steps: Vec<(Pipeline, Step<'a>)>,
}

impl<'a> Script<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, steps: Vec::new() }
    }

    pub fn push(&mut self, shader: &impl Shader, step: Step<'a>) -> Result<()> {
        let bindings = Bindings { writes: step.writes.len(), reads: step.reads.len() };
        self.steps.push((self.gpu.pipeline(shader, shader.entry(), bindings)?, step));
        Ok(())
    }

    pub fn run(self) -> Result<()> {
        self.steps.into_iter().try_for_each(
            |(pipeline, Step { parameters, writes, reads, workgroups, work })| {
                self.gpu.dispatch(
                    &pipeline,
                    Launch {
                        parameters: &parameters,
                        buffers: &[writes, reads].concat(),
                        workgroups,
                        work,
                    },
                )
            },
        )
    }
}
