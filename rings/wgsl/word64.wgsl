alias Word = u64;
alias Stored = vec2<u32>;
// Neighbours, which every row has a whole number of.
alias Pair = vec4<u32>;

fn word(halves: vec2<u32>) -> Word {
    return u64(halves.x) | (u64(halves.y) << 32u);
}

fn unpack(x: Stored) -> Word {
    return word(x);
}

fn pack(x: Word) -> Stored {
    return vec2<u32>(u32(x), u32(x >> 32u));
}

fn first(x: Pair) -> Word {
    return unpack(x.xy);
}

fn second(x: Pair) -> Word {
    return unpack(x.zw);
}

fn pair(x: Word, y: Word) -> Pair {
    return vec4<u32>(pack(x), pack(y));
}

fn add(x: Word, y: Word) -> Word {
    return x + y;
}

fn sub(x: Word, y: Word) -> Word {
    return x - y;
}

fn is_below(x: Word, y: Word) -> bool {
    return x < y;
}

fn reduce_once(x: Word, modulus: Word) -> Word {
    return select(x - modulus, x, x < modulus);
}

fn mul_low(x: Word, y: Word) -> Word {
    return x * y;
}

fn mul_full(x: Word, y: Word) -> Double {
    let a = pack(x);
    let b = pack(y);
    let low = u64(a.x) * u64(b.x);
    let left = (u64(a.y) * u64(b.x)) + (low >> 32u);
    let right = (u64(a.x) * u64(b.y)) + u64(u32(left));
    let high = ((u64(a.y) * u64(b.y)) + (left >> 32u)) + (right >> 32u);
    return Double(word(vec2<u32>(u32(low), u32(right))), high);
}
