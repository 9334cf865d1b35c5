// An emitter's rows: who is alive, and where each is born. See `src/particles/schedule.rs` and `spawn_region.rs`.
//
// The axes are the flow's: the world's in a volume, and otherwise the ground's two and then the height.

override DIMENSIONS = 2u; // the particles' own
override BIRTHS = false;  // whether these steps have any
override SHELLS = false;  // whether any emitter has one

const STEPS_AT_ONCE = 32u;
const MAX_DRAWS = 32u;
// In m, as in `src/particles/gpu/mod.rs`, and where a particle stays once it has passed that.
const MAX_DISTANCE = 2.1e9f;
const LOST = 2120000000i;

const GONE = 0u;
const AIRBORNE = 1u;
const GROUNDED = 2u;
const FLOATING = 3u;
const PENDING_SPRAY = 4u; // spray that lives only if the next query finds a breaking crest

const PURPOSE_PLACE = 0u;
const PURPOSE_VELOCITY = 1u;
const PURPOSE_SPRAY = 2u;
const PURPOSE_ARC = 3u;

struct Physics {
    origin: Fixed,           // m: reported positions are from here
    ground: Fixed,           // m, on every axis
    terrain: Terrain,
    river: Terrain, // its surface
    halves: vec4<u32>,       // how many half steps each stage looks ahead: the flow's moment
    weights: vec4<f32>,      // each stage's share of the flow that moves the position
    late_weights: vec4<f32>, // and of that which changes the velocity
    gravity: vec3<f32>,      // m/s²
    drag: f32,               // 1/s
    skyward: vec3<f32>,
    max_speed: f32,          // m/s
    kick: vec3<f32>,         // m/s
    dt: f32,                 // s
    bounce: f32,
    friction: f32,
    skin: f32,               // m to keep from a surface
    safe_distance: f32,              // m within which obstacles are known
    sea_top: f32,            // m
    steps: u32,
    sea_level: f32,          // m
    emissions: array<Emission, STEPS_AT_ONCE>, // the emitter's, one for each step
}

struct Emitter {
    origin: Fixed,       // m: its table's places are from here
    goal: Fixed,         // m: where an arc lands
    colors: mat2x4<f32>, // at birth and at death
    cell: vec3<f32>,     // m
    radius: f32,         // m
    velocity: vec3<f32>, // m/s
    spread: f32,         // m/s
    table: vec4<u32>,    // where the cells end, then the outline, the curve to be born on, and the path
    easings: vec3<u32>,  // of the size, the colour and the route
    route: u32,          // 0 none, 1 path, 2 arc
    sizes: vec2<f32>,    // m
    reach: f32,          // m
    per_lifetime: f32,   // 1/s
    first: u32,
    rows: u32,
    rng: u32,
    interval: f32,       // s between births
    spray: u32,
    table_start: u32,    // in the scenery
    has_cells: u32,      // 0 if places are drawn from one cell around the origin, and not from the table's
    round_shell: u32,    // 2 on a circle, 3 on a sphere, or else 0
    shell_radius: f32,   // m
    facets: u32,         // of any other shell. They follow the path, at five entries each
    sinking: f32,        // m
    outward: f32,        // m/s
}

struct Emission {
    latest: u32,
    head: u32,
    newborn: u32,
    living: u32,
    since: vec4<f32>, // s; the first is enough
}

struct Body {
    position: Fixed,     // m
    velocity: vec3<f32>, // m/s
    status: u32,
}

@group(0) @binding(7) var<uniform> physics: Physics;
@group(0) @binding(8) var<uniform> emitter: Emitter;

// A place in m.
fn table(index: u32) -> vec3<f32> {
    return floats_at(emitter.table_start + 4u * index).xyz;
}

fn moved(position: Fixed, shift: vec3<f32>) -> Fixed {
    return fixed_add(position, fixed_from_float(shift));
}

// The same for a particle's own way. One that would leave the range of fixed point stays at its end for good.
fn travelled(position: Fixed, shift: vec3<f32>) -> Fixed {
    let start = vec3<f32>(bitcast<vec3<i32>>(position.whole));
    let is_lost = max(abs(start), abs(start + shift)) > vec3(MAX_DISTANCE);
    let end = select(vec3(LOST), vec3(-LOST), select(start + shift, start, abs(start) > vec3(MAX_DISTANCE)) < vec3(0.0));
    return fixed_select(moved(position, shift), Fixed(bitcast<vec3<u32>>(end), vec3(0u)), is_lost);
}

fn limited(velocity: vec3<f32>) -> vec3<f32> {
    return select(velocity, velocity * (physics.max_speed / max(length(velocity), 1e-18)), length(velocity) > physics.max_speed);
}

// How many births ago the particle in `sample` came.
fn rank_of(emission: Emission, sample: u32) -> u32 {
    let row = chunk.first + sample - emitter.first;
    return emission.head - row + select(0u, emitter.rows, row > emission.head);
}

fn age_of(emission: Emission, rank: u32) -> f32 {
    return emission.since.x + f32(rank) * emitter.interval;
}

