// A trajectory through one step, from contact to contact. `src/particles/reference/sweep.rs` has the reasoning.

override GROUND = false;
override SEA = false;
override SPLASH = 0u; // 0 none, 1 float, 2 kill

const MAX_EVENTS = 48u;
const MAX_EVENTS_IF_UNEVEN = 192u;
const MIN_BOUNCE_HEIGHT = 1e-4f; // m
const STILL = 1e-5f;     // m/s
const ROUNDING = 1e-5f;
const NEVER = 1e30f;

struct Trajectory {
    body: Body,
    force: vec3<f32>,        // m/s²: the acceleration, before drag on its own velocity
    supports: mat3x3<f32>,   // normals, newest first, or zeros
    sea: vec4<f32>,          // the gap in m, or NEVER, then the normal
    sea_velocity: vec3<f32>, // m/s
}

struct ContactSearch {
    acceleration: vec3<f32>, // m/s²
    reach: f32,              // m
    time: f32,               // s to the first surface so far
    plane: vec4<f32>,        // its gap in m, then its normal
    is_sea: bool,
}

fn upward() -> vec3<f32> {
    return select(vec3(0.0, 0.0, 1.0), vec3(0.0, 1.0, 0.0), VOLUME);
}

fn unit(vector: vec3<f32>) -> vec3<f32> {
    return vector / max(length(vector), 1e-18);
}

// What an acceleration that starts at 1 adds in `time`: to the velocity, and to the position.
fn drag_integrals(time: f32) -> vec2<f32> {
    let z = physics.drag * time;
    if z < 0.5 {
        let second = 0.5 - z / 6.0 * (1.0 - z / 4.0 * (1.0 - z / 5.0 * (1.0 - z / 6.0 * (1.0 - z / 7.0 * (1.0 - z / 8.0)))));
        return time * vec2(1.0 - z * second, time * second);
    }
    let first = (1.0 - exp(-min(z, 30.0))) / z;
    return time * vec2(first, time * (1.0 - first) / z);
}

fn clip_to(supports: mat3x3<f32>, vector: vec3<f32>) -> vec3<f32> {
    let slack = -ROUNDING * length(vector);
    let off_newest = vector - supports[0] * min(dot(vector, supports[0]), 0.0);
    let is_older = dot(off_newest, supports[1]) < slack;
    let met = select(supports[2], supports[1], is_older);
    if dot(off_newest, met) >= slack {
        return off_newest;
    }
    let off_met = vector - met * min(dot(vector, met), 0.0);
    let crease = unit(cross(supports[0], met));
    let clipped = select(off_met, crease * dot(vector, crease), dot(off_met, supports[0]) < slack);
    return select(clipped, vec3(0.0), dot(clipped, select(supports[1], supports[2], is_older)) < slack);
}

// The acceleration with the supports' reaction and Coulomb friction, then a time within which friction cannot stop it.
fn acceleration_of(trajectory: ptr<function, Trajectory>) -> vec4<f32> {
    let velocity = (*trajectory).body.velocity;
    let free = (*trajectory).force - physics.drag * velocity;
    let along = clip_to((*trajectory).supports, free);
    let friction_limit = physics.friction * distance(free, along);
    if friction_limit == 0.0 {
        return vec4(along, NEVER);
    }
    if length(velocity) < STILL {
        (*trajectory).body.velocity = vec3(0.0);
        return vec4(unit(along) * max(length(along) - friction_limit, 0.0), NEVER);
    }
    return vec4(along - friction_limit * unit(velocity), length(velocity) / max(friction_limit - dot(along, unit(velocity)), 1e-18));
}

