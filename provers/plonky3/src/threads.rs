//! Work on a device from several threads. In a browser a device has only one.

#[cfg(not(target_family = "wasm"))]
pub(crate) use self::parallel::*;
#[cfg(target_family = "wasm")]
pub(crate) use self::serial::*;

#[cfg(not(target_family = "wasm"))]
mod parallel {
    use rayon::prelude::*;

    /// Commits on another thread, while this one lays the tables out. Plonky3's expressions recurse, so they stay on the
    /// caller's stack.
    pub fn alongside<C: Send, T>(
        commit: impl FnOnce() -> C + Send,
        lay_out: impl FnOnce() -> T,
    ) -> (C, T) {
        let (mut committed, span) = (None, tracing::Span::current());
        let tables = rayon::in_place_scope(|scope| {
            scope.spawn(|_| committed = Some(span.in_scope(commit)));
            lay_out()
        });
        (committed.expect("the scope has waited for it"), tables)
    }

    pub fn side_by_side<I: Sync, T: Send>(
        items: &[I],
        each: impl Fn(&I) -> T + Send + Sync,
    ) -> Vec<T> {
        items.par_iter().map(each).collect()
    }
}

#[cfg(target_family = "wasm")]
mod serial {
    pub fn alongside<C, T>(commit: impl FnOnce() -> C, lay_out: impl FnOnce() -> T) -> (C, T) {
        (commit(), lay_out())
    }

    pub fn side_by_side<I, T>(items: &[I], each: impl Fn(&I) -> T) -> Vec<T> {
        items.iter().map(each).collect()
    }
}
