// The sea's surface on a grid. See `src/ocean/gpu/grid.rs` for the tables.
//
// A wave's phase is the sum of a column's, a row's and the moment's. So its sine and cosine are a product of three
// tabulated phasors, and no sample works one out. A thread takes four rows, one in each lane of its vectors.

const MAX_GRID_WAVES = 1024u;

// What of a wave changes from frame to frame.
struct WaveNow {
    phasor: vec2<f32>, // m: the amplitude, turned by the phase at zero. A crest layer's is not turned
    horizontal_amplitude: f32,         // m/rad: the chop over the wavenumber
    start: u32,        // a crest layer's phase at zero
}

// Gerstner waves, then crest layers.
@group(0) @binding(6) var<uniform> waves_now: array<WaveNow, MAX_GRID_WAVES>;

// A `WaveJet` on each of four rows, without the velocity. The columns are x, y and z.
struct Rows {
    displacement: mat3x4<f32>,
    by_x: mat3x4<f32>,
    // The derivative of x by z is that of z by x, so these are y and z.
    by_z: mat2x4<f32>,
}

fn add_gerstner(sums: Rows, thread: Thread, index: u32) -> Rows {
    let wave = waves_now[index];
    let record = bitcast<vec4<f32>>(records[column_entry(thread, index)]);
    let k = record.zw;
    let column = wave.phasor.x * record.xy + wave.phasor.y * vec2(-record.y, record.x);
    let row_cosines = bitcast<vec4<f32>>(long_run_record(thread, 2u * index));
    let row_sines = bitcast<vec4<f32>>(long_run_record(thread, 2u * index + 1u));
    let cosines = column.x * row_cosines - column.y * row_sines;
    let sines = column.x * row_sines + column.y * row_cosines;
    let horizontal_amplitude = -wave.horizontal_amplitude * k;
    return Rows(
        sums.displacement + mat3x4(horizontal_amplitude.x * sines, cosines, horizontal_amplitude.y * sines),
        sums.by_x + mat3x4((horizontal_amplitude.x * k.x) * cosines, -k.x * sines, (horizontal_amplitude.y * k.x) * cosines),
        sums.by_z + mat2x4(-k.y * sines, (horizontal_amplitude.y * k.y) * cosines),
    );
}

// A crest's height, and its derivative by the phase.
fn crest_profile(amplitude: f32, phase: u32) -> vec2<f32> {
    let jet = wave_crest(WaveShape(vec2(1.0, 0.0), vec2(0.0), amplitude, 0.0), phase);
    return vec2(jet[0].y, jet[1].y);
}

fn add_crest(sums: Rows, thread: Thread, index: u32) -> Rows {
    let wave = waves_now[index];
    let column = records[column_entry(thread, index)];
    let k = bitcast<vec2<f32>>(column.zw);
    let phases = long_run_record(thread, ocean.gerstner + index) + (column.x + wave.start);
    let profiles = transpose(mat4x2(
        crest_profile(wave.phasor.x, phases.x),
        crest_profile(wave.phasor.x, phases.y),
        crest_profile(wave.phasor.x, phases.z),
        crest_profile(wave.phasor.x, phases.w),
    ));
    var added = sums;
    added.displacement[1] += profiles[0];
    added.by_x[1] += k.x * profiles[1];
    added.by_z[0] += k.y * profiles[1];
    return added;
}

fn first_row(rows: Rows) -> WaveJet {
    let by_x = transpose(rows.by_x)[0];
    return WaveJet(transpose(rows.displacement)[0], by_x, vec3(by_x.z, transpose(rows.by_z)[0]), vec3(0.0));
}

// Moves each row up by one, since indexing a vector by a variable would send it to memory.
fn later_rows(rows: Rows) -> Rows {
    return Rows(
        mat3x4(rows.displacement[0].yzww, rows.displacement[1].yzww, rows.displacement[2].yzww),
        mat3x4(rows.by_x[0].yzww, rows.by_x[1].yzww, rows.by_x[2].yzww),
        mat2x4(rows.by_z[0].yzww, rows.by_z[1].yzww),
    );
}

// The cascades from `first` up to `end`.
fn cascades_on_row(thread: Thread, row: u32, first: u32, end: u32) -> WaveJet {
    var jet = WaveJet();
    for (var index = first; CASCADES > 0u && index < end; index++) {
        let x = column_entry(thread, ocean.gerstner + ocean.crests + index);
        let node = vec2(records[x].x, row_word(row, 2u * index));
        let fraction = bitcast<vec2<f32>>(vec2(records[x].y, row_word(row, 2u * index + 1u)));
        jet += cascade_jet(index, node, fraction, false);
    }
    return jet;
}

@compute @workgroup_size(COLUMNS, 1, SLICES)
fn surface_on_grid(thread: Thread) {
    if !is_in_tile(thread) {
        return;
    }
    let long = long_layers();
    var long_sums = Rows();
    for (var index = 0u; GERSTNER && COAST && index < long.x; index++) {
        long_sums = add_gerstner(long_sums, thread, index);
    }
    var sums = Rows();
    for (var index = long.x; GERSTNER && index < ocean.gerstner; index++) {
        sums = add_gerstner(sums, thread, index);
    }
    for (var index = ocean.gerstner; CRESTS && index < ocean.gerstner + ocean.crests; index++) {
        sums = add_crest(sums, thread, index);
    }
    let rows = rows_of(thread);
    for (var row = rows.x; row < rows.y; row++) {
        let sample = sample_at(thread, row);
        var swell = Swell(first_row(sums) + cascades_on_row(thread, row, long.y, CASCADES), OPEN_SEA);
        if COAST {
            swell = sheltered(swell.jet, sample_position(sample), false);
            if swell.cover[0].y > 0.0 {
                swell.jet += covered(first_row(long_sums) + cascades_on_row(thread, row, 0u, long.y), swell.cover, OPENNESS);
            }
            long_sums = later_rows(long_sums);
        }
        write_surface(sample, broken(SeaSurface(swell.jet, 0.0), swell.cover));
        sums = later_rows(sums);
    }
}
