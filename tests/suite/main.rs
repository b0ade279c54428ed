//! All the tests, in one binary. Those that need an adapter fail without one.

mod attribute;
mod conformance;
mod curves;
mod devices;
mod dynamic;
mod elements;
mod examples;
mod executor;
mod expressions;
mod extensions;
mod generator;
mod groth16;
mod hashes;
mod helpers;
mod integrations;
mod kernels;
mod layout;
mod matrices;
mod planners;
mod reliability;
mod rings;
mod rns;
mod steps;
mod support;
mod transforms;
mod user_wgsl;