fn purpose(emission: Emission, rank: u32, purpose: u32) -> u32 {
    return random_with(random_with(emitter.rng, emission.latest - rank), purpose);
}

// The offset at `share` of the track in the table from `first` to `end`, and its derivative.
fn track_at(first: u32, end: u32, share: f32) -> mat2x3<f32> {
    let count = (end - first) / 4u;
    let index = min(u32(share * f32(count)), count - 1u);
    let t = share * f32(count) - f32(index);
    let at = first + 4u * index;
    // The other points are from its start, so that the derivative keeps its digits.
    let start = table(at);
    let piece = Bezier(vec3(0.0), table(at + 1u), table(at + 2u), table(at + 3u));
    let derivative = bezier_derivative(piece, min(t, 1.0));
    return mat2x3(start + bezier_point(piece, min(t, 1.0)) + derivative * max(t - 1.0, 0.0), derivative * f32(count));
}

fn fits(offset: vec3<f32>) -> bool {
    var is_inside = emitter.table.x == emitter.table.y;
    var start = table(emitter.table.y - 1u).xy;
    for (var index = emitter.table.x; index < emitter.table.y; index++) {
        let end = table(index).xy;
        let past_start = offset.y > start.y;
        let to_the_left = (end.x - start.x) * (offset.y - start.y) > (end.y - start.y) * (offset.x - start.x);
        is_inside = is_inside != (past_start != (offset.y > end.y) && past_start == to_the_left);
        start = end;
    }
    return is_inside && length(offset) <= emitter.radius && clearance_at(moved(emitter.origin, offset)) > 0.0;
}

fn cell_of(rng: u32) -> u32 {
    return 2u * (random_with(rng, 3u) % (emitter.table.x / 2u));
}

// The offset from the origin, and the outward normal there. See `src/particles/shell.rs`.
fn on_shell(rng: u32) -> mat2x3<f32> {
    if emitter.round_shell > 0u {
        let normal = random_direction(rng, emitter.round_shell);
        return mat2x3(emitter.shell_radius * normal, normal);
    }
    let draws = random_in_cube(rng);
    var at = emitter.table.w + 5u * (random_with(rng, 3u) % emitter.facets);
    if draws.z >= table(at + 4u).x {
        at = emitter.table.w + 5u * u32(table(at + 4u).y);
    }
    let is_folded = any(table(at + 2u) != vec3(0.0)) && draws.x > 1.0 - draws.y;
    let along = select(draws.xy, 1.0 - draws.xy, is_folded);
    return mat2x3(table(at) + along.x * table(at + 1u) + along.y * table(at + 2u), table(at + 3u));
}

fn lifted_out(offset: vec3<f32>) -> vec3<f32> {
    let wall = walls_near(site_at(placed(flow.domain, moved(emitter.origin, offset)))).wall;
    return offset + wall.yzw * select(0.0, max(emitter.sinking / 20.0 - wall.x, 0.0), wall.x > -emitter.sinking);
}

struct Birthplace {
    offset: vec3<f32>, // m from the origin
    normal: vec3<f32>, // of a shell
    has_room: bool,
}

fn birthplace(rng: u32) -> Birthplace {
    let has_cells = emitter.has_cells != 0u;
    for (var attempt = 0u; attempt < MAX_DRAWS; attempt++) {
        let draw = random_with(rng, attempt);
        let corner = select(-0.5 * emitter.cell, table(cell_of(draw)), has_cells);
        var offset = corner + emitter.cell * random_in_cube(draw);
        if emitter.table.z > emitter.table.y {
            offset = track_at(emitter.table.y, emitter.table.z, random_unit(draw))[0];
        }
        var normal = vec3(0.0);
        if SHELLS && emitter.round_shell + emitter.facets > 0u {
            let drawn = on_shell(draw);
            offset = lifted_out(lifted_out(drawn[0]));
            normal = drawn[1];
        }
        if fits(offset) {
            return Birthplace(offset, normal, true);
        }
    }
    return Birthplace(table(cell_of(rng) + 1u), vec3(0.0), has_cells);
}

// Starts a step: ends a particle that is too old, or places a newborn one. Gives how much of the step the particle lives through, in s.
fn begin_step(body: ptr<function, Body>, emission: Emission, rank: u32) -> f32 {
    if rank >= emission.living {
        (*body).status = GONE;
    } else if BIRTHS && rank < emission.newborn {
        var velocity = emitter.velocity;
        if emitter.table.x > 0u {
            let place = birthplace(purpose(emission, rank, PURPOSE_PLACE));
            if !place.has_room {
                (*body).status = GONE;
                return 0.0;
            }
            (*body).position = moved(emitter.origin, place.offset);
            velocity += emitter.outward * place.normal;
        }
        (*body).position = lifted((*body).position);
        (*body).velocity = limited(velocity + emitter.spread * random_in_ball(purpose(emission, rank, PURPOSE_VELOCITY), DIMENSIONS));
        (*body).status = select(AIRBORNE, PENDING_SPRAY, emitter.spray != 0u);
        return select(min(age_of(emission, rank), physics.dt), 0.0, emitter.spray != 0u);
    }
    return physics.dt;
}
