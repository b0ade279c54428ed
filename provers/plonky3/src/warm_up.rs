//! Loads the kernels of a proof's last steps while its trace is still going up.

use gpu_field::Layout;
use gpu_field::hashes::FriLayer;

use crate::opening::{Claims, Round};
use crate::pcs::Scheme;
use crate::prover::probe;
use crate::{ExtensionOf, Result, StarkField, StarkHasher};

const BITS: usize = 6;
const WIDTH: usize = 8;

impl<H> Scheme<'_, H> {
    /// Commits to a small matrix, opens it and folds once. Those steps have the same kernels at every height.
    pub fn warm_up<F: StarkField, E: ExtensionOf<F>>(&self) -> Result<()>
    where
        H: StarkHasher<F, E>,
    {
        // A limit is for the proof alone.
        if !self.device.info().is_gpu() || self.device.memory().limit.is_some() {
            return Ok(());
        }
        let cells = probe::<F>(BITS, WIDTH).values;
        let matrix = self.device.upload_matrix(&cells, WIDTH, Layout::ColumnMajor)?;
        let (committed, point) = (self.commit(vec![matrix])?, E::GENERATOR.square());
        let round = Round { committed: &committed, points: vec![vec![point; 2]] };
        let values = Claims::new(self.device, vec![round])?.reduce(self.device, point)?.remove(0);
        let arity = 1 << self.settings.fri.max_log_arity.min(BITS - 1);
        Ok(FriLayer::commit(self.hasher, values, arity)?.fold(point, None).map(drop)?)
    }
}
