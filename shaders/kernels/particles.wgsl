// Particles. They are the chunk's points, and steps move them in place. A launch covers one emitter's rows.
// A sample's state is its velocity in m/s, and then its status.

override INERTIAL = false;

// As in `src/particles/events.rs`.
const MAX_PUSHES = 4u;

// For `place_queries`, the coordinates of the ocean's queries. Otherwise, their answers.
@group(0) @binding(9) var<storage, read_write> water: array<u32>;

fn load_body(sample: u32) -> Body {
    let state = state_of(sample);
    return Body(sample_position(sample), state.xyz, u32(state.w));
}

fn store_body(sample: u32, body: Body) {
    coordinates[3u * sample] = vec2(body.position.fraction.x, body.position.whole.x);
    coordinates[3u * sample + 1u] = vec2(body.position.fraction.y, body.position.whole.y);
    coordinates[3u * sample + 2u] = vec2(body.position.fraction.z, body.position.whole.z);
    set_state(sample, vec4(select(vec3(0.0), body.velocity, INERTIAL), f32(body.status)));
}

// From the world's axes to the particles', or back.
fn swapped(vector: vec3<f32>) -> vec3<f32> {
    return select(vector.xzy, vector, VOLUME || DIMENSIONS == 2u);
}

fn height_of(body: Body) -> f32 {
    return dot(fixed_to_float(body.position), upward());
}

fn asks_water(body: Body, dt: f32) -> bool {
    let lowest = height_of(body) - (length(body.velocity) + length(physics.gravity) * dt) * dt;
    return body.status >= FLOATING || (body.status != GONE && SPLASH != 0u && lowest <= physics.sea_top);
}

fn water_triple(at: u32) -> vec3<f32> {
    return swapped(bitcast<vec3<f32>>(vec3(water[at], water[at + 1u], water[at + 2u])));
}

fn ocean_plane_for(sample: u32, body: Body, dt: f32) -> WaterPlane {
    if !SEA || !asks_water(body, dt) {
        return WaterPlane();
    }
    let at = 10u * sample;
    let offset = select(body.velocity * dt, vec3(bitcast<f32>(water[at]) + (physics.sea_level - height_of(body))), upward() == vec3(1.0));
    return WaterPlane(offset, water_triple(at + 1u), water_triple(at + 4u), bitcast<f32>(water[at + 9u]));
}

// Of a river and the ocean, it is the higher.
fn water_plane_for(sample: u32, body: Body, dt: f32) -> WaterPlane {
    let ocean = ocean_plane_for(sample, body, dt);
    if !RIVER || body.status == PENDING_SPRAY {
        return ocean;
    }
    let shift = body.velocity * dt * (1.0 - upward());
    let under = surface_under(physics.river, moved(body.position, shift));
    if any(ocean.normal != vec3(0.0)) && dot(ocean.offset, upward()) >= -under.x {
        return ocean;
    }
    return WaterPlane(shift - under.x * upward(), under.yzw, vec3(0.0), 0.0);
}

// Asks for the water where each particle is heading.
@compute @workgroup_size(WORKGROUP)
fn place_queries(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    var body = load_body(sample);
    let dt = begin_step(&body, physics.emissions[0], rank_of(physics.emissions[0], sample));
    let ahead = moved(body.position, body.velocity * dt);
    water[4u * sample] = ahead.fraction.x;
    water[4u * sample + 1u] = select(NOWHERE, ahead.whole.x, asks_water(body, dt));
    water[4u * sample + 2u] = select(ahead.fraction.y, ahead.fraction.z, VOLUME);
    water[4u * sample + 3u] = select(ahead.whole.y, ahead.whole.z, VOLUME);
}

fn stepped(start: Body, sample: u32, index: u32, dt: f32) -> Body {
    var body = start;
    let water_plane = water_plane_for(sample, body, dt);
    if SEA && body.status == PENDING_SPRAY {
        let flies = random_unit(purpose(physics.emissions[index], rank_of(physics.emissions[index], sample), PURPOSE_SPRAY)) < water_plane.breaking;
        body = Body(moved(body.position, water_plane.offset), body.velocity + water_plane.velocity, select(GONE, AIRBORNE, flies));
        if TERRAIN && terrain_under(body.position).x < 0.0 {
            body.status = GONE;
        }
    } else if INERTIAL {
        body = step_inertial(body, dt, 2u * index, water_plane);
    } else if dt > 0.0 {
        body.position = step_tracer(body.position, dt, 2u * index);
    }
    if BOUNDS != 0u && dt > 0.0 {
        body = confined(body, start.position);
    }
    body.position = lifted(body.position);
    return body;
}

