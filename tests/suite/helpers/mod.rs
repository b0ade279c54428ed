//! Folds, scans, powers, batch inverses and selections.

mod arithmetic;
mod selections;
