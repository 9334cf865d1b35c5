// Cubic curves, from the first control point to the last as t goes from 0 to 1. In 2D, leave z at 0.

// The columns are the control points.
alias Bezier = mat4x3<f32>;

fn bezier_point(curve: Bezier, t: f32) -> vec3<f32> {
    let s = 1.0 - t;
    return curve * vec4(s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t);
}

// By t. Normalised, it is the tangent.
fn bezier_derivative(curve: Bezier, t: f32) -> vec3<f32> {
    let s = 1.0 - t;
    return 3.0 * (s * s * (curve[1] - curve[0]) + 2.0 * s * t * (curve[2] - curve[1]) + t * t * (curve[3] - curve[2]));
}

// The length up to t, by Gauss-Legendre quadrature: 48 derivatives.
fn bezier_length(curve: Bezier, t: f32) -> f32 {
    var sum = 0.0;
    for (var part = 0u; part < 16u; part++) {
        let at = (f32(part) + vec3(0.11270167, 0.5, 0.88729833)) * t / 16.0;
        let speeds = vec3(length(bezier_derivative(curve, at.x)), length(bezier_derivative(curve, at.y)), length(bezier_derivative(curve, at.z)));
        sum += dot(speeds, vec3(5.0, 8.0, 5.0));
    }
    return sum * t / 288.0;
}

// The t that is `along` the curve, for a constant speed. It measures the curve 20 times.
fn bezier_t_at_distance(curve: Bezier, along: f32) -> f32 {
    var t = 0.5;
    for (var stride = 0.25; stride > 4e-7; stride /= 2.0) {
        t += select(-stride, stride, bezier_length(curve, t) < along);
    }
    return t;
}

// The t of the nearest point.
fn bezier_nearest(curve: Bezier, position: vec3<f32>) -> f32 {
    var best = 0.0;
    for (var part = 1u; part <= 64u; part++) {
        let t = f32(part) / 64.0;
        best = select(best, t, distance(bezier_point(curve, t), position) < distance(bezier_point(curve, best), position));
    }
    for (var stride = 1.0 / 128.0; stride > 1e-7; stride /= 2.0) {
        best = saturate(best - stride * sign(dot(bezier_point(curve, best) - position, bezier_derivative(curve, best))));
    }
    return best;
}

fn bezier_catmull_rom_handle(behind: vec3<f32>, at: vec3<f32>, ahead: vec3<f32>) -> vec3<f32> {
    let back = sqrt(distance(at, behind));
    let onward = sqrt(distance(at, ahead));
    return at + ((at - behind) * (onward * onward) + (ahead - at) * (back * back)) / max(3.0 * back * (back + onward), 1e-18);
}

// The centripetal Catmull-Rom segment from b to c.
fn bezier_catmull_rom(a: vec3<f32>, b: vec3<f32>, c: vec3<f32>, d: vec3<f32>) -> Bezier {
    return Bezier(b, bezier_catmull_rom_handle(a, b, c), bezier_catmull_rom_handle(d, c, b), c);
}

// Sets off along `launch`, such as a `random_direction` times a reach, and lands exactly on `goal`.
fn bezier_arc(start: vec3<f32>, launch: vec3<f32>, goal: vec3<f32>) -> Bezier {
    return Bezier(start, start + launch, (start + launch + goal) / 2.0, goal);
}

// A rope of length `range`, which hangs along the unit vector `down` and is straight at its range.
fn bezier_tether(start: vec3<f32>, end: vec3<f32>, range: f32, down: vec3<f32>) -> Bezier {
    let span = min(distance(start, end), range);
    let sag = sqrt((range - span) * (range + span)) * (0.5 - 0.067 * span / max(range, 1e-18));
    let pull = (start + end) / 2.0 + 2.0 * sag * down;
    return Bezier(start, mix(start, pull, 2.0 / 3.0), mix(end, pull, 2.0 / 3.0), end);
}
