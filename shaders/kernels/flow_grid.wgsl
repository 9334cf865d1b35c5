// The velocity on a grid, in m/s. After the octaves' tables, each axis has those of its sites: see `src/flow/gpu/grid.rs`.

// Components are uniform in [-2^31, 2^31).
fn drifted(hashes: vec4<u32>, octave: u32, potential: u32) -> mat3x4<f32> {
    let drift = drift_at(0u, octave, potential);
    if LOOPS {
        let third = third_drift_at(0u, octave, potential);
        return drifting_gradients(hashes, Draws(drift, third.before, third.before_weight));
    }
    if !EVOLVES {
        return drawn_gradients(hashes, drift.before);
    }
    return drift.before_weight * drawn_gradients(hashes, drift.before) + drift.after_weight * drawn_gradients(hashes, drift.after);
}

// A potential of one octave, and its derivatives along x and z.
fn potential_ramps(crossing: Crossing, octave: u32, potential: u32) -> Ramps {
    let left = drifted(crossing.edges ^ vec4(crossing.x.hashes.x), octave, potential);
    let right = drifted(crossing.edges ^ vec4(crossing.x.hashes.y), octave, potential);
    return ramps_of(crossing, left, right, octaves[octave].amplitude * 0x1p-31f);
}

// All of a site but its y.
fn site_of_column(thread: Thread) -> Site {
    let x = records[column_entry(thread, OCTAVES)];
    let x_texels = records[column_entry(thread, OCTAVES + 1u)];
    var z = vec4(0u);
    var z_texels = vec4(0u);
    if VOLUME {
        z = records[slice_entry(thread, OCTAVES)];
        z_texels = records[slice_entry(thread, OCTAVES + 1u)];
    }
    return Site(
        Fixed(vec3(x.x, 0u, z.x), vec3(x.y, 0u, z.y)),
        Texel(bitcast<vec3<i32>>(vec3(x_texels.x, 0u, 0u)), bitcast<vec3<f32>>(vec3(x_texels.y, 0u, 0u))),
        Texel(bitcast<vec3<i32>>(vec3(x_texels.z, 0u, z_texels.z)), bitcast<vec3<f32>>(vec3(x_texels.w, 0u, z_texels.w))),
    );
}

fn site_on_row(column: Site, row: u32) -> Site {
    var site = column;
    site.position.whole.y = row_word(row, 1u);
    site.position.fraction.y = row_word(row, 2u);
    site.mask.cell.y = bitcast<i32>(row_word(row, 3u));
    site.mask.fraction.y = bitcast<f32>(row_word(row, 4u));
    site.current.cell.y = bitcast<i32>(row_word(row, 5u));
    site.current.fraction.y = bitcast<f32>(row_word(row, 6u));
    return site;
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
    var u_rate = 0.0;
    for (var index = 0u; OCTAVES > 0u && index < OCTAVES; index++) {
        let crossing = crossing_of(thread, index);
        u_rate = max(u_rate, crossing.rate.y);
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
    let column = site_of_column(thread);
    let rows = rows_of(thread);
    for (var row = rows.x; row < rows.y; row++) {
        let u = u_of(row);
        let values = sextic_at(potentials, u);
        let by_y = sextic_slope(potentials, u) * u_rate;
        var turbulence = mat2x3(vec3(values.xy, by_y.x), vec3(0.0));
        if VOLUME {
            turbulence = mat2x3(values, sextic_at(level_curl, u) + vec3(by_y.z, 0.0, -by_y.x));
        }
        write_velocity(sample_at(thread, row), flow_with(site_on_row(column, row), turbulence).velocity);
    }
}
