// Counter-based random numbers. A value is named by the path of `random_with` calls that reaches
// it, such as a seed, a particle and a purpose, so it never depends on the order of threads.

fn random_with(rng: u32, label: u32) -> u32 {
    var bits = rng + (label + 1u) * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// Uniform in [0, 1).
fn random_unit(rng: u32) -> f32 {
    return f32(rng >> 8u) * 0x1p-24f;
}

fn random_in_cube(rng: u32) -> vec3<f32> {
    return vec3(random_unit(random_with(rng, 0u)), random_unit(random_with(rng, 1u)), random_unit(random_with(rng, 2u)));
}

// Uniform in the unit disc or ball. Whole numbers decide which draw is inside, so that all agree.
fn random_in_ball(rng: u32, dimensions: u32) -> vec3<f32> {
    for (var attempt = 0u; attempt < 32u; attempt++) {
        let odd = 2.0 * floor(16384.0 * random_in_cube(random_with(rng, attempt))) - 16383.0;
        let draw = vec3<i32>(odd) * vec3(1, 1, i32(dimensions == 3u));
        if dot(draw, draw) < 16384 * 16384 {
            return vec3<f32>(draw) / 16384.0;
        }
    }
    return vec3(1.0, 0.0, 0.0);
}

fn random_direction(rng: u32, dimensions: u32) -> vec3<f32> {
    return normalize(random_in_ball(rng, dimensions));
}
