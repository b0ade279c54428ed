
// Each thread takes a run of its row's words. A message of several runs keeps its state in a buffer between them.

struct Parameters {
    // Or-ed onto the padding's last two words, and onto its first.
    last_padding: vec2<u32>,
    first_padding: u32,
    rows: u32,
    first_digest: u32,
    first_word: u32,
    row_step: u32,
    element_words: u32,
    // The words between one element of a row and the next.
    element_gap: u32,
    // The first word's index in its element.
    phase: u32,
    first_block: u32,
    blocks: u32,
    // The words that earlier runs have put into the first block.
    skipped: u32,
    len: u32,
    // The last run's has the padding too.
    padded_len: u32,
    message_bytes: u32,
    is_first: u32,
    is_last: u32,
    // Whether a whole block is whole vectors.
    is_aligned: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> digests: array<Digest>;
@group(0) @binding(2) var<storage, read_write> states: array<u32>;
@group(0) @binding(3) var<storage, read> words: array<u32>;
// The same buffer.
@group(0) @binding(4) var<storage, read> vectors: array<vec4<u32>>;

var<private> address: u32;
var<private> phase: u32;

fn saved(word: u32, row: u32) -> u32 {
    return (word * parameters.rows) + row;
}

fn next_word() -> u32 {
    let word = words[address];
    let ends_element = (phase + 1u) == parameters.element_words;
    address += select(1u, 1u + parameters.element_gap, ends_element);
    phase = select(phase + 1u, 0u, ends_element);
    return word;
}

fn padded_word(k: u32) -> u32 {
    var word = select(0u, parameters.first_padding, k == parameters.len);
    word |= select(0u, parameters.last_padding.x, (k + 2u) == parameters.padded_len);
    word |= select(0u, parameters.last_padding.y, (k + 1u) == parameters.padded_len);
    if k < parameters.len {
        word = next_word();
    }
    return word;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = thread_index(id);
    if row < parameters.rows {
        address = parameters.first_word + (row * parameters.row_step);
        phase = parameters.phase;
        var state = start();
        if parameters.is_first == 0u {
            RESUME
        }
        for (var i = 0u; i < parameters.blocks; i++) {
            // The block's start in the run. It wraps where that was in an earlier run.
            let k = (i * block_words) - parameters.skipped;
            let is_filled = (k + block_words) <= parameters.len;
            let is_whole = is_filled && (k < parameters.len);
            if is_whole && (parameters.is_aligned != 0u) {
                PUT_VECTORS
                address += block_words;
            } else if is_whole {
                PUT_WORDS
            } else {
                PUT_SOME
            }
            let is_last = (parameters.is_last != 0u) && ((i + 1u) == parameters.blocks);
            if is_filled || (parameters.is_last != 0u) {
                let block = Block(parameters.first_block + i, parameters.message_bytes, is_last);
                state = COMPRESS;
            }
        }
        if parameters.is_last != 0u {
            digests[parameters.first_digest + row] = digest_of(state);
        } else {
            SUSPEND
        }
    }
}
