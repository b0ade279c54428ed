//! Cargo needs a target. The manifest is all there is to this package.
