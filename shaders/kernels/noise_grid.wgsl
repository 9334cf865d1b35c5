// Perlin noise on a grid.

// The octave's value, and its derivatives along x and z.
fn noise_ramps(crossing: Crossing, octave: u32, amplitude: f32) -> Ramps {
    let left = crossing.edges ^ vec4(crossing.x.hashes.x);
    let right = crossing.edges ^ vec4(crossing.x.hashes.y);
    if EVOLVES {
        let draws = draws_at(0u, octave, 0u);
        return ramps_of(crossing, drifting_gradients(left, draws), drifting_gradients(right, draws), amplitude * noise.drift_gain * 0x1p-31f);
    }
    if VOLUME {
        return ramps_of(crossing, perlin_edges(left), perlin_edges(right), amplitude / PERLIN_PEAK_3D);
    }
    return ramps_of(crossing, perlin_compass(left), perlin_compass(right), amplitude / PERLIN_PEAK_2D);
}

// The value, then the gradient per metre. `u_rate` is how fast u grows, per metre.
fn jet_on_row(sum: Sextic, u: f32, u_rate: f32) -> vec4<f32> {
    let along = sextic_at(sum, u);
    return vec4(along.xy, sextic_slope(sum, u).x * u_rate, along.z);
}

@compute @workgroup_size(COLUMNS, 1, SLICES)
fn noise_on_grid(thread: Thread) {
    if !is_in_tile(thread) {
        return;
    }
    var sum = Sextic();
    var u_rate = 0.0;
    for (var index = 0u; index < OCTAVES; index++) {
        let crossing = crossing_of(thread, index);
        sum = add_octave(sum, crossing, noise_ramps(crossing, index, octaves[index].amplitude));
        u_rate = max(u_rate, crossing.rate.y);
    }
    let rows = rows_of(thread);
    for (var row = rows.x; row < rows.y; row++) {
        write_noise(sample_at(thread, row), jet_on_row(sum, u_of(row), u_rate));
    }
}

// A style folds each octave before the sum, so each is evaluated apart. Its runs have at most four rows.
@compute @workgroup_size(COLUMNS, 1, SLICES)
fn styled_noise_on_grid(thread: Thread) {
    if !is_in_tile(thread) {
        return;
    }
    let run = rows_of(thread);
    // A short run repeats its last row.
    let rows = min(run.x + vec4(0u, 1u, 2u, 3u), vec4(run.y - 1u));
    let u = vec4(u_of(rows.x), u_of(rows.y), u_of(rows.z), u_of(rows.w));
    var jets = mat4x4<f32>();
    for (var index = 0u; index < OCTAVES; index++) {
        let crossing = crossing_of(thread, index);
        let octave = add_octave(Sextic(), crossing, noise_ramps(crossing, index, 1.0));
        let u_rate = crossing.rate.y / crossing.ratio;
        jets += octaves[index].amplitude * mat4x4(
            styled(jet_on_row(octave, u.x, u_rate)),
            styled(jet_on_row(octave, u.y, u_rate)),
            styled(jet_on_row(octave, u.z, u_rate)),
            styled(jet_on_row(octave, u.w, u_rate)),
        );
    }
    for (var row = run.x; row < run.y; row++) {
        write_noise(sample_at(thread, row), jets[0]);
        jets = mat4x4(jets[1], jets[2], jets[3], jets[3]);
    }
}
