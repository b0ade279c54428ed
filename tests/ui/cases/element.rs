use gpu_field::fields::Goldilocks;
use gpu_field::prelude::*;

#[derive(Clone, Copy, Element)]
struct Unordered {
    x: u32,
}

#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
struct Aligned {
    x: u32,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Unnamed(u32);

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Padded {
    flag: u32,
    x: Goldilocks,
}

fn main() {}
