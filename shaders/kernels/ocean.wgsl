// The sea's surface at scattered points: as a field, as vertices, as foam to remember, or as a query.
// A sample's state is its vertex at rest, in m, and its foam at the last tick.

// The time is folded into the phases, so all that is left to say is whether the velocity is wanted.
alias SeaMoment = bool;

struct Patch {
    scale: Scale,    // metres to the first of a spline's four nodes
    rate: vec2<f32>, // nodes a metre
    side: u32,
    first: u32,      // where its nodes start
}

struct OceanParameters {
    patches: array<Patch, 4>,
    rates: u32,         // where they start among the nodes
    gerstner: u32,
    crests: u32,
    gain: f32,          // of the cascades
    foam_jacobian: f32,
    foam_fade: f32,     // since the last tick
    longest_step: f32,  // m
    close_enough: f32,  // m
    vertex: vec4<u32>,  // words in a vertex, then where its position, normal and foam start
}

@group(0) @binding(3) var<uniform> ocean: OceanParameters;
@group(0) @binding(4) var<storage> waves: array<Sinusoid>; // Gerstner waves, then crest layers
// Every cascade's, in m. Then the same in m/s, which only queries fill.
@group(0) @binding(5) var<storage> nodes: array<vec4<f32>>;

// Which kinds of layer the sea has.
override GERSTNER = true;
override CRESTS = true;
override CASCADES = 4u;

// What becomes of a sample's surface.
override PRODUCT = FIELD;
const FIELD = 0u;
const VERTEX = 1u;
const FOAM_TICK = 2u;

const ABSENT = 0xffffffffu;

fn nodes_at(at: vec4<u32>) -> mat4x3<f32> {
    return mat4x3(nodes[at.x].xyz, nodes[at.y].xyz, nodes[at.z].xyz, nodes[at.w].xyz);
}

// `node` is the first of the spline's four on each axis, and `fraction` the way from the second to the third.
fn cascade_jet(index: u32, node: vec2<u32>, fraction: vec2<f32>, with_velocity: bool) -> WaveJet {
    let cascade = ocean.patches[index];
    let across = wave_spline(fraction.x);
    let down = wave_spline(fraction.y);
    let columns = (node.x + vec4(0u, 1u, 2u, 3u)) & vec4(cascade.side - 1u);
    var jet = WaveJet();
    for (var tap = 0u; tap < 4u; tap++) {
        let at = cascade.first + ((node.y + tap) & (cascade.side - 1u)) * cascade.side + columns;
        let row = nodes_at(at) * across;
        jet[0] += down[0][tap] * row[0];
        jet[1] += down[0][tap] * cascade.rate.x * row[1];
        jet[2] += down[1][tap] * cascade.rate.y * row[0];
        if with_velocity {
            jet[3] += down[0][tap] * (nodes_at(at + ocean.rates) * across[0]);
        }
    }
    return jet * ocean.gain;
}

fn ocean_jet(rest: Fixed, with_velocity: bool) -> WaveJet {
    var jet = WaveJet();
    for (var index = 0u; GERSTNER && index < ocean.gerstner; index++) {
        jet += wave_gerstner(waves[index].shape, wave_phase(waves[index].phase, rest.whole.xy, rest.fraction.xy));
    }
    for (var index = ocean.gerstner; CRESTS && index < ocean.gerstner + ocean.crests; index++) {
        jet += wave_crest(waves[index].shape, wave_phase(waves[index].phase, rest.whole.xy, rest.fraction.xy));
    }
    for (var index = 0u; CASCADES > 0u && index < CASCADES; index++) {
        let place = fixed_scale(rest, ocean.patches[index].scale);
        jet += cascade_jet(index, place.whole.xy, fixed_fraction(place).xy, with_velocity);
    }
    return jet;
}

fn write_surface(sample: u32, jet: WaveJet) {
    let foam = max(wave_foam(jet, ocean.foam_jacobian), foam_of(sample) - ocean.foam_fade);
    if PRODUCT == FOAM_TICK {
        set_foam(sample, foam);
    } else if PRODUCT == FIELD {
        write_triple(7u * sample, jet[0]);
        write_triple(7u * sample + 3u, wave_normal(jet));
        output[7u * sample + 6u] = foam;
    } else {
        let at = sample * ocean.vertex.x + ocean.vertex.yzw;
        write_triple(at.x, state_of(sample).xyz + jet[0]);
        if ocean.vertex.z != ABSENT {
            write_triple(at.y, wave_normal(jet));
        }
        if ocean.vertex.w != ABSENT {
            output[at.z] = foam;
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn surface_at_points(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        write_surface(sample, ocean_jet(sample_position(sample), false));
    }
}

@compute @workgroup_size(WORKGROUP)
fn query(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end || sample_position(sample).whole.x == NOWHERE {
        return;
    }
    let ground = sample_position(sample);
    let rest = rest_under(ground, false, ocean.longest_step, ocean.close_enough);
    let offset = rest.xy;
    let jet = ocean_jet(beside(ground, offset), true);
    output[10u * sample] = jet[0].y;
    write_triple(10u * sample + 1u, wave_normal(jet));
    write_triple(10u * sample + 4u, jet[3]);
    write_triple(10u * sample + 7u, vec3(length(offset + jet[0].xz), rest.z, wave_foam(jet, ocean.foam_jacobian)));
}
