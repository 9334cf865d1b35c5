// A 2D flow as moving water around its land. `values` is the velocity, `extras` the shore distance, the
// foam, the phase and the depth, and `numbers` the full scale, how much to dim the water, and 1 if there is terrain. Its
// height, from 0 to 1, and its normal then follow in `extras`.

const RIPPLE_SIDE = 256u;

fn velocity_at(uv: vec2<f32>) -> vec2<f32> {
    let around = taps(uv);
    return vec2(value_at(around, 0u), value_at(around, 1u)) / layer.numbers.x;
}

// Tiling noise: the value, then its gradient.
fn ripple_at(uv: vec2<f32>) -> vec3<f32> {
    let place = (uv - floor(uv)) * f32(RIPPLE_SIDE);
    var sum = vec3(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let cell = vec2<u32>(place) + vec2(corner & 1u, corner >> 1u);
        let weights = 1.0 - abs(place - vec2<f32>(cell));
        let at = 3u * (cell.y % RIPPLE_SIDE * RIPPLE_SIDE + cell.x % RIPPLE_SIDE);
        sum += weights.x * weights.y * vec3(ripples[at] - 0.5, ripples[at + 1u], ripples[at + 2u]);
    }
    return sum;
}

fn moving_water(place: vec2<f32>, velocity: vec2<f32>, foam: f32, stagger: f32) -> vec3<f32> {
    let tile = max(view.extent.x, view.extent.y) / 2.0;
    let phases = flow_map_phases(place / tile, 0.08 * velocity, view.time, 1.6, stagger);
    // Dividing keeps the contrast steady through the cross-fade.
    let ripple = mix(ripple_at(phases.first), ripple_at(phases.second), phases.blend) / length(vec2(phases.blend, 1.0 - phases.blend));
    let body = mix(vec3(0.05, 0.25, 0.40), vec3(0.10, 0.45, 0.56), sqrt(min(length(velocity), 1.0)));
    let lit = body * (1.0 + 0.35 * ripple.x + dot(ripple.yz, vec2(0.5, 0.7))) + 0.22 * smoothstep(0.2, 0.5, ripple.x);
    return mix(lit, vec3(0.96), 0.85 * smoothstep(0.08, 0.7, foam * (1.0 + 1.5 * ripple.x)));
}

// Line-integral convolution, under a window that slides downstream.
fn streamlines(uv: vec2<f32>, speed: f32, metres_a_pixel: f32) -> vec3<f32> {
    let grain = exp2(ceil(log2(1.2 * metres_a_pixel))) / view.extent;
    var sum = 0.0;
    for (var way = -1.0; way < 2.0; way += 2.0) {
        var at = uv;
        for (var along = 0.0; along < 1.0; along += 1.0 / 14.0) {
            let cell = bitcast<vec2<u32>>(vec2<i32>(floor(at / grain)));
            let pulse = abs(2.0 * fract(way * along / 2.0 + view.time) - 1.0);
            sum += (random_unit(random_with(random_with(1u, cell.x), cell.y)) - 0.5) * (1.0 - along) * (0.4 + pulse);
            let velocity = velocity_at(at);
            at += way * grain * velocity / max(length(velocity), 1e-9);
        }
    }
    let shade = sqrt(min(speed, 1.0));
    let color = mix(mix(vec3(0.04, 0.10, 0.24), vec3(0.10, 0.52, 0.66), saturate(1.6 * shade)), vec3(0.98, 0.95, 0.70), smoothstep(0.6, 1.0, shade));
    return color * (1.0 + 0.45 * clamp(sum, -1.0, 1.0) * smoothstep(0.0, 0.03, speed));
}

@fragment
fn water(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    let direction = ray(pixel.xy);
    let depth = view.eye.y / max(-direction.y, 1e-9);
    let place = view.eye.xz + depth * direction.xz;
    let uv = place / view.extent + 0.5;
    if depth < 0.0 || any(abs(uv - 0.5) > vec2(0.5)) {
        return vec4(0.6 * NIGHT, 1.0);
    }
    let around = taps(uv);
    let shore = mat4x4(extras[around.at.x], extras[around.at.y], extras[around.at.z], extras[around.at.w]) * around.weights;
    let velocity = velocity_at(uv);
    let metres_a_pixel = depth / view.focal;
    var color: vec3<f32>;
    if view.lines > 0.0 && layer.numbers.y == 0.0 {
        color = streamlines(uv, length(velocity), metres_a_pixel);
    } else {
        color = mix(moving_water(place, velocity, shore.y, shore.z), NIGHT, layer.numbers.y);
    }
    var land = mix(vec3(0.86, 0.80, 0.63), vec3(0.62, 0.66, 0.47), smoothstep(0.0, 0.005, -shore.x / max(view.extent.x, view.extent.y)));
    if layer.numbers.z > 0.0 {
        let at = around.at + layer.size.x * layer.size.y;
        let relief = mat4x4(extras[at.x], extras[at.y], extras[at.z], extras[at.w]) * around.weights;
        let light = ground_light(relief.yzw);
        let bed = ground_color(relief.x, relief.yzw);
        land = mix(light * land, bed, smoothstep(0.0, 4.0, -shore.x / metres_a_pixel));
        color = mix(color * (0.35 + 0.65 * light), bed, 0.14);
    }
    color = overlaid(color, shore.w, length(velocity) * layer.numbers.x);
    return vec4(mix(land, color, smoothstep(-0.7, 0.7, shore.x / metres_a_pixel)), 1.0);
}