@compute @workgroup_size(WORKGROUP)
fn advance(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    var body = load_body(sample);
    // With no `continue`, all threads have the same index, and the flow's numbers stay in scalar registers.
    for (var index = 0u; index < physics.steps; index++) {
        let dt = begin_step(&body, physics.emissions[index], rank_of(physics.emissions[index], sample));
        if body.status != GONE && emitter.route == 0u {
            body = stepped(body, sample, index, dt);
        }
    }
    store_body(sample, body);
}

@compute @workgroup_size(WORKGROUP)
fn kick(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end && u32(state_of(sample).w) != GONE {
        set_state(sample, vec4(limited(state_of(sample).xyz + physics.kick), f32(AIRBORNE)));
    }
}

// The launch covers just the burst's rows.
@compute @workgroup_size(WORKGROUP)
fn emit_burst(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        var body = load_body(sample);
        _ = begin_step(&body, physics.emissions[0], rank_of(physics.emissions[0], sample));
        store_body(sample, body);
    }
}

// Moves each to the nearest surface. One that is too deep to find the way out ends.
@compute @workgroup_size(WORKGROUP)
fn depenetrate(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    var body = load_body(sample);
    var is_free = false;
    for (var push = 0u; push < MAX_PUSHES && !is_free; push++) {
        let wall = walls_near(site_at(placed(flow.domain, body.position))).wall;
        is_free = wall.x > 0.0 || body.status == GONE;
        if !is_free {
            body.position = moved(body.position, unit(wall.yzw) * (2.0 * physics.skin - wall.x));
        }
    }
    body.status = select(GONE, body.status, is_free);
    store_body(sample, body);
}

// An emitter on demand has an emission for each burst, newest first, whose `newborn` is the rank at which it ends.
fn reported_age(rank: u32) -> f32 {
    var index = 0u;
    while index + 1u < physics.steps && rank >= physics.emissions[index].newborn {
        index++;
    }
    return age_of(physics.emissions[index], rank);
}

// A particle on a route is kept at its birthplace. This gives where it has got to.
fn followed(body: Body, life: f32, rng: u32) -> Body {
    let eased = ease(emitter.easings.z, life);
    let pace = eased.y * emitter.per_lifetime;
    if emitter.route == 1u {
        let along = track_at(emitter.table.z, emitter.table.w, eased.x);
        return Body(moved(body.position, along[0]), along[1] * pace, body.status);
    }
    // From its goal, so that it lands there exactly.
    let start = fixed_to_float(fixed_sub(body.position, emitter.goal));
    let arc = bezier_arc(start, emitter.reach * random_direction(rng, DIMENSIONS), vec3(0.0));
    return Body(moved(emitter.goal, bezier_point(arc, eased.x)), bezier_derivative(arc, eased.x) * pace, body.status);
}

fn write_quad(at: u32, values: vec4<f32>) {
    write_pair(at, values.xy);
    write_pair(at + 2u, values.zw);
}

// Each row as a `Particle`, ready to draw.
@compute @workgroup_size(WORKGROUP)
fn report(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    var body = load_body(sample);
    var row = mat3x4<f32>();
    let rank = rank_of(physics.emissions[0], sample);
    if rank < physics.emissions[0].living && body.status != GONE {
        let life = reported_age(rank) * emitter.per_lifetime;
        if emitter.route != 0u {
            body = followed(body, life, purpose(physics.emissions[0], rank, PURPOSE_ARC));
        } else if !INERTIAL {
            body.velocity = flow_at(body.position, 0u).velocity;
        }
        let in_air = select(2u, 1u, dot(body.velocity, physics.skyward) > 0.0);
        let size = mix(emitter.sizes.x, emitter.sizes.y, ease(emitter.easings.x, life).x);
        row[0] = vec4(swapped(fixed_to_float(fixed_sub(body.position, physics.origin))), max(size, 0.0));
        row[1] = vec4(swapped(body.velocity), f32(select(body.status + 1u, in_air, body.status == AIRBORNE)));
        row[2] = saturate(mix(emitter.colors[0], emitter.colors[1], ease(emitter.easings.y, life).x));
    }
    write_quad(12u * sample, row[0]);
    write_quad(12u * sample + 4u, row[1]);
    write_quad(12u * sample + 8u, row[2]);
}
