// Kernels that do nothing but move memory, or nothing but multiply and add. `eddyline bench` times them.

const WORKGROUP = 256u;

@group(0) @binding(0) var<storage> input: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4<f32>>;

@compute @workgroup_size(WORKGROUP)
fn fill(@builtin(global_invocation_id) id: vec3<u32>) {
    // No two values are alike, since some cards compress their memory.
    output[id.x] = bitcast<vec4<f32>>(((id.x * 4u + vec4(0u, 1u, 2u, 3u)) * 0x9e3779b1u) >> vec4(2u));
}

@compute @workgroup_size(WORKGROUP)
fn copy(@builtin(global_invocation_id) id: vec3<u32>) {
    output[id.x] = input[id.x];
}

// Sixteen chains, none of which waits for another.
fn once(sums: mat4x4<f32>, factor: vec4<f32>) -> mat4x4<f32> {
    return mat4x4(fma(sums[0], factor, factor), fma(sums[1], factor, factor), fma(sums[2], factor, factor), fma(sums[3], factor, factor));
}

fn four_times(sums: mat4x4<f32>, factor: vec4<f32>) -> mat4x4<f32> {
    return once(once(once(once(sums, factor), factor), factor), factor);
}

@compute @workgroup_size(WORKGROUP)
fn multiply_add(@builtin(global_invocation_id) id: vec3<u32>) {
    let start = input[id.x] + vec4(0.1, 0.2, 0.3, 0.4);
    let factor = start.xxxx;
    var sums = mat4x4(start, start + 1.0, start + 2.0, start + 3.0);
    for (var turn = 0u; turn < 32u; turn++) {
        sums = four_times(four_times(four_times(four_times(sums, factor), factor), factor), factor);
    }
    output[id.x] = sums * start;
}
