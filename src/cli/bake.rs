//! The commands that bake: from their arguments to a recipe and a request.

use std::ops::RangeInclusive;

use super::args::{
    BackendName, BakeArgs, CalibrateArgs, ConvertArgs, ExportArgs, FlowArgs, Maps, NoiseArgs,
    Numbers, OceanArgs, RiverArgs, ShaderArgs,
};
use super::messages::baker;
use crate::bake::{BackendChoice, Conversion, ExportRequest, Request, ShaderRequest, Subject};
use crate::formats::Disk;
use crate::{Backend, Error, Override, Recipe, Result};

/// The recipe of `eddyline ocean` when none is named. It is near enough to show the default sea's
/// ripples.
const DEFAULT_OCEAN: &str = "grid.extent = 64";

pub(super) fn noise(args: NoiseArgs) -> Result<()> {
    run(
        &args.bake,
        &with_maps(request(Subject::Noise, &args.bake)?, args.map),
    )
}

pub(super) fn flow(args: FlowArgs) -> Result<()> {
    run(
        &args.bake,
        &with_maps(request(Subject::Flow, &args.bake)?, args.map),
    )
}

pub(super) fn river(args: RiverArgs) -> Result<()> {
    let request = Request {
        triangles: args.triangles,
        ..request(Subject::River, &args.bake)?
    };
    run(&args.bake, &with_maps(request, args.map))
}

pub(super) fn ocean(args: OceanArgs) -> Result<()> {
    let request = Request {
        mesh: args.mesh,
        vat: args.vat,
        ..request(Subject::Ocean, &args.bake)?
    };
    run(&args.bake, &with_maps(request, args.map))
}

pub(super) fn particles(args: &BakeArgs) -> Result<()> {
    run(args, &request(Subject::Particles, args)?)
}

pub(super) fn shader(args: ShaderArgs) -> Result<()> {
    let mut overrides = overrides(&args.set);
    overrides.extend(seed(args.seed));
    let recipe = args
        .recipe
        .map(|path| Recipe::load_with(path, &Disk, &overrides))
        .transpose()?;
    let request = ShaderRequest {
        outputs: args.output,
        parts: args.only,
        prefix: args.prefix,
        engine: args.engine,
    };
    baker().shaders(recipe.as_ref(), &request).map(drop)
}

pub(super) fn export(args: ExportArgs) -> Result<()> {
    let mut overrides = overrides(&args.set);
    overrides.extend(size(args.size.as_ref()));
    overrides.extend(seed(args.seed));
    let recipe = Recipe::load_with(args.recipe, &Disk, &overrides)?;
    let request = ExportRequest {
        engine: args.engine,
        folder: args.output,
        parts: args.only,
        triangles: args.triangles,
        plugin: args.plugin,
    };
    baker().export(&recipe, &request).map(drop)
}

pub(super) fn convert(args: &ConvertArgs) -> Result<()> {
    let request = Conversion {
        decoding: args.decoding.decoding()?,
        encoding: args.encoding.encoding(),
        max_speed: args.max_speed,
    };
    baker()
        .convert(&args.input, &args.output, &request)
        .map(drop)
}

pub(super) fn calibrate(args: &CalibrateArgs) -> Result<()> {
    let size = args.size.as_ref().map_or(&[][..], |size| &size.0);
    baker()
        .calibrate(&args.output, size, &args.encoding.encoding())
        .map(drop)
}

/// What `--set` asks for.
pub(super) fn overrides(pairs: &[(String, String)]) -> Vec<Override> {
    pairs
        .iter()
        .map(|(key, value)| Override::new(key, value).with_origin(format!("--set {key}")))
        .collect()
}

fn run(args: &BakeArgs, request: &Request) -> Result<()> {
    if let Some(threads) = args.threads {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads as usize)
            .build_global();
        pool.map_err(|error| Error::Resources(format!("cannot start threads: {error}")))?;
    }
    baker()
        .bake(&recipe(args, request.subject)?, request)
        .map(drop)
}

fn recipe(args: &BakeArgs, subject: Subject) -> Result<Recipe> {
    let mut overrides = overrides(&args.set);
    overrides.extend(size(args.size.as_ref()));
    let default = match subject {
        Subject::Ocean => DEFAULT_OCEAN,
        Subject::River => super::starter::RIVER,
        _ => "",
    };
    overrides.extend(seed(args.seed));
    match &args.recipe {
        Some(path) => Recipe::load_with(path, &Disk, &overrides),
        None => Recipe::parse_with(default, "the default recipe", &Disk, &overrides),
    }
}

fn size(size: Option<&Numbers>) -> Option<Override> {
    let value = match &size?.0[..] {
        [side] => side.to_string(),
        sides => format!("{sides:?}"),
    };
    Some(Override::new("grid.size", value).with_origin("--size"))
}

fn seed(seed: Option<u64>) -> Option<Override> {
    seed.map(|seed| Override::new("seed", seed.to_string()).with_origin("--seed"))
}

fn request(subject: Subject, args: &BakeArgs) -> Result<Request> {
    Ok(Request {
        outputs: args.output.clone(),
        previews: args.preview.clone(),
        time: args.time,
        frames: args.frames,
        fps: args.fps,
        atlas: args.atlas,
        frame_range: args.frame_range.as_ref().map(frame_range).transpose()?,
        points: args.points.clone(),
        region: args.region.as_ref().map(region).transpose()?,
        encoding: args.encoding.encoding(),
        backend: match args.backend {
            BackendName::Auto => BackendChoice::Auto,
            BackendName::Gpu => BackendChoice::Gpu,
            BackendName::Cpu => Backend::cpu().into(),
            BackendName::Reference => Backend::Reference.into(),
        },
        ..Request::new(subject)
    })
}

fn with_maps(request: Request, maps: Vec<Maps>) -> Request {
    maps.into_iter()
        .fold(request, |request, (maps, path)| match maps[..] {
            [map] => request.with_map(map, path),
            _ => request.with_packed_maps(maps, path),
        })
}

fn frame_range(Numbers(numbers): &Numbers) -> Result<RangeInclusive<u32>> {
    match numbers[..] {
        [frame] => Ok(frame..=frame),
        [first, last] => Ok(first..=last),
        _ => Err(Error::input(
            "--frame-range",
            "must be one frame or FIRST-LAST",
        )),
    }
}

fn region(Numbers(numbers): &Numbers) -> Result<[u32; 4]> {
    numbers[..]
        .try_into()
        .map_err(|_| Error::input("--region", "needs four numbers: X,Y,W,H"))
}
