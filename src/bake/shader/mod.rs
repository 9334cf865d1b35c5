//! Writing shader functions, in the language of any engine.

mod coast;
mod export;
mod glsl_es;
mod language;
mod nodes;
mod ocean;
mod source;
mod translate;
mod wake;

use std::path::PathBuf;

use export::export;
pub(super) use export::sea_functions;
pub(super) use language::Language;
pub(super) use nodes::guarded;
pub(super) use source::Source;
pub(super) use translate::{translate, with_own_helpers};

use super::context::Context;
use super::request::Subject;
use super::timeline::with_suffix;
use super::unused;
use crate::builder::builders;
use crate::formats::claims::Claims;
use crate::formats::{Engine, exr};
use crate::noise::PACKED_KEYS;
use crate::{Error, Field, NoiseSpec, Recipe, Result, check, wgsl};

/// The parts that are formulas, in the order that they are written.
const PARTS: [Subject; 3] = [Subject::Noise, Subject::Flow, Subject::Ocean];
const DEFAULT_PREFIX: &str = "eddyline";

/// The shader files to write.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShaderRequest {
    /// The extension picks each one's language: `.wgsl`, `.glsl`, `.hlsl`, `.metal`, `.gdshaderinc` for
    /// Godot, or `.ush` for Unreal.
    pub outputs: Vec<PathBuf>,
    /// The parts of the recipe to export. If empty, those that it has a table for.
    pub parts: Vec<Subject>,
    /// What the names start with, so that several recipes can share a shader. If `None`,
    /// `eddyline`.
    pub prefix: Option<String>,
    /// For three.js, a `.glsl` is ES 3.00 with no `#version` line. For Unity, a `.hlsl` also has functions
    /// for Shader Graph.
    pub engine: Option<Engine>,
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
    with_engine: some engine(Engine),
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
        .try_for_each(|path| claims.claim(path, &Language::EXTENSIONS))?;
    let Shaders {
        source,
        parts,
        texture,
    } = match recipe {
        Some(recipe) => of_recipe(context, recipe, request)?,
        None => Shaders {
            source: wgsl::ALL.to_owned(),
            parts: Vec::new(),
            texture: None,
        },
    };
    let languages = request
        .outputs
        .iter()
        .map(|path| Language::of(path, request.engine));
    for (path, language) in request.outputs.iter().zip(languages.clone()) {
        if request
            .engine
            .is_some_and(|engine| !language.is_for(engine))
        {
            context.note(format_args!(
                "`request.engine` has no effect on {}. It is for a .glsl with threejs, and a .hlsl \
                 with unity or unreal",
                path.display()
            ));
        }
    }
    if let Some(mut texture) = texture {
        let is_turned = languages.clone().any(Language::has_bottom_row_first);
        check::that(
            !is_turned || languages.clone().all(Language::has_bottom_row_first),
            "request.outputs",
            "share one coast's texture, which this engine needs upside down; write its file alone",
        )?;
        if is_turned {
            texture = texture.upside_down();
        }
        let path = with_suffix(&request.outputs[0], "_coast").with_extension("exr");
        claims.claim(&path, &["exr"])?;
        exr::write(&context.sink, &path, &texture)?;
        context.wrote(&path);
        let order = if is_turned { "bottom" } else { "top" };
        context.info(format_args!(
            "load that texture as 32-bit floats, {order} row first, with no compression or colour conversion"
        ));
    }
    for (path, language) in request.outputs.iter().zip(languages) {
        let mut text = context.stage("translating", || translate(&source, language))?;
        if let Some(recipe) = recipe {
            text = with_own_helpers(text, language, request.prefix(), parts[0].key());
            for &part in &parts {
                text += &nodes::of_part(language, recipe, part, request.prefix());
            }
        }
        let text = guarded(language, text);
        context.sink.write_bytes(path, text.as_bytes())?;
        context.wrote(path);
    }
    Ok(())
}

struct Shaders {
    /// The WGSL of each part that was asked for.
    source: String,
    /// Those that it has.
    parts: Vec<Subject>,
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
    for table in ["river", "particles"] {
        if request.parts.is_empty() && recipe.has(table) {
            context.note(format_args!(
                "left out [{table}], which is not a formula; `eddyline export` takes it into an engine"
            ));
        }
    }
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
    parts.retain(|part| missing.iter().all(|(left_out, _)| left_out != part));
    Ok(Shaders {
        source,
        parts,
        texture,
    })
}

/// The recipe's noise and each that is packed with it, by the names of their functions.
fn noises(recipe: &Recipe) -> impl Iterator<Item = (String, &NoiseSpec)> {
    let packed = PACKED_KEYS.into_iter().zip(&recipe.noise.packed);
    let packed = packed.filter_map(|(key, spec)| Some((format!("noise_{key}"), spec.as_deref()?)));
    std::iter::once(("noise".to_owned(), &recipe.noise)).chain(packed)
}

/// Says which functions a part has brought.
fn describe(context: &Context, recipe: &Recipe, part: Subject, prefix: &str) {
    let of_noise = |(name, spec): (String, &NoiseSpec)| {
        let time = if spec.evolve > 0.0 { ", time" } else { "" };
        format!("{prefix}_{name}(position{time})")
    };
    context.info(match part {
        Subject::Noise => {
            let functions: Vec<_> = noises(recipe).map(of_noise).collect();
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
