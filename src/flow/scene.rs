//! The checked parameters of a flow, which all three forms read.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::blobs::Blobs;
use super::cells::Cells;
use super::current::{Current, Solved};
use super::solids::Solids;
use super::turbulence::CurlOctave;
use super::walls::Walls;
use super::weight::Weight;
use super::{Channel, FlowSpec, Obstacle, Uniform, Vortex, paint};
use crate::math::{BoxTree, Rect};
use crate::noise::lattice;
use crate::{Grid, Result, check};

/// A vortex ends this many radii from its centre.
pub(super) const VORTEX_REACH: f64 = 3.0;
/// The most vortices, with their images on a tile. A GPU tests each at every sample.
const MAX_VORTICES: usize = 4096;

/// The checked parameters that all three forms read.
#[derive(Debug)]
pub(super) struct Scene {
    /// What it was made from, for the next change to start from.
    pub spec: FlowSpec,
    pub obstacles: Vec<Obstacle>,
    pub grid: Grid,
    pub seed: u64,
    pub octaves: Vec<CurlOctave>,
    /// Each curl layer's octaves and its mask.
    pub curl_layers: Vec<(std::ops::Range<usize>, Option<Weight>)>,
    /// The drift is zero, and the vortices and the blobs are empty, where they are part of the current.
    pub uniform: DVec3,
    pub vortices: Vec<Vortex>,
    /// Of the ground that each of them reaches.
    pub vortex_tree: BoxTree,
    pub blobs: Vec<Blobs>,
    /// A 2D grid has walls, and a volume solids.
    pub walls: Option<Walls>,
    pub solids: Option<Solids>,
    /// The river that it is laid on. Its velocity is part of the current.
    pub channel: Option<Arc<Channel>>,
    /// A 2D grid may have a current, and a volume a field from a file.
    pub current: Option<Arc<Current>>,
    pub volume: Option<Cells>,
    pub paint: Option<Cells>,
    pub max_speed: f64,
    /// The least progress toward a goal, in m/s.
    pub floor: f64,
    pub notes: Vec<String>,
}

impl Scene {
    /// The width of the ramp at walls, in metres, if there is turbulence to ramp.
    pub(super) fn band(&self) -> Option<f64> {
        let largest_scale = self
            .spec
            .curl
            .iter()
            .map(|curl| curl.scale)
            .reduce(f64::max);
        largest_scale.map(|scale| self.spec.band.unwrap_or(scale / 2.0))
    }

    /// Whether every point is as far from the obstacles as it is in `other`.
    pub(super) fn has_obstacles_of(&self, other: &Self) -> bool {
        self.grid == other.grid
            && self.spec.edges == other.spec.edges
            && self.band() == other.band()
            && self.obstacles == other.obstacles
            && self.channel.as_ref().map(Arc::as_ptr) == other.channel.as_ref().map(Arc::as_ptr)
    }

    /// What is kept of its pressure solve, if it had one.
    pub(super) fn solved(&self) -> Option<&Solved> {
        self.current.as_ref()?.solved.as_ref()
    }

    /// Whether its layers ask for the steady velocity that those of `other` do.
    pub(super) fn has_steady_layers_of(&self, other: &Self) -> bool {
        let [own, other] = [&self.spec, &other.spec];
        own.uniform == other.uniform
            && own.vortex == other.vortex
            && own.guide == other.guide
            && own.downhill == other.downhill
            && own.file == other.file
    }

    /// Whether a solve would give it the current that `other` has.
    pub(super) fn has_current_of(&self, other: &Self) -> bool {
        self.has_obstacles_of(other)
            && self.has_steady_layers_of(other)
            && self.spec.inlet == other.spec.inlet
            && self.spec.goal == other.spec.goal
            && (self.spec.wayfinding > 0.0) == (other.spec.wayfinding > 0.0)
    }

    /// Whether it has a drift or a vortex, however slow.
    pub(super) fn has_drift_layers(&self) -> bool {
        !(self.spec.uniform.is_empty() && self.spec.vortex.is_empty())
    }

