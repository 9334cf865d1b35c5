// Curl noise's gradients at any time, which a kernel gets from the host: see `src/flow/turbulence.rs`.

// An octave that does not loop has a rate of renewals.
fn drift_at(moment: Moment, octave: u32, potential: u32) -> PerlinDrift {
    let evolution = evolutions[octave];
    if LOOPS && evolution.count > 0u {
        return draws_at(moment, octave, potential).pair;
    }
    let count = fixed_scale(moment, evolution.rate);
    let weights = wave_half_angle(count.fraction.x >> 1u);
    return PerlinDrift(multipliers(evolution.rng, count.whole.x, potential), weights.y, multipliers(evolution.rng, count.whole.x + 1u, potential), weights.x);
}

fn third_drift_at(moment: Moment, octave: u32, potential: u32) -> PerlinDrift {
    let draws = draws_at(moment, octave, potential);
    return PerlinDrift(draws.third, select(0.0, draws.third_weight, evolutions[octave].count > 0u), vec3(0u), 0.0);
}
