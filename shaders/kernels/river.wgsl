// A step of a river: `continuity`, and then `momentum`. `src/river/reference.rs` has the reasoning. A
// vector here holds a cell's face along x, and then its face along y.
//
// The device keeps the clock, since a step's length comes from the water. The host records more steps than it
// expects to be needed, and those past the time that is wanted do nothing.

// As in `src/river/scheme.rs`, `clock.rs` and `padded.rs`.
const GRAVITY = 9.81;
const DRY = 1e-5;
const WALL = 1e9;
const SLOPE_ALONG = 0.3;
const SLOPE_ACROSS = 0.4;
const LEAD_ALONG = 0.45;
const LEAD_ACROSS = 1.55;
const LEVEL_PULL = 0.1;
const FOAM_FROM_SQUEEZE = 1.6;
const FOAM_FROM_CHUTE = 0.1;
const FOAM_SPEEDS_SQUARED = vec2(1.0, 4.0);
const FOAM_LOSS = 1e-5;
const TICKS_PER_SECOND = 16777216.0;
const MARGIN = vec2(16u, 3u);

// A workgroup's cells. Dry tiles are skipped.
const TILE = vec2(16u, 8u);

// The planes of `cells`, for each of the two states.
const DEPTH = 0u;
const REMAINDER = 1u;
const FOAM = 2u;
// The plane of `faces` after the two states' velocities.
const FLUX = 2u;
// The planes of `land`. The borders follow them.
const BED = 0u;
const SUPPLY = 1u;
const GROUND = 2u;

// The kinds of border. The first is a wall.
const OUTFALL = 1.0;
const INFLOW = 2.0;
const LEVEL = 3.0;

struct RiverParameters {
    size: vec2<u32>,
    tiles: vec2<u32>,
    until: vec2<u32>,        // the tick that is wanted, low word first
    per_metre: vec2<f32>,    // cells
    current_rate: vec2<f32>, // steps a second, for 1 m/s
    stride: u32,
    plane: u32,              // values in one
    wave_rate: f32,          // steps a second, for a depth of 1 m
    min_rate: f32,
    friction: f32,           // g n²
    foam_amount: f32,
    foam_decay: f32,         // a second
    rate_factor: f32,        // for `displace`
    displacements: u32,
    border_stride: u32,      // words for each side
}

struct Clock {
    now: vec2<u32>, // ticks
    last_step: u32, // ticks
    steps: u32,     // its last bit says which state is the latest
}

struct Control {
    // Each kernel reads one clock and writes the other.
    clock: Clock,
    next_clock: Clock,
    // The bits of the steps a second that each state needs.
    rates: array<atomic<u32>, 2>,
    is_stepping: u32,
    // After a change, every tile works until this many steps are done.
    awake_until: u32,
    // For each state and tile: the count of steps at which it last had to work.
    stamps: array<atomic<u32>>,
}

struct Faces {
    // The latest state, and the other's share of the water that is wanted. `show` has no room to bind `control`.
    latest: u32,
    earlier_share: f32,
    values: array<vec2<f32>>,
}

@group(0) @binding(0) var<uniform> river: RiverParameters;
@group(0) @binding(1) var<storage, read_write> cells: array<f32>;
@group(0) @binding(2) var<storage, read_write> faces: Faces;
@group(0) @binding(3) var<storage> land: array<f32>;
@group(0) @binding(4) var<storage, read_write> control: Control;
@group(0) @binding(5) var<storage, read_write> shown: array<f32>;
// Where the water of each newly solid cell is, and where it goes.
@group(0) @binding(6) var<storage> displacements: array<vec2<u32>>;

fn index_of(cell: vec2<u32>) -> u32 {
    return (cell.y + MARGIN.y) * river.stride + cell.x + MARGIN.x;
}

fn slot(state: u32, plane: u32, at: u32) -> u32 {
    return (3u * state + plane) * river.plane + at;
}

fn cell_pair(state: u32, plane: u32, at: vec2<u32>) -> vec2<f32> {
    return vec2(cells[slot(state, plane, at.x)], cells[slot(state, plane, at.y)]);
}

fn land_at(plane: u32, at: u32) -> f32 {
    return land[plane * river.plane + at];
}

fn land_pair(plane: u32, at: vec2<u32>) -> vec2<f32> {
    return vec2(land_at(plane, at.x), land_at(plane, at.y));
}