    /// The layers that are exact at any point.
    pub(super) fn analytic(spec: &FlowSpec, grid: &Grid, seed: u64) -> Result<Self> {
        check::within("wayfinding", spec.wayfinding, 0.0..=1.0)?;
        spec.max_speed.map_or(Ok(()), |speed| {
            check::within("max_speed", speed, 1e-9..=1e9)
        })?;
        spec.band
            .map_or(Ok(()), |band| check::length("band", band))?;
        for (key, width) in [
            ("foam_width", spec.foam_width),
            ("shore_width", spec.shore_width),
        ] {
            width.map_or(Ok(()), |width| check::length(key, width))?;
        }
        check::within(
            "foam_trail",
            spec.foam_trail.unwrap_or(0.0),
            0.0..=check::MAX_COORDINATE,
        )?;
        let drifts = check::each(
            "uniform",
            &spec.uniform,
            |&Uniform { velocity, ref mask }| {
                check::speed("velocity", velocity.length())?;
                check::that(
                    grid.dimensions() == 3 || velocity.z == 0.0,
                    "velocity",
                    "has a z, but the grid is 2D",
                )?;
                Ok(if mask.is_none() {
                    velocity
                } else {
                    DVec3::ZERO
                })
            },
        )?;
        let mut vortices =
            check::each("vortex", &spec.vortex, |vortex| vortex_images(vortex, grid))?.concat();
        vortices.retain(|vortex| vortex.mask.is_none());
        let problem = format_args!("has {} in all; the most is {MAX_VORTICES}", vortices.len());
        check::that(vortices.len() <= MAX_VORTICES, "vortex", problem)?;
        let octaves = CurlOctave::all(&spec.curl, spec.loop_period, grid, seed)?;
        let mut end = 0;
        let curl_layers = check::each("curl", &spec.curl, |layer| {
            let first = end;
            end += layer.octaves as usize;
            let weight = layer
                .mask
                .as_ref()
                .map(|mask| Weight::new(mask, Some(layer.scale / 2.0), grid));
            Ok((first..end, weight.transpose()?))
        })?;
        Ok(Self {
            spec: spec.clone(),
            obstacles: Vec::new(),
            grid: *grid,
            seed,
            octaves,
            curl_layers,
            blobs: Blobs::all(spec, grid)?,
            paint: paint::flattened(&spec.paint, grid)?,
            uniform: drifts.into_iter().sum(),
            vortex_tree: BoxTree::new(vortices.iter().map(reach_of)),
            vortices,
            walls: None,
            solids: None,
            channel: None,
            current: None,
            volume: if grid.dimensions() == 3 {
                Cells::of_files(&spec.file, grid)?
            } else {
                None
            },
            max_speed: 1.0,
            floor: 0.0,
            notes: spec
                .curl
                .iter()
                .enumerate()
                .filter_map(note_on_feather)
                .collect(),
        })
    }

    /// For a scene whose current holds its drift and its vortices.
    pub(super) fn without_drifts(self) -> Self {
        Self {
            uniform: DVec3::ZERO,
            vortices: Vec::new(),
            vortex_tree: BoxTree::default(),
            blobs: Vec::new(),
            ..self
        }
    }

    /// The vortices that may reach the ground from `low` to `high`.
    pub(super) fn vortices_near(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = &Vortex> {
        self.vortex_tree
            .touching(low, high)
            .map(|index| &self.vortices[index])
    }

    /// How many potentials its curl noise has.
    pub(super) fn potentials(&self) -> usize {
        if self.grid.dimensions() == 2 { 1 } else { 3 }
    }

    /// Whether its turbulence has room for the three draws of a loop. A change of `evolve` leaves
    /// that as it is, and so needs no new kernel.
    pub(super) fn loops(&self) -> bool {
        self.spec.loop_period.is_some() && !self.octaves.is_empty()
    }

    pub(super) fn is_curl_alone(&self) -> bool {
        let is_stored = self.current.is_some() || self.volume.is_some() || self.paint.is_some();
        !(self.has_obstacles() || is_stored || self.has_masked_curl())
            && self.blobs.is_empty()
            && self.vortices.is_empty()
            && self.uniform == DVec3::ZERO
    }

    pub(super) fn has_masked_curl(&self) -> bool {
        self.curl_layers.iter().any(|(_, weight)| weight.is_some())
    }

    /// Those of its curl layers, and then those of its blobs.
    pub(super) fn weights(&self) -> impl Iterator<Item = &Weight> {
        let of_curl = self.curl_layers.iter().map(|(_, weight)| weight);
        of_curl
            .chain(self.blobs.iter().map(|layer| &layer.weight))
            .flatten()
    }

    pub(super) fn has_obstacles(&self) -> bool {
        self.walls.is_some() || self.solids.is_some()
    }

    pub(super) fn reach(&self) -> f64 {
        lattice::reach(
            self.octaves.iter().map(|octave| &octave.lattice),
            &self.grid,
        )
    }

    /// Within this distance of a wall, a current's motion into it fades to nothing.
    pub(super) fn glide(&self) -> f64 {
        self.grid.cell().truncate().min_element() / 2.0
    }
}

/// Water that may not cross a mask's edge runs along it, and the faster the narrower the feather is.
fn note_on_feather((index, layer): (usize, &super::Curl)) -> Option<String> {
    let feather = layer.mask.as_ref()?.feather?;
    (feather < layer.scale / 8.0).then(|| {
        format!(
            "flow.curl[{index}] runs fast along the edge of its mask, whose feather is narrow for its scale; try feather = {}",
            layer.scale / 2.0
        )
    })
}

fn reach_of(vortex: &Vortex) -> Rect {
    let reach = VORTEX_REACH * vortex.radius;
    Rect::new(vortex.center - reach, vortex.center + reach)
}

/// The vortex and, on a tile, its images that reach in.
pub(super) fn vortex_images(vortex: &Vortex, grid: &Grid) -> Result<Vec<Vortex>> {
    check::coordinates("center", &vortex.center.to_array())?;
    check::length("radius", vortex.radius)?;
    check::speed("speed", vortex.speed)?;
    let images =
        grid.footprint()
            .images(vortex.center, vortex.center, VORTEX_REACH * vortex.radius)?;
    Ok(images
        .map(|offset| Vortex {
            center: vortex.center + offset,
            ..vortex.clone()
        })
        .collect())
}
