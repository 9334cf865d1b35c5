// A coast's formulas, which `src/ocean/coast/reference.rs` explains. A kernel or an exported shader supplies the nodes.

const MAX_AMPLITUDE = 0.39; // of the depth
const KNEE = 0.8;
const SURF = vec2(0.55, 0.9);
const LEANING = 0.7;

struct CoastLattice {
    origin: Fixed,   // m: the first node
    scale: Scale,    // from there to the first of a spline's four nodes
    rate: vec2<f32>, // nodes a metre
    size: vec2<u32>,
}

struct CoastConditions {
    shares: vec2<f32>, // of two steps of the weather
    load_factor: f32,
    swash: f32,        // m: the least that a crest may rise
}

// The shelter, the openness, the shallowness and the wetness. The columns are those, and their derivatives by x and z.
alias Cover = mat3x4<f32>;
const OPEN_SEA = Cover(vec4(1.0, 1.0, 0.0, 1.0), vec4(0.0), vec4(0.0));

// The waves before wakes and the depth's limit, which only change their height.
struct Swell {
    jet: WaveJet,
    cover: Cover,
}

struct SeaSurface {
    jet: WaveJet,
    foam: f32, // what is being made now
}

// Outside, all is the open sea.
fn is_on_lattice(lattice: CoastLattice, rest: Fixed) -> bool {
    let place = fixed_to_float(fixed_sub(rest, lattice.origin)).xy * lattice.rate;
    return all(place > vec2(1.5)) && all(place < vec2<f32>(lattice.size) - 2.5);
}

fn lattice_place(lattice: CoastLattice, rest: Fixed) -> Fixed {
    return fixed_scale(fixed_sub(rest, lattice.origin), lattice.scale);
}

// A site is a node's openness, depth, mobility and wetness. An exposure is its load, shelter and lean.
fn node_load(exposure: vec4<f32>, conditions: CoastConditions) -> f32 {
    return sqrt(conditions.load_factor * exposure.x);
}

fn node_cover(site: vec4<f32>, exposure: vec4<f32>, conditions: CoastConditions) -> vec4<f32> {
    let shelter = exposure.y / max(node_load(exposure, conditions), 1.0);
    let inside = 1.0 - site.x;
    let shallowness = (inside * inside) * (inside * inside) / max(MAX_AMPLITUDE * site.y, conditions.swash);
    return vec4(shelter * inside + site.x, site.x, shallowness, site.w);
}

// The columns of `sums` are the node's, and their derivatives by x and z. Each has the height and the potential, of the
// Gerstner layers and then of the spectrum.
fn node_displacement(site: vec4<f32>, exposure: vec4<f32>, conditions: CoastConditions, sums: mat3x4<f32>) -> vec3<f32> {
    let load = node_load(exposure, conditions);
    let inside = 1.0 - site.x;
    let weights = vec2(inside, sqrt(inside * (1.0 + site.x))) / max(load, 1.0);
    let height = dot(sums[0].xz, weights);
    let gradient = vec2(dot(sums[1].yw, weights), dot(sums[2].yw, weights));
    let along = site.z * (gradient + saturate((load - LEANING) / (1.0 - LEANING)) * height * exposure.zw);
    return vec3(along.x, height, along.y);
}

// `jet` times one of the cover's numbers, by the product rule.
fn covered(jet: WaveJet, cover: Cover, field: vec4<f32>) -> WaveJet {
    let factor = field * cover;
    return WaveJet(jet[0] * factor.x, jet[1] * factor.x + jet[0] * factor.y, jet[2] * factor.x + jet[0] * factor.z, jet[3] * factor.x);
}

const SHELTER = vec4(1.0, 0.0, 0.0, 0.0);
const OPENNESS = vec4(0.0, 1.0, 0.0, 0.0);
const SHALLOWNESS = vec4(0.0, 0.0, 1.0, 0.0);
const WETNESS = vec4(0.0, 0.0, 0.0, 1.0);

// Rounds off a crest or a trough that is too high for the depth, and adds the surf's foam.
fn limited(surface: SeaSurface, cover: Cover) -> SeaSurface {
    let shallowness = SHALLOWNESS * cover;
    var jet = surface.jet;
    let height = jet[0].y;
    let filling = height * shallowness.x;
    if abs(filling) > KNEE {
        let width = 2.0 * (1.0 - KNEE);
        let over = min(abs(filling) - KNEE, width);
        let factor = (KNEE + over - over * over / (2.0 * width)) / abs(filling);
        let slope = 1.0 - over / width;
        let by_shallowness = height * abs(height) * (slope - factor) / abs(filling);
        jet[0].y = height * factor;
        jet[1].y = jet[1].y * slope + shallowness.y * by_shallowness;
        jet[2].y = jet[2].y * slope + shallowness.z * by_shallowness;
        jet[3].y *= slope;
    }
    return SeaSurface(jet, max(surface.foam, saturate((filling - SURF.x) / (SURF.y - SURF.x))));
}
