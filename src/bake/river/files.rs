//! A river's files, by what each is made from.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::frames::{Extremes, Frames};
use super::maps::{WaterMap, is_of_flow, lengths};
use crate::bake::flow_files::FlowFiles;
use crate::bake::job::Job;
use crate::bake::request::Map;
use crate::bake::stream::Stream;
use crate::bake::timeline::Timeline;
use crate::bake::{advice, flow, mesh};
use crate::formats::claims::{FLOW_FORMATS, TEXTURE_FORMATS};
use crate::formats::packing::Scale;
use crate::formats::{extension, gltf};
use crate::{Backend, Field, FlowSpec, Mesh, Result, RiverMap, RiverSample, check};

const DEFAULT_TRIANGLES: u32 = 20_000;

pub(super) struct Files<'a> {
    /// These hold all five channels.
    arrays: Vec<&'a PathBuf>,
    meshes: Vec<&'a PathBuf>,
    maps: Vec<(WaterMap, &'a PathBuf)>,
    beds: Vec<&'a PathBuf>,
    flow: FlowFiles<'a>,
}

impl<'a> Files<'a> {
    pub(super) fn claim(job: &mut Job<'a>) -> Result<Self> {
        let request = job.request;
        let mut files = Self {
            arrays: Vec::new(),
            meshes: Vec::new(),
            maps: Vec::new(),
            beds: Vec::new(),
            flow: FlowFiles {
                outputs: Vec::new(),
                maps: Vec::new(),
            },
        };
        let formats = [FLOW_FORMATS, &["glb"]].concat();
        for path in &request.outputs {
            match extension(path).as_str() {
                "npy" => files.arrays.push(path),
                "glb" => files.meshes.push(path),
                other if formats.contains(&other) => {
                    files.flow.outputs.push(path);
                    continue;
                }
                _ => {}
            }
            job.claim(path, &formats)?;
        }
        for named @ (map, path) in &request.maps {
            match *map {
                map if is_of_flow(map) => {
                    files.flow.maps.push(named);
                    continue;
                }
                Map::Bed => files.beds.push(path),
                map => files.maps.push((WaterMap::of(map)?, path)),
            }
            job.claim(path, TEXTURE_FORMATS)?;
        }
        files.flow.claim(job)?;
        check::that(
            files.meshes.is_empty() || request.frame_range.is_none(),
            "request.frame_range",
            "cannot split a mesh's animation",
        )?;
        let triangles = request.triangles.unwrap_or(DEFAULT_TRIANGLES);
        check::within("request.triangles", triangles, 2..=1 << 27)?;
        Ok(files)
    }

    fn needs_water(&self) -> bool {
        self.arrays.len() + self.meshes.len() + self.maps.len() > 0 || !self.flow.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.needs_water() && self.beds.is_empty()
    }

    pub(super) fn is_bed_alone(&self) -> bool {
        !self.needs_water() && !self.beds.is_empty()
    }

    /// The bed is the same in every frame, so it has one file.
    pub(super) fn write_beds(&self, job: &Job) -> Result<()> {
        for path in &self.beds {
            let ground = job.recipe.river_ground()?;
            let [low, high] = ground.range();
            let shape = [ground.grid().height(), ground.grid().width()];
            let heights = job.crop(Field::new(&shape, 1, ground.heights().to_vec())?);
            let packing = lengths(job, "bed", [low, high]);
            let once = Timeline {
                frames: None,
                first: 0,
                ..job.timeline()
            };
            let mut stream = Stream::new(job, path, &packing, once, heights.shape())?;
            stream.push(heights)?;
            stream.finish()?;
            if extension(path) == "png" {
                job.context.info(format_args!(
                    "as a [terrain], {} has range = [{}, {}]",
                    path.display(),
                    low as f32,
                    high as f32
                ));
            }
        }
        Ok(())
    }

    pub(super) fn write(&self, job: &Job, mut frames: Frames, backend: &Backend) -> Result<()> {
        if self.needs_water() {
            self.write_water(job, &mut frames, backend)?;
        }
        self.write_beds(job)
    }

