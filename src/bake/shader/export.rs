//! A recipe's analytic fields as shader functions, with their constants baked in.
//!
//! They are made of the kernels' own WGSL. Where a kernel has a binding or an override, they have a
//! constant.

use glam::DVec3;

use super::ocean::of_ocean;
use super::source::{MAX_LIST_LEN, Source};
use crate::bake::request::Subject;
use crate::gpu::{Scale, shader, shader_struct};
use crate::noise::PACKED_KEYS;
use crate::noise::gpu::{NoiseParameters, Octave};
use crate::{Backend, Error, Field, Flow, Noise, Ocean, Recipe, Result, check, flow, noise, wgsl};

shader_struct!(Evolution {
    rate: Scale,
    rng: u32,
    count: u32,
    mean: f32,
    swing: f32
});

impl Evolution {
    fn new(own: &noise::evolution::Evolution) -> Self {
        Self {
            rate: Scale::new(own.rate * DVec3::X, DVec3::ZERO),
            rng: own.rng.0,
            count: own.count,
            mean: own.mean as f32,
            swing: own.swing as f32,
        }
    }
}

/// One part of a recipe.
pub(super) struct Exported {
    pub functions: String,
    /// What they read, for a coast.
    pub texture: Option<Field>,
    pub notes: Vec<String>,
}

/// One part as WGSL whose names start with `prefix`, or why it needs a texture.
pub(super) fn export(
    recipe: &Recipe,
    part: Subject,
    prefix: &str,
) -> Result<Result<Exported, String>> {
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
    let mut texture = None;
    let mut notes = Vec::new();
    let source = match part {
        Subject::Noise => {
            let functions = of_noises(&recipe.build_noise()?, prefix)?;
            return Ok(Ok(Exported {
                functions,
                texture,
                notes,
            }));
        }
        Subject::Flow => recipe.locate(of_flow(&recipe.build_flow(&Backend::cpu())?))?,
        // This is known before a coast is solved.
        _ if recipe.ocean.coast.is_some()
            && recipe
                .ocean
                .spectrum
                .as_ref()
                .is_some_and(|it| it.waves.is_none()) =>
        {
            Err(super::ocean::FFT.to_owned())
        }
        _ => {
            let ocean = recipe.ocean_under_grid()?;
            texture = ocean.coast().map(super::coast::atlas).transpose()?;
            notes = ocean.notes().to_vec();
            recipe.locate(of_ocean(&ocean))?
        }
    };
    match source {
        Ok(source) => {
            let functions = source.finish(prefix, part.key())?;
            Ok(Ok(Exported {
                functions,
                texture,
                notes,
            }))
        }
        Err(reason) => Ok(Err(reason)),
    }
}

/// A sea's functions, and its coast's texture.
pub(in crate::bake) fn sea_functions(
    ocean: &Ocean,
    prefix: &str,
) -> Result<(String, Option<Field>)> {
    let source = of_ocean(ocean)?.map_err(|reason| Error::input("ocean", reason))?;
    let texture = ocean.coast().map(super::coast::atlas).transpose()?;
    Ok((source.finish(prefix, Subject::Ocean.key())?, texture))
}

/// The noise, and each that is packed with it under its channel's name.
fn of_noises(first: &Noise, prefix: &str) -> Result<String> {
    let mut functions = of_noise(first, "noise").finish(prefix, "noise")?;
    for (key, other) in PACKED_KEYS.into_iter().zip(first.packed()) {
        if let Some(other) = other {
            let name = format!("noise_{key}");
            functions += &of_noise(other, &name).finish(prefix, &name)?;
        }
    }
    Ok(functions)
}

fn of_noise(noise: &Noise, name: &str) -> Source {
    let own = shader!(
        "kernels/octave",
        "kernels/draws",
        "kernels/cellular",
        "kernels/noise_field",
        "export/place"
    )
    .source;
    let wrappers = if noise.evolves() {
        [
            shader!("export/evolving_noise_2d"),
            shader!("export/evolving_noise_3d"),
        ]
    } else {
        [shader!("export/noise_2d"), shader!("export/noise_3d")]
    };
    let wrapper = wrappers[noise.grid().dimensions() - 2]
        .source
        .replace("eddyline_noise", &format!("eddyline_{name}"));
    let draws = if noise.has_draws() {
        [
            wgsl::RANDOM,
            wgsl::WAVES,
            shader!("export/evolution").source,
        ]
        .concat()
    } else {
        shader!("export/no_evolution").source.to_owned()
    };
    let mut source = Source::new(
        &[wgsl::FIXED, wgsl::PERLIN, own, &draws, &wrapper],
        &noise::gpu::constants(noise),
    );
    source.value("noise", "NoiseParameters", &NoiseParameters::new(noise));
    source.list(
        "octaves",
        "Octave",
        &noise.all_lattices().map(Octave::new).collect::<Vec<_>>(),
    );
    if noise.has_draws() {
        let evolutions: Vec<_> = noise.evolutions().iter().map(Evolution::new).collect();
        source.list("evolutions", "Evolution", &evolutions);
    }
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
        "kernels/draws",
        "kernels/flow_field",
        "kernels/flow_layers",
        "export/place",
        "export/scenery",
        "export/evolution",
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
    let evolution = |octave: &flow::turbulence::CurlOctave| match &octave.looping {
        Some(looping) => Evolution::new(looping),
        None => Evolution {
            rate: Scale::new(octave.evolve * DVec3::X, DVec3::ZERO),
            rng: octave.rng.0,
            ..Evolution::default()
        },
    };
    source.value("flow", "FlowParameters", &tables.parameters);
    source.list("scenery", "vec4<u32>", scenery);
    source.list("octaves", "Octave", &tables.octaves);
    source.list(
        "evolutions",
        "Evolution",
        &flow
            .curl_octaves()
            .iter()
            .map(evolution)
            .collect::<Vec<_>>(),
    );
    Ok(Ok(source))
}
