// Tracer particles. They are the chunk's points, and a step moves them in place.

struct Stepping {
    origin: Fixed,      // m: reported positions are from here
    halves: vec4<u32>,  // how many half steps each stage looks ahead: the flow's moment
    weights: vec4<f32>,
    stages: u32,
    bounds: u32,        // 0 none, 1 clamp, 2 wrap, 3 kill
    dt: f32,            // s
    skin: f32,          // m to keep from a wall
    dead: f32,          // NaN, which a shader may not write as a constant
}

@group(0) @binding(11) var<uniform> stepping: Stepping;

// A killed particle's x.
const DEAD = 0x80000000u;

fn probe(position: Fixed, shift: vec3<f32>) -> Fixed {
    return domain_place(flow.domain, fixed_add(position, fixed_from_f32(shift)));
}

fn move_particle(particle: u32, start: Fixed, shift: vec3<f32>) {
    var position = fixed_add(start, fixed_from_f32(shift));
    let far_corner = fixed_add(flow.domain.origin, domain_extent(flow.domain));
    let below = fixed_is_negative(fixed_sub(position, flow.domain.origin));
    let above = fixed_is_negative(fixed_sub(far_corner, position));
    if stepping.bounds == 1u {
        position = fixed_select(fixed_select(position, flow.domain.origin, below), far_corner, above);
    } else if stepping.bounds == 2u {
        position = domain_wrap(flow.domain, position);
    } else if stepping.bounds == 3u && (any(below) || any(above)) {
        position = Fixed(vec3(DEAD), vec3(0u));
    }
    for (var axis = 0u; axis < chunk.dimensions; axis++) {
        coordinates[particle * chunk.dimensions + axis] = vec2(position.fraction[axis], position.whole[axis]);
    }
}

// A step closes at most half of the gap to the nearest wall, and never ends in a solid.
fn keep_clear(position: Fixed, wall: vec3<f32>, free: vec2<f32>) -> vec2<f32> {
    if flow.walled == 0u || wall.x <= 0.0 {
        return free;
    }
    let shift = free + wall.yz * max(-dot(free, wall.yz) - (wall.x - stepping.skin) / 2.0, 0.0);
    if length(shift) > wall.x / 2.0 && walls_near(probe(position, vec3(shift, 0.0))).wall.x <= 0.0 {
        return normalize(shift) * wall.x / 2.0;
    }
    return shift;
}

@compute @workgroup_size(WORKGROUP)
fn step_2d(@builtin(global_invocation_id) id: vec3<u32>) {
    let particle = chunk.start + id.x;
    if particle >= chunk.end || sample_position(particle).whole.x == DEAD {
        return;
    }
    let position = sample_position(particle);
    var wall = vec3(0.0);
    var first = vec2(0.0);
    var seen = vec2(0.0);
    var shift = vec2(0.0);
    for (var stage = 0u; stage < stepping.stages; stage++) {
        let ahead = probe(position, vec3(f32(stepping.halves[stage]) * stepping.dt / 2.0 * seen, 0.0));
        let near = walls_near(ahead);
        seen = flow_2d(ahead, near, stepping.halves[stage]);
        if stage == 0u {
            wall = near.wall;
            first = seen;
        }
        // A look that lands in a solid sees no flow, and would stall the particle for good.
        seen = select(seen, first, flow.walled != 0u && all(seen == vec2(0.0)));
        shift += stepping.weights[stage] * stepping.dt * seen;
    }
    move_particle(particle, position, vec3(keep_clear(position, wall, shift), 0.0));
}

@compute @workgroup_size(WORKGROUP)
fn step_3d(@builtin(global_invocation_id) id: vec3<u32>) {
    let particle = chunk.start + id.x;
    if particle >= chunk.end || sample_position(particle).whole.x == DEAD {
        return;
    }
    let position = sample_position(particle);
    var seen = vec3(0.0);
    var shift = vec3(0.0);
    for (var stage = 0u; stage < stepping.stages; stage++) {
        let ahead = probe(position, f32(stepping.halves[stage]) * stepping.dt / 2.0 * seen);
        seen = flow_3d(ahead, stepping.halves[stage]);
        shift += stepping.weights[stage] * stepping.dt * seen;
    }
    move_particle(particle, position, shift);
}

fn if_alive(position: Fixed, values: vec3<f32>) -> vec3<f32> {
    return select(values, vec3(stepping.dead), position.whole.x == DEAD);
}

@compute @workgroup_size(WORKGROUP)
fn report_2d(@builtin(global_invocation_id) id: vec3<u32>) {
    let particle = chunk.start + id.x;
    if particle < chunk.end {
        let position = sample_position(particle);
        let placed = domain_place(flow.domain, position);
        write_pair(4u * particle, if_alive(position, fixed_to_f32(fixed_sub(position, stepping.origin))).xy);
        write_pair(4u * particle + 2u, if_alive(position, vec3(flow_2d(placed, walls_near(placed), 0u), 0.0)).xy);
    }
}

@compute @workgroup_size(WORKGROUP)
fn report_3d(@builtin(global_invocation_id) id: vec3<u32>) {
    let particle = chunk.start + id.x;
    if particle < chunk.end {
        let position = sample_position(particle);
        write_triple(6u * particle, if_alive(position, fixed_to_f32(fixed_sub(position, stepping.origin))));
        write_triple(6u * particle + 3u, if_alive(position, flow_3d(domain_place(flow.domain, position), 0u)));
    }
}
