//! Baking flow maps, vector fields and their companion maps.

use std::path::Path;
use std::sync::Arc;

use super::backend::{Load, run_on};
use super::context::Progress;
use super::job::Job;
use super::request::Map;
use super::stream::Stream;
use super::{advice, preview};
use crate::formats::claims::{FLOW_FORMATS, TEXTURE_FORMATS};
use crate::formats::packing::Scale;
use crate::formats::{Engine, extension};
use crate::{Backend, Companion, Error, Field, Flow, FlowMap, Recipe, Result, Samples, check};

/// A map of more cells than this is baked in bands, unless it has a current.
const MAX_WHOLE_MAP: usize = 1 << 22;

pub(super) fn bake(mut job: Job) -> Result<()> {
    let request = job.request;
    let maps = &request.maps;
    request
        .outputs
        .iter()
        .try_for_each(|path| job.claim(path, FLOW_FORMATS))?;
    for (map, path) in maps {
        companion_of(*map)?;
        job.claim(path, TEXTURE_FORMATS)?;
    }
    let is_flat = job.recipe.grid.dimensions() == 2;
    check::that(
        is_flat || maps.is_empty(),
        "request.maps",
        "needs a 2D grid",
    )?;
    // A format's limit is met before any solve.
    let unscaled = job.packing("flow", Scale::Flow(1.0));
    let mut files = request
        .outputs
        .iter()
        .filter(|path| extension(path) != "npy");
    files.try_for_each(|path| {
        unscaled
            .encoding
            .check(path, unscaled.contents(&job.samples.shape()))
    })?;

    let samples = job.samples.len() as f64 * job.timeline().len() as f64;
    let load = Load {
        evaluations: samples * cost(&job.recipe) / 4.0,
        values: samples * job.recipe.grid.dimensions() as f64,
    };
    run_on(
        job.context,
        &request.backend,
        load.with_solve(&job.recipe),
        |backend| write(&job, backend),
    )
}

fn write(job: &Job, backend: &Backend) -> Result<()> {
    let request = job.request;
    let is_flat = job.recipe.grid.dimensions() == 2;
    let timeline = job.timeline();
    let shape = job.samples.shape();
    let flow = build(job, backend)?;
    let packing = job.packing("flow", Scale::Flow(flow.max_speed()));
    let is_map = |path: &Path| is_flat && !["npy", "fga", "vf"].contains(&extension(path).as_str());
    let open = |as_map: bool| -> Result<Vec<_>> {
        let paths = request.outputs.iter().filter(|path| is_map(path) == as_map);
        paths
            .map(|path| Stream::new(job, path, &packing, timeline, &shape))
            .collect()
    };
    let companions = request
        .maps
        .iter()
        .map(|(map, path)| open_companion(job, *map, path, &flow))
        .collect::<Result<_>>()?;
    let mut streams = Streams {
        fields: open(false)?,
        textures: open(true)?,
        companions,
        job,
        flow: &flow,
        backend,
        clipped: 0.0,
    };
    let passes = usize::from(!streams.fields.is_empty())
        + usize::from(streams.textures.len() + streams.companions.len() > 0);
    let progress = job
        .context
        .progress("baking", passes * timeline.len() * job.samples.len())?;
    timeline
        .times()
        .try_for_each(|time| job.recipe.locate(streams.frame(time, &progress)))?;

    let Streams {
        fields,
        textures,
        companions,
        clipped,
        ..
    } = streams;
    fields
        .into_iter()
        .chain(textures)
        .chain(companions.into_iter().map(|it| it.1))
        .try_for_each(Stream::finish)?;
    if request
        .outputs
        .iter()
        .any(|path| TEXTURE_FORMATS[..4].contains(&extension(path).as_str()))
    {
        let speed = flow.max_speed();
        let percent = 100.0 * clipped;
        job.context.info(format_args!(
            "full scale {speed:.4} m/s; {percent:.2}% of the flow is faster, and is \
             clipped unless the file is signed"
        ));
    }
    let (written, full_scale): (Vec<_>, _) = if request.outputs.is_empty() {
        (request.maps.iter().map(|map| &map.1).collect(), None)
    } else {
        (request.outputs.iter().collect(), Some(flow.max_speed()))
    };
    advice::on_import(
        job.context,
        &written,
        &packing.encoding,
        &job.window,
        full_scale,
    );
    job.previews(|moving| {
        let terrain = job.recipe.build_terrain()?;
        if !is_flat {
            return job.context.stage("drawing", || {
                preview::particles::volume(&flow, terrain.as_ref(), &job.window, moving)
            });
        }
        // A solved flow is in memory already.
        let flow = if flow.convergence().is_some() {
            flow.clone()
        } else {
            job.recipe.flow_to_draw(backend)?
        };
        let draw = if moving {
            preview::flow::water
        } else {
            preview::flow::streaks
        };
        job.context.stage("drawing", || {
            draw(
                &job.recipe
                    .locate(FlowMap::bake(&flow, backend, timeline.time(0)))?,
                terrain.as_ref(),
                &job.window,
            )
        })
    })
}

