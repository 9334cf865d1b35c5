// An octave's draws at any time, which a kernel gets from the host: see `src/noise/evolution.rs`.

struct Evolution {
    rate: Scale, // draws a second
    rng: u32,
    count: u32,  // draws in a loop, or 0
    mean: f32,
    swing: f32,
}

// In seconds.
alias Moment = Fixed;

fn multipliers(rng: u32, index: u32, potential: u32) -> vec3<u32> {
    let draw = random_with(random_with(rng, index), potential);
    return vec3(random_with(draw, 0u), random_with(draw, 1u), random_with(draw, 2u)) | vec3(1u);
}

fn draws_at(moment: Moment, octave: u32, potential: u32) -> Draws {
    let evolution = evolutions[octave];
    let count = evolution.count;
    let draws = fixed_scale(moment, evolution.rate);
    var indices = draws.whole.x - vec3(0u, 1u, 2u);
    if count > 0u {
        // Before time zero, count back from the loop's end.
        let newest = select(draws.whole.x % count, count - 1u - ~draws.whole.x % count, fixed_is_negative(draws).x);
        indices = (newest + count - vec3(0u, 1u, 2u)) % count;
    }
    let phase = draws.fraction.x / 3u;
    let cosines = vec3(wave_sin_cos(phase).y, wave_sin_cos(phase + 0x55555555u).y, wave_sin_cos(phase + 0xaaaaaaaau).y);
    let weights = evolution.mean - evolution.swing * cosines;
    let rng = evolution.rng;
    let pair = PerlinDrift(multipliers(rng, indices.x, potential), weights.x, multipliers(rng, indices.y, potential), weights.y);
    return Draws(pair, multipliers(rng, indices.z, potential), weights.z);
}