fn test_plane(search: ptr<function, ContactSearch>, plane: vec4<f32>, relative: vec3<f32>, is_sea: bool) {
    let leaving = dot(relative, plane.yzw);
    let pull = max(-dot((*search).acceleration, plane.yzw), 0.0);
    let touches = plane.x < 2.0 * physics.skin;
    let room = select(plane.x * (1.0 - ROUNDING) - physics.skin, 0.0, touches);
    let arrival = sqrt(leaving * leaving + 2.0 * pull * room);
    var time = NEVER;
    if plane.x < physics.skin / 2.0 || (touches && leaving <= ROUNDING * length(relative)) {
        time = 0.0;
    } else if leaving < 0.0 {
        time = 2.0 * room / max(arrival - leaving, 1e-18);
    } else if pull > 1e-18 {
        time = (arrival + leaving) / pull;
    }
    if time < (*search).time || (time == (*search).time && plane.x < (*search).plane.x) {
        (*search).time = time;
        (*search).plane = plane;
        (*search).is_sea = is_sea;
    }
}

// A surface at rest, whose solid is `depths` behind the supports.
fn test_static_plane(search: ptr<function, ContactSearch>, plane: vec4<f32>, depths: vec3<f32>, velocity: vec3<f32>) {
    if plane.x < (*search).reach && all(depths < vec3(physics.skin / 4.0)) {
        test_plane(search, plane, velocity, false);
    }
}

// A surface with no known ends is behind only a support that is parallel to it.
fn unbounded_depths(plane: vec4<f32>, supports: mat3x3<f32>) -> vec3<f32> {
    return select(vec3(0.0), vec3(plane.x), plane.yzw * supports > vec3(1.0 - 1e-6));
}

// Tests every surface, and gives how far the particle can move before they must be tested again, in m.
fn find_first_contact(search: ptr<function, ContactSearch>, trajectory: Trajectory) -> f32 {
    let velocity = trajectory.body.velocity;
    let supports = trajectory.supports;
    let position = placed(flow.domain, trajectory.body.position);
    if (SEA || RIVER) && trajectory.sea.x < NEVER / 2.0 {
        test_plane(search, trajectory.sea, velocity - trajectory.sea_velocity, true);
    }
    if GROUND {
        let plane = vec4(dot(fixed_to_float(fixed_sub(trajectory.body.position, physics.ground)), upward()), upward());
        test_static_plane(search, plane, unbounded_depths(plane, supports), velocity);
    }
    if TERRAIN {
        let under = terrain_under(trajectory.body.position);
        let plane = vec4(under.x * dot(under.yzw, upward()), under.yzw);
        test_static_plane(search, plane, unbounded_depths(plane, supports), velocity);
    }
    var safe_distance = physics.safe_distance;
    for (var index = 0u; SOLIDS && index < flow.solids; index++) {
        if is_mesh(index) {
            let gap = gap_to(index, position);
            let plane = vec4(gap.x, unit(gap.yzw));
            test_static_plane(search, plane, unbounded_depths(plane, supports), velocity);
            safe_distance = min(safe_distance, max(gap.x, 0.5 / mesh_record(index).rate.x));
            continue;
        }
        let solid = solid_at(index);
        let offset = fixed_to_float(fixed_sub(position, solid.center));
        let corners = solid.half * mat3x3(abs(supports[0]), abs(supports[1]), abs(supports[2]));
        test_static_plane(search, solid_gap(solid, position), offset * supports - corners - solid.radius, velocity);
    }
    for (var index = 0u; EDGES && index < flow.edges; index++) {
        let edge = edge_at(index);
        let offset = vec3(fixed_to_float(fixed_sub(position, edge.start)).xy, 0.0);
        let plane = vec4(walls_segment(offset.xy, edge.tangent, edge.span) - vec3(edge.inflation, 0.0, 0.0), 0.0);
        let onward = max(vec3(edge.tangent * edge.span, 0.0) * supports, vec3(0.0));
        test_static_plane(search, plane, offset * supports - onward - edge.inflation, velocity);
    }
    if MASK {
        let shore = mask_distance(texel_at(flow.mask, position));
        let plane = vec4(shore.x, unit(vec3(shore.yz, 0.0)));
        test_static_plane(search, plane, unbounded_depths(plane, supports), velocity);
        return min(safe_distance, max(shore.x, 0.5 / max(flow.mask.rate.x, flow.mask.rate.y)));
    }
    return safe_distance;
}

