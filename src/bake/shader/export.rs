//! A recipe's analytic fields as shader functions, with their constants baked in.
//!
//! They are made of the kernels' own WGSL. Where a kernel has a binding or an override, they have a
//! constant.

use glam::DVec3;

use super::source::Source;
use crate::bake::request::Subject;
use crate::gpu::{Domain, Scale, shader, shader_struct, split_rate};
use crate::noise::gpu::Octave;
use crate::ocean::gpu::{Sinusoid, WavePhase};
use crate::{Backend, Flow, Noise, Ocean, Recipe, Result, check, flow, noise, wgsl};

/// The most items that WGSL promises a constant array.
const MAX_LIST_LEN: usize = 2047;

shader_struct!(Renewal {
    rate: Scale,
    rng: u32,
    _pad: [u32; 3]
});
shader_struct!(TimedSinusoid {
    wave: Sinusoid,
    clock: WavePhase
});

/// One part as WGSL whose names start with `prefix`, or why it needs a texture.
pub(super) fn export(
    recipe: &Recipe,
    part: Subject,
    prefix: &str,
) -> Result<Result<String, String>> {
    let is_word = |text: &str| {
        text.starts_with(|it: char| it.is_ascii_alphabetic())
            && text.chars().all(|it| it.is_ascii_alphanumeric())
    };
    let is_name = prefix.len() <= 40
        && prefix.split('_').all(is_word)
        && !prefix.starts_with("gl_")
        && prefix != "gl";
    check::that(
        is_name,
        "request.prefix",
        "must be words of letters and digits, joined by underscores",
    )?;
    let source = match part {
        Subject::Noise => Ok(of_noise(&recipe.build_noise()?)),
        Subject::Flow => recipe.locate(of_flow(&recipe.build_flow(&Backend::cpu())?))?,
        _ => recipe.locate(of_ocean(&recipe.ocean_under_grid()?))?,
    };
    match source {
        Ok(source) => source.finish(prefix, part.key()).map(Ok),
        Err(reason) => Ok(Err(reason)),
    }
}

fn of_noise(noise: &Noise) -> Source {
    let own = shader!("kernels/octave", "kernels/noise_field", "export/place").source;
    let wrapper = [shader!("export/noise_2d"), shader!("export/noise_3d")]
        [noise.grid().dimensions() - 2]
        .source;
    let mut source = Source::new(
        &[wgsl::FIXED, wgsl::PERLIN, own, wrapper],
        &noise::gpu::constants(noise),
    );
    source.value("noise_domain", "Domain", &Domain::new(noise.grid()));
    source.list(
        "octaves",
        "Octave",
        &noise.lattices().iter().map(Octave::new).collect::<Vec<_>>(),
    );
    source
}

fn of_flow(flow: &Flow) -> Result<Result<Source, String>> {
    if let Some(reason) = flow.needs_a_texture() {
        return Ok(Err(format!(
            "{reason}. Bake it with `eddyline flow`, and read it with flow_map_velocity"
        )));
    }
    let tables = flow::gpu::tables::Tables::new(flow);
    // Every record is a whole number of vectors.
    let scenery: &[[u32; 4]] = tables.scenery.as_chunks().0;
    let parameters = &tables.parameters;
    let is_mostly_vortices = 2 * parameters.starts[0] as usize > tables.scenery.len();
    check::that(
        scenery.len() <= MAX_LIST_LEN,
        if is_mostly_vortices {
            "flow.vortex"
        } else {
            "obstacle"
        },
        format_args!(
            "is too much for a shader's constants: {} circles and polygon points, {} solids and {} vortices take {} vectors, and the most is {MAX_LIST_LEN}, which is 341 circles. Bake it with `eddyline flow`",
            parameters.edges,
            parameters.solids,
            parameters.vortices,
            scenery.len()
        ),
    )?;
    let own = shader!(
        "kernels/octave",
        "kernels/flow_field",
        "export/place",
        "export/scenery",
        "export/drift"
    )
    .source;
    let wrapper =
        [shader!("export/flow_2d"), shader!("export/flow_3d")][flow.grid().dimensions() - 2].source;
    let library = [
        wgsl::FIXED,
        wgsl::PERLIN,
        wgsl::FLOW,
        wgsl::SHAPES,
        wgsl::WALLS,
        wgsl::RANDOM,
        wgsl::WAVES,
    ];
    let mut source = Source::new(&[&library.concat(), own, wrapper], &tables.constants);
    let renewal = |it: &flow::turbulence::CurlOctave| Renewal {
        rate: Scale::new(it.evolve * DVec3::X, DVec3::ZERO),
        rng: it.rng.0,
        _pad: [0; 3],
    };
    source.value("flow", "FlowParameters", &tables.parameters);
    source.list("scenery", "vec4<u32>", scenery);
    source.list("octaves", "Octave", &tables.octaves);
    source.list(
        "renewals",
        "Renewal",
        &flow.curl_octaves().iter().map(renewal).collect::<Vec<_>>(),
    );
    Ok(Ok(source))
}

fn of_ocean(ocean: &Ocean) -> Result<Result<Source, String>> {
    if ocean.has_cascades() {
        return Ok(Err(
            "its spectrum is an FFT. Bake it with `eddyline ocean --map`, or draw waves from \
             it with ocean.spectrum.waves = 48"
                .to_owned(),
        ));
    }
    let moment = ocean.at(0.0);
    let search = ocean.search();
    let sinusoid = |wave: &crate::ocean::waves::Wave| {
        let (whole, high, low) = split_rate(-wave.frequency);
        TimedSinusoid {
            wave: Sinusoid::new(wave),
            clock: WavePhase {
                whole: [whole, 0],
                high: [high, 0],
                low: [low, 0.0],
                ..Default::default()
            },
        }
    };
    let sinusoids: Vec<_> = moment
        .gerstner
        .iter()
        .chain(&moment.crests)
        .map(sinusoid)
        .collect();
    check::that(
        sinusoids.len() <= MAX_LIST_LEN,
        "ocean",
        format_args!(
            "has {} waves, and a shader holds {MAX_LIST_LEN}. Bake it with `eddyline ocean`",
            sinusoids.len()
        ),
    )?;
    let own = shader!("kernels/ocean_search", "export/place", "export/ocean").source;
    let mut source = Source::new(&[wgsl::FIXED, wgsl::WAVES, own], &[]);
    source.list("sinusoids", "TimedSinusoid", &sinusoids);
    source.value("SINUSOID_COUNT", "u32", &(sinusoids.len() as u32));
    source.value("FIRST_CREST", "u32", &(moment.gerstner.len() as u32));
    for (name, value) in [
        ("FOAM_JACOBIAN", ocean.foam().jacobian),
        ("MAX_STEP", search.longest_step),
        ("CLOSE_ENOUGH", search.close_enough),
    ] {
        source.value(name, "f32", &(value as f32));
    }
    Ok(Ok(source))
}
