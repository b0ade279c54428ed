// How to run this module
//
// A buffer holds elements one after another, each as a `FeltWords` of ELEMENT_BYTES bytes, and is padded with
// zeros to a multiple of 16 bytes. Every element must be below p.
//
// Bindings, all in group 0. With `layout: "auto"`, give an entry point only those that it uses.
//      0  uniform, PARAMETER_BYTES bytes: the u32 values `threads`, `top`, 0 and 0, then the operand's words
//      1  storage, written: the results
//      2  storage, read: x
//      3  storage, read: y
//     SLICE_BINDING  uniform, 4 bytes: the first workgroup's number, which is 0 unless you split the work
//
// Entry point                           Results                  Bindings besides 0, 1 and SLICE_BINDING
// add, sub, mul                         x + y, x - y, x * y      2 and 3
// add_assign, sub_assign, mul_assign    results + x, and so on   2
// neg, square                           -x, x * x                2
// scale                                 x * operand              2
// neg_assign, scale_assign              the same of the results  none
// power                                 x ^ operand              2
//
// For a scaling the operand is a stored element. For `power` it is a plain integer, lowest word first, and
// `top` is its length in bits.
//
// For n elements, `threads` is ceil(n / PACKET_LEN), or n for `power`. Dispatch ceil(threads / WORKGROUP_SIZE)
// workgroups along x. If those are over 65,535, dispatch ROW_LEN along x, and enough rows along y.

