// Particles as discs or streaks, straight from their buffer, and the solids and the floor around them.

struct Sprite {
    @builtin(position) pixel: vec4<f32>,
    @location(0) color: vec4<f32>,
    @location(1) @interpolate(linear) corner: vec4<f32>, // pixels along and across, then the length and the radius
}

// `numbers` is 1 for particles on the ground, then how many seconds a trail is long, then how much to thin small ones.
@vertex
fn sprite_corner(@builtin(vertex_index) index: u32, @location(0) body: vec4<f32>, @location(1) motion: vec4<f32>, @location(2) color: vec4<f32>) -> Sprite {
    let is_flat = layer.numbers.x > 0.0;
    let place = select(body.xyz, body.xzy, is_flat);
    let head = project(place);
    let tail = project(place - select(motion.xyz, motion.xzy, is_flat) * layer.numbers.y * view.lines);
    if motion.w == 0.0 || min(head.w, tail.w) < view.near {
        return Sprite(vec4(2.0, 2.0, 2.0, 1.0), vec4(0.0), vec4(0.0));
    }
    let trail = (tail.xy / tail.w - head.xy / head.w) * view.screen / 2.0;
    let along = select(vec2(1.0, 0.0), trail / max(length(trail), 1e-6), length(trail) > 1e-3);
    let size = body.w * view.focal / head.w / 2.0;
    let radius = max(size, 0.8);
    let side = vec2<f32>((vec2(0x2cu, 0x32u) >> vec2(index)) & vec2(1u));
    let corner = (2.0 * side - 1.0) * (radius + 0.5) + vec2(side.x * length(trail), 0.0);
    let offset = (corner.x * along + corner.y * vec2(-along.y, along.x)) * 2.0 / view.screen;
    let tint = select(color, vec4(0.55, 0.85, 1.0, 1.0), all(color == vec4(1.0)));
    // A little toward the eye, so that what lies on a surface is not cut by it.
    let depth = 1.004 * head.z;
    return Sprite(vec4(head.xy + offset * head.w, depth, head.w), tint * vec4(1.0, 1.0, 1.0, select(1.0, layer.numbers.z, size < 0.8)), vec4(corner, length(trail), radius));
}

@fragment
fn sprite(it: Sprite) -> @location(0) vec4<f32> {
    let behind = clamp(it.corner.x, 0.0, it.corner.z);
    let gap = length(it.corner.xy - vec2(behind, 0.0));
    let cover = 1.0 - smoothstep((it.corner.w - 0.5) * it.color.a, it.corner.w + 0.5, gap);
    return vec4(it.color.rgb, it.color.a * cover * (1.0 - behind / (it.corner.z + 1.0)));
}

// `extras` is each solid's centre and radius, and then its half-sides.
fn nearest_solid(place: vec3<f32>) -> vec4<f32> {
    var nearest = vec4(1e30, 0.0, 1.0, 0.0);
    for (var index = 0u; index < layer.size.x; index++) {
        let gap = shape_distance(Shape(extras[2u * index].xyz, extras[2u * index].w, extras[2u * index + 1u].xyz), place);
        nearest = select(nearest, gap, gap.x < nearest.x);
    }
    return nearest;
}

// `numbers` is 1 if there is a floor, then its height, then the scene's size, then 1 to leave the sky alone.
@fragment
fn stage(@builtin(position) pixel: vec4<f32>) -> Pixel {
    let direction = ray(pixel.xy);
    let span = layer.numbers.z;
    let has_floor = layer.numbers.x > 0.0 && direction.y < -1e-6 && view.eye.y > layer.numbers.y;
    let to_floor = select(1e3 * span, (view.eye.y - layer.numbers.y) / max(-direction.y, 1e-6), has_floor);
    var depth = 0.0;
    for (var stride = 0u; stride < 64u && depth < to_floor; stride++) {
        let gap = nearest_solid(view.eye + depth * direction);
        if gap.x < 3e-4 * span {
            let light = 0.5 + 0.5 * dot(gap.yzw, vec3(-0.48, 0.76, 0.44));
            return Pixel(vec4(vec3(0.62, 0.60, 0.53) * (0.32 + 0.5 * light * light), 1.0), view.near / max(depth, view.near));
        }
        depth += gap.x / length(direction);
    }
    let night = NIGHT * (1.25 + 1.5 * normalize(direction).y);
    if !has_floor {
        return Pixel(vec4(night, 1.0 - layer.numbers.w), 0.0);
    }
    let place = view.eye + to_floor * direction;
    let tiles = floor(place.xz / exp2(round(log2(span / 16.0))));
    let shade = (1.0 + 0.24 * fract((tiles.x + tiles.y) / 2.0)) * (0.55 + 0.45 * smoothstep(0.0, 0.06, nearest_solid(place).x / span));
    return Pixel(vec4(mix(vec3(0.10, 0.14, 0.21) * shade, night, smoothstep(1.0, 4.0, length(place.xz) / span)), 1.0), 0.98 * view.near / to_floor);
}
