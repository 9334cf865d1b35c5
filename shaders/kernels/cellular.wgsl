// One octave of cellular noise (Worley, "A Cellular Texture Basis Function", 1996). See `src/noise/cells.rs`.

// The two nearest points so far: the way to each in cells, then its squared length.
struct Nearest {
    first: vec4<f32>,
    second: vec4<f32>,
    hash: u32, // of the first one's cell
}

// Three coordinates in [-1, 1), from one word.
fn coordinates_of(mixed: u32) -> vec3<f32> {
    return vec3<f32>(bitcast<vec3<i32>>(vec3(mixed) << vec3(0u, 10u, 20u))) * 0x1p-31f;
}

// From its cell's centre.
fn feature_point(hash: u32, draws: Draws) -> vec3<f32> {
    let still = coordinates_of(hash * 0x7feb352du);
    if !EVOLVES {
        return 0.5 * noise.jitter * still;
    }
    let sum = draws.pair.before_weight * coordinates_of(hash * draws.pair.before.x)
        + draws.pair.after_weight * coordinates_of(hash * draws.pair.after.x)
        + draws.third_weight * coordinates_of(hash * draws.third.x);
    let turns = 0.5 * (still + 0.8 * sum);
    let phase = 2.0 * (turns - round(turns));
    return 2.0 * 0.79 * noise.jitter * phase * (1.0 - abs(phase));
}

// Considers the cell that is `step` past `lowest`, which is two before the sample's own on each axis.
fn visit(nearest: Nearest, octave: Octave, draws: Draws, lowest: vec3<u32>, fraction: vec3<f32>, step: vec3<u32>) -> Nearest {
    var cell = lowest + step;
    if TILED {
        cell %= max(octave.period, vec3(1u));
    }
    let parts = perlin_hash_axes(cell, octave.salt);
    let hash = parts.x ^ parts.y ^ select(0u, parts.z, VOLUME);
    let way = (vec3<f32>(step) - 1.5 - fraction + feature_point(hash, draws)) * vec3(1.0, 1.0, f32(VOLUME));
    let found = vec4(way, dot(way, way));
    let is_first = found.w < nearest.first.w;
    return Nearest(
        select(nearest.first, found, is_first),
        select(select(nearest.second, found, found.w < nearest.second.w), nearest.first, is_first),
        select(nearest.hash, hash, is_first),
    );
}

// A distance, then its gradient per cell.
fn distance_to(point: vec4<f32>) -> vec4<f32> {
    let size = sqrt(point.w);
    return vec4(size, -point.xyz / max(size, 1e-18));
}

// The value without its base, then its gradient per cell.
fn cellular(octave: Octave, position: Fixed, draws: Draws) -> vec4<f32> {
    let place = fixed_scale(position, octave.scale);
    let fraction = fixed_fraction(place);
    var lowest = place.whole - 2u;
    if TILED {
        lowest = (lowest + 2u * octave.period) % max(octave.period, vec3(1u));
    }
    var nearest = Nearest(vec4(1e9), vec4(1e9), 0u);
    for (var z = 1u; z < select(2u, 4u, VOLUME); z++) {
        for (var y = 1u; y < 4u; y++) {
            nearest = visit(nearest, octave, draws, lowest, fraction, vec3(1u, y, z));
            nearest = visit(nearest, octave, draws, lowest, fraction, vec3(2u, y, z));
            nearest = visit(nearest, octave, draws, lowest, fraction, vec3(3u, y, z));
        }
    }
    // The cells two away seldom matter.
    let gaps = 2.0 - abs(fraction - 0.5) - 0.5 * noise.jitter;
    let least = min(min(gaps.x, gaps.y), select(gaps.y, gaps.z, VOLUME));
    if least * least < select(nearest.first.w, nearest.second.w, noise.weights.y != 0.0) {
        for (var index = 0u; index < select(25u, 125u, VOLUME); index++) {
            let step = vec3(index % 5u, index / 5u % 5u, select(2u, index / 25u, VOLUME));
            if any((step & vec3(3u)) == vec3(0u)) {
                nearest = visit(nearest, octave, draws, lowest, fraction, step);
            }
        }
    }
    let value = vec4(coordinates_of(nearest.hash * 0x2c1b3c6du).x, 0.0, 0.0, 0.0);
    return noise.weights.x * distance_to(nearest.first) + noise.weights.y * distance_to(nearest.second) + noise.weights.z * value;
}
