//! A recipe's analytic fields as shader functions, with their constants baked in.
//!
//! They are made of the kernels' own WGSL. Where a kernel has a binding or an override, they have a
//! constant.

use glam::DVec3;

use super::ocean::of_ocean;
use super::source::{MAX_LIST_LEN, Source};
use crate::bake::request::Subject;
use crate::gpu::{Domain, Scale, shader, shader_struct};
use crate::noise::gpu::Octave;
use crate::{Backend, Field, Flow, Noise, Recipe, Result, check, flow, noise, wgsl};

shader_struct!(Renewal {
    rate: Scale,
    rng: u32,
    _pad: [u32; 3]
});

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
        Subject::Noise => Ok(of_noise(&recipe.build_noise()?)),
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