    fn write_water(&self, job: &Job, frames: &mut Frames, backend: &Backend) -> Result<()> {
        let timeline = frames.timeline;
        let period = super::loop_period(job);
        let is_measured = !self.meshes.is_empty()
            || !self.flow.is_empty()
            || self.maps.iter().any(|(map, _)| map.is_measured());
        let Extremes { fullest, fastest } = if is_measured {
            frames.extremes(job)?
        } else {
            Extremes::of(&frames.first)
        };
        let loops = mesh::loops(job, timeline.whole(job.request), period);

        let shape = job.samples.shape();
        let whole = job.packing("river", Scale::Ranges(Vec::new()));
        let arrays = self
            .arrays
            .iter()
            .map(|path| Stream::new(job, path, &whole, timeline, &shape));
        let mut arrays = arrays.collect::<Result<Vec<_>>>()?;
        let maps = self.maps.iter().map(|&(map, path)| {
            let mut packing = map.packing(job, &fullest);
            packing.details["loop"] = json!(period);
            Ok((map, Stream::new(job, path, &packing, timeline, &shape)?))
        });
        let mut maps = maps.collect::<Result<Vec<_>>>()?;
        let mesh = self.mesh(job, &fullest, timeline)?;
        let mut displacements = Vec::new();

        // Every frame has the full scale of the fastest.
        let flow = (!self.flow.is_empty()).then(|| job.recipe.flow_on(&fastest, backend));
        let flow = flow.transpose()?.inspect(|flow| flow::describe(job, flow));
        let layers = FlowSpec {
            max_speed: flow.as_ref().map(crate::Flow::max_speed),
            ..job.recipe.flow.clone()
        };
        let flows = flow
            .as_ref()
            .map(|flow| self.flow.open(job, backend, flow, timeline));
        let mut flows = flows.transpose()?;

        let parts_per_frame = 1 + flows.as_ref().map_or(0, |it| it.parts_per_frame());
        let progress = job
            .context
            .progress("baking", timeline.len() * parts_per_frame)?;
        for time in timeline.times() {
            let water = frames.at(job, time)?;
            if !arrays.is_empty() {
                let samples = samples_of(job, &water)?;
                arrays
                    .iter_mut()
                    .try_for_each(|it| it.push(samples.clone()))?;
            }
            for (map, stream) in &mut maps {
                stream.push(map.texels(job, &water))?;
            }
            displacements.extend(
                mesh.as_ref()
                    .map(|it| water.displacements(it))
                    .transpose()?,
            );
            if let Some((streams, flow)) = flows.as_mut().zip(flow.as_ref()) {
                let flow = match timeline.frames {
                    Some(_) => &water.flow(&layers, job.recipe.seed, backend)?,
                    None => flow,
                };
                streams.frame(flow, time, &progress)?;
            }
            progress.advance(1)?;
        }

        let maps = maps.into_iter().map(|(_, stream)| stream);
        arrays
            .into_iter()
            .chain(maps)
            .try_for_each(Stream::finish)?;
        for (path, mesh) in self.meshes.iter().zip(mesh.iter().cycle()) {
            let sink = &job.context.sink;
            gltf::write_animation(sink, path, mesh, &displacements, timeline.fps, loops)?;
            job.context.wrote(path);
        }
        match flows {
            Some(streams) => streams.finish(),
            None => {
                let written: Vec<_> = self.maps.iter().map(|map| map.1).collect();
                advice::on_import(
                    job.context,
                    &written,
                    &job.request.encoding,
                    &job.window,
                    None,
                );
                Ok(())
            }
        }
    }

    /// One that covers the water of every frame, if any is asked for.
    fn mesh(&self, job: &Job, fullest: &RiverMap, timeline: Timeline) -> Result<Option<Mesh>> {
        if self.meshes.is_empty() {
            return Ok(None);
        }
        let mesh = fullest.mesh(job.request.triangles.unwrap_or(DEFAULT_TRIANGLES) as usize)?;
        mesh::check_size(job, &self.meshes, mesh.positions().len(), timeline.len())?;
        let triangles = mesh.triangles().len();
        job.context
            .info(format_args!("the mesh has {triangles} triangles"));
        Ok(Some(mesh))
    }
}

/// The five channels on the grid, in its region, or at the points.
fn samples_of(job: &Job, water: &RiverMap) -> Result<Arc<Field>> {
    if job.request.points.is_some() {
        let answers = job
            .samples
            .positions()
            .map(|point| water.water_at(point.truncate()));
        let answers = answers.collect::<Result<Vec<_>>>()?;
        let samples = answers.into_iter().map(RiverSample::to_array);
        return Ok(Arc::new(Field::of_samples(job.samples.shape(), samples)));
    }
    Ok(match job.request.region {
        Some(_) => Arc::new(job.crop(water.field().clone())),
        None => water.shared_field(),
    })
}
