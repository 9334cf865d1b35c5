//! The files that are made from a flow: maps, vector fields and companion maps.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::advice;
use super::context::Progress;
use super::job::Job;
use super::request::Map;
use super::stream::Stream;
use super::timeline::Timeline;
use crate::formats::claims::{FLOW_FORMATS, TEXTURE_FORMATS};
use crate::formats::packing::Scale;
use crate::formats::{Engine, extension};
use crate::{Backend, Companion, Error, Field, Flow, FlowMap, Result, Samples};

/// A map of more cells than this is baked in bands, unless it has a current.
const MAX_WHOLE_MAP: usize = 1 << 22;

pub(super) struct FlowFiles<'a> {
    pub outputs: Vec<&'a PathBuf>,
    pub maps: Vec<&'a (Map, PathBuf)>,
}

impl FlowFiles<'_> {
    pub(super) fn is_empty(&self) -> bool {
        self.outputs.is_empty() && self.maps.is_empty()
    }

    /// Refuses a name or a format, before any solve.
    pub(super) fn claim(&self, job: &mut Job) -> Result<()> {
        for path in &self.outputs {
            job.claim(path, FLOW_FORMATS)?;
        }
        for (map, path) in &self.maps {
            companion_of(*map)?;
            job.claim(path, TEXTURE_FORMATS)?;
        }
        let unscaled = job.packing("flow", Scale::Flow(1.0));
        let shape = job.samples.shape();
        let mut files = self.outputs.iter().filter(|path| extension(path) != "npy");
        files.try_for_each(|path| unscaled.encoding.check(path, unscaled.contents(&shape)))
    }

    /// `flow` gives the full scale.
    pub(super) fn open<'a>(
        &'a self,
        job: &'a Job<'a>,
        backend: &'a Backend,
        flow: &Flow,
        timeline: Timeline,
    ) -> Result<FlowStreams<'a>> {
        let is_flat = flow.grid().dimensions() == 2;
        let shape = job.samples.shape();
        let mut packing = job.packing("flow", Scale::Flow(flow.max_speed()));
        if let Some(period) = flow.layers().loop_period {
            packing.details["loop"] = period.into();
        }
        let is_map =
            |path: &Path| is_flat && !["npy", "fga", "vf"].contains(&extension(path).as_str());
        let open = |as_map: bool| -> Result<Vec<_>> {
            let paths = self.outputs.iter().filter(|path| is_map(path) == as_map);
            paths
                .map(|path| Stream::new(job, path, &packing, timeline, &shape))
                .collect()
        };
        let companions = self.maps.iter();
        let companions =
            companions.map(|(map, path)| open_companion(job, *map, path, flow, timeline));
        Ok(FlowStreams {
            companions: companions.collect::<Result<_>>()?,
            fields: open(false)?,
            textures: open(true)?,
            files: self,
            job,
            backend,
            max_speed: flow.max_speed(),
            clipped: 0.0,
        })
    }
}

/// Those files as they are written, by what each is made from.
pub(super) struct FlowStreams<'a> {
    files: &'a FlowFiles<'a>,
    job: &'a Job<'a>,
    backend: &'a Backend,
    /// These take the velocity as it is.
    fields: Vec<Stream<'a>>,
    /// These take a flow map, whose shore is prepared for bilinear look-ups.
    textures: Vec<Stream<'a>>,
    companions: Vec<(Companion, Stream<'a>)>,
    max_speed: f64,
    /// The largest share of any frame that is faster than the full scale.
    clipped: f64,
}

impl<'a> FlowStreams<'a> {
    /// How far each frame advances the progress.
    pub(super) fn parts_per_frame(&self) -> usize {
        let passes = usize::from(!self.fields.is_empty())
            + usize::from(self.textures.len() + self.companions.len() > 0);
        passes * self.job.samples.len()
    }

    /// Waits for the files, and says how to use them.
    pub(super) fn finish(self) -> Result<()> {
        let Self {
            files,
            job,
            max_speed,
            ..
        } = self;
        let companions = self.companions.into_iter().map(|it| it.1);
        let mut streams = self
            .fields
            .into_iter()
            .chain(self.textures)
            .chain(companions);
        streams.try_for_each(Stream::finish)?;
        let is_texture = |path: &&PathBuf| TEXTURE_FORMATS[..4].contains(&extension(path).as_str());
        if files.outputs.iter().any(is_texture) {
            let percent = 100.0 * self.clipped;
            job.context.info(format_args!(
                "full scale {max_speed:.4} m/s; {percent:.2}% of the flow is faster, and is \
                 clipped unless the file is signed"
            ));
        }
        let (written, full_scale) = if files.outputs.is_empty() {
            (files.maps.iter().map(|map| &map.1).collect(), None)
        } else {
            (files.outputs.clone(), Some(max_speed))
        };
        advice::on_import(
            job.context,
            &written,
            &job.request.encoding,
            &job.window,
            full_scale,
        );
        Ok(())
    }

    pub(super) fn frame(&mut self, flow: &Flow, time: f64, progress: &Progress) -> Result<()> {
        let Self { job, backend, .. } = *self;
        if !self.fields.is_empty() {
            self.clipped = self.clipped.max(self.stream(
                flow,
                time,
                |streams| &mut streams.fields,
                progress,
            )?);
        }
        // Godot's blue and alpha are companion maps.
        let is_packed = job.request.encoding.engine == Some(Engine::Godot);
        let is_large =
            flow.grid().width() * flow.grid().height() > MAX_WHOLE_MAP && !flow.has_current();
        // A river's own planes leave no room for a whole map's. Only the ways to a goal need one.
        let is_river = flow.channel().is_some() && flow.layers().goal.is_empty();
        let is_banded = !self.textures.is_empty()
            && !is_packed
            && (is_large || is_river || !flow.has_obstacles());
        if is_banded {
            let clipped = if flow.has_obstacles() {
                self.stream_map(flow, time, progress)?
            } else {
                self.stream(flow, time, |streams| &mut streams.textures, progress)?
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
        flow: &Flow,
        time: f64,
        outputs: fn(&mut Self) -> &mut Vec<Stream<'a>>,
        progress: &Progress,
    ) -> Result<f64> {
        let Self { job, backend, .. } = *self;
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
    fn stream_map(&mut self, flow: &Flow, time: f64, progress: &Progress) -> Result<f64> {
        let Self { job, backend, .. } = *self;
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

/// The companion that `map` asks for, and its name in a sidecar.
pub(super) fn companion_of(map: Map) -> Result<(Companion, &'static str)> {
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
    timeline: Timeline,
) -> Result<(Companion, Stream<'a>)> {
    let (companion, name) = companion_of(map)?;
    let packing = job.companion_packing(name, companion.range(flow));
    Ok((
        companion,
        Stream::new(job, path, &packing, timeline, &job.samples.shape())?,
    ))
}
