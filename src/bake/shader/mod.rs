//! Writing shader functions, in any of four languages.

mod coast;
mod export;
mod ocean;
mod source;
mod translate;
mod wake;

use std::path::PathBuf;

use export::export;
use translate::{translate, with_own_helpers};

use super::context::Context;
use super::request::Subject;
use super::timeline::with_suffix;
use super::unused;
use crate::builder::builders;
use crate::formats::claims::Claims;
use crate::formats::{exr, extension};
use crate::noise::PACKED_KEYS;
use crate::{Error, Field, NoiseSpec, Recipe, Result, check, wgsl};

/// The parts that are formulas, in the order that they are written.
const PARTS: [Subject; 3] = [Subject::Noise, Subject::Flow, Subject::Ocean];
const DEFAULT_PREFIX: &str = "eddyline";

/// The shader files to write.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderRequest {
    /// The extension picks each one's language: `.wgsl`, `.glsl`, `.hlsl` or `.metal`.
    pub outputs: Vec<PathBuf>,
    /// The parts of the recipe to export. If empty, those that it has a table for.
    pub parts: Vec<Subject>,
    /// What the names start with, so that several recipes can share a shader. If `None`,
    /// `eddyline`.
    pub prefix: Option<String>,
}

impl ShaderRequest {
    fn prefix(&self) -> &str {
        self.prefix.as_deref().unwrap_or(DEFAULT_PREFIX)
    }
}

builders!(ShaderRequest {
    with_output: push outputs(impl Into<PathBuf>),
    with_part: push parts(Subject),
    with_prefix: some prefix(impl Into<String>),
});

pub(super) fn write(
    context: &Context,
    recipe: Option<&Recipe>,
    request: &ShaderRequest,
) -> Result<()> {
    check::that(
        !request.outputs.is_empty(),
        "request.outputs",
        "nothing to write",
    )?;
    check::that(
        recipe.is_some() || request.parts.is_empty(),
        "request.parts",
        "needs a recipe",
    )?;
    check::that(
        recipe.is_some() || request.prefix.is_none(),
        "request.prefix",
        "needs a recipe",
    )?;
    let mut claims = Claims::new(&context.sink);
    recipe
        .into_iter()
        .flat_map(Recipe::inputs)
        .for_each(|path| claims.protect(path));
    request
        .outputs
        .iter()
        .try_for_each(|path| claims.claim(path, &["wgsl", "glsl", "hlsl", "metal"]))?;
    let Shaders {
        source,
        first_part,
        texture,
    } = match recipe {
        Some(recipe) => of_recipe(context, recipe, request)?,
        None => Shaders {
            source: wgsl::ALL.to_owned(),
            first_part: None,
            texture: None,
        },
    };
    if let Some(texture) = &texture {
        let path = with_suffix(&request.outputs[0], "_coast").with_extension("exr");
        claims.claim(&path, &["exr"])?;
        exr::write(&context.sink, &path, texture)?;
        context.wrote(&path);
        context.info("load that texture as 32-bit floats, top row first, with no compression or colour conversion");
    }
    for path in &request.outputs {
        let language = extension(path);
        let mut text = context.stage("translating", || translate(&source, &language))?;
        if let Some(part) = first_part.filter(|_| ["hlsl", "metal"].contains(&language.as_str())) {
            text = with_own_helpers(&text, request.prefix(), part.key());
        }
        context.sink.write_bytes(path, text.as_bytes())?;
        context.wrote(path);
    }
    Ok(())
}

struct Shaders {
    /// The WGSL of each part that was asked for.
    source: String,
    first_part: Option<Subject>,
    /// What a coast's functions read.
    texture: Option<Field>,
}

fn of_recipe(context: &Context, recipe: &Recipe, request: &ShaderRequest) -> Result<Shaders> {
    let are_formulas = request.parts.iter().all(|part| PARTS.contains(part));
    check::that(
        are_formulas,
        "request.parts",
        "can have noise, flow and ocean; particles and rivers are not formulas",
    )?;
    let is_wanted = |part: &Subject| {
        if request.parts.is_empty() {
            recipe.has(part.key())
        } else {
            request.parts.contains(part)
        }
    };
    let mut parts: Vec<_> = PARTS.into_iter().filter(is_wanted).collect();
    if parts.is_empty() {
        parts.extend(PARTS);
    }

    unused::of_parts(recipe, &parts)
        .iter()
        .for_each(|note| context.note(note));
    let prefix = request.prefix();
    let mut source = String::new();
    let mut texture = None;
    let mut missing = Vec::new();
    for &part in &parts {
        match export(recipe, part, prefix)? {
            Ok(exported) => {
                source += &exported.functions;
                texture = texture.or(exported.texture);
                exported.notes.iter().for_each(|note| context.warn(note));
            }
            Err(reason) => missing.push((
                part,
                Error::input(part.key(), format!("needs a baked texture: {reason}")),
            )),
        }
    }
    if source.is_empty() || (!request.parts.is_empty() && !missing.is_empty()) {
        return recipe.locate(Err(missing.remove(0).1));
    }
    for &part in &parts {
        match missing.iter().find(|(left_out, _)| *left_out == part) {
            Some((_, reason)) => context.warn(format_args!("left out {reason}")),
            None => describe(context, recipe, part, prefix),
        }
    }
    Ok(Shaders {
        source,
        first_part: Some(parts[0]),
        texture,
    })
}

/// Says which functions a part has brought.
fn describe(context: &Context, recipe: &Recipe, part: Subject, prefix: &str) {
    let of_noise = |(name, spec): (String, &NoiseSpec)| {
        let time = if spec.evolve > 0.0 { ", time" } else { "" };
        format!("{prefix}_{name}(position{time})")
    };
    context.info(match part {
        Subject::Noise => {
            let packed = PACKED_KEYS.into_iter().zip(&recipe.noise.packed);
            let packed =
                packed.filter_map(|(key, spec)| Some((format!("noise_{key}"), spec.as_deref()?)));
            let all = std::iter::once(("noise".to_owned(), &recipe.noise)).chain(packed);
            let functions: Vec<_> = all.map(of_noise).collect();
            format!(
                "{} gives the value, then its gradient",
                functions.join(" or ")
            )
        }
        Subject::Flow => format!("{prefix}_flow(position, time) gives the velocity"),
        _ if recipe.ocean.coast.is_some() => format!(
            "{prefix}_ocean(position, time, coast) gives the surface that rests there, and \
             {prefix}_water that above it; coast is the texture"
        ),
        _ => format!(
            "{prefix}_ocean(position, time) gives the surface that rests there, and \
             {prefix}_water that above it"
        ),
    });
    if part == Subject::Ocean && recipe.ocean.foam.lifetime > 0.0 {
        context.note("its foam does not linger; for that, bake `eddyline ocean --map foam=FILE`");
    }
}
