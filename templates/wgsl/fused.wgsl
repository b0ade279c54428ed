// One part of a fused expression, on a segment of the rows.

// The segment's rows, and a sum's workgroups and totals; then two vectors for each view, one for each buffer, and the constants.
@group(0) @binding(0) var<uniform> parameters: array<vec4<u32>, PARAMETER_VECTORS>;

DISPATCH
BUFFERS_AND_FUNCTIONS
