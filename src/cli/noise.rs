//! `eddyline noise`

use super::args::BakeArgs;
use super::bake::Bake;
use super::busy;
use super::output::Output;
use crate::formats::texture::{Legend, Scale};
use crate::{Result, preview};

pub(super) fn run(args: &BakeArgs) -> Result<()> {
    let mut bake = Bake::new(args, "")?;
    bake.require_output(0)?;
    args.output.iter().try_for_each(|path| bake.claim(path, bake.field_formats()))?;
    let noise = bake.recipe.build_noise()?;
    if !args.output.is_empty() {
        let backend = bake.backend(bake.samples.len() as f64 * f64::from(bake.recipe.noise.octaves) / 4.0)?;
        let field = busy("baking", || bake.recipe.locate(noise.sample(&backend, &bake.samples)))?;
        let (legend, timeline) =
            (Legend::new("noise", Scale::Ranges(vec![[-1.0, 1.0]]), &bake.window), bake.timeline());
        for path in &args.output {
            // Noise has no time, so the frames of a sequence are all the same.
            let mut output = Output::new(&bake, path, &legend, timeline);
            timeline.times().try_for_each(|_| output.push(&field))?;
        }
    }
    let shown =
        if bake.recipe.grid.dimensions() == bake.window.dimensions() { &bake.window } else { &bake.recipe.grid };
    bake.previews(|moving| busy("drawing", || bake.recipe.locate(preview::noise(&noise, shown, moving))))
}
