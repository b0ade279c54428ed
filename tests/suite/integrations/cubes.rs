//! An AIR for Plonky3, and a STARK over BabyBear that takes any DFT.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_baby_bear::{BabyBear, Poseidon2BabyBear, default_babybear_poseidon2_16};
use p3_challenger::DuplexChallenger;
use p3_commit::ExtensionMmcs;
use p3_field::extension::BinomialExtensionField;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::StarkConfig;

const WIDTH: usize = 64;

/// A ring of cells that start at 0, 1, 2 and so on. In each step a cell becomes its cube plus its
/// neighbour. The public value is the first cell after the last step.
pub struct Cubes;

impl Cubes {
    /// The true trace of this height, and its public value.
    pub fn trace(height: usize) -> (RowMajorMatrix<BabyBear>, [BabyBear; 1]) {
        let step = |row: &[BabyBear; WIDTH]| {
            Some(std::array::from_fn(|i| row[i].cube() + row[(i + 1) % WIDTH]))
        };
        let rows: Vec<_> =
            std::iter::successors(Some(std::array::from_fn(BabyBear::from_usize)), step)
                .take(height)
                .collect();
        let result = rows[height - 1][0];
        (RowMajorMatrix::new(rows.into_flattened(), WIDTH), [result])
    }
}

impl<F> BaseAir<F> for Cubes {
    fn width(&self) -> usize {
        WIDTH
    }

    fn num_public_values(&self) -> usize {
        1
    }
}

impl<B: AirBuilder> Air<B> for Cubes {
    fn eval(&self, builder: &mut B) {
        let (main, result) = (builder.main(), builder.public_values()[0]);
        let (row, next) = (main.current_slice(), main.next_slice());
        for i in 0..WIDTH {
            builder.when_first_row().assert_eq(row[i], B::Expr::from_usize(i));
            builder
                .when_transition()
                .assert_eq(next[i], row[i].into().cube() + row[(i + 1) % WIDTH]);
        }
        builder.when_last_row().assert_eq(row[0], result);
    }
}

type Permutation = Poseidon2BabyBear<16>;
type Packing = <BabyBear as Field>::Packing;
type Sponge = PaddingFreeSponge<Permutation, 16, 8, 8>;
type Tree =
    MerkleTreeMmcs<Packing, Packing, Sponge, TruncatedPermutation<Permutation, 2, 8, 16>, 2, 8>;
type Challenge = BinomialExtensionField<BabyBear, 4>;
type Pcs<Dft> = TwoAdicFriPcs<BabyBear, Dft, Tree, ExtensionMmcs<BabyBear, Challenge, Tree>>;

/// The DFT is the only part that a GPU changes.
pub type Config<Dft> =
    StarkConfig<Pcs<Dft>, Challenge, DuplexChallenger<BabyBear, Permutation, 16, 8>>;

/// A blowup of 2, and no grinding, whose search on several threads would make proofs differ.
pub fn config<Dft: Clone>(dft: Dft) -> Config<Dft> {
    let permutation = default_babybear_poseidon2_16();
    let tree = Tree::new(
        Sponge::new(permutation.clone()),
        TruncatedPermutation::new(permutation.clone()),
        0,
    );
    let fri = FriParameters {
        log_blowup: 1,
        log_final_poly_len: 0,
        max_log_arity: 1,
        num_queries: 100,
        batch_proof_of_work_bits: 0,
        commit_proof_of_work_bits: 0,
        query_proof_of_work_bits: 0,
        mmcs: ExtensionMmcs::new(tree.clone()),
    };
    Config::new(Pcs::new(dft, tree, fri), DuplexChallenger::new(permutation))
}
