// Another file supplies `SeaMoment`, `moment_at`, `ocean_jet` and `surface_at`.

struct TimedSinusoid {
    wave: Sinusoid,
    clock: WavePhase, // its x is the phase that time adds
    step: u32,        // of the weather, if it belongs to one
    is_solved: u32,   // 1 if a coast puts solved waves in its place
}

struct eddyline_Surface {
    displacement: vec3<f32>, // m, with y up
    normal: vec3<f32>,
    velocity: vec3<f32>,     // m/s
    foam: f32,               // what is being made now, from 0 to 1
}

fn sinusoid_jet(index: u32, rest: Fixed, time: Fixed) -> WaveJet {
    let sinusoid = sinusoids[index];
    let phase = wave_phase(sinusoid.wave.phase, rest.whole.xy, rest.fraction.xy) + wave_phase(sinusoid.clock, time.whole.xy, time.fraction.xy);
    if index >= FIRST_CREST {
        return wave_crest(sinusoid.wave.shape, phase);
    }
    return wave_gerstner(sinusoid.wave.shape, phase);
}

// `foam` is what there is besides whitecaps.
fn surface_of(jet: WaveJet, foam: f32) -> eddyline_Surface {
    return eddyline_Surface(jet[0], wave_normal(jet), jet[3], max(wave_foam(jet, FOAM_JACOBIAN), foam));
}

// The water that rests at `metres + position`, at `seconds + time`: for a vertex shader.
fn eddyline_ocean_far(metres: vec2<i32>, position: vec2<f32>, seconds: i32, time: f32/*, coast: texture_2d<f32>*/) -> eddyline_Surface {
    let moment = moment_at(exactly(vec3(seconds), vec3(time)));
    return surface_at(exactly(vec3(metres, 0), vec3(position, 0.0)), moment/*, coast*/);
}

fn eddyline_ocean(position: vec2<f32>, time: f32/*, coast: texture_2d<f32>*/) -> eddyline_Surface {
    return eddyline_ocean_far(vec2(0), position, 0, time/*, coast*/);
}

// The water that is straight above that point, as a query finds it. Its height is `displacement.y`.
fn eddyline_water_far(metres: vec2<i32>, position: vec2<f32>, seconds: i32, time: f32/*, coast: texture_2d<f32>*/) -> eddyline_Surface {
    let ground = exactly(vec3(metres, 0), vec3(position, 0.0));
    let moment = moment_at(exactly(vec3(seconds), vec3(time)));
    return surface_at(beside(ground, rest_under(ground, moment, MAX_STEP, CLOSE_ENOUGH/*, coast*/).xy), moment/*, coast*/);
}

fn eddyline_water(position: vec2<f32>, time: f32/*, coast: texture_2d<f32>*/) -> eddyline_Surface {
    return eddyline_water_far(vec2(0), position, 0, time/*, coast*/);
}
