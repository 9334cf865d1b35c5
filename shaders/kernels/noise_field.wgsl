// Octaves of noise: the value, then the gradient per metre. `src/noise/reference/mod.rs` has the formulas. A kernel or an
// exported shader supplies `noise`, `octaves`, `Moment` and `draws_at`.

override KIND = 0u;  // 0 Perlin, 1 cellular, 2 Perlin-Worley
override STYLE = 0u; // 0 fbm, 1 billow, 2 ridged
override EVOLVES = false;
override SHOULDER = false;
override LEVELS = false;
// They follow the noise's own.
override WARP_OCTAVES = 0u;

struct NoiseParameters {
    domain: Domain,
    weights: vec3<f32>, // of F1, F2 and the cell's value
    base: f32,
    jitter: f32,
    drift_gain: f32,
    input: vec2<f32>,   // the rate and the shift that give a share of the levels' input
    bends: vec2<f32>,   // of the bias and the gain
    range: vec2<f32>,
}

// An octave's value and gradient, after its style.
fn styled(jet: vec4<f32>) -> vec4<f32> {
    if STYLE == 0u {
        return jet;
    }
    let shape = select(-1.0, 1.0, STYLE == 1u) * perlin_billow(jet.x);
    return vec4(shape.x, shape.y * jet.yzw);
}

fn perlin_sum(point: Point, moment: Moment) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var index = 0u; index < OCTAVES; index++) {
        let octave = octaves[index];
        let cell = octave_cell(octave, point);
        var jet: vec4<f32>;
        if EVOLVES {
            jet = noise.drift_gain * drifting_perlin(cell, draws_at(moment, index, 0u));
        } else if VOLUME {
            jet = perlin_3d(cell);
        } else {
            jet = vec4(perlin_2d(cell), 0.0);
        }
        sum += octave.amplitude * styled(vec4(jet.x, octave.rate * jet.yzw));
    }
    return sum;
}

fn cellular_sum(position: Fixed, moment: Moment) -> vec4<f32> {
    var sum = vec4(noise.base, 0.0, 0.0, 0.0);
    for (var index = 0u; index < OCTAVES; index++) {
        let octave = octaves[index];
        sum += octave.amplitude * vec4(1.0, octave.rate) * cellular(octave, position, draws_at(moment, index, 0u));
    }
    return sum;
}

fn perlin_worley(perlin: vec4<f32>, worley: vec4<f32>) -> vec4<f32> {
    let depth = 1.5 * (worley.x + 1.0);
    return vec4(1.0 - depth * (1.0 - perlin.x), depth * perlin.yzw - 1.5 * (1.0 - perlin.x) * worley.yzw);
}

// A column for each component of the displacement: its value in m, then its gradient.
fn warp(point: Point, moment: Moment) -> mat3x4<f32> {
    var components = mat3x4<f32>();
    for (var index = OCTAVES; index < OCTAVES + WARP_OCTAVES; index++) {
        let octave = octaves[index];
        let cell = octave_cell(octave, point);
        let scales = octave.amplitude * vec4(1.0, octave.rate);
        components[0] += scales * drifting_perlin(cell, draws_at(moment, index, 0u));
        components[1] += scales * drifting_perlin(cell, draws_at(moment, index, 1u));
        if VOLUME {
            components[2] += scales * drifting_perlin(cell, draws_at(moment, index, 2u));
        }
    }
    return components;
}

// This and the next two give a value and its derivative.
fn shoulder(sum: f32) -> vec2<f32> {
    let size = min(abs(sum), 1.2);
    let past = max(size - 0.8, 0.0);
    return vec2(sign(sum) * min(size - 1.25 * past * past, 1.0), 1.0 - 2.5 * past);
}

fn bias(bend: f32, share: f32) -> vec2<f32> {
    let divisor = bend * (1.0 - share) + 1.0;
    return vec2(share / divisor, (bend + 1.0) / (divisor * divisor));
}

fn levels(value: f32) -> vec2<f32> {
    let share = noise.input.x * value + noise.input.y;
    let rate = select(0.0, noise.input.x, 0.0 < share && share < 1.0);
    let biased = bias(noise.bends.x, saturate(share));
    let mirrored = bias(noise.bends.y, 2.0 * min(biased.x, 1.0 - biased.x));
    let gained = select(1.0 - 0.5 * mirrored.x, 0.5 * mirrored.x, biased.x < 0.5);
    let span = noise.range.y - noise.range.x;
    return vec2(min(noise.range.x + span * gained, noise.range.y), span * mirrored.y * biased.y * rate);
}

fn toned(sum: vec4<f32>) -> vec4<f32> {
    var jet = sum;
    if SHOULDER {
        let bent = shoulder(jet.x);
        jet = vec4(bent.x, bent.y * jet.yzw);
    }
    if LEVELS {
        let bent = levels(jet.x);
        jet = vec4(bent.x, bent.y * jet.yzw);
    }
    return jet;
}

fn unwarped_sum(point: Point, moment: Moment) -> vec4<f32> {
    if KIND == 0u {
        return perlin_sum(point, moment);
    }
    let worley = cellular_sum(point.position, moment);
    if KIND == 1u {
        return worley;
    }
    return perlin_worley(perlin_sum(point, moment), worley);
}

// Before it is toned.
fn noise_sum(point: Point, moment: Moment) -> vec4<f32> {
    if WARP_OCTAVES == 0u {
        return unwarped_sum(point, moment);
    }
    let components = warp(point, moment);
    let displacement = vec3(components[0].x, components[1].x, components[2].x);
    let position = placed(noise.domain, fixed_add(point.position, fixed_from_float(displacement)));
    let jet = unwarped_sum(Point(position, vec3(0.0)), moment);
    return vec4(jet.x, jet.yzw + (components * jet.yzw).yzw);
}

fn noise_at(world: Fixed, moment: Moment) -> vec4<f32> {
    return toned(noise_sum(Point(placed(noise.domain, world), vec3(0.0)), moment));
}
