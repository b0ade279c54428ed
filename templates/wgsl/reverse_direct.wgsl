
// For items of 32 bytes or more, which fill the sectors that they touch. A thread swaps one unit.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let thread = thread_index(id);
    let unit = divide(thread, parameters.item);
    let edge_mask = (1u << parameters.edge_bits) - 1u;
    let middle_bits = parameters.bits - (2u * parameters.edge_bits);
    let middle = (unit.quotient >> (2u * parameters.edge_bits)) & ((1u << middle_bits) - 1u);
    let i = item_index((unit.quotient >> parameters.edge_bits) & edge_mask, middle, unit.quotient & edge_mask);
    let j = reverse(i, parameters.bits);
    let other_middle = reverse(middle, middle_bits);
    if (thread < parameters.count) && select((middle < other_middle), (i < j), middle == other_middle) {
        let start = ((unit.quotient >> parameters.bits) * parameters.column_len) + unit.remainder;
        let here = start + (i * parameters.item.x);
        let there = start + (j * parameters.item.x);
        let value = data[here];
        data[here] = data[there];
        data[there] = value;
    }
}
