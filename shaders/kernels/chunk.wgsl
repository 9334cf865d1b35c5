// What every per-sample kernel binds first: which samples a launch covers, and where they are.

// How the samples are given.
override LAYOUT = POINTS;
const POINTS = 0u;
const AXES = 1u;
const OFFSETS_2D = 2u;
const OFFSETS_3D = 3u;

struct Chunk {
    origin: Fixed,   // m: what offsets are from
    grid: vec3<u32>, // samples along each axis; zeros for scattered points
    dimensions: u32,
    first: u32,      // the index, in the whole field, of the first sample in `output`
    start: u32,      // the launch covers start..end of `output`
    end: u32,
    states: u32,     // where they start in `coordinates`
}

@group(0) @binding(0) var<uniform> chunk: Chunk;
// In metres: the grid's three axes end to end or each point's coordinates, as (fraction, whole), or else the bits
// of each point's offsets. Then any states that the samples keep between launches: some devices bind only four buffers.
@group(0) @binding(1) var<storage, read_write> coordinates: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

const WORKGROUP = 64u;
// The x of a point that asks for nothing.
const NOWHERE = 0x80000000u;

fn offset_word(at: u32) -> f32 {
    return bitcast<f32>(coordinates[at >> 1u][at & 1u]);
}

// Zero unless the samples are offsets.
fn sample_offset(sample: u32) -> vec3<f32> {
    if LAYOUT == OFFSETS_2D {
        return vec3(bitcast<vec2<f32>>(coordinates[sample]), 0.0);
    }
    if LAYOUT == OFFSETS_3D {
        return vec3(offset_word(3u * sample), offset_word(3u * sample + 1u), offset_word(3u * sample + 2u));
    }
    return vec3(0.0);
}

fn sample_position(sample: u32) -> Fixed {
    return position_given(sample, sample_offset(sample));
}

// `offset` is the sample's own.
fn position_given(sample: u32, offset: vec3<f32>) -> Fixed {
    if LAYOUT == OFFSETS_2D || LAYOUT == OFFSETS_3D {
        return fixed_add(chunk.origin, fixed_from_float(offset));
    }
    var at = sample * chunk.dimensions + vec3(0u, 1u, 2u);
    if LAYOUT == AXES {
        let index = chunk.first + sample;
        let row = index / chunk.grid.x;
        let slice = row / chunk.grid.y;
        at = vec3(index - row * chunk.grid.x, chunk.grid.x + row - slice * chunk.grid.y, chunk.grid.x + chunk.grid.y + slice);
    }
    let x = coordinates[at.x];
    let y = coordinates[at.y];
    var z = vec2(0u);
    if chunk.dimensions == 3u {
        z = coordinates[at.z];
    }
    return Fixed(vec3(x.y, y.y, z.y), vec3(x.x, y.x, z.x));
}

fn state_of(sample: u32) -> vec4<f32> {
    let at = chunk.states + 2u * sample;
    return bitcast<vec4<f32>>(vec4(coordinates[at], coordinates[at + 1u]));
}

fn set_state(sample: u32, state: vec4<f32>) {
    let at = chunk.states + 2u * sample;
    coordinates[at] = bitcast<vec2<u32>>(state.xy);
    coordinates[at + 1u] = bitcast<vec2<u32>>(state.zw);
}

fn write_pair(at: u32, values: vec2<f32>) {
    output[at] = values.x;
    output[at + 1u] = values.y;
}

fn write_triple(at: u32, values: vec3<f32>) {
    write_pair(at, values.xy);
    output[at + 2u] = values.z;
}
