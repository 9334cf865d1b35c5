// Particles in a baked field, for an engine that has no compute shaders. The constants in capitals are the recipe's.
//
// `births` has two texels to a row: its place and its time, then its velocity and its emitter. `field` has the
// velocity, then the distance to an obstacle. `floor_map` has a height, then what is there: ground, water to
// float on, or water that ends a particle.

struct eddyline_Particle {
    position: vec3<f32>, // m
    age: f32,            // s; negative until its first birth
    velocity: vec3<f32>, // m/s
    lives: f32,          // births still to come
    state: f32,
}

struct eddyline_Sprite {
    position: vec3<f32>,
    size: f32,
    color: vec4<f32>, // in linear light, then the opacity
    afloat: f32,      // 1 if the waves are still to be added to its position
}

struct Emitter {
    first_color: vec4<f32>, // sRGB, then the opacity
    last_color: vec4<f32>,
    sizes: vec2<f32>,       // m
    easings: vec2<u32>,     // of the size, and of the colour
    lifetime: f32,          // s
    end: f32,               // s: when its births stop
}

const HIDDEN = 0.0;
const FREE = 1.0;
const AFLOAT = 2.0;

fn birth_texel(births: texture_2d<f32>, row: i32, part: i32) -> vec4<f32> {
    let index = 2 * row + part;
    return textureLoad(births, vec2(index % BIRTHS_WIDTH, index / BIRTHS_WIDTH), 0);
}

fn emitter_of(births: texture_2d<f32>, row: i32) -> Emitter {
    return emitters[i32(birth_texel(births, row, 1).w)];
}

// From 0 to 1 across the grid.
fn field_share(position: vec3<f32>) -> vec3<f32> {
    let share = (position - CORNER) / EXTENT;
    return select(share, fract(share), IS_TILED);
}

fn field_at(field: texture_3d<f32>, field_sampler: sampler, position: vec3<f32>) -> vec4<f32> {
    return textureSampleLevel(field, field_sampler, field_share(position), 0.0);
}

// The way out of the nearest obstacle.
fn obstacle_normal(field: texture_3d<f32>, field_sampler: sampler, position: vec3<f32>) -> vec3<f32> {
    var slope = vec3(0.0);
    for (var axis = 0; axis < 3; axis++) {
        let offset = 0.5 * CELL * vec3<f32>(vec3(axis) == vec3(0, 1, 2));
        slope[axis] = field_at(field, field_sampler, position + offset).w - field_at(field, field_sampler, position - offset).w;
    }
    return slope / CELL / max(length(slope / CELL), 1e-9);
}

// The height, its slope, and what is there. Few devices filter 32-bit floats, so this does.
fn floor_at(floor_map: texture_2d<f32>, position: vec3<f32>) -> vec4<f32> {
    let place = clamp(field_share(position).xz * FLOOR_SIZE - 0.5, vec2(0.0), FLOOR_SIZE - 1.001);
    let first = vec2<i32>(place);
    let share = fract(place);
    let near = vec2(textureLoad(floor_map, first, 0).r, textureLoad(floor_map, first + vec2(1, 0), 0).r);
    let far = vec2(textureLoad(floor_map, first + vec2(0, 1), 0).r, textureLoad(floor_map, first + vec2(1, 1), 0).r);
    let middle = near + share.y * (far - near);
    let slope = vec2(middle.y - middle.x, mix(far.x - near.x, far.y - near.y, share.x)) * FLOOR_SIZE / EXTENT.xz;
    return vec4(middle.x + share.x * (middle.y - middle.x), slope, textureLoad(floor_map, vec2<i32>(place + 0.5), 0).g);
}

// The velocity after an impact, with Coulomb's friction.
fn rebound(velocity: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let inward = max(-dot(velocity, normal), 0.0);
    let along = velocity + inward * normal;
    let kept = max(1.0 - FRICTION * (1.0 + BOUNCE) * inward / max(length(along), 1e-9), 0.0);
    return along * kept + BOUNCE * inward * normal;
}

