//! Batches of polynomials in `Z_Q[x] / (x^n + 1)`, where Q is a product of word-sized primes. Use them through the
//! `gpu-field` crate.
//!
//! A *row* is one polynomial's n residues modulo one prime, its *channel*. A batch is stored row after row.

mod channel;
mod conversion;
pub mod kernel;
mod linear;
mod polynomials;
mod products;
mod ring;
mod rows;
mod selection;
mod self_test;
mod tile;
mod transfer;
mod transform;

pub use polynomials::{Form, Polynomials};
pub use ring::{Ring, primes};
