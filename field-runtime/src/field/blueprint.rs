//! A field as constant data, from which const evaluation can judge an extension of it.

/// An element as the attribute spells it.
#[derive(Clone, Copy, Debug)]
pub enum Literal {
    /// An integer, which need not be reduced.
    Integer {
        /// Its sign.
        is_negative: bool,
        /// Lowest word first, with no zero on top.
        magnitude: &'static [u64],
    },
    /// An extension's coefficients, lowest first.
    List(&'static [Literal]),
}

impl Literal {
    /// Whether a product with it is cheapest by additions.
    pub(super) const fn is_small(&self) -> bool {
        match *self {
            Self::Integer { magnitude, .. } => matches!(magnitude, [] | [..=16]),
            Self::List([]) => true,
            Self::List([first, rest @ ..]) => first.is_small() && Self::List(rest).is_small(),
        }
    }
}

/// How a field was declared.
#[derive(Debug)]
pub enum Blueprint {
    /// By its modulus, lowest word first.
    Prime(&'static [u64]),
    /// As `base[x]` / (x^`degree` - `nonresidue`).
    #[expect(missing_docs, reason = "the variant describes its fields")]
    Extension { base: &'static Blueprint, degree: usize, nonresidue: Literal },
}

impl Blueprint {
    pub(super) const fn modulus(&self) -> &'static [u64] {
        match self {
            Self::Prime(modulus) => modulus,
            Self::Extension { base, .. } => base.modulus(),
        }
    }

    /// The coordinates in an element.
    pub const fn dimension(&self) -> usize {
        match self {
            Self::Prime(_) => 1,
            Self::Extension { base, degree, .. } => *degree * base.dimension(),
        }
    }

    /// Whether a literal has the shape of its elements.
    pub const fn can_read(&self, literal: &Literal) -> bool {
        match (self, literal) {
            (_, Literal::Integer { .. }) => true,
            (Self::Prime(_), Literal::List(_)) => false,
            (Self::Extension { base, degree, .. }, Literal::List(items)) => {
                let mut read = 0;
                while read < items.len() && base.can_read(&items[read]) {
                    read += 1;
                }
                read == items.len() && read == *degree
            }
        }
    }

    /// Whether `order` divides the count of elements less one.
    pub(super) const fn has_roots_of_unity(&self, order: usize) -> bool {
        let (order, mut words, mut p) = (order as u128, self.modulus(), 0);
        while let [lower @ .., top] = words {
            (words, p) = (lower, ((p << 64) | *top as u128) % order);
        }
        p.pow(self.dimension() as u32) % order == 1 % order
    }

    /// The base, if an element is an r-th power exactly when its norm there is one, and the norm has a formula.
    pub(super) const fn norm_target(&self, r: usize) -> Option<&'static Self> {
        match *self {
            Self::Extension { base, degree: 2 | 3 | 4 | 6 | 8, .. }
                if base.has_roots_of_unity(r) =>
            {
                Some(base)
            }
            _ => None,
        }
    }
}
