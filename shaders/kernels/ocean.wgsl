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
    patches: array<Patch, 5>,
    lattice: CoastLattice,
    rates: u32,         // where they start among the nodes
    gerstner: u32,
    crests: u32,
    gain: f32,          // of the cascades
    foam_jacobian: f32,
    foam_fade: f32,     // since the last tick
    longest_step: f32,  // m
    close_enough: f32,  // m
    vertex: vec4<u32>,  // words in a vertex, then where its position, normal and foam start
    coast: u32,         // where its nodes start: the cover, the displacement, and the velocity
    long_waves: u32,    // the first Gerstner waves and cascades, which show only outside the coast
    long_cascades: u32,
    rings: u32,
    trails: u32,
}

@group(0) @binding(3) var<uniform> ocean: OceanParameters;
// The Gerstner waves, the crest layers, the rings and the trails. They share a buffer, since some devices bind only four.
@group(0) @binding(4) var<storage> waves: array<vec2<u32>>;
// Every cascade's, in m. Then the same in m/s, which only queries fill. Then the coast's.
@group(0) @binding(5) var<storage> nodes: array<vec4<f32>>;

// Which kinds of layer the sea has.
override GERSTNER = true;
override CRESTS = true;
override CASCADES = 4u;
override COAST = true;
override WAKES = true;

// What becomes of a sample's surface.
override PRODUCT = FIELD;
const FIELD = 0u;
const VERTEX = 1u;
const FOAM_TICK = 2u;

const ABSENT = 0xffffffffu;

// Pairs of words in each record of `waves`.
const SINUSOID_PAIRS = 7u;
const WAKE_PAIRS = 5u;

fn floats_at(at: u32) -> vec2<f32> {
    return bitcast<vec2<f32>>(waves[at]);
}

fn sinusoid_at(index: u32) -> Sinusoid {
    let at = SINUSOID_PAIRS * index;
    let phase = WavePhase(waves[at], waves[at + 1u], floats_at(at + 2u), waves[at + 3u].x);
    return Sinusoid(phase, WaveShape(floats_at(at + 4u), floats_at(at + 5u), floats_at(at + 6u).x, floats_at(at + 6u).y));
}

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

// The Gerstner waves and the cascades from `first` up to `end`.
fn layers_jet(rest: Fixed, first: vec2<u32>, end: vec2<u32>, with_velocity: bool) -> WaveJet {
    var jet = WaveJet();
    for (var index = first.x; GERSTNER && index < end.x; index++) {
        let wave = sinusoid_at(index);
        jet += wave_gerstner(wave.shape, wave_phase(wave.phase, rest.whole.xy, rest.fraction.xy));
    }
    for (var index = first.y; CASCADES > 0u && index < end.y; index++) {
        let place = fixed_scale(rest, ocean.patches[index].scale);
        jet += cascade_jet(index, place.whole.xy, fixed_fraction(place).xy, with_velocity);
    }
    return jet;
}

// How many Gerstner waves and cascades a coast solves.
fn long_layers() -> vec2<u32> {
    return select(vec2(0u), vec2(ocean.long_waves, ocean.long_cascades), COAST);
}

// The solved waves and the cover, at the spline whose first node is `node`.
fn coast_spline(node: vec2<u32>, fraction: vec2<f32>, with_velocity: bool) -> Swell {
    let lattice = ocean.lattice;
    let count = lattice.size.x * lattice.size.y;
    let across = wave_spline(fraction.x);
    let down = wave_spline(fraction.y);
    var near = Swell();
    for (var tap = 0u; tap < 4u; tap++) {
        let at = ocean.coast + (node.y + tap) * lattice.size.x + node.x + vec4(0u, 1u, 2u, 3u);
        let weights = vec3(down[0][tap], down[0][tap] * lattice.rate.x, down[1][tap] * lattice.rate.y);
        let cover = mat4x4(nodes[at.x], nodes[at.y], nodes[at.z], nodes[at.w]) * across;
        near.cover += Cover(weights.x * cover[0], weights.y * cover[1], weights.z * cover[0]);
        let row = nodes_at(at + count) * across;
        near.jet += WaveJet(weights.x * row[0], weights.y * row[1], weights.z * row[0], vec3(0.0));
        if with_velocity {
            near.jet[3] += weights.x * (nodes_at(at + 2u * count) * across[0]);
        }
    }
    return near;
}

