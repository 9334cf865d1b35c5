//! `eddyline noise`

use std::sync::Arc;

use super::args::BakeArgs;
use super::backend::{Load, run_on};
use super::bake::Bake;
use super::claims::TEXTURE_FORMATS;
use super::output::Output;
use super::{advice, busy, progress};
use crate::formats::extension;
use crate::formats::legend::Scale;
use crate::{Backend, Noise, Result, preview};

pub(super) fn run(args: &BakeArgs) -> Result<()> {
    let mut bake = Bake::new(args, "")?;
    bake.require_output(0)?;
    args.output.iter().try_for_each(|path| bake.claim(path, &[TEXTURE_FORMATS, &["vf"]].concat()))?;
    let noise = bake.recipe.build_noise()?;
    if !args.output.is_empty() {
        let wants_gradient = args.output.iter().any(|path| ["npy", "exr"].contains(&extension(path).as_str()));
        let noise = if wants_gradient { noise.clone() } else { noise.clone().without_gradient() };
        let values = (bake.samples.len() * noise.channels()) as f64;
        let load = Load { evaluations: values * f64::from(bake.recipe.noise.octaves) / 8.0, values };
        run_on(args.backend, load, |backend| write(&bake, &noise, backend))?;
    }
    let shown =
        if bake.recipe.grid.dimensions() == bake.window.dimensions() { &bake.window } else { &bake.recipe.grid };
    bake.previews(|moving| busy("drawing", || bake.recipe.locate(preview::noise(&noise, shown, moving))))
}

fn write(bake: &Bake, noise: &Noise, backend: &Backend) -> Result<()> {
    let args = bake.args;
    let (legend, timeline, shape) =
        (bake.legend("noise", Scale::Ranges(vec![[-1.0, 1.0]])), bake.timeline(), bake.samples.shape());
    let outputs = args.output.iter().map(|path| Output::new(bake, path, &legend, timeline, &shape));
    let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
    let bar = progress("baking", (timeline.len() * bake.samples.len()) as u64);
    // Noise has no time, so the frames of a sequence are all the same.
    for band in timeline.times().flat_map(|_| bake.samples.bands()) {
        let field = Arc::new(bake.recipe.locate(noise.sample(backend, &band))?);
        outputs.iter_mut().try_for_each(|output| output.push(field.clone()))?;
        bar.inc(band.len() as u64);
    }
    drop(bar);
    outputs.into_iter().try_for_each(Output::finish)?;
    advice::on_import(&args.output, &legend.encoding, &bake.window, None);
    Ok(())
}
