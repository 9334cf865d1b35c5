// One step of one particle. `moment` is the flow's at the step's start. `src/particles/reference/` has the reasoning.

override STAGES = 1u;
override BOUNDS = 0u; // 0 none, 1 clamp, 2 wrap, 3 kill

const MAX_REENTRIES = 32u;
const REENTRY_STEPS = vec3(0x9e3779b9u, 0xc13fa9a9u, 0x91e10da5u);

// The sea's surface for one particle's step.
struct WaterPlane {
    offset: vec3<f32>,   // m from the particle to a point of it at the step's end
    normal: vec3<f32>,   // zero if it is out of reach
    velocity: vec3<f32>, // m/s
    breaking: f32,
}

// A step closes at most half of the gap to the nearest wall, and never ends in a solid.
fn keep_clear(position: Fixed, wall: vec4<f32>, free: vec3<f32>) -> vec3<f32> {
    if !(EDGES || MASK || SOLIDS) || wall.x <= 0.0 {
        return free;
    }
    let shift = free + wall.yzw * max(-dot(free, wall.yzw) - (wall.x - physics.skin) / 2.0, 0.0);
    if length(shift) > wall.x / 2.0 && clearance_at(moved(position, shift)) <= 0.0 {
        return normalize(shift) * wall.x / 2.0;
    }
    return shift;
}

fn step_tracer(position: Fixed, dt: f32, moment: u32) -> Fixed {
    var first: FlowSample;
    var seen = vec3(0.0);
    var shift = vec3(0.0);
    for (var stage = 0u; stage < STAGES; stage++) {
        let halves = physics.halves[stage];
        let sample_flow = flow_at(moved(position, f32(halves) * dt / 2.0 * seen), moment + halves);
        if stage == 0u {
            first = sample_flow;
        }
        // A sample that lands in a solid has no flow, and would stall the particle for good.
        seen = select(sample_flow.velocity, first.velocity, (EDGES || MASK || SOLIDS) && all(sample_flow.velocity == vec3(0.0)));
        shift += physics.weights[stage] * dt * seen;
    }
    return travelled(position, keep_clear(position, first.wall, shift));
}

// Two constant flows that stand for the varying one over the step: one gives the same change of position, and one of velocity.
fn winds(body: Body, dt: f32, moment: u32) -> mat2x3<f32> {
    var sums = mat2x3<f32>();
    var seen = vec3(0.0);
    for (var stage = 0u; stage != STAGES; stage++) {
        let time = f32(physics.halves[stage]) * dt / 2.0;
        let ahead = body.velocity * time + (physics.gravity + physics.drag * (seen - body.velocity)) * drag_integrals(time).y;
        seen = flow_at(moved(body.position, ahead), moment + physics.halves[stage]).velocity;
        sums += mat2x3(physics.weights[stage] * seen, physics.late_weights[stage] * seen);
    }
    return sums;
}

fn step_inertial(start: Body, dt: f32, moment: u32, water_plane: WaterPlane) -> Body {
    let wind = winds(start, dt, moment);
    let gain = drag_integrals(dt);
    var acceleration = physics.gravity + physics.drag * (wind[0] - start.velocity);
    let last = start.velocity + acceleration * gain.x;
    if length(last) > physics.max_speed && dt > 0.0 {
        acceleration = (limited(last) - start.velocity) / gain.x;
    }
    var trajectory = Trajectory(start, vec3(0.0), mat3x3<f32>(), vec4(NEVER, water_plane.normal), water_plane.velocity);
    if start.status == FLOATING {
        trajectory.body.velocity = select(start.velocity, water_plane.offset / dt, upward() == vec3(1.0));
        acceleration = vec3(0.0);
    } else {
        trajectory.body.status = AIRBORNE;
        if SPLASH != 0u && dot(start.velocity * dt + acceleration * gain.y - water_plane.offset, water_plane.normal) < 0.0 {
            trajectory.sea.x = dot(water_plane.velocity * dt - water_plane.offset, water_plane.normal);
        }
    }
    trajectory.force = acceleration + physics.drag * trajectory.body.velocity;

    let is_free = sweep(&trajectory, dt);
    var velocity = trajectory.body.velocity + f32(is_free) * physics.drag * gain.x * (wind[1] - wind[0]);
    if trajectory.body.status == FLOATING {
        velocity = water_plane.velocity + wind[0] * (1.0 - upward());
    }
    return Body(trajectory.body.position, limited(velocity), trajectory.body.status);
}

// See `src/particles/bounds.rs`.
fn reentered(body: Body, start: Fixed, crossed: vec3<bool>) -> Body {
    let is_first = vec3(crossed.x, crossed.y && !crossed.x, !(crossed.x || crossed.y));
    let is_along = select(vec3(true, true, VOLUME), vec3(false), is_first);
    for (var attempt = 0u; attempt < select(1u, MAX_REENTRIES, BOUNDS == 2u); attempt++) {
        let shares = vec3<f32>((REENTRY_STEPS * attempt) >> vec3(8u)) * 0x1p-24f;
        let shifted = moved(body.position, shares * fixed_to_float(domain_extent(flow.domain)));
        let position = fixed_select(body.position, domain_wrap(flow.domain, shifted), is_along & vec3(attempt > 0u));
        if clearance_at(position) > physics.skin / 2.0 {
            return Body(position, body.velocity, body.status);
        }
    }
    return Body(start, vec3(0.0), body.status);
}

// `start` is where the step began.
fn confined(free: Body, start: Fixed) -> Body {
    var body = free;
    let far_corner = fixed_add(flow.domain.origin, domain_extent(flow.domain));
    let is_bounded = vec3(true, true, VOLUME);
    let below = fixed_is_negative(fixed_sub(body.position, flow.domain.origin)) & is_bounded;
    let above = fixed_is_negative(fixed_sub(far_corner, body.position)) & is_bounded;
    if BOUNDS == 1u {
        body.position = fixed_select(fixed_select(body.position, flow.domain.origin, below), far_corner, above);
        body.velocity = select(body.velocity, vec3(0.0), below | above);
    } else if BOUNDS == 2u && any(below | above) {
        body.position = fixed_select(body.position, domain_wrap(flow.domain, body.position), below | above);
    } else if BOUNDS == 3u && any(below | above) {
        body.status = GONE;
    }
    if (EDGES || MASK || SOLIDS) && BOUNDS != 3u && any(below | above) {
        body = reentered(body, start, below | above);
    }
    return body;
}
