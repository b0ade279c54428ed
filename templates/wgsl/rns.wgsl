// Arithmetic in a residue number system. A buffer holds lines of items, one line after another:
// a line of residues for each channel, or a line for each digit of the items' integers.

alias Residue = array<u32, WORD_COUNT>;

// A modulus, its Barrett reciprocal, and one more constant, whose meaning is the kernel's.
alias Channel = array<vec4<u32>, WORD_COUNT>;

@group(0) @binding(0) var<uniform> parameters: Parameters;

DISPATCH

// A parameter, plus a grid's z, which is zero. Where uniforms alone decide a branch or a loop, lavapipe
// compiles the kernel again for their values at every dispatch, and never frees the result.
fn opaque(parameter: u32, id: vec3<u32>) -> u32 {
    return parameter + id.z;
}
FUNCTIONS