// Scales the `short` waves by the coast's shelter, and adds its solved ones.
fn sheltered(short: WaveJet, rest: Fixed, with_velocity: bool) -> Swell {
    if !COAST || !is_on_lattice(ocean.lattice, rest) {
        return Swell(short, OPEN_SEA);
    }
    let place = lattice_place(ocean.lattice, rest);
    let near = coast_spline(place.whole.xy, fixed_fraction(place).xy, with_velocity);
    return Swell(covered(short, near.cover, SHELTER) + near.jet, near.cover);
}

fn swell_at(rest: Fixed, with_velocity: bool) -> Swell {
    var short = layers_jet(rest, long_layers(), vec2(ocean.gerstner, CASCADES), with_velocity);
    for (var index = ocean.gerstner; CRESTS && index < ocean.gerstner + ocean.crests; index++) {
        let wave = sinusoid_at(index);
        short += wave_crest(wave.shape, wave_phase(wave.phase, rest.whole.xy, rest.fraction.xy));
    }
    var swell = sheltered(short, rest, with_velocity);
    if COAST && swell.cover[0].y > 0.0 {
        swell.jet += covered(layers_jet(rest, vec2(0u), long_layers(), with_velocity), swell.cover, OPENNESS);
    }
    return swell;
}

fn ocean_jet(rest: Fixed, with_velocity: bool) -> WaveJet {
    return swell_at(rest, with_velocity).jet;
}

fn wakes_at(rest: Fixed) -> SeaSurface {
    var at = SINUSOID_PAIRS * (ocean.gerstner + ocean.crests);
    var height = vec4(0.0);
    var foam = 0.0;
    for (var index = 0u; index < ocean.rings + ocean.trails; index++) {
        let offset = offset_from(vec4(waves[at], waves[at + 1u]), rest);
        let numbers = mat3x2(floats_at(at + 2u), floats_at(at + 3u), floats_at(at + 4u));
        if index < ocean.rings {
            height += ring_height(Ring(numbers[0].x, numbers[0].y, numbers[1].x, numbers[1].y, numbers[2].x, numbers[2].y), offset);
        } else {
            foam = max(foam, trail_foam(Trail(numbers[0], numbers[1], numbers[2]), offset));
        }
        at += WAKE_PAIRS;
    }
    return SeaSurface(upright(height), foam);
}

// Holds the waves to the depth, and adds the foam of whitecaps.
fn broken(unbroken: SeaSurface, cover: Cover) -> SeaSurface {
    var surface = unbroken;
    if COAST {
        surface = limited(surface, cover);
    }
    return SeaSurface(surface.jet, max(surface.foam, wave_foam(surface.jet, ocean.foam_jacobian)));
}

fn finished(swell: Swell, rest: Fixed) -> SeaSurface {
    if !WAKES {
        return broken(SeaSurface(swell.jet, 0.0), swell.cover);
    }
    let wakes = wakes_at(rest);
    return broken(SeaSurface(swell.jet + covered(wakes.jet, swell.cover, WETNESS), wakes.foam), swell.cover);
}

fn write_surface(sample: u32, surface: SeaSurface) {
    let jet = surface.jet;
    let foam = max(surface.foam, foam_of(sample) - ocean.foam_fade);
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
        let rest = sample_position(sample);
        write_surface(sample, finished(swell_at(rest, false), rest));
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
    let surface = finished(swell_at(beside(ground, offset), true), beside(ground, offset));
    let jet = surface.jet;
    output[10u * sample] = jet[0].y;
    write_triple(10u * sample + 1u, wave_normal(jet));
    write_triple(10u * sample + 4u, jet[3]);
    write_triple(10u * sample + 7u, vec3(length(offset + jet[0].xz), rest.z, surface.foam));
}
