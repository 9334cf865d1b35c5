// Distances to walls, and Bridson's ramp (Bridson, Hourihan and Nordenstam, 2007) merged over
// several of them without creases. Start from WALLS_NONE, add each wall's `walls_term`, and finish
// with `walls_ramp`.

const WALLS_NONE = vec4(1.0, 0.0, 0.0, 0.0);

// For a wall `gap` band widths away, whose distance has the gradient `away`.
fn walls_term(gap: f32, away: vec3<f32>) -> vec4<f32> {
    let r = clamp(gap, 1e-6, 1.0);
    let square = r * r;
    let inverse = 8.0 / (r * (15.0 + square * (3.0 * square - 10.0)));
    let fourth = (inverse * inverse) * (inverse * inverse);
    return vec4(max(fourth - 1.0, 0.0), fourth * inverse * (1.0 - square) * (1.0 - square) * (15.0 / 8.0) * away);
}

// The ramp, 0 on walls and 1 in open water, then its gradient per band width.
fn walls_ramp(sum: vec4<f32>) -> vec4<f32> {
    let ramp = inverseSqrt(sqrt(sum.x));
    return vec4(ramp, sum.yzw / sum.x * ramp);
}

// The distance to a segment, then the direction away from it. `offset` is from its start. It works
// in the segment's own frame, so that rounding along a long one cannot tilt the direction.
fn walls_segment(offset: vec2<f32>, tangent: vec2<f32>, span: f32) -> vec3<f32> {
    let normal = vec2(-tangent.y, tangent.x);
    let along = dot(offset, tangent);
    let local = vec2(along - clamp(along, 0.0, span), dot(offset, normal));
    return vec3(length(local), (local.x * tangent + local.y * normal) / max(length(local), 1e-18));
}

// The Catmull-Rom weights of four taps at `t` from the second to the third, and their derivatives.
fn walls_spline(t: f32) -> mat2x4<f32> {
    let cubic = vec4(-0.5, 1.5, -1.5, 0.5);
    let quadratic = vec4(1.0, -2.5, 2.0, -0.5);
    let linear = vec4(-0.5, 0.0, 0.5, 0.0);
    return mat2x4(((cubic * t + quadratic) * t + linear) * t + vec4(0.0, 1.0, 0.0, 0.0), (3.0 * cubic * t + 2.0 * quadratic) * t + linear);
}