fn face_at(plane: u32, at: u32) -> vec2<f32> {
    return faces.values[plane * river.plane + at];
}

// The faces on the cell's other two sides.
fn faces_before(plane: u32, at: u32) -> vec2<f32> {
    return vec2(face_at(plane, at - 1u).x, face_at(plane, at - river.stride).y);
}

fn stamp_index(steps: u32, tile: vec2<u32>) -> u32 {
    return ((steps & 1u) * river.tiles.y + tile.y) * river.tiles.x + tile.x;
}

// Whether this cell works in the step after that many.
fn is_active(cell: vec2<u32>, steps: u32) -> bool {
    let is_awake = control.awake_until - steps - 1u < 2u;
    return all(cell < river.size) && (is_awake || atomicLoad(&control.stamps[stamp_index(steps, cell / TILE)]) == steps);
}

fn is_before(first: vec2<u32>, second: vec2<u32>) -> bool {
    return first.y < second.y || (first.y == second.y && first.x < second.x);
}

// The value between the middle two, from the side that `direction` comes from.
fn upwind(values: mat4x2<f32>, direction: vec2<f32>, share: vec2<f32>) -> vec2<f32> {
    let is_forward = direction > vec2(0.0);
    let middle = values[2] - values[1];
    let outer = select(values[3] - values[2], values[1] - values[0], is_forward);
    let slope = share * max(min(outer, middle), min(max(outer, middle), vec2(0.0)));
    return select(values[2] - slope, values[1] + slope, is_forward);
}

fn sill(first: vec2<f32>, second: vec2<f32>, rise: vec2<f32>, direction: vec2<f32>) -> vec2<f32> {
    return select(second + min(rise, vec2(0.0)), first - max(rise, vec2(0.0)), direction > vec2(0.0));
}

fn flux(velocity: vec2<f32>, depths: mat4x2<f32>, rise: vec2<f32>) -> vec2<f32> {
    let over_sill = max(sill(depths[1], depths[2], rise, velocity), vec2(0.0));
    return velocity * min(upwind(depths, velocity, vec2(SLOPE_ALONG)), 2.0 * over_sill);
}

// Two of Newton's steps, from a guess that takes a third of the exponent. `pow` is too loose.
fn inverse_cube_root(value: vec2<f32>) -> vec2<f32> {
    var root = bitcast<vec2<f32>>(0x54a2328au - bitcast<vec2<u32>>(value) / 3u);
    root *= (4.0 - value * root * root * root) / 3.0;
    return root * (4.0 - value * root * root * root) / 3.0;
}

// The kind, and then its two numbers. `side` counts left, right, top, bottom.
fn border_at(side: u32, cell: vec2<u32>) -> vec3<f32> {
    let at = 3u * river.plane + side * river.border_stride + 3u * select(cell.x, cell.y, side < 2u);
    return vec3(land[at], land[at + 1u], land[at + 2u]);
}

// Fluxes and speeds on the border are outward.
fn depth_beyond(outside: f32, speed: f32) -> f32 {
    let entering = min(speed, 0.0);
    return max(outside - entering * entering / (2.0 * GRAVITY), 0.0);
}

fn border_flux(border: vec3<f32>, depth: f32, speed: f32) -> f32 {
    if border.x == INFLOW {
        return -border.y;
    }
    if border.x == LEVEL && speed < 0.0 {
        return speed * depth_beyond(border.y, speed);
    }
    return select(0.0, max(speed, 0.0) * depth, border.x > 0.0);
}

// All but `depth` are from before the step.
fn border_speed(border: vec3<f32>, depth: f32, old_depth: f32, outer: f32, inner: f32) -> f32 {
    let celerity = sqrt(GRAVITY * depth);
    var speed = 0.0;
    if border.x == OUTFALL {
        let manning = border.y * depth * inverse_cube_root(vec2(max(depth, DRY))).x;
        speed = select(min(manning, celerity), inner, inner > celerity);
    } else if border.x == INFLOW {
        speed = -border.y / max(depth, border.z);
    } else if border.x == LEVEL {
        let rise = celerity - sqrt(GRAVITY * old_depth);
        let excess = celerity - sqrt(GRAVITY * depth_beyond(border.y, outer));
        let free = outer + 2.0 * (rise + LEVEL_PULL * excess);
        speed = min(max(free, -sqrt(GRAVITY * border.y / 1.5)), max(celerity, inner));
    }
    return select(min(speed, 0.0), speed, depth > DRY);
}

