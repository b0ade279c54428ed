
// The extension of that field by a root of each of these in turn, given by their coordinates:
BINOMIALS

// An element as a buffer holds it: its DIMENSION coordinates, lowest first.
alias FeltWords = array<u32, WORD_COUNT>;

// An element between calls. It is not fully reduced: compare with felt_eq.
struct Felt {
    limbs: array<u32, LIMB_COUNT>,
}
FUNCTIONS
