// Water waves, with exact derivatives. A phase is an integer in steps of 2^-32 turns, so it wraps
// for free and is as exact a week out, or a thousand kilometres, as at zero.
//
// The sine is a polynomial, good to 6e-7. A GPU's own may be a thousand times worse, and the player's
// sea would then differ from the server's.

// turns = (whole + high * 2^-32 + low) · position + start * 2^-32
struct WavePhase {
    whole: vec2<u32>,
    high: vec2<u32>,
    low: vec2<f32>,
    start: u32,
}

struct WaveShape {
    wavenumber: vec2<f32>, // rad/m
    horizontal_amplitude: vec2<f32>,       // m: chop * amplitude, along the direction of travel
    amplitude: f32,        // m
    omega: f32,            // rad/s
}

// Columns: a rest point's displacement in m with y up, and its derivatives by x, z and time. Layers add.
alias WaveJet = mat4x3<f32>;

// The position is `whole + fraction * 2^-32` metres, with `whole` in two's complement.
fn wave_phase(phase: WavePhase, whole: vec2<u32>, fraction: vec2<u32>) -> u32 {
    let half = vec2(16u);
    let mask = vec2(0xffffu);
    let carried = (fraction >> half) * (phase.high >> half)
        + (((fraction >> half) * (phase.high & mask)) >> half)
        + (((fraction & mask) * (phase.high >> half)) >> half);
    let rest = vec2<i32>(vec2<f32>(bitcast<vec2<i32>>(whole)) * phase.low * 0x1p32f);
    let parts = whole * phase.high + fraction * phase.whole + carried + bitcast<vec2<u32>>(rest);
    return phase.start + parts.x + parts.y;
}

// Sine and cosine of half of `phase`, which is read as signed.
fn wave_half_angle(phase: u32) -> vec2<f32> {
    let r = f32(bitcast<i32>(phase)) * 0x1p-32f;
    let square = r * r;
    var sum = vec2(0.0, 0.0019295743);
    sum = sum * square + vec2(-0.0073704309, -0.025806891);
    sum = sum * square + vec2(0.082145887, 0.23533063);
    sum = sum * square + vec2(-0.59926453, -1.3352628);
    sum = sum * square + vec2(2.5501640, 4.0587121);
    sum = sum * square + vec2(-5.1677128, -4.9348022);
    sum = sum * square + vec2(3.1415927, 1.0);
    return vec2(sum.x * r, sum.y);
}

fn wave_sin_cos(phase: u32) -> vec2<f32> {
    let half = wave_half_angle(phase);
    return vec2(2.0 * half.x * half.y, 1.0 - 2.0 * half.x * half.x);
}

fn wave_jet(shape: WaveShape, displacement: vec3<f32>, by_phase: vec3<f32>) -> WaveJet {
    return WaveJet(displacement, by_phase * shape.wavenumber.x, by_phase * shape.wavenumber.y, by_phase * -shape.omega);
}

fn wave_gerstner(shape: WaveShape, phase: u32) -> WaveJet {
    let angle = wave_sin_cos(phase);
    let size = vec3(shape.horizontal_amplitude.x, shape.amplitude, shape.horizontal_amplitude.y);
    return wave_jet(shape, size * vec3(-angle.x, angle.y, -angle.x), -size * angle.yxy);
}

// -amplitude * |sin|. Its slope turns over within 0.001 rad of a cusp, so the normal there is upright.
fn wave_crest(shape: WaveShape, phase: u32) -> WaveJet {
    let angle = wave_half_angle(phase << 1u);
    let down = vec3(0.0, -shape.amplitude, 0.0);
    return wave_jet(shape, down * abs(angle.x), down * clamp(angle.x * 1000.0, -1.0, 1.0) * angle.y);
}

// Perpendicular to the surface. Its y is the Jacobian: below 1 on a crest, and below 0 in a fold.
fn wave_across(jet: WaveJet) -> vec3<f32> {
    return cross(jet[2] + vec3(0.0, 0.0, 1.0), jet[1] + vec3(1.0, 0.0, 0.0));
}

fn wave_normal(jet: WaveJet) -> vec3<f32> {
    return normalize(wave_across(jet) + vec3(0.0, 1e-15, 0.0));
}

// 0 down to a Jacobian of `onset`, and 1 from a quarter below it.
fn wave_foam(jet: WaveJet, onset: f32) -> f32 {
    return saturate((onset - wave_across(jet).y) * 4.0);
}

// The cubic B-spline's weights of four nodes at `t` from the second to the third, and their derivatives.
fn wave_spline(t: f32) -> mat2x4<f32> {
    let u = vec2(t, 1.0 - t);
    let inner = u * u * (0.5 * u - 1.0) + 2.0 / 3.0;
    let inner_slope = u * (1.5 * u - 2.0);
    return mat2x4(
        vec4(u.y * u.y * u.y / 6.0, inner, u.x * u.x * u.x / 6.0),
        vec4(-u.y * u.y / 2.0, inner_slope.x, -inner_slope.y, u.x * u.x / 2.0),
    );
}
