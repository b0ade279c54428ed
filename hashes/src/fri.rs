//! FRI's commit and query phases, a layer at a time. The transcript is the caller's.

use std::fmt;

use gpu_field_runtime::algorithm::{Computable, from_stored};
use gpu_field_runtime::{
    BigUint, Column, Element, Error, Expr, FieldElement, Layout, Order, Result, Scalar,
};

use crate::{Absorbs, MerkleTree};

/// One kernel folds by at most so many bits, which keeps it short.
const MAX_FUSED_BITS: u32 = 3;

/// A polynomial's values on a subgroup, in bit-reversed order, with a tree whose leaves each have those that fold into one.
///
/// For values on a coset, fold with the challenge divided by the shift. Plonky3 does not, and so folds p(shift * x).
pub struct FriLayer<E, D> {
    values: Column<E>,
    tree: MerkleTree<D>,
}

/// A layer's part of some queries, still on the device.
pub struct FriAnswers<E, D> {
    /// For each query, the other values of its leaf.
    pub siblings: Column<E>,
    /// [`MerkleTree::gather_pruned`] of those leaves.
    pub paths: Column<D>,
}

#[expect(unsafe_code, reason = "no safe call makes any field's element from an integer")]
fn element<F: FieldElement>(integer: &BigUint) -> F {
    // SAFETY: `words` gives reduced ones.
    unsafe { from_stored(&F::description().words(integer)) }
}

impl<E: FieldElement, D: Element> FriLayer<E, D> {
    /// The length and the arity are powers of two, and the arity is from 2 up to the length.
    pub fn commit(
        hasher: &impl Absorbs<E, Digest = D>,
        mut values: Column<E>,
        arity: usize,
    ) -> Result<Self> {
        let (bits, field) = (
            Error::check_power_of_two("a layer's length", values.len())?,
            E::PrimeSubfield::description(),
        );
        if Error::check_power_of_two("an arity", arity)? == 0 {
            return Err(Error::Unsupported { what: "FRI", context: "an arity of 1" });
        }
        field.check_roots()?;
        if bits > field.roots().two_adicity {
            return Err(Error::TransformTooLarge { bits, max_bits: field.roots().two_adicity });
        }
        let mut leaves = values.take_matrix(arity, Layout::RowMajor)?;
        Ok(Self { tree: MerkleTree::commit(hasher, &[&leaves])?, values: leaves.take_flat()? })
    }

    /// Its values.
    pub fn values(&self) -> &Column<E> {
        &self.values
    }

    /// Its tree, whose root or cap a transcript observes.
    pub fn tree(&self) -> &MerkleTree<D> {
        &self.tree
    }

    fn arity(&self) -> usize {
        self.values.len() / self.tree.height()
    }

    /// The next layer's values: those of the sum of beta^i p_i, where p(x) is the sum of x^i p_i(x^arity). The values of a shorter
    /// polynomial can join them, times beta^arity.
    pub fn fold(&self, beta: impl Scalar<E>, joining: Option<&Column<E>>) -> Result<Column<E>> {
        if let Some(joining) = joining {
            let rule = "the joining values must be as many as the folded ones";
            Error::check_len(self.tree.height(), joining.len(), rule)?;
        }
        let (device, beta) = (self.values.device(), beta.into_operand());
        let (field, bits, mut folded) =
            (E::PrimeSubfield::description(), self.arity().ilog2(), None::<Column<E>>);
        let p = field.spec().modulus();
        // The inverse of the root of order 2^bits, to a power.
        let unwound = |bits: u32, power: usize| {
            element::<E::PrimeSubfield>(
                &field.root_of_unity(bits).modpow(&((1u64 << bits) - power as u64).into(), p),
            )
        };
        for done in (0..bits).step_by(MAX_FUSED_BITS as usize) {
            let (values, own_bits) =
                (folded.as_ref().unwrap_or(&self.values), MAX_FUSED_BITS.min(bits - done));
            let next =
                device.fuse(values.len() >> own_bits).order(Order::BitReversed).run(|row| {
                    let squared = |x: Expr<E>, times: u32| (0..times).fold(x, |x, _| x.square());
                    let challenge = squared(Expr::constant(beta.clone()), done);
                    let mut ratio =
                        challenge * row.powers(unwound(values.len().ilog2(), 1)).lift::<E>();
                    let mut group: Vec<Expr<E>> = (0..1 << own_bits)
                        .map(|offset| row.get(values.input().strided(1 << own_bits, offset)))
                        .collect();
                    while group.len() > 1 {
                        // In this order the values at x and at -x are neighbours.
                        let pair = |(index, pair): (usize, &[Expr<E>])| match index.reverse_bits()
                            >> (usize::BITS + 1 - MAX_FUSED_BITS)
                        {
                            0 => pair[0] + pair[1] + (pair[0] - pair[1]) * ratio,
                            turn => {
                                pair[0]
                                    + pair[1]
                                    + (pair[0] - pair[1])
                                        * Expr::constant(unwound(
                                            own_bits,
                                            turn >> (MAX_FUSED_BITS - own_bits),
                                        ))
                                        .lift::<E>()
                                        * ratio
                            }
                        };
                        (group, ratio) =
                            (group.chunks(2).enumerate().map(pair).collect(), ratio.square());
                    }
                    let halves = element::<E::PrimeSubfield>(
                        &((p + 1u32) / 2u32).modpow(&own_bits.into(), p),
                    );
                    let result = group[0] * Expr::constant(halves).lift::<E>();
                    joining.filter(|_| done + own_bits == bits).map_or(result, |joining| {
                        result + row.get(joining) * squared(challenge, own_bits)
                    })
                })?;
            folded = Some(next);
        }
        Ok(folded.expect("the arity is at least 2"))
    }

    /// What shows the values at these indices of this layer to a verifier that has them, and the tree's cap.
    pub fn query(&self, indices: &[usize], cap_height: usize) -> Result<FriAnswers<E, D>> {
        let arity = self.arity();
        indices.iter().try_for_each(|&index| Error::check_index(index, self.values.len()))?;
        let others = |&index: &usize| {
            (0..arity)
                .map(move |offset| index / arity * arity + offset)
                .filter(move |&other| other != index)
        };
        Ok(FriAnswers {
            siblings: self.values.gather(&indices.iter().flat_map(others).collect::<Vec<_>>())?,
            paths: self.tree.gather_pruned(
                &indices.iter().map(|index| index / arity).collect::<Vec<_>>(),
                cap_height,
            )?,
        })
    }
}

impl<E: FieldElement, D: Element> fmt::Debug for FriLayer<E, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FriLayer({} values in {:?})", self.values.len(), self.tree)
    }
}