fn feeds(border: vec3<f32>) -> bool {
    return border.x >= INFLOW && border.y > 0.0;
}

fn foam(old: u32, at: u32, depth: f32, dt: f32) -> f32 {
    let steps = vec2(1u, river.stride);
    let ratio = dt * river.per_metre;
    let before = faces_before(old, at);
    let after = face_at(old, at);
    let own = cells[slot(old, FOAM, at)];
    let from_behind = max(before, vec2(0.0)) * (cell_pair(old, FOAM, at - steps) - own);
    let from_ahead = min(after, vec2(0.0)) * (own - cell_pair(old, FOAM, at + steps));
    let carried = own + dot(ratio, from_behind + from_ahead);

    let speed_squared = dot(before + after, before + after) / 4.0;
    let froude_squared = speed_squared / (GRAVITY * depth);
    let from_squeeze = FOAM_FROM_SQUEEZE * max(dot(ratio, before - after), 0.0) * min(froude_squared, 1.0);
    let from_chute = FOAM_FROM_CHUTE * dt * saturate(froude_squared - 1.0);
    let aeration = saturate((speed_squared - FOAM_SPEEDS_SQUARED.x) / (FOAM_SPEEDS_SQUARED.y - FOAM_SPEEDS_SQUARED.x));
    let born = min(river.foam_amount * aeration * (from_squeeze + from_chute), 1.0);
    return saturate(mix(carried, 1.0, born) * exp(-dt * river.foam_decay) - FOAM_LOSS * dt);
}

@compute @workgroup_size(TILE.x, TILE.y)
fn continuity(@builtin(global_invocation_id) id: vec3<u32>) {
    let clock = control.clock;
    let old = clock.steps & 1u;
    let is_stepping = is_before(clock.now, river.until);
    let rate = max(bitcast<f32>(atomicLoad(&control.rates[old])), river.min_rate);
    let ticks = max(u32(TICKS_PER_SECOND / rate), 1u);
    if all(id.xy == vec2(0u)) {
        control.is_stepping = u32(is_stepping);
        control.next_clock = clock;
        if is_stepping {
            let low = clock.now.x + ticks;
            control.next_clock = Clock(vec2(low, clock.now.y + u32(low < ticks)), ticks, clock.steps + 1u);
            atomicStore(&control.rates[1u - old], 0u);
        }
    }
    if !is_stepping || !is_active(id.xy, clock.steps) {
        return;
    }

    let at = index_of(id.xy);
    let steps = vec2(1u, river.stride);
    let dt = f32(ticks) / TICKS_PER_SECOND;
    let depth = cells[slot(old, DEPTH, at)];
    let behind = cell_pair(old, DEPTH, at - steps);
    let ahead = cell_pair(old, DEPTH, at + steps);
    let bed = land_at(BED, at);
    let before = faces_before(old, at);
    let after = face_at(old, at);
    var inflow = flux(before, mat4x2(cell_pair(old, DEPTH, at - 2u * steps), behind, vec2(depth), ahead), bed - land_pair(BED, at - steps));
    var outflow = flux(after, mat4x2(behind, vec2(depth), ahead, cell_pair(old, DEPTH, at + 2u * steps)), land_pair(BED, at + steps) - bed);
    if id.x == 0u {
        inflow.x = -border_flux(border_at(0u, id.xy), depth, -before.x);
        faces.values[FLUX * river.plane + at - 1u] = vec2(inflow.x, 0.0);
    }
    if id.x == river.size.x - 1u {
        outflow.x = border_flux(border_at(1u, id.xy), depth, after.x);
    }
    if id.y == 0u {
        inflow.y = -border_flux(border_at(2u, id.xy), depth, -before.y);
        faces.values[FLUX * river.plane + at - river.stride] = vec2(0.0, inflow.y);
    }
    if id.y == river.size.y - 1u {
        outflow.y = border_flux(border_at(3u, id.xy), depth, after.y);
    }
    faces.values[FLUX * river.plane + at] = outflow;
    if bed == WALL {
        return;
    }

    var change = cells[slot(old, REMAINDER, at)] + dot(inflow - outflow, dt * river.per_metre);
    change += max(land_at(SUPPLY, at) * dt, -max(depth + change, 0.0));
    // The `max` also keeps a compiler from reassociating the remainder away.
    let new_depth = max(depth + change, 0.0);
    cells[slot(1u - old, DEPTH, at)] = new_depth;
    cells[slot(1u - old, REMAINDER, at)] = change - (new_depth - depth);
    cells[slot(1u - old, FOAM, at)] = select(0.0, foam(old, at, max(new_depth, DRY), dt), new_depth > DRY);
}

