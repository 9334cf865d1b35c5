// The ground under particles, and a river's surface: height maps in the scenery, read bilinearly. See `src/terrain/`.

override TERRAIN = false;
override RIVER = false;

struct Terrain {
    domain: Domain,  // the ground that it covers, on the particles' axes
    map: Map,        // its size is along the ground's two axes, and so is its rate
    start: u32,      // in the scenery
    is_tiled: u32,
    wraps: u32,      // 1 if the first sample follows the last
    top: f32,        // m: its highest point
    cone_ratio: f32, // no ground is nearer to a point than this share of its height above the ground
    cell: f32,       // m: the shorter side
}

fn terrain_sample(terrain: Terrain, cell: vec2<i32>) -> f32 {
    let last = vec2<i32>(terrain.map.size.xy) - 1;
    var inside = min(max(cell, vec2(0)), last);
    if terrain.wraps != 0u {
        inside = select(select(cell, last, cell < vec2(0)), vec2(0), cell > last);
    }
    return bitcast<f32>(scenery_word(terrain.start + u32(inside.y) * terrain.map.size.x + u32(inside.x)));
}

// How far above a height map `position` is in m, then the map's unit normal.
fn surface_under(terrain: Terrain, position: Fixed) -> vec4<f32> {
    var image = position;
    if terrain.is_tiled != 0u {
        image = domain_wrap(terrain.domain, position);
    }
    let texel = texel_at(terrain.map, image);
    let cell = select(texel.cell.xy, texel.cell.xz, VOLUME);
    let t = select(texel.fraction.xy, texel.fraction.xz, VOLUME);
    // All is measured from one sample, to keep its digits.
    let base = terrain_sample(terrain, cell);
    let rises = vec2(terrain_sample(terrain, cell + vec2(1, 0)), terrain_sample(terrain, cell + vec2(0, 1))) - base;
    let twist = terrain_sample(terrain, cell + 1) - base - rises.x - rises.y;
    let slope = rises + twist * t.yx;
    let from_base = dot(fixed_to_float(fixed_sub(position, fixed_from_float(vec3(base)))), upward());
    let tilt = -slope * terrain.map.rate;
    return vec4(from_base - slope.x * t.x - rises.y * t.y, normalize(select(vec3(tilt, 1.0), vec3(tilt.x, 1.0, tilt.y), VOLUME)));
}

fn terrain_under(position: Fixed) -> vec4<f32> {
    return surface_under(physics.terrain, position);
}

// Moves a place that is under the terrain straight up onto it.
fn lifted(position: Fixed) -> Fixed {
    if !TERRAIN {
        return position;
    }
    // Twice, since a long way is not exact in `f32`.
    var place = position;
    let above = terrain_under(place).x;
    if above < 0.0 {
        place = moved(place, -above * upward());
        place = moved(place, (physics.skin - terrain_under(place).x) * upward());
    }
    return place;
}

// A time within which a particle cannot pass through the terrain unseen.
fn time_over_terrain(body: Body, acceleration: vec3<f32>, left: f32) -> f32 {
    let level = 1.0 - upward();
    let over_top = dot(fixed_to_float(body.position), upward()) - physics.terrain.top;
    let clearance = max(terrain_under(body.position).x * physics.terrain.cone_ratio, over_top);
    let speed = length(body.velocity) + length(acceleration) * left;
    let ground_speed = length(body.velocity * level) + length(acceleration * level) * left;
    return max(clearance / max(speed, 1e-18), 0.5 * physics.terrain.cell / max(ground_speed, 1e-18));
}
