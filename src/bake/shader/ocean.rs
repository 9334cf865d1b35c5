//! An ocean as shader functions: the host's side of `shaders/export/ocean.wgsl` and the files that supply
//! its waves.

use glam::DVec3;

use super::source::{MAX_LIST_LEN, Source};
use crate::gpu::{Domain, shader, shader_struct, split_rate};
use crate::ocean::forecast::Transition;
use crate::ocean::gpu::{Sinusoid, WavePhase};
use crate::ocean::wake::gpu::place;
use crate::ocean::waves::Wave;
use crate::{Ocean, Result, check, wgsl};

pub(super) const FFT: &str = "its spectrum is an FFT. Bake it with `eddyline ocean --map`, or draw waves \
                              from it with ocean.spectrum.waves = 48";
/// The step of a wave that all weathers have.
const EVERY_STEP: u32 = u32::MAX;

shader_struct!(TimedSinusoid {
    wave: Sinusoid,
    clock: WavePhase,
    step: u32,
    is_solved: u32
});
shader_struct!(WeatherStep {
    start: [u32; 2],
    duration: f32,
    _pad: u32
});
/// The source, or why it needs a texture.
pub(super) fn of_ocean(ocean: &Ocean) -> Result<Result<Source, String>> {
    if ocean.has_cascades() {
        return Ok(Err(FFT.to_owned()));
    }
    let is_plain = ocean.coast().is_none() && ocean.wakes().is_empty() && ocean.steps().len() == 1;
    let shore = match ocean.coast() {
        Some(_) => shader!("export/coast"),
        None => shader!("export/no_coast"),
    };
    let waves = if is_plain {
        vec![shader!("export/steady_sea").source]
    } else {
        let changing = shader!(
            "kernels/coast",
            "kernels/wake",
            "export/changing_sea",
            "export/wake"
        );
        vec![changing.source, shore.source]
    };
    let own = shader!("kernels/ocean_search", "export/place", "export/ocean").source;
    let mut source = Source::new(
        &[&[wgsl::FIXED, wgsl::WAVES, own], &waves[..]].concat(),
        &[],
    );
    source.optional_arguments(ocean.coast().is_some());
    add_sinusoids(&mut source, ocean)?;
    let search = ocean.search();
    for (name, value) in [
        ("FOAM_JACOBIAN", ocean.foam().jacobian),
        ("MAX_STEP", search.longest_step),
        ("CLOSE_ENOUGH", search.close_enough),
    ] {
        source.value(name, "f32", &(value as f32));
    }
    if !is_plain {
        add_times(&mut source, ocean);
        super::wake::add_tables(&mut source, ocean)?;
    }
    if let Some(coast) = ocean.coast() {
        super::coast::add_tables(&mut source, ocean, coast)?;
    }
    Ok(Ok(source))
}

/// The phase that time adds to a wave of this many turns a second.
pub(super) fn clock(frequency: f64) -> WavePhase {
    let (whole, high, low) = split_rate(-frequency);
    WavePhase {
        whole: [whole, 0],
        high: [high, 0],
        low: [low, 0.0],
        ..Default::default()
    }
}

/// The whole seconds, and their fraction.
pub(super) fn instant(time: f64) -> [u32; 2] {
    let [whole, _, fraction, _] = place(glam::DVec2::splat(time));
    [whole, fraction]
}

fn add_sinusoids(source: &mut Source, ocean: &Ocean) -> Result<()> {
    let timed = |wave: Wave, step: u32| TimedSinusoid {
        wave: Sinusoid::new(&wave.at(0.0)),
        clock: clock(wave.frequency),
        step,
        is_solved: wave.is_solved.into(),
    };
    let mut sinusoids: Vec<_> = ocean
        .gerstner_layers()
        .map(|wave| timed(wave, EVERY_STEP))
        .collect();
    for step in 0..ocean.steps().len() {
        let drawn = ocean.spectrum_waves(Transition::holding(step));
        sinusoids.extend(drawn.map(|wave| timed(wave, step as u32)));
    }
    source.value("FIRST_CREST", "u32", &(sinusoids.len() as u32));
    sinusoids.extend(ocean.crest_layers().map(|wave| timed(wave, EVERY_STEP)));
    source.value("SINUSOID_COUNT", "u32", &(sinusoids.len() as u32));
    source.list("sinusoids", "TimedSinusoid", &sinusoids);
    check_length(sinusoids.len(), ["ocean", "waves"])
}

/// The loop, and the steps of the weather.
fn add_times(source: &mut Source, ocean: &Ocean) {
    let period = ocean.layers().loop_period;
    source.value("LOOPS", "u32", &u32::from(period.is_some()));
    source.value(
        "lap",
        "Domain",
        &Domain::of_box(DVec3::ZERO, DVec3::splat(period.unwrap_or(1.0))),
    );
    let times = ocean.steps();
    let step = |(index, &start): (usize, &f64)| {
        let end = times
            .get(index + 1)
            .copied()
            .or(period.filter(|_| index > 0));
        WeatherStep {
            start: instant(start),
            duration: end.map_or(0.0, |end| end - start) as f32,
            _pad: 0,
        }
    };
    source.value("STEP_COUNT", "u32", &(times.len() as u32));
    source.list(
        "weather",
        "WeatherStep",
        &times.iter().enumerate().map(step).collect::<Vec<_>>(),
    );
}

/// Refuses a list of `things` that the recipe's `key` has made too long.
pub(super) fn check_length(len: usize, [key, things]: [&str; 2]) -> Result<()> {
    check::that(
        len <= MAX_LIST_LEN,
        key,
        format_args!(
            "has {len} {things}, and a shader holds {MAX_LIST_LEN}. Bake it with `eddyline ocean`"
        ),
    )
}