// What the fluxes along one axis carry from the faces of `at` to those `step` on, less what stays.
fn carried(old: u32, at: u32, step: u32, axis: vec2<f32>, velocity: vec2<f32>) -> vec2<f32> {
    let fluxes = dot(face_at(FLUX, at), axis) + vec2(dot(face_at(FLUX, at + 1u), axis), dot(face_at(FLUX, at + river.stride), axis));
    let values = mat4x2(face_at(old, at - step), face_at(old, at), face_at(old, at + step), face_at(old, at + 2u * step));
    return fluxes * (upwind(values, fluxes, mix(vec2(SLOPE_ACROSS), vec2(SLOPE_ALONG), axis)) - velocity);
}

// The new velocities through the cell's two faces, unless they are on the border.
fn inner_velocity(old: u32, at: u32, depth: f32, dt: f32) -> vec2<f32> {
    let stride = river.stride;
    let next = at + vec2(1u, stride);
    let velocity = face_at(old, at);
    let next_depths = cell_pair(1u - old, DEPTH, next);
    let rise = land_pair(BED, next) - land_at(BED, at);

    var advection = (max(land_at(SUPPLY, at), 0.0) + max(land_pair(SUPPLY, next), vec2(0.0))) * velocity;
    advection += river.per_metre.x * (carried(old, at, 1u, vec2(1.0, 0.0), velocity) - carried(old, at - 1u, 1u, vec2(1.0, 0.0), velocity));
    advection += river.per_metre.y * (carried(old, at, stride, vec2(0.0, 1.0), velocity) - carried(old, at - stride, stride, vec2(0.0, 1.0), velocity));
    advection /= max(depth + next_depths, vec2(DRY));
    let courant = abs(velocity) * dt * river.per_metre;
    let deepening = next_depths - depth - (cell_pair(old, DEPTH, next) - cells[slot(old, DEPTH, at)]);
    let lead = (LEAD_ALONG * courant + LEAD_ACROSS * courant.yx) * deepening;
    let free = velocity - dt * (advection + GRAVITY * river.per_metre * (next_depths - depth + rise + lead));

    let sideways = vec2(
        velocity.y + face_at(old, at + 1u).y + face_at(old, at - stride).y + face_at(old, at + 1u - stride).y,
        velocity.x + face_at(old, at - 1u).x + face_at(old, at + stride).x + face_at(old, at + stride - 1u).x,
    ) / 4.0;
    let root = inverse_cube_root(max(select(next_depths, vec2(depth), free > vec2(0.0)), vec2(DRY)));
    let friction = dt * river.friction * (root * root) * (root * root);
    let slowed = free / (0.5 + sqrt(0.25 + friction * sqrt(free * free + sideways * sideways)));
    return select(vec2(0.0), slowed, sill(vec2(depth), next_depths, rise, free) > vec2(DRY));
}

// Has the tiles that this cell can reach work in the step after that many. See `src/river/cpu/live.rs`.
fn wake_around(cell: vec2<u32>, steps: u32) {
    let first = (max(cell, vec2(2u)) - 2u) / TILE;
    let last = min(cell + 1u, river.size - 1u) / TILE;
    atomicStore(&control.stamps[stamp_index(steps, first)], steps);
    if any(first != last) {
        atomicStore(&control.stamps[stamp_index(steps, vec2(last.x, first.y))], steps);
        atomicStore(&control.stamps[stamp_index(steps, vec2(first.x, last.y))], steps);
        atomicStore(&control.stamps[stamp_index(steps, last)], steps);
    }
}