/// A flow's outputs, by what each is made from.
struct Streams<'a> {
    job: &'a Job<'a>,
    flow: &'a Flow,
    backend: &'a Backend,
    /// These take the velocity as it is.
    fields: Vec<Stream<'a>>,
    /// These take a flow map, whose shore is prepared for bilinear look-ups.
    textures: Vec<Stream<'a>>,
    companions: Vec<(Companion, Stream<'a>)>,
    /// The largest share of any frame that is faster than the full scale.
    clipped: f64,
}

impl<'a> Streams<'a> {
    fn frame(&mut self, time: f64, progress: &Progress) -> Result<()> {
        let Self {
            job, flow, backend, ..
        } = *self;
        if !self.fields.is_empty() {
            self.clipped =
                self.clipped
                    .max(self.stream(time, |streams| &mut streams.fields, progress)?);
        }
        // Godot's blue and alpha are companion maps.
        let is_packed = job.request.encoding.engine == Some(Engine::Godot);
        let is_large = flow.grid().width() * flow.grid().height() > MAX_WHOLE_MAP
            && flow.convergence().is_none();
        let is_banded =
            !self.textures.is_empty() && !is_packed && (is_large || !flow.has_obstacles());
        if is_banded {
            let clipped = if flow.has_obstacles() {
                self.stream_map(time, progress)?
            } else {
                self.stream(time, |streams| &mut streams.textures, progress)?
            };
            self.clipped = self.clipped.max(clipped);
        }
        if self.companions.is_empty() && (is_banded || self.textures.is_empty()) {
            return Ok(());
        }
        // The shore and the foam depend on what is around them, so a region is cut from the whole
        // map.
        let map = FlowMap::bake(flow, backend, time)?;
        if !is_banded && !self.textures.is_empty() {
            self.clipped = self.clipped.max(map.clipped_share());
            push(
                &mut self.textures,
                job.crop(if is_packed {
                    with_foam_and_phase(&map)?
                } else {
                    map.velocity()
                }),
            )?;
        }
        self.companions
            .iter_mut()
            .try_for_each(|(which, output)| output.push(job.crop(map.companion(*which)?)))?;
        progress.advance(if is_banded { 0 } else { job.samples.len() })
    }

    /// Samples the velocity band by band, into `outputs`. Gives the share that is clipped.
    fn stream(
        &mut self,
        time: f64,
        outputs: fn(&mut Self) -> &mut Vec<Stream<'a>>,
        progress: &Progress,
    ) -> Result<f64> {
        let Self {
            job, flow, backend, ..
        } = *self;
        let mut clipped = 0;
        for band in job.samples.bands() {
            let field = flow.sample(backend, &band, time)?;
            clipped += flow.count_clipped(&field);
            push(outputs(self), field)?;
            progress.advance(band.len())?;
        }
        Ok(clipped as f64 / job.samples.len().max(1) as f64)
    }

