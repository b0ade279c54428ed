//! Typed parameters, and where their words go in a kernel's uniform.

use super::interface::Declared;
use crate::{Error, Result};

/// A struct whose members go to those of the same names in a kernel's uniform. [`parameters!`](crate::parameters)
/// declares one, and `()` is for a kernel with no uniform.
pub trait Parameters {
    /// Each member's name and [`Member::WORDS`].
    const MEMBERS: &'static [(&'static str, Option<usize>)];

    /// Gives `take` the words of each member in turn.
    fn encode(&self, take: &mut dyn FnMut(&[u32]));
}

impl Parameters for () {
    const MEMBERS: &'static [(&'static str, Option<usize>)] = &[];

    fn encode(&self, _: &mut dyn FnMut(&[u32])) {}
}

/// A member of [`Parameters`]. Its words fill the `u32`s of the WGSL member in order, and skip any padding.
pub trait Member {
    /// The count of its words, or `None` if it takes up to as many as the WGSL has, and leaves the rest unspecified.
    const WORDS: Option<usize>;

    /// Its words.
    fn words(&self) -> &[u32];
}

impl Member for u32 {
    const WORDS: Option<usize> = Some(1);

    fn words(&self) -> &[u32] {
        std::slice::from_ref(self)
    }
}

/// A `u32` that is 0 or 1.
impl Member for bool {
    const WORDS: Option<usize> = Some(1);

    fn words(&self) -> &[u32] {
        if *self { &[1] } else { &[0] }
    }
}

impl<const N: usize> Member for [u32; N] {
    const WORDS: Option<usize> = Some(N);

    fn words(&self) -> &[u32] {
        self
    }
}

impl Member for Vec<u32> {
    const WORDS: Option<usize> = None;

    fn words(&self) -> &[u32] {
        self
    }
}

/// Declares a struct of [`Parameters`](crate::Parameters). Each member is a `u32`, a `bool`, an array or a `Vec` of
/// `u32`, or another [`Member`](crate::Member).
#[macro_export]
macro_rules! parameters {
    ($($(#[$outer:meta])* $visibility:vis struct $name:ident {
        $($(#[$inner:meta])* $member_visibility:vis $member:ident: $type:ty),* $(,)?
    })*) => {$(
        $(#[$outer])*
        $visibility struct $name {
            $($(#[$inner])* $member_visibility $member: $type),*
        }

        impl $crate::Parameters for $name {
            const MEMBERS: &'static [(&'static str, ::core::option::Option<usize>)] =
                &[$((::core::stringify!($member), <$type as $crate::Member>::WORDS)),*];

            fn encode(&self, take: &mut dyn FnMut(&[u32])) {
                $(take($crate::Member::words(&self.$member));)*
            }
        }
    )*};
}

/// Some [`Parameters`] without their type.
pub(crate) struct Values {
    words: Vec<u32>,
    /// Each member's count of them, unless the type fixes all.
    lens: Vec<usize>,
}

impl Values {
    pub fn of<P: Parameters>(parameters: &P) -> Self {
        let is_fixed = P::MEMBERS.iter().all(|(_, len)| len.is_some());
        let (mut words, mut lens) = (Vec::with_capacity(32), Vec::new());
        parameters.encode(&mut |member| {
            lens.extend((!is_fixed).then_some(member.len()));
            words.extend_from_slice(member);
        });
        Self { words, lens }
    }
}

pub(crate) struct Placement {
    /// The uniform's, in the order of the Rust type's.
    members: Vec<Declared>,
    /// Their words in all.
    len: usize,
    /// Whether they lie in that order too, with no padding.
    is_packed: bool,
}

impl Placement {
    pub fn new(members: &[(&str, Option<usize>)], declared: &[Declared]) -> Result<Self> {
        if let Some(Declared { name, .. }) =
            declared.iter().find(|one| members.iter().all(|(name, _)| *name != one.name))
        {
            return Err(Error::wgsl(format_args!(
                "the WGSL has the parameter `{name}`, and the Rust type does not"
            )));
        }
        let place = |&(name, len): &(&str, Option<usize>)| match declared
            .iter()
            .find(|one| one.name == name)
        {
            Some(one) => {
                check_len(one, len.unwrap_or(one.words.len()), usize::eq).map(|()| one.clone())
            }
            None => Err(Error::wgsl(format_args!(
                "the Rust type has the parameter `{name}`, and the WGSL does not"
            ))),
        };
        let members = members.iter().map(place).collect::<Result<Vec<_>>>()?;
        let places = members.iter().flat_map(|one| &one.words).copied();
        let len = places.clone().count();
        Ok(Self { is_packed: places.eq(0..len), len, members })
    }

    /// The uniform, up to the last word that has a value.
    pub fn uniform(&self, Values { words, lens }: Values) -> Result<Vec<u32>> {
        if lens.is_empty() && words.len() != self.len {
            return Err(Error::wgsl(format_args!(
                "the parameters have {} words, and their type declares {}",
                words.len(),
                self.len
            )));
        }
        if self.is_packed && lens.is_empty() {
            return Ok(words);
        }
        let (mut uniform, mut words) = (Vec::with_capacity(words.len()), words.into_iter());
        for (index, member) in self.members.iter().enumerate() {
            let len = lens.get(index).copied().unwrap_or(member.words.len());
            check_len(member, len, usize::le)?;
            let places = &member.words[..len];
            uniform.resize(uniform.len().max(places.last().map_or(0, |last| last + 1)), 0);
            places.iter().zip(&mut words).for_each(|(&place, word)| uniform[place] = word);
        }
        Ok(uniform)
    }
}

fn check_len(
    Declared { name, words }: &Declared,
    len: usize,
    fits: fn(&usize, &usize) -> bool,
) -> Result<()> {
    match fits(&len, &words.len()) {
        true => Ok(()),
        false => Err(Error::wgsl(format_args!(
            "the parameter `{name}` has {len} words in Rust, and {} in the WGSL",
            words.len()
        ))),
    }
}
