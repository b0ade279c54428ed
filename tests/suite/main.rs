//! All the tests, in one binary. Those that need an adapter fail without one.

mod attribute;
mod conformance;
mod devices;
mod generator;
mod layout;
mod matrices;
mod support;
mod transforms;
