// Random gradients that change in place: see `src/noise/evolution.rs`.

// Three draws, and how much of each to take.
struct Draws {
    pair: PerlinDrift,
    third: vec3<u32>,
    third_weight: f32,
}

// Four corners' gradients, as columns x, y, z. Components are uniform in [-2^31, 2^31).
fn drawn_gradients(hashes: vec4<u32>, multipliers: vec3<u32>) -> mat3x4<f32> {
    return mat3x4(
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.x)),
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.y)),
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.z)),
    );
}

fn drifting_gradients(hashes: vec4<u32>, draws: Draws) -> mat3x4<f32> {
    return draws.pair.before_weight * drawn_gradients(hashes, draws.pair.before)
        + draws.pair.after_weight * drawn_gradients(hashes, draws.pair.after)
        + draws.third_weight * drawn_gradients(hashes, draws.third);
}

// The value, then its gradient per cell.
fn drifting_perlin(cell: PerlinCell, draws: Draws) -> vec4<f32> {
    if VOLUME {
        let near = drifting_gradients(perlin_hash_face(cell, cell.low.z), draws);
        let far = drifting_gradients(perlin_hash_face(cell, cell.high.z), draws);
        return perlin_cube(near, far, cell.fraction) * 0x1p-31f;
    }
    return vec4(perlin_face(drifting_gradients(perlin_hash_face(cell, 0u), draws), cell.fraction, 0.0).xyz * 0x1p-31f, 0.0);
}
