// 3D curl noise as it is usually written: three octaves of Perlin noise in f32, and twelve evaluations for
// the central differences. Its octaves are unrolled, and its numbers are constants.

@group(0) @binding(0) var<storage> points: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> velocities: array<f32>;

// Perlin's (2002) sixteen gradients, for the four corners of a face.
fn ramps(hashes: vec4<u32>, x: vec4<f32>, y: vec4<f32>, z: f32) -> vec4<f32> {
    let mixed = hashes * 0x7feb352du;
    let bits = ((mixed ^ (mixed >> vec4(15u))) * 0x846ca68bu) >> vec4(28u);
    let u = select(y, x, bits < vec4(8u));
    let v = select(select(vec4(z), x, (bits & vec4(13u)) == vec4(12u)), y, bits < vec4(4u));
    return select(u, -u, (bits & vec4(1u)) != vec4(0u)) + select(v, -v, (bits & vec4(2u)) != vec4(0u));
}

fn perlin(position: vec3<f32>, seed: u32) -> f32 {
    let primes = vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let low = bitcast<vec3<u32>>(vec3<i32>(floor(position))) * primes;
    let high = low + primes;
    let t = position - floor(position);
    let fade = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    let face = vec4(low.x, high.x, low.x, high.x) ^ vec4(low.y, low.y, high.y, high.y) ^ vec4(seed);
    let x = t.x - vec4(0.0, 1.0, 0.0, 1.0);
    let y = t.y - vec4(0.0, 0.0, 1.0, 1.0);
    let square = mix(ramps(face ^ vec4(low.z), x, y, t.z), ramps(face ^ vec4(high.z), x, y, t.z - 1.0), fade.z);
    let line = mix(square.xy, square.zw, fade.y);
    return mix(line.x, line.y, fade.x);
}

fn potential(position: vec3<f32>, seed: u32) -> f32 {
    return perlin(position, seed) + 0.25 * perlin(2.0 * position, seed + 1u) + 0.0625 * perlin(4.0 * position, seed + 2u);
}

fn slope(position: vec3<f32>, axis: vec3<f32>, seed: u32) -> f32 {
    return (potential(position + 1e-3 * axis, seed) - potential(position - 1e-3 * axis, seed)) * 500.0;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let p = points[id.x].xyz / 64.0;
    let axes = mat3x3(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    velocities[3u * id.x] = slope(p, axes[1], 200u) - slope(p, axes[2], 100u);
    velocities[3u * id.x + 1u] = slope(p, axes[2], 0u) - slope(p, axes[0], 200u);
    velocities[3u * id.x + 2u] = slope(p, axes[0], 100u) - slope(p, axes[1], 0u);
}
