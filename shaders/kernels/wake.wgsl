// The rings and the foam of wakes and splashes. `src/ocean/wake/ring.rs` has the formula.

const BAND_START = 1.0 / 3.0;
const TRAIL_CONTRAST = 1.5;

struct Ring {
    core: f32,          // m
    reach: f32,         // m
    chirp: f32,         // turns * m
    strength: f32,      // m²
    strength_rate: f32, // m²/s
    age: f32,           // s
}

struct Trail {
    span: vec2<f32>,      // m
    strengths: vec2<f32>, // at each end
    radii: vec2<f32>,     // m
}

// From a place, as the whole metres and the fractions of x and y, to `rest`.
fn offset_from(place: vec4<u32>, rest: Fixed) -> vec2<f32> {
    return fixed_to_float(fixed_sub(rest, Fixed(vec3(place.xy, 0u), vec3(place.zw, 0u)))).xy;
}

// The height at `offset` from its centre, and its derivatives by x, z and time.
fn ring_height(ring: Ring, offset: vec2<f32>) -> vec4<f32> {
    let q = 1.0 / sqrt(dot(offset, offset) + ring.core * ring.core);
    let u = ring.reach * q - BAND_START;
    if u <= 0.0 || u >= 1.0 {
        return vec4(0.0);
    }
    let bump = 4.0 * u * (1.0 - u);
    let turns = ring.chirp * q;
    let angle = wave_sin_cos(u32(fract(turns) * 0x1p31f) << 1u);
    let wave = bump * bump * angle.x;
    let by_reach = 8.0 * bump * (1.0 - 2.0 * u) * ring.reach * q * angle.x;
    let by_chirp = bump * bump * 6.2831853 * turns * angle.y;
    let gradient = -ring.strength * (wave + by_reach + by_chirp) * q * q * offset;
    let rate = ring.strength_rate * wave + ring.strength * (by_reach + 2.0 * by_chirp) / ring.age;
    return q * vec4(ring.strength * wave, gradient, rate);
}

// At `offset` from its start.
fn trail_foam(trail: Trail, offset: vec2<f32>) -> f32 {
    let along = saturate(dot(offset, trail.span) / max(dot(trail.span, trail.span), 1e-12));
    let across = (offset - along * trail.span) / mix(trail.radii.x, trail.radii.y, along);
    return mix(trail.strengths.x, trail.strengths.y, along) * saturate(TRAIL_CONTRAST * (1.0 - dot(across, across)));
}

// Water that only rises and falls.
fn upright(height: vec4<f32>) -> WaveJet {
    let up = vec3(0.0, 1.0, 0.0);
    return WaveJet(height.x * up, height.y * up, height.z * up, height.w * up);
}
