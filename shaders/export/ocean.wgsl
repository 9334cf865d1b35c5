// In seconds.
alias SeaMoment = Fixed;

struct TimedSinusoid {
    wave: Sinusoid,
    clock: WavePhase, // its x is the phase that time adds
}

struct eddyline_Surface {
    displacement: vec3<f32>, // m, with y up
    normal: vec3<f32>,
    velocity: vec3<f32>,     // m/s
    foam: f32,               // what is being made now, from 0 to 1
}

fn ocean_jet(rest: Fixed, moment: SeaMoment) -> WaveJet {
    var jet = WaveJet();
    for (var index = 0u; index != SINUSOID_COUNT; index++) {
        let sinusoid = sinusoids[index];
        let phase = wave_phase(sinusoid.wave.phase, rest.whole.xy, rest.fraction.xy) + wave_phase(sinusoid.clock, moment.whole.xy, moment.fraction.xy);
        if index >= FIRST_CREST {
            jet += wave_crest(sinusoid.wave.shape, phase);
        } else {
            jet += wave_gerstner(sinusoid.wave.shape, phase);
        }
    }
    return jet;
}

fn surface_of(jet: WaveJet) -> eddyline_Surface {
    return eddyline_Surface(jet[0], wave_normal(jet), jet[3], wave_foam(jet, FOAM_JACOBIAN));
}

// The water that rests at `metres + position`, at `seconds + time`: for a vertex shader.
fn eddyline_ocean_far(metres: vec2<i32>, position: vec2<f32>, seconds: i32, time: f32) -> eddyline_Surface {
    return surface_of(ocean_jet(exactly(vec3(metres, 0), vec3(position, 0.0)), exactly(vec3(seconds), vec3(time))));
}

fn eddyline_ocean(position: vec2<f32>, time: f32) -> eddyline_Surface {
    return eddyline_ocean_far(vec2(0), position, 0, time);
}

// The water that is straight above that point, as a query finds it. Its height is `displacement.y`.
fn eddyline_water_far(metres: vec2<i32>, position: vec2<f32>, seconds: i32, time: f32) -> eddyline_Surface {
    let ground = exactly(vec3(metres, 0), vec3(position, 0.0));
    let moment = exactly(vec3(seconds), vec3(time));
    return surface_of(ocean_jet(beside(ground, rest_under(ground, moment, MAX_STEP, CLOSE_ENOUGH).xy), moment));
}

fn eddyline_water(position: vec2<f32>, time: f32) -> eddyline_Surface {
    return eddyline_water_far(vec2(0), position, 0, time);
}
