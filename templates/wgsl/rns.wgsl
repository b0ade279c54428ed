// Arithmetic in a residue number system. A buffer holds lines of items, one line after another:
// a line of residues for each channel, or a line for each digit of the items' integers.

alias Residue = array<u32, WORD_COUNT>;

// A modulus, its Barrett reciprocal, and one more constant, whose meaning is the kernel's.
alias Channel = array<vec4<u32>, WORD_COUNT>;

struct Parameters {
    // The threads for each line, where a kernel gives lines threads of their own.
    line: Divisor,
    threads: u32,
    // These are the kernel's own.
    count: u32,
    figures: vec4<u32>,
    channels: array<Channel, CHANNEL_COUNT>,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;

DISPATCH
FUNCTIONS