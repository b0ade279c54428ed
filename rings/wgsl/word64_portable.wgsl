alias Word = vec2<u32>;
alias Stored = vec2<u32>;
// Neighbours, which every row has a whole number of.
alias Pair = vec4<u32>;

fn word(halves: vec2<u32>) -> Word {
    return halves;
}

fn unpack(x: Stored) -> Word {
    return x;
}

fn pack(x: Word) -> Stored {
    return x;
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
    let low = x.x + y.x;
    return vec2<u32>(low, (x.y + y.y) + u32(low < x.x));
}

fn sub(x: Word, y: Word) -> Word {
    return vec2<u32>(x.x - y.x, (x.y - y.y) - u32(x.x < y.x));
}

fn is_below(x: Word, y: Word) -> bool {
    return select(x.y < y.y, x.x < y.x, x.y == y.y);
}

fn reduce_once(x: Word, modulus: Word) -> Word {
    return select(sub(x, modulus), x, is_below(x, modulus));
}

fn mul_low(x: Word, y: Word) -> Word {
    let low = mul_add(x.x, y.x, 0u);
    return vec2<u32>(low.x, (low.y + (x.x * y.y)) + (x.y * y.x));
}

fn mul_full(x: Word, y: Word) -> Double {
    let low = mul_add(x.x, y.x, 0u);
    let left = mul_add(x.y, y.x, low.y);
    let right = mul_add(x.x, y.y, left.x);
    return Double(vec2<u32>(low.x, right.x), add(mul_add(x.y, y.y, left.y), vec2<u32>(right.y, 0u)));
}