fn moved(before: eddyline_Particle, dt: f32, field: texture_3d<f32>, field_sampler: sampler) -> eddyline_Particle {
    var particle = before;
    let is_tracer = !IS_INERTIAL || (before.state == AFLOAT && !IS_FLAT);
    let heading = select(before.velocity, field_at(field, field_sampler, before.position).xyz, is_tracer);
    let flow = field_at(field, field_sampler, before.position + 0.5 * dt * heading).xyz;
    if is_tracer {
        particle.velocity = select(vec3(0.0), flow, DRIFTS);
        particle.position += dt * particle.velocity;
        return particle;
    }
    // Under linear drag, an acceleration fades as exp(-drag * time).
    let exponent = DRAG * dt;
    let duration = dt * select((1.0 - exp(-exponent)) / max(exponent, 1e-3), 1.0, exponent < 1e-3);
    let velocity = before.velocity + duration * (GRAVITY + DRAG * (flow - before.velocity));
    particle.velocity = velocity * min(1.0, MAX_SPEED / max(length(velocity), 1e-9));
    particle.position += 0.5 * dt * (before.velocity + particle.velocity);
    return particle;
}

// After it has met the obstacles, the grid's edge and the floor.
fn confined(before: eddyline_Particle, field: texture_3d<f32>, field_sampler: sampler, floor_map: texture_2d<f32>) -> eddyline_Particle {
    var particle = before;
    let gap = field_at(field, field_sampler, particle.position).w;
    if gap < 0.0 {
        let normal = obstacle_normal(field, field_sampler, particle.position);
        particle.position -= gap * normal;
        particle.velocity = rebound(particle.velocity, normal);
    }

    let share = (particle.position - CORNER) / EXTENT;
    let is_outside = BOUNDED_AXES * vec3<f32>(share != saturate(share)) > vec3(0.0);
    if CLAMPS {
        particle.position = select(particle.position, CORNER + EXTENT * saturate(share), is_outside);
        particle.velocity = select(particle.velocity, vec3(0.0), is_outside);
    } else if WRAPS {
        particle.position = select(particle.position, CORNER + EXTENT * fract(share), is_outside);
    } else if any(is_outside) {
        particle.state = HIDDEN;
        return particle;
    }

    let below = floor_at(floor_map, particle.position);
    if IS_FLAT || particle.state == AFLOAT {
        particle.position.y = below.x;
        particle.state = AFLOAT;
    } else if particle.position.y < below.x {
        particle.position.y = below.x;
        particle.velocity = rebound(particle.velocity, normalize(vec3(-below.y, 1.0, -below.z)));
        particle.state = select(select(FREE, AFLOAT, below.w > 0.5), HIDDEN, below.w > 1.5);
    }
    return particle;
}

// A row at time zero.
fn eddyline_particle_start(row: i32, births: texture_2d<f32>) -> eddyline_Particle {
    let birth = birth_texel(births, row, 0);
    let emitter = emitter_of(births, row);
    let lives = max(ceil((emitter.end - birth.w) / emitter.lifetime), 1.0);
    return eddyline_Particle(birth.xyz, -birth.w - 1e-6, vec3(0.0), lives, HIDDEN);
}

// The same row, `dt` seconds later.
fn eddyline_particle_step(before: eddyline_Particle, row: i32, dt: f32, births: texture_2d<f32>, field: texture_3d<f32>, field_sampler: sampler, floor_map: texture_2d<f32>) -> eddyline_Particle {
    var particle = before;
    var lived = dt;
    particle.age += dt;
    let lifetime = emitter_of(births, row).lifetime;
    if particle.age >= lifetime || (before.age < 0.0 && particle.age >= 0.0) {
        particle.age = particle.age % lifetime;
        particle.position = birth_texel(births, row, 0).xyz;
        particle.velocity = birth_texel(births, row, 1).xyz;
        particle.state = select(HIDDEN, FREE, particle.lives > 0.5);
        particle.lives -= 1.0;
        lived = particle.age;
    }
    if particle.state == HIDDEN {
        return particle;
    }
    return confined(moved(particle, lived, field, field_sampler), field, field_sampler, floor_map);
}

fn eddyline_particle_sprite(particle: eddyline_Particle, row: i32, births: texture_2d<f32>) -> eddyline_Sprite {
    let emitter = emitter_of(births, row);
    let share = particle.age / emitter.lifetime;
    let size = max(mix(emitter.sizes.x, emitter.sizes.y, ease(emitter.easings.x, share).x), 0.0) * f32(particle.state != HIDDEN);
    let color = saturate(mix(emitter.first_color, emitter.last_color, ease(emitter.easings.y, share).x));
    let afloat = f32(particle.state == AFLOAT);
    let lifted = particle.position + vec3(0.0, 0.4 * size * afloat, 0.0);
    return eddyline_Sprite(lifted, size, vec4(pow(color.rgb, vec3(2.2)), color.a), afloat);
}
