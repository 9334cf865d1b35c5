// Curl noise's gradients at any time, which a kernel gets from the host: see `src/flow/turbulence.rs`.

struct Renewal {
    rate: Scale, // a second
    rng: u32,
}

// In seconds.
alias Moment = Fixed;

fn multipliers(rng: u32, renewal: u32, potential: u32) -> vec3<u32> {
    let draw = random_with(random_with(rng, renewal), potential);
    return vec3(random_with(draw, 0u), random_with(draw, 1u), random_with(draw, 2u)) | vec3(1u);
}

fn drift_at(moment: Moment, octave: u32, potential: u32) -> PerlinDrift {
    let renewal = renewals[octave];
    let count = fixed_scale(moment, renewal.rate);
    let weights = wave_half_angle(count.fraction.x >> 1u);
    return PerlinDrift(multipliers(renewal.rng, count.whole.x, potential), weights.y, multipliers(renewal.rng, count.whole.x + 1u, potential), weights.x);
}
