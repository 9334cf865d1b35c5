// Perlin noise on a grid, where it separates. See `src/noise/gpu/grid.rs` for the tables.
//
// Down a column, between two lattice lines, an octave is two ramps and a quintic fade: a polynomial of degree six.
// A run crosses no line of any octave, so their sum is one such polynomial too. A thread works it out once, and a
// sample then costs the same however many octaves there are.

// For each of three quantities: its value on the near line and on the far one, then its rise per cell on each.
alias Ramps = mat3x4<f32>;
// For each of three quantities: the coefficients of 1, u, ..., u^6. The variable u is the fraction of the finest
// octave's cell, less a half.
alias Sextic = array<vec3<f32>, 7>;

// Where a column or a slice lies in a cell.
struct Place {
    hashes: vec2<u32>, // this axis's part, on each side
    fraction: f32,
}

// Where a thread lies in an octave.
struct Crossing {
    x: Place,
    z: Place,
    edges: vec4<u32>, // the hashes of the cell's four edges along x, y fastest
    centre: f32,      // the fraction along y, less a half, is `centre + ratio * u`
    ratio: f32,
    rate: vec3<f32>,  // cells a metre
}

fn place_at(entry: u32) -> Place {
    return Place(vec2(records[entry].x, records[entry].y), bitcast<f32>(records[entry].z));
}

fn crossing_of(thread: Thread, octave: u32) -> Crossing {
    var z = Place();
    if VOLUME {
        z = place_at(slice_entry(thread, octave));
    }
    let run = run_record(thread, octave);
    let x = place_at(column_entry(thread, octave));
    let rate = vec3(octaves[octave].rate.x, octaves[octave].rate.y, octaves[octave].rate.z);
    return Crossing(x, z, run.xyxy ^ z.hashes.xxyy, bitcast<f32>(run.z), bitcast<f32>(run.w), rate);
}

// Blends the edges' values and rises along z. The weights are of the near value and rise, then of the far ones.
fn across_layers(edges: mat3x4<f32>, weights: vec4<f32>) -> vec4<f32> {
    let near = vec4(edges[0].xy, edges[1].xy);
    if !VOLUME {
        return near;
    }
    let sum = near * weights.x + vec4(edges[0].zw, edges[1].zw) * weights.z;
    return vec4(sum.xy + edges[2].xy * weights.y + edges[2].zw * weights.w, sum.zw);
}

// An octave's value, and its derivatives per metre along x and z. `left` and `right` are the gradients at the two
// ends of the edges, as columns x, y, z.
fn ramps_of(crossing: Crossing, left: mat3x4<f32>, right: mat3x4<f32>, amplitude: f32) -> Ramps {
    let t = vec3(crossing.x.fraction, 0.0, crossing.z.fraction);
    let fade = perlin_fade(t);
    let slope = perlin_fade_slope(t);
    let start = mat3x4(left[0] * t.x, left[1], left[2]);
    let change = mat3x4(right[0] * (t.x - 1.0), right[1], right[2]) - start;
    let edges = start + change * fade.x;
    var by_x = change * slope.x;
    by_x[0] += mix(left[0], right[0], fade.x);

    let rest = 1.0 - fade.z;
    let weights = vec4(rest, rest * t.z, fade.z, fade.z * (t.z - 1.0));
    let by_z = vec4(-slope.z, rest - slope.z * t.z, slope.z, fade.z + slope.z * (t.z - 1.0));
    return Ramps(
        across_layers(edges, weights) * amplitude,
        across_layers(by_x, weights) * (amplitude * crossing.rate.x),
        across_layers(edges, by_z) * (amplitude * crossing.rate.z),
    );
}

fn add_octave(sum: Sextic, crossing: Crossing, ramps: Ramps) -> Sextic {
    // The fade's Taylor series. About its middle, the fade is 1/2 + 15s/8 - 5s^3 + 6s^5.
    let s = crossing.centre;
    let b = crossing.ratio;
    let fade_0 = 0.5 + s * (1.875 + (s * s) * (6.0 * (s * s) - 5.0));
    let fade_1 = b * (1.875 + (s * s) * (30.0 * (s * s) - 15.0));
    let fade_2 = (b * b) * s * (60.0 * (s * s) - 15.0);
    let fade_3 = (b * b) * b * (60.0 * (s * s) - 5.0);
    let fade_4 = ((b * b) * (b * b)) * 30.0 * s;
    let fade_5 = ((b * b) * (b * b)) * 6.0 * b;

    let lines = transpose(ramps);
    let near = lines[0] + lines[2] * (s + 0.5);
    let gap = lines[1] + lines[3] * (s - 0.5) - near;
    let widening = (lines[3] - lines[2]) * b;
    return Sextic(
        sum[0] + near + fade_0 * gap,
        sum[1] + lines[2] * b + fade_1 * gap + fade_0 * widening,
        sum[2] + fade_2 * gap + fade_1 * widening,
        sum[3] + fade_3 * gap + fade_2 * widening,
        sum[4] + fade_4 * gap + fade_3 * widening,
        sum[5] + fade_5 * gap + fade_4 * widening,
        sum[6] + fade_5 * widening,
    );
}

fn u_of(row: u32) -> f32 {
    return bitcast<f32>(row_word(row, 0u));
}

fn sextic_at(c: Sextic, u: f32) -> vec3<f32> {
    return (((((c[6] * u + c[5]) * u + c[4]) * u + c[3]) * u + c[2]) * u + c[1]) * u + c[0];
}

// The derivative by u.
fn sextic_slope(c: Sextic, u: f32) -> vec3<f32> {
    return ((((6.0 * c[6] * u + 5.0 * c[5]) * u + 4.0 * c[4]) * u + 3.0 * c[3]) * u + 2.0 * c[2]) * u + c[1];
}