fn shift_by(trajectory: ptr<function, Trajectory>, shift: vec3<f32>, time: f32) {
    (*trajectory).body.position = travelled((*trajectory).body.position, shift);
    (*trajectory).sea.x += dot(shift - (*trajectory).sea_velocity * time, (*trajectory).sea.yzw);
}

fn resolve_contact(trajectory: ptr<function, Trajectory>, plane: vec4<f32>, is_sea: bool) {
    let normal = plane.yzw;
    let push = min(physics.skin - plane.x, 1.5 * physics.skin - 2.0 * plane.x);
    if push > 0.0 {
        shift_by(trajectory, normal * push, 0.0);
    }
    let water = select(vec3(0.0), (*trajectory).sea_velocity, is_sea);
    let relative = (*trajectory).body.velocity - water;
    let leaving = dot(relative, normal);
    let normal_force = -dot((*trajectory).force - physics.drag * (*trajectory).body.velocity, normal);
    let rebound = physics.bounce * max(-leaving, 0.0);
    let away = max(leaving, select(0.0, rebound, rebound * rebound >= 2.0 * normal_force * MIN_BOUNCE_HEIGHT));
    let sliding = relative - normal * leaving;
    let kept = max(1.0 - physics.friction * (away - leaving) / max(length(sliding), 1e-18), 0.0);

    let rests = away <= 2.0 * ROUNDING * length(relative);
    let before = (*trajectory).supports;
    (*trajectory).supports = mat3x3<f32>();
    if is_sea && (rests || SPLASH == 2u) {
        (*trajectory).body.status = select(FLOATING, GONE, SPLASH == 2u);
        (*trajectory).body.velocity = water;
        (*trajectory).force = physics.drag * water;
        (*trajectory).sea.x = NEVER;
        return;
    }
    if rests {
        (*trajectory).supports = mat3x3(normal, before[0], before[1]);
    }
    (*trajectory).body.velocity = clip_to((*trajectory).supports, water + sliding * kept + normal * away);
    let status = (*trajectory).body.status;
    if status != GONE && !(status == FLOATING && dot(normal, upward()) < 0.5) {
        (*trajectory).body.status = select(AIRBORNE, GROUNDED, any(physics.gravity * (*trajectory).supports < vec3(0.0)));
    }
}

// Gives whether it touched nothing.
fn sweep(trajectory: ptr<function, Trajectory>, dt: f32) -> bool {
    var left = dt;
    var is_free = true;
    for (var event = 0u; event < select(MAX_EVENTS, MAX_EVENTS_IF_UNEVEN, TERRAIN || MESHES); event++) {
        let acceleration = acceleration_of(trajectory);
        let speed_bound = length((*trajectory).body.velocity) + length(acceleration.xyz) * left;
        var search = ContactSearch(acceleration.xyz, speed_bound * left + 2.0 * physics.skin, NEVER, vec4(NEVER), false);
        let safe_distance = find_first_contact(&search, *trajectory);
        if search.time == 0.0 {
            resolve_contact(trajectory, search.plane, search.is_sea);
            is_free = false;
            continue;
        }
        let was_done = left == 0.0;
        var time = min(min(left, search.time), min(acceleration.w, safe_distance / max(speed_bound, 1e-18)));
        if TERRAIN {
            time = min(time, time_over_terrain((*trajectory).body, acceleration.xyz, left));
        }
        if TERRAIN || MESHES {
            (*trajectory).supports = mat3x3<f32>();
        }
        let gain = drag_integrals(time);
        shift_by(trajectory, (*trajectory).body.velocity * time + acceleration.xyz * gain.y, time);
        (*trajectory).body.velocity += acceleration.xyz * gain.x;
        left -= time;
        // Only a mask, a mesh or the terrain can be entered unseen, so they are tested once more.
        if select(left == 0.0, was_done, MASK || MESHES || TERRAIN) {
            break;
        }
    }
    return is_free;
}
