// What water looks like at a point, for an engine's own lights to shade and its blending to lay over the bed.

// Colours are in linear light.
struct eddyline_Look {
    shallow_color: vec3<f32>,
    deep_color: vec3<f32>,
    foam_color: vec3<f32>,
    clear_depth: f32,     // m: about how deep the bed still shows
    ripple_size: f32,     // m
    ripple_strength: f32, // a typical slope
    flow_cycle: f32,      // s: how long the flow carries a ripple before it fades
    foam_amount: f32,
    roughness: f32,
}

struct WaterPoint {
    ground: vec2<f32>,   // m
    velocity: vec2<f32>, // m/s
    normal: vec3<f32>,
    depth: f32,          // m
    foam: f32,
    stagger: f32,        // of the cycle, so that the water does not pulse
}

struct eddyline_Shade {
    color: vec3<f32>,
    opacity: f32,
    normal: vec3<f32>,
    roughness: f32,
}

// Along a side of their texture.
const RIPPLE_COUNT = 16.0;
const HOUR = 3600;

// The depth in a shore map's red, which is a square root so that the shallows get most of the codes.
fn shore_depth(texel: f32, full_depth: f32) -> f32 {
    let root = 2.0 * texel - 1.0;
    return root * abs(root) * full_depth;
}

// The ripples' slope and then their height, carried by the flow in two phases (Vlachos, 2010). `place` and
// `travel` are in ripples.
//
// Both phases read the same place where nothing moves, so still water is still.
fn carried_ripples(ripples: texture_2d<f32>, ripples_sampler: sampler, place: vec2<f32>, travel: vec2<f32>, cycles: f32) -> vec3<f32> {
    let ages = fract(cycles + vec2(0.0, 0.5)) - 0.5;
    let first = textureSample(ripples, ripples_sampler, (place - travel * ages.x) / RIPPLE_COUNT).rgb;
    let second = textureSample(ripples, ripples_sampler, (place - travel * ages.y) / RIPPLE_COUNT).rgb;
    let blend = abs(2.0 * ages.x);
    // A blend of two patterns is fainter, the less alike they are. This restores its variance.
    let correlation = exp(-3.0 * dot(travel, travel));
    let variance = 1.0 - 2.0 * blend * (1.0 - blend) * (1.0 - correlation);
    return (4.0 * (first + blend * (second - first)) - 2.0) * inverseSqrt(variance);
}

// The clock is `seconds + time`.
fn water_shade(look: eddyline_Look, point: WaterPoint, seconds: i32, time: f32, ripples: texture_2d<f32>, ripples_sampler: sampler) -> eddyline_Shade {
    // An hour holds whole cycles, so the clock can start again without a jump.
    let cycle = f32(HOUR) / max(round(f32(HOUR) / max(look.flow_cycle, 0.01)), 1.0);
    let cycles = (f32(seconds % HOUR) + time) / cycle + point.stagger;
    let size = max(look.ripple_size, 1e-4);
    let place = point.ground / size;
    let travel = point.velocity * cycle / size;
    let broad = carried_ripples(ripples, ripples_sampler, place, travel, cycles);
    let fine = carried_ripples(ripples, ripples_sampler, 2.7 * place + 5.0, 2.7 * travel, cycles + 0.25);

    let agitation = 0.5 + 0.5 * min(length(travel), 1.5);
    let tilt = look.ripple_strength * agitation * (broad.xy + 0.4 * fine.xy);
    let normal = normalize(point.normal - vec3(tilt.x, 0.0, tilt.y));

    // Beer and Lambert's law, down to the bed and back.
    let depth = max(point.depth, 0.0) / max(look.clear_depth, 1e-6);
    let murk = 1.0 - exp(-1.6 * depth);
    let foam = saturate(point.foam * look.foam_amount);
    // Bubbles turn it milky before it is white.
    let deepness = (1.0 - exp(-0.9 * depth)) * (1.0 - 0.7 * smoothstep(0.0, 0.7, foam));
    let body = mix(look.shallow_color, look.deep_color, deepness) * max(1.0 + look.ripple_strength * broad.z, 0.0);
    let cover = smoothstep(0.15, 1.05, foam * (1.0 + 0.45 * broad.z + 0.6 * fine.z));

    let opacity = mix(murk, 1.0, cover);
    let color = mix(body, look.foam_color, cover / max(opacity, 1e-6));
    return eddyline_Shade(color, opacity * smoothstep(0.0, 0.02, depth), normal, mix(look.roughness, 0.9, cover));
}
