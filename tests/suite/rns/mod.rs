//! Residue number systems, against num-bigint.

mod bases;
mod columns;
