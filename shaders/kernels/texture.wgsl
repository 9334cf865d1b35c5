// Copies a field's channels into the caller's texture. The host swaps in its format and its dimension.

struct Texels {
    stride: u32, // channels a sample
    first: u32,
    count: u32,
    scale: f32,
    bias: f32,
}

@group(0) @binding(3) var<uniform> texels: Texels;
@group(0) @binding(4) var image: texture_storage_3d<rgba32float, write>;

@compute @workgroup_size(WORKGROUP)
fn write_texels(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    let at = sample * texels.stride + texels.first + min(vec4(0u, 1u, 2u, 3u), vec4(texels.count - 1u));
    let values = vec4(output[at.x], output[at.y], output[at.z], output[at.w]) * texels.scale + texels.bias;
    let row = (chunk.first + sample) / chunk.grid.x;
    let place = vec3(chunk.first + sample - row * chunk.grid.x, row % chunk.grid.y, row / chunk.grid.y);
    textureStore(image, place.xyz, select(vec4(0.0, 0.0, 0.0, 1.0), values, vec4(0u, 1u, 2u, 3u) < vec4(texels.count)));
}
