//! The byte hashes' texts. Their constants and schedules are derived here as their specifications define them.

use gpu_field_runtime::BigUint;

use super::{Function, lines, render};

/// RFC 7693's order of the message's words in each round, as hexadecimal digits.
const BLAKE2S_SCHEDULE: [u64; 10] = [
    0x0123456789abcdef,
    0xea489fd61c02b753,
    0xb8c052fdae367194,
    0x7931dcbe265a40f8,
    0x905724afe1bc683d,
    0x2c6a0b834d75fe19,
    0xc51fed4a0763928b,
    0xdb7ec13950f4862a,
    0x6fe9b308c2d714a5,
    0xa2847615fb9e3cd0,
];
/// Blake3 permutes them so after each round.
const BLAKE3_PERMUTATION: u64 = 0x263a704d1bc59ef8;
const BLAKE3_ROUNDS: usize = 7;
const KECCAK_ROUNDS: usize = 24;

fn digits(order: u64) -> [usize; 16] {
    std::array::from_fn(|index| (order >> (60 - 4 * index) & 15) as usize)
}

/// The first 32 bits of the fractions of the first primes' roots.
fn roots_of_primes(degree: u32, count: usize) -> Vec<String> {
    let primes = (2u32..).filter(|n| (2..*n).all(|divisor| n % divisor != 0));
    primes
        .take(count)
        .map(|prime| {
            format!(
                "{:#x}u",
                (BigUint::from(prime) << (32 * degree)).nth_root(degree).to_u32_digits()[0]
            )
        })
        .collect()
}

fn blake(schedule: &[[usize; 16]]) -> String {
    let round = |index: usize| {
        let vector = |first: usize| {
            format!(
                "vec4({})",
                [0, 2, 4, 6]
                    .map(|step| format!("state[{}]", 8 + schedule[index][first + step]))
                    .join(", ")
            )
        };
        format!("rows = blake_round(rows, {});", [0, 1, 8, 9].map(vector).join(", "))
    };
    render(
        include_str!("../../wgsl/blake.wgsl"),
        &[
            ("INITIAL_WORDS", &roots_of_primes(2, 8).join(", ")),
            ("ROUNDS", &lines(schedule.len(), 1, round)),
        ],
    )
}

fn sha256() -> String {
    let constants = roots_of_primes(3, 64);
    let round = |t: usize| {
        let word = if t < 16 {
            format!("swap_bytes(state[{}])", 8 + t)
        } else {
            format!("next_scheduled(w{}, w{}, w{}, w{})", t - 16, t - 15, t - 7, t - 2)
        };
        format!("let w{t} = {word}; s = sha_round(s, w{t} + {});", constants[t])
    };
    render(
        include_str!("../../wgsl/sha256.wgsl"),
        &[("INITIAL_WORDS", &roots_of_primes(2, 8).join(", ")), ("ROUNDS", &lines(64, 1, round))],
    )
}

/// Two words for each round, from FIPS 202's shift register.
pub(super) fn keccak_constants() -> Vec<u32> {
    let mut register =
        std::iter::successors(Some(1u8), |state| Some((state << 1) ^ ((state >> 7) * 0x71)));
    let mut constant = |_| {
        (0..7)
            .zip(&mut register)
            .map(|(bit, state)| u64::from(state & 1) << ((1 << bit) - 1))
            .sum::<u64>()
    };
    bytemuck::pod_collect_to_vec(&(0..KECCAK_ROUNDS).map(&mut constant).collect::<Vec<_>>())
}

/// The lane at (x, y) has the index x + 5y.
fn keccak() -> String {
    let (mut rotations, mut place) = ([0; 25], (1, 0));
    for step in 1..25 {
        rotations[place.0 + 5 * place.1] = step * (step + 1) / 2 % 64;
        place = (place.1, (2 * place.0 + 3 * place.1) % 5);
    }
    let lane = |index: usize| format!("vec2(state[{}], state[{}])", 2 * index, 2 * index + 1);
    let rotated = |lane: String, bits: usize| match (
        if bits >= 32 { format!("({lane}).yx") } else { lane },
        bits % 32,
    ) {
        (lane, 0) => lane,
        (lane, bits) => format!("rotate({lane}, {bits}u)"),
    };
    let moved = |index: usize| {
        let (x, y) = (index % 5, index / 5);
        format!(
            "let b{} = {};",
            y + 5 * ((2 * x + 3 * y) % 5),
            rotated(format!("{} ^ d{x}", lane(index)), rotations[index])
        )
    };
    let mixed = |index: usize| {
        let [next, after] = [1, 2].map(|step| index / 5 * 5 + (index + step) % 5);
        format!(
            "let e{index} = b{index} ^ ((~b{next}) & b{after}); result[{}] = e{index}.x; result[{}] = e{index}.y;",
            2 * index,
            2 * index + 1
        )
    };
    render(
        include_str!("../../wgsl/keccak.wgsl"),
        &[
            (
                "PARITIES",
                &lines(5, 1, |x| {
                    format!(
                        "let c{x} = {};",
                        [0, 5, 10, 15, 20].map(|row| lane(x + row)).join(" ^ ")
                    )
                }),
            ),
            (
                "THETA",
                &lines(5, 1, |x| {
                    format!("let d{x} = c{} ^ rotate(c{}, 1u);", (x + 4) % 5, (x + 1) % 5)
                }),
            ),
            ("RHO_AND_PI", &lines(25, 1, moved)),
            ("CHI", &lines(25, 1, mixed)),
            ("ROUNDS", &format_args!("{KECCAK_ROUNDS}u")),
        ],
    )
}

pub(super) fn text(function: &Function) -> String {
    match function {
        Function::Blake2s => {
            blake(&BLAKE2S_SCHEDULE.map(digits))
                + &render(include_str!("../../wgsl/blake2s.wgsl"), &[])
        }
        Function::Blake3 => {
            let orders = std::iter::successors(Some(digits(BLAKE2S_SCHEDULE[0])), |order| {
                Some(digits(BLAKE3_PERMUTATION).map(|index| order[index]))
            });
            blake(&orders.take(BLAKE3_ROUNDS).collect::<Vec<_>>())
                + &render(include_str!("../../wgsl/blake3.wgsl"), &[])
        }
        Function::Sha256 => sha256(),
        _ => keccak(),
    }
}

/// What `leaves.wgsl` needs for Blake3 alone.
pub(super) fn blake3_chunks() -> String {
    render(
        include_str!("../../wgsl/blake3_chunks.wgsl"),
        &[
            (
                "POP_LEFT",
                &lines(8, 3, |word| {
                    format!("pair[{}] = states[stacked(depth, {word}u, row)];", 8 + word)
                }),
            ),
            ("COPY_RIGHT", &lines(8, 3, |word| format!("pair[{}] = state[{word}];", 16 + word))),
            (
                "PUSH",
                &lines(8, 3, |word| {
                    format!("states[stacked(depth, {word}u, row)] = state[{word}];")
                }),
            ),
        ],
    )
}
