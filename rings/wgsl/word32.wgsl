alias Word = u32;
alias Stored = u32;
// Neighbours, which every row has a whole number of.
alias Pair = vec2<u32>;

fn word(halves: vec2<u32>) -> Word {
    return halves.x;
}

fn unpack(x: Stored) -> Word {
    return x;
}

fn pack(x: Word) -> Stored {
    return x;
}

fn first(x: Pair) -> Word {
    return unpack(x.x);
}

fn second(x: Pair) -> Word {
    return unpack(x.y);
}

fn pair(x: Word, y: Word) -> Pair {
    return vec2<u32>(pack(x), pack(y));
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
    return min(x, x - modulus);
}

fn mul_low(x: Word, y: Word) -> Word {
    return x * y;
}

fn mul_full(x: Word, y: Word) -> Double {
    let product = mul_add(x, y, 0u);
    return Double(product.x, product.y);
}
