//! Converting flow maps between formats and engines, and writing calibration maps.

use std::path::Path;

use glam::Vec3;
use serde_json::json;

use super::advice;
use super::context::Context;
use super::unused::{self, Content, File};
use crate::builder::builders;
use crate::flow::calibration::arrows;
use crate::formats::claims::{Claims, FLOW_FORMATS, TEXTURE_FORMATS};
use crate::formats::packing::{Packing, Scale};
use crate::formats::stored::StoredFlow;
use crate::formats::{Decoding, Encoding, Engine, extension, npy};
use crate::{Error, Field, Grid, Result, check};

/// How [`Baker::convert`](super::Baker::convert) reads its input and writes its output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conversion {
    /// What the input cannot say about itself.
    pub decoding: Decoding,
    /// The output's conventions and format.
    pub encoding: Encoding,
    /// The output's full scale, in m/s. If `None`, the input's, or its top speed.
    pub max_speed: Option<f64>,
}

builders!(Conversion {
    with_decoding: set decoding(Decoding),
    with_encoding: set encoding(Encoding),
    with_max_speed: some max_speed(f64),
});

pub(super) fn convert(
    context: &Context,
    input: &Path,
    output: &Path,
    request: &Conversion,
) -> Result<()> {
    let mut claims = Claims::new(&context.sink);
    claims.protect(input);
    claims.claim(output, FLOW_FORMATS)?;
    request.max_speed.map_or(Ok(()), |speed| {
        check::within("request.max_speed", speed, 1e-9..=1e9)
    })?;
    let stored = context.stage("reading", || {
        StoredFlow::read(context.resolver(), input, &request.decoding)
    })?;

    let speed = |vector: &[f32]| {
        Vec3::new(vector[0], vector[1], vector.get(2).copied().unwrap_or(0.0)).length()
    };
    let speeds = || stored.velocity.samples().map(speed);
    let top_speed = f64::from(speeds().fold(0.0, f32::max));
    let own_scale = stored
        .max_speed
        .or((stored.biased.is_some() || top_speed < 1e-9).then_some(1.0));
    let max_speed = request.max_speed.or(own_scale).unwrap_or(top_speed);
    let clipped = speeds()
        .filter(|&speed| f64::from(speed) > 1.01 * max_speed)
        .count();
    if clipped > 0 {
        context.note(format_args!(
            "{clipped} cells are faster than {max_speed:.4} m/s, and are \
             clipped unless the file is signed"
        ));
    }
    if stored.grid.is_none() {
        context.note("the input gives no bounds, so its cells are taken to be a metre wide");
    }
    for note in &stored.notes {
        context.note(format_args!("{} {note}", input.display()));
    }
    let format = extension(output);
    if request.max_speed.is_some() && format == "npy" {
        context.note(
            "`request.max_speed` has no effect on an .npy, which holds the speeds themselves",
        );
    }

    let grid = stored.grid_or_cells()?;
    let mut packing = Packing::new("flow", Scale::Flow(max_speed), &grid, request.encoding);
    packing.layer = stored.layer.filter(|_| grid.dimensions() == 2);
    if let Some(time) = stored.time {
        packing.details["time"] = json!(time);
    }
    let is_texture = TEXTURE_FORMATS.contains(&format.as_str()) && format != "npy";
    if let Some(flipbook) = stored.flipbook {
        check::that(
            is_texture || format == "npy",
            &output.display().to_string(),
            "holds one field, and the input is a flipbook; convert it to an image",
        )?;
        packing.details["flipbook"] = json!(flipbook);
        if !is_texture {
            context.note("the input is a flipbook, and the array has its frames side by side");
        }
    }
    let texels = with_spare_channels(
        context,
        stored,
        request.encoding.engine.filter(|_| is_texture),
    );
    write(context, output, &texels, &grid, &packing)
}

/// The velocity and, from a map for Godot to a texture for it, the foam and the phase. Notes what else is left
/// behind.
fn with_spare_channels(context: &Context, stored: StoredFlow, target: Option<Engine>) -> Field {
    let Some(spares) = &stored.spare_channels else {
        return stored.velocity;
    };
    if stored.engine == Engine::Godot && target == Some(Engine::Godot) {
        let texels = stored.velocity.samples().zip(spares.samples());
        let shape = stored.velocity.shape().to_vec();
        return Field::of_samples(
            shape,
            texels.map(|(flow, spare)| [flow[0], flow[1], spare[0], spare[1]]),
        );
    }
    let varies = |channel: usize| {
        spares
            .samples()
            .any(|spare| spare[channel] != spares.values()[channel])
    };
    match stored.engine {
        Engine::Godot if varies(0) || varies(1) => context.note("the foam and the phase in blue and alpha are left out; only a texture whose `encoding.engine` is godot keeps them"),
        // Its blue is made again, from the velocity.
        Engine::Unity => {}
        _ if varies(0) => context.note("the input's blue varies, and is left out; if it is Godot's foam, make `decoding.engine` godot"),
        _ => {}
    }
    stored.velocity
}

pub(super) fn calibrate(
    context: &Context,
    output: &Path,
    size: &[u32],
    encoding: &Encoding,
) -> Result<()> {
    Claims::new(&context.sink).claim(output, FLOW_FORMATS)?;
    let map = |size: [u32; 2]| Grid::new(size, [-8.0; 2], [16.0; 2]);
    let volume = |size: [u32; 3]| Grid::volume(size, [-8.0; 3], [16.0; 3]);
    let grid = match *size {
        [] if ["fga", "vf"].contains(&extension(output).as_str()) => volume([32; 3])?,
        [] => map([256; 2])?,
        [side] => map([side; 2])?,
        [width, height] => map([width, height])?,
        [width, height, depth] => volume([width, height, depth])?,
        _ => return Err(Error::input("request.size", "needs up to 3 numbers")),
    };
    check::that(
        grid.size().as_u64vec3().element_product() <= 1 << 24,
        "request.size",
        "is more than a calibration needs",
    )?;
    let packing = Packing::new("flow", Scale::Flow(1.0), &grid, *encoding);
    write(context, output, &arrows(&grid), &grid, &packing)?;
    context.info(
        "In the engine, each arrow should flow toward its own tip, and all else should be still.",
    );
    context.info(
        "A pair that runs backward has the wrong sign: use `encoding.flip`. \
         A drift everywhere is sRGB.",
    );
    Ok(())
}

fn write(
    context: &Context,
    path: &Path,
    velocity: &Field,
    grid: &Grid,
    packing: &Packing,
) -> Result<()> {
    let sink = &context.sink;
    context.stage("writing", || match extension(path).as_str() {
        "npy" => npy::write_bands(sink, path, velocity.shape(), std::iter::once(velocity)),
        _ => packing.write(sink, path, velocity),
    })?;
    context.wrote(path);
    let file = File {
        path,
        content: Content::Flow(grid.dimensions()),
    };
    unused::encoding(&[file], &packing.encoding)
        .iter()
        .for_each(|note| context.note(note));
    advice::on_import(
        context,
        &[path],
        &packing.encoding,
        grid,
        packing.max_speed(),
    );
    Ok(())
}