@compute @workgroup_size(TILE.x, TILE.y)
fn momentum(@builtin(global_invocation_id) id: vec3<u32>) {
    let clock = control.next_clock;
    let latest = clock.steps & 1u;
    let old = 1u - latest;
    if all(id.xy == vec2(0u)) {
        control.clock = clock;
        faces.latest = latest;
        faces.earlier_share = select(0.0, f32(clock.now.x - river.until.x) / f32(clock.last_step), is_before(river.until, clock.now));
    }
    if control.is_stepping == 0u || !is_active(id.xy, clock.steps - 1u) {
        return;
    }

    let at = index_of(id.xy);
    let depth = cells[slot(latest, DEPTH, at)];
    var velocity = inner_velocity(old, at, depth, f32(clock.last_step) / TICKS_PER_SECOND);
    var current_rate = dot(abs(velocity), river.current_rate);
    let old_depth = cells[slot(old, DEPTH, at)];
    var is_live = max(depth, old_depth) > DRY || land_at(SUPPLY, at) != 0.0;
    let is_first = id.xy == vec2(0u);
    let is_last = id.xy == river.size - 1u;
    for (var side = 0u; side < 4u && any(is_first | is_last); side++) {
        let axis = select(vec2(0.0, 1.0), vec2(1.0, 0.0), side < 2u);
        let is_far = (side & 1u) == 1u;
        if dot(vec2<f32>(select(is_first, is_last, is_far)), axis) == 0.0 {
            continue;
        }
        let border = border_at(side, id.xy);
        let outer = dot(select(-faces_before(old, at), face_at(old, at), is_far), axis);
        let inner = dot(select(-face_at(old, at), faces_before(old, at), is_far), axis);
        let speed = border_speed(border, depth, old_depth, outer, inner);
        if is_far {
            velocity += speed * axis;
        } else {
            faces.values[latest * river.plane + at - select(river.stride, 1u, side < 2u)] = -speed * axis;
        }
        current_rate = max(current_rate, abs(speed) * dot(axis, river.current_rate));
        is_live = is_live || feeds(border);
    }
    faces.values[latest * river.plane + at] = velocity;

    if is_live {
        wake_around(id.xy, clock.steps);
    }
    // Positive numbers order as their bits do. Few threads raise the maximum, so few contend for it.
    let rate = bitcast<u32>(current_rate + river.wave_rate * sqrt(depth));
    if rate > atomicLoad(&control.rates[latest]) {
        atomicMax(&control.rates[latest], rate);
    }
}

// The five channels of each cell, at the time that is wanted.
@compute @workgroup_size(TILE.x, TILE.y)
fn show(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= river.size) {
        return;
    }
    let at = index_of(id.xy);
    var depth = 0.0;
    var motion = vec3(0.0);
    for (var state = 0u; state < 2u; state++) {
        let share = select(faces.earlier_share, 1.0 - faces.earlier_share, state == faces.latest);
        depth += share * cells[slot(state, DEPTH, at)];
        motion += share * vec3((faces_before(state, at) + face_at(state, at)) / 2.0, cells[slot(state, FOAM, at)]);
    }
    motion = select(vec3(0.0), motion, depth > DRY);
    let first = 5u * (id.y * river.size.x + id.x);
    shown[first] = land_at(GROUND, at) + depth;
    shown[first + 1u] = depth;
    shown[first + 2u] = motion.x;
    shown[first + 3u] = motion.y;
    shown[first + 4u] = motion.z;
}

// Follows a change of the land. The first of the displacements to one cell does them all.
@compute @workgroup_size(64)
fn displace(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let first = id.y * 64u * groups.x + id.x;
    if first == 0u {
        let steps = control.clock.steps;
        control.awake_until = steps + 2u;
        let rate = bitcast<f32>(atomicLoad(&control.rates[steps & 1u])) * river.rate_factor;
        atomicStore(&control.rates[steps & 1u], bitcast<u32>(rate));
    }
    if first >= river.displacements {
        return;
    }
    let to = displacements[first].y;
    if first > 0u && displacements[first - 1u].y == to {
        return;
    }
    for (var index = first; index < river.displacements && displacements[index].y == to; index++) {
        let at = displacements[index].x;
        for (var state = 0u; state < 2u; state++) {
            cells[slot(state, DEPTH, to)] += cells[slot(state, DEPTH, at)];
            cells[slot(state, DEPTH, at)] = 0.0;
            cells[slot(state, REMAINDER, at)] = 0.0;
            cells[slot(state, FOAM, at)] = 0.0;
        }
    }
}