    /// Bakes a map band by band. The bands are the whole grid's, so that a region gets the same
    /// texels.
    fn stream_map(&mut self, time: f64, progress: &Progress) -> Result<f64> {
        let Self {
            job, flow, backend, ..
        } = *self;
        let mut clipped = 0.0;
        let band = Samples::rows_per_band(flow.grid().width());
        let [left, top] = job.first.as_usizevec2().to_array();
        let width = job.window.width();
        let bottom = top + job.window.height();
        for first in (top / band * band..bottom).step_by(band) {
            let (rows, share) = FlowMap::bake_rows(
                flow,
                backend,
                time,
                first..flow.grid().height().min(first + band),
            )?;
            let kept = first.max(top)..bottom.min(first + band);
            clipped += share * kept.len() as f64 / job.window.height() as f64;
            push(
                &mut self.textures,
                rows.cropped([left, kept.start - first], [width, kept.len()]),
            )?;
            progress.advance(width * kept.len())?;
        }
        Ok(clipped)
    }
}

fn push(outputs: &mut [Stream], band: Field) -> Result<()> {
    let band = Arc::new(band);
    outputs
        .iter_mut()
        .try_for_each(|output| output.push(band.clone()))
}

fn with_foam_and_phase(map: &FlowMap) -> Result<Field> {
    let velocity = map.velocity();
    let foam = map.companion(Companion::Foam)?;
    let phase = map.companion(Companion::PhaseNoise)?;
    let texels = velocity.samples().zip(foam.values()).zip(phase.values());
    Ok(Field::of_samples(
        velocity.shape().to_vec(),
        texels.map(|((it, &foam), &phase)| [it[0], it[1], foam, phase]),
    ))
}

/// About how many octaves one sample of the flow costs.
pub(super) fn cost(recipe: &Recipe) -> f64 {
    let octaves: f64 = recipe
        .flow
        .curl
        .iter()
        .map(|curl| f64::from(curl.octaves))
        .sum();
    1.0 + octaves
        * if recipe.grid.dimensions() == 2 {
            1.0
        } else {
            4.0
        }
}

/// Builds the recipe's flow, and says how that went.
pub(super) fn build(job: &Job, backend: &Backend) -> Result<Flow> {
    let flow = job
        .context
        .stage("preparing the flow", || job.recipe.build_flow(backend))?;
    if let Some(solve) = flow.convergence() {
        job.context.info(format_args!(
            "solved in {} iterations, to a residual of {:.1e}",
            solve.iterations, solve.residual
        ));
    }
    flow.notes().iter().for_each(|note| job.context.note(note));
    Ok(flow)
}

/// The companion that `map` asks for, and its name in a sidecar.
fn companion_of(map: Map) -> Result<(Companion, &'static str)> {
    Ok(match map {
        Map::Speed => (Companion::Speed, "speed"),
        Map::Shore => (Companion::ShoreDistance, "shore"),
        Map::Foam => (Companion::Foam, "foam"),
        Map::Phase => (Companion::PhaseNoise, "phase"),
        Map::Divergence => (Companion::Divergence, "divergence"),
        Map::Curl => (Companion::Curl, "curl"),
        _ => {
            return Err(Error::input(
                "request.maps",
                format!("a flow has no {map:?} map"),
            ));
        }
    })
}

fn open_companion<'a>(
    job: &'a Job,
    map: Map,
    path: &Path,
    flow: &Flow,
) -> Result<(Companion, Stream<'a>)> {
    let (companion, name) = companion_of(map)?;
    let mut packing = job.packing(name, Scale::Ranges(vec![companion.range(flow)]));
    // The request's texel format is for the flow itself.
    packing.encoding.format = None;
    Ok((
        companion,
        Stream::new(job, path, &packing, job.timeline(), &job.samples.shape())?,
    ))
}
