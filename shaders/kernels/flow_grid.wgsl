// The velocity on a grid, in m/s. After the octaves' tables, each axis has two more: see `src/flow/gpu_grid.rs`.

fn drifting_gradients(hashes: vec4<u32>, multipliers: vec3<u32>) -> mat3x4<f32> {
    return mat3x4(
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.x)),
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.y)),
        vec4<f32>(bitcast<vec4<i32>>(hashes * multipliers.z)),
    );
}

// Components are uniform in [-2^31, 2^31).
fn drifted(hashes: vec4<u32>, drift: PerlinDrift) -> mat3x4<f32> {
    if !EVOLVES {
        return drifting_gradients(hashes, drift.before);
    }
    return drift.before_weight * drifting_gradients(hashes, drift.before) + drift.after_weight * drifting_gradients(hashes, drift.after);
}

// A potential of one octave, and its derivatives along x and z.
fn potential_ramps(crossing: Crossing, octave: u32, potential: u32) -> Ramps {
    let drift = drift_at(0u, octave, potential);
    let left = drifted(crossing.edges ^ vec4(crossing.x.hashes.x), drift);
    let right = drifted(crossing.edges ^ vec4(crossing.x.hashes.y), drift);
    return ramps_of(crossing, left, right, octaves[octave].amplitude * 0x1p-31f);
}

fn site_on_grid(thread: Thread, row: u32) -> Site {
    let x = column_record(thread, OCTAVES);
    let y = row_record(row, 1u);
    let z = slice_record(thread, OCTAVES);
    let x_texels = column_record(thread, OCTAVES + 1u);
    let y_texels = row_record(row, 2u);
    let z_texels = slice_record(thread, OCTAVES + 1u);
    let mask = Texel(bitcast<vec3<i32>>(vec3(x_texels.x, y_texels.x, 0u)), bitcast<vec3<f32>>(vec3(x_texels.y, y_texels.y, 0u)));
    let current = Texel(
        bitcast<vec3<i32>>(vec3(x_texels.z, y_texels.z, z_texels.z)),
        bitcast<vec3<f32>>(vec3(x_texels.w, y_texels.w, z_texels.w)),
    );
    return Site(Fixed(vec3(x.x, y.x, select(0u, z.x, VOLUME)), vec3(x.y, y.y, select(0u, z.y, VOLUME))), mask, current);
}

@compute @workgroup_size(COLUMNS, 1, SLICES)
fn flow_on_grid(thread: Thread) {
    if !is_in_tile(thread) {
        return;
    }
    // In 2D: the potential and its x derivative. In a volume: the three potentials.
    var potentials = Sextic();
    // The terms of a volume's curl that are no derivative along y.
    var level_curl = Sextic();
    for (var index = 0u; OCTAVES > 0u && index < OCTAVES; index++) {
        let crossing = crossing_of(thread, index);
        let x = potential_ramps(crossing, index, 0u);
        if VOLUME {
            let y = potential_ramps(crossing, index, 1u);
            let z = potential_ramps(crossing, index, 2u);
            potentials = add_octave(potentials, crossing, Ramps(x[0], y[0], z[0]));
            level_curl = add_octave(level_curl, crossing, Ramps(-y[2], x[2] - z[1], y[1]));
        } else {
            potentials = add_octave(potentials, crossing, x);
        }
    }
    let rows = rows_of(thread);
    for (var row = rows.x; row < rows.y; row++) {
        let place = row_place(row);
        let values = sextic_at(potentials, place.x);
        let by_y = sextic_slope(potentials, place.x) * place.y;
        var turbulence = mat2x3(vec3(values.xy, by_y.x), vec3(0.0));
        if VOLUME {
            turbulence = mat2x3(values, sextic_at(level_curl, place.x) + vec3(by_y.z, 0.0, -by_y.x));
        }
        write_velocity(sample_at(thread, row), flow_with(site_on_grid(thread, row), turbulence).velocity);
    }
}
