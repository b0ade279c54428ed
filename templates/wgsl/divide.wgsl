
// A divisor from 1 up in x, and (2^32 - 1) / x in y. Drivers have miscompiled `/` and `%`.
alias Divisor = vec2<u32>;

struct Division {
    quotient: u32,
    remainder: u32,
}

fn divide(x: u32, divisor: Divisor) -> Division {
    // The high half of the product, which is the quotient or one less.
    let x0 = x & 0xffffu;
    let x1 = x >> 16u;
    let r0 = divisor.y & 0xffffu;
    let r1 = divisor.y >> 16u;
    let left = (x1 * r0) + ((x0 * r0) >> 16u);
    let right = (x0 * r1) + (left & 0xffffu);
    let estimate = ((x1 * r1) + (left >> 16u)) + (right >> 16u);
    let quotient = estimate + u32((x - (estimate * divisor.x)) >= divisor.x);
    return Division(quotient, x - (quotient * divisor.x));
}
