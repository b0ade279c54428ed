//! The configs and AIRs of the rows `stark/`. The benchmark compiles this file too.

use p3_air::{Air, AirBuilder, BaseAir, WindowAccess};
use p3_baby_bear::{BabyBear, Poseidon2BabyBear, default_babybear_poseidon2_16};
use p3_challenger::DuplexChallenger;
use p3_commit::ExtensionMmcs;
use p3_dft::Radix2DitParallel;
use p3_field::extension::BinomialExtensionField;
use p3_field::{Field, PrimeCharacteristicRing};
use p3_fri::{FriParameters, TwoAdicFriPcs};
use p3_koala_bear::{
    GenericPoseidon2LinearLayersKoalaBear, KoalaBear, Poseidon2KoalaBear,
    default_koalabear_poseidon2_16,
};
use p3_koala_bear::{
    KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL, KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
    KOALABEAR_POSEIDON2_RC_16_INTERNAL,
};
use p3_matrix::dense::RowMajorMatrix;
use p3_merkle_tree::MerkleTreeMmcs;
use p3_poseidon2_air::{RoundConstants, VectorizedPoseidon2Air};
use p3_symmetric::{PaddingFreeSponge, TruncatedPermutation};
use p3_uni_stark::StarkConfig;

const WIDTH: usize = 64;
/// The permutations in a row, as in Plonky3's own example.
pub const PERMUTATIONS_PER_ROW: usize = 8;

macro_rules! config {
    ($module:ident, $field:ty, $permutation:ty, $default:expr) => {
        pub mod $module {
            use super::*;

            type Packing = <$field as Field>::Packing;
            type Tree = MerkleTreeMmcs<
                Packing,
                Packing,
                PaddingFreeSponge<$permutation, 16, 8, 8>,
                TruncatedPermutation<$permutation, 2, 8, 16>,
                2,
                8,
            >;
            type Challenge = BinomialExtensionField<$field, 4>;
            type FriTree = ExtensionMmcs<$field, Challenge, Tree>;
            pub type Config<Dft = Radix2DitParallel<$field>> = StarkConfig<
                TwoAdicFriPcs<$field, Dft, Tree, FriTree>,
                Challenge,
                DuplexChallenger<$field, $permutation, 16, 8>,
            >;

            fn tree() -> Tree {
                Tree::new(PaddingFreeSponge::new($default), TruncatedPermutation::new($default), 0)
            }

            /// 100 bits of conjectured security.
            pub fn fri() -> FriParameters<FriTree> {
                FriParameters {
                    num_queries: 84,
                    ..FriParameters::new_benchmark(FriTree::new(tree()))
                }
            }

            pub fn config<Dft: Clone>(dft: Dft) -> Config<Dft> {
                StarkConfig::new(
                    TwoAdicFriPcs::new(dft, tree(), fri()),
                    DuplexChallenger::new($default),
                )
            }
        }
    };
}

config!(baby_bear, BabyBear, Poseidon2BabyBear<16>, default_babybear_poseidon2_16());
config!(koala_bear, KoalaBear, Poseidon2KoalaBear<16>, default_koalabear_poseidon2_16());

/// A ring of 64 cells. In each step a cell becomes its cube plus its neighbour.
pub struct Cubes;

impl Cubes {
    pub fn trace(height: usize) -> RowMajorMatrix<BabyBear> {
        let step = |row: &[BabyBear; WIDTH]| {
            Some(std::array::from_fn(|i| row[i].cube() + row[(i + 1) % WIDTH]))
        };
        let rows: Vec<_> =
            std::iter::successors(Some(std::array::from_fn(BabyBear::from_usize)), step)
                .take(height)
                .collect();
        RowMajorMatrix::new(rows.into_flattened(), WIDTH)
    }
}

impl<F> BaseAir<F> for Cubes {
    fn width(&self) -> usize {
        WIDTH
    }
}

impl<B: AirBuilder> Air<B> for Cubes {
    fn eval(&self, builder: &mut B) {
        let main = builder.main();
        let (row, next) = (main.current_slice(), main.next_slice());
        for i in 0..WIDTH {
            builder.when_first_row().assert_eq(row[i], B::Expr::from_usize(i));
            builder
                .when_transition()
                .assert_eq(next[i], row[i].into().cube() + row[(i + 1) % WIDTH]);
        }
    }
}

pub type Permutations = VectorizedPoseidon2Air<
    KoalaBear,
    GenericPoseidon2LinearLayersKoalaBear,
    16,
    3,
    0,
    4,
    20,
    PERMUTATIONS_PER_ROW,
>;

pub fn permutations() -> Permutations {
    Permutations::new(RoundConstants::new(
        KOALABEAR_POSEIDON2_RC_16_EXTERNAL_INITIAL,
        KOALABEAR_POSEIDON2_RC_16_INTERNAL,
        KOALABEAR_POSEIDON2_RC_16_EXTERNAL_FINAL,
    ))
}
