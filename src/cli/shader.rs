//! `eddyline shader`

use std::io::Write;

use clap::ValueEnum;

use super::args::ShaderArgs;
use super::bake::{note, overrides, warn, wrote};
use super::claims::Claims;
use super::tell;
use crate::export::{Part, export, translate};
use crate::formats::extension;
use crate::formats::staged::Staged;
use crate::{Error, Recipe, Result, wgsl};

pub(super) fn run(args: &ShaderArgs) -> Result<()> {
    let mut claims = Claims::default();
    args.recipe.iter().for_each(|path| claims.protect(path));
    args.output.iter().try_for_each(|path| claims.claim(path, &["wgsl", "glsl", "hlsl", "metal"]))?;
    let source = match &args.recipe {
        Some(path) => {
            of_recipe(Recipe::load_with(path, &crate::formats::Disk, &overrides(&args.set).collect::<Vec<_>>())?, args)?
        }
        None => wgsl::ALL.to_owned(),
    };
    for path in &args.output {
        let text = translate(&source, &extension(path))?;
        Staged::with(path, |writer| Ok(writer.write_all(text.as_bytes())?))?.commit().map(|()| wrote(path))?;
    }
    Ok(())
}

fn of_recipe(mut recipe: Recipe, args: &ShaderArgs) -> Result<String> {
    recipe.seed = args.seed.unwrap_or(recipe.seed);
    let all = || Part::value_variants().iter().copied();
    let mut parts: Vec<_> = all()
        .filter(|part| if args.only.is_empty() { recipe.has(part.key()) } else { args.only.contains(part) })
        .collect();
    if parts.is_empty() {
        parts.extend(all());
    }
    let (mut source, mut missing, prefix) = (String::new(), Vec::new(), &args.prefix);
    for &part in &parts {
        match export(&recipe, part, prefix)? {
            Ok(functions) => source += &functions,
            Err(reason) => missing.push((part, Error::input(part.key(), format!("needs a baked texture: {reason}")))),
        }
    }
    if source.is_empty() || (!args.only.is_empty() && !missing.is_empty()) {
        return recipe.locate(Err(missing.remove(0).1));
    }
    for part in parts {
        match (missing.iter().find(|it| it.0 == part), part) {
            (Some((_, reason)), _) => warn(format_args!("left out {reason}")),
            (None, Part::Noise) => tell(format_args!("{prefix}_noise(position) gives the value, then its gradient")),
            (None, Part::Flow) => tell(format_args!("{prefix}_flow(position, time) gives the velocity")),
            (None, Part::Ocean) => {
                tell(format_args!(
                    "{prefix}_ocean(position, time) gives the surface that rests there, and {prefix}_water that above it"
                ));
                note(
                    (recipe.ocean.foam.lifetime > 0.0)
                        .then_some("its foam does not linger; for that, bake `eddyline ocean --map foam=FILE`"),
                );
            }
        }
    }
    Ok(source)
}
