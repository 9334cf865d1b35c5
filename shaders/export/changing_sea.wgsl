// A sea with weather, wakes or a coast. Other files supply `swell_at` and `wakes_at`.

const EVERY_STEP = 0xffffffffu;

// Each time here is in whole seconds and their fraction.
struct WeatherStep {
    start: vec2<u32>,
    duration: f32, // s until the next step; 0 if it holds
}

struct SeaMoment {
    time: Fixed,       // s, within the loop
    steps: vec2<u32>,  // of the weather
    shares: vec2<f32>, // of each
}

fn seconds_since(then: vec2<u32>, time: Fixed) -> f32 {
    return fixed_to_float(fixed_sub(time, Fixed(vec3(then.x), vec3(then.y)))).x;
}

fn moment_at(given: Fixed) -> SeaMoment {
    var time = given;
    if LOOPS != 0u {
        time = domain_wrap(lap, given);
    }
    var latest = 0u;
    for (var index = 1u; index < STEP_COUNT; index++) {
        latest = select(latest, index, seconds_since(weather[index].start, time) >= 0.0);
    }
    let current = weather[latest];
    var share = 0.0;
    if current.duration > 0.0 {
        share = smoothstep(0.0, 1.0, seconds_since(current.start, time) / current.duration);
    }
    return SeaMoment(time, vec2(latest, (latest + 1u) % STEP_COUNT), vec2(1.0 - share, share));
}

// Those of the open sea that a coast solves, or all the others.
fn layers_jet(rest: Fixed, moment: SeaMoment, is_solved: u32) -> WaveJet {
    var jet = WaveJet();
    for (var index = 0u; index != SINUSOID_COUNT; index++) {
        let own = sinusoids[index].step;
        let share = select(dot(vec2<f32>(moment.steps == vec2(own)), moment.shares), 1.0, own == EVERY_STEP);
        if share > 0.0 && sinusoids[index].is_solved == is_solved {
            jet += sinusoid_jet(index, rest, moment.time) * sqrt(share);
        }
    }
    return jet;
}

fn ocean_jet(rest: Fixed, moment: SeaMoment/*, coast: texture_2d<f32>*/) -> WaveJet {
    return swell_at(rest, moment/*, coast*/).jet;
}

fn surface_at(rest: Fixed, moment: SeaMoment/*, coast: texture_2d<f32>*/) -> eddyline_Surface {
    let swell = swell_at(rest, moment/*, coast*/);
    let wakes = wakes_at(rest, moment.time);
    let surface = limited(SeaSurface(swell.jet + covered(wakes.jet, swell.cover, WETNESS), wakes.foam), swell.cover);
    return surface_of(surface.jet, surface.foam);
}
