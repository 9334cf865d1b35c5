//! The place where a particle is born. The WGSL twin is `shaders/kernels/birth.wgsl`.
//!
//! Places are drawn until one is in the region and not in a solid. A region that is mostly land is
//! first cut into cells, and only those with room are drawn from, so that a few draws are enough.

use std::sync::Arc;

use glam::{DVec2, DVec3, UVec3};
use rayon::prelude::*;

use super::shell::Shell;
use super::space::Space;
use super::track::Track;
use super::{Emitter, Region};
use crate::Flow;
use crate::math::hash::CounterRng;
use crate::math::{Rounded, crosses_ray};
use crate::{Result, Shape, check};

pub(super) const MAX_DRAWS: u32 = 32;
/// A shell may be an obstacle's surface too. A place on it is lifted out of the obstacle from this share
/// of the shell's size deep, to a twentieth of that outside.
const MAX_SINKING: f64 = 0.03;

/// A region in which particles are born. All its lengths are measured from `origin`.
#[derive(Clone, Debug)]
pub(super) struct SpawnRegion {
    pub origin: DVec3,
    /// Half the sides of the box around it.
    pub half: DVec3,
    /// The cells that have room. They are absent once the region has moved, or if it is all solid.
    /// Places are then drawn from the whole box.
    pub cells: Option<Arc<Cells>>,
    /// The radius of a ball around the origin that holds every birthplace.
    pub radius: f64,
    /// If there is an outline, birthplaces are inside it too.
    pub outline: Arc<[DVec2]>,
    /// If this curve has pieces, birthplaces are drawn along it and not from the cells.
    pub track: Arc<Track>,
    /// If there is one, birthplaces are drawn on it instead, and lifted from up to `sinking` deep in a solid.
    pub shell: Option<Arc<Shell>>,
    pub sinking: f64,
}

/// The parts of a region that have room.
#[derive(Debug)]
pub(super) struct Cells {
    pub sides: DVec3,
    /// Each one's lowest corner, and a place in it that fits, for when every draw fails.
    pub open: Vec<[DVec3; 2]>,
}

impl SpawnRegion {
    /// The region on the particles' axes, or `None` for an emitter of given points.
    pub(super) fn new(emitter: &Emitter, space: Space, flow: &Flow) -> Result<Option<Self>> {
        let region = &emitter.region;
        let grid = flow.grid();
        let boxed = |(center, form): (DVec3, Rounded)| (center, form.half + form.radius);
        let mut radius = 1e18;
        let mut outline = Vec::new();
        let mut track = Track::default();
        let (origin, half) = match region {
            Region::Points(_) if !emitter.shell => return Ok(None),
            Region::Points(_) => (DVec3::ZERO, DVec3::ZERO),
            Region::Mesh(mesh) => {
                check::that(
                    mesh.resolution.is_none(),
                    "resolution",
                    "is for an obstacle",
                )?;
                let [low, high] = mesh.checked_bounds()?;
                (
                    space.inward(low.midpoint(high)),
                    space.inward(high - low) / 2.0,
                )
            }
            Region::Everywhere => {
                let half = if space.up == 2 {
                    grid.extent().with_z(0.0)
                } else {
                    grid.extent()
                } / 2.0;
                (grid.origin() + half, half)
            }
            Region::Point(point) => (space.place("point", *point)?, DVec3::ZERO),
            Region::Shape(shape) => {
                check::that(
                    grid.dimensions() == 2,
                    "",
                    "is flat; in a volume, use sphere, box or mesh",
                )?;
                shape.check()?;
                let (low, high) = shape.bounds();
                match shape {
                    Shape::Circle(circle) => radius = circle.radius,
                    Shape::Polygon(vertices) => {
                        outline = vertices.iter().map(|it| it - low.midpoint(high)).collect()
                    }
                    Shape::Rect(_) => {}
                }
                (
                    low.midpoint(high).extend(0.0),
                    (high - low).extend(0.0) / 2.0,
                )
            }
            Region::Sphere(sphere) => {
                radius = sphere.radius;
                sphere
                    .check()
                    .map(|()| boxed(sphere.rounded()))
                    .map(|(center, half)| (space.inward(center), half))?
            }
            Region::Box(block) => {
                let (center, half) = block.check().map(|()| boxed(block.rounded()))?;
                (space.inward(center), space.inward(half))
            }
            Region::Curve(curve, points) => {
                track = Track::new(*curve, points, space)?;
                (track.start, DVec3::ZERO)
            }
        };
        let mut spawn_region = Self {
            origin,
            half,
            cells: None,
            radius,
            outline: outline.into(),
            track: Arc::new(track),
            shell: None,
            sinking: 0.0,
        };
        if emitter.is_on_shell() {
            spawn_region = Self {
                half: DVec3::ZERO,
                radius: 1e18,
                outline: Arc::default(),
                shell: Some(Arc::new(Shell::new(region, origin, space)?)),
                sinking: MAX_SINKING * half.length(),
                ..spawn_region
            };
        }
        spawn_region.find_open_cells(flow);
        check::that(
            spawn_region.cells.is_some(),
            "",
            "is on land; move it into the open",
        )?;
        Ok(Some(spawn_region))
    }

    /// The same region around another origin.
    pub(super) fn moved_to(&self, origin: DVec3) -> Self {
        Self {
            origin,
            cells: None,
            ..self.clone()
        }
    }

    pub(super) fn find_open_cells(&mut self, flow: &Flow) {
        let probes = |corner: DVec3, sides: DVec3, count: u32| -> Vec<DVec3> {
            let draws =
                (0..count).map(|probe| self.draw(flow, corner, sides, CounterRng(probe).with(0)).0);
            draws.filter(|&offset| self.fits(flow, offset)).collect()
        };
        let mut sides = 2.0 * self.half;
        let found = probes(-self.half, sides, 256);
        // With a third of it open, all of a particle's draws fail once in 400,000 times.
        let open = if found.len() > 256 / 3 || sides == DVec3::ZERO {
            Vec::from_iter(found.first().map(|&place| [-self.half, place]))
        } else {
            let is_thick = sides.cmpgt(DVec3::ZERO);
            let parts = UVec3::select(
                is_thick,
                UVec3::splat(if is_thick.all() { 24 } else { 128 }),
                UVec3::ONE,
            );
            sides /= parts.as_dvec3();
            let cell = |index: u32| {
                let steps = UVec3::new(index, index / parts.x, index / (parts.x * parts.y)) % parts;
                let corner = -self.half + steps.as_dvec3() * sides;
                probes(corner, sides, 12)
                    .first()
                    .map(|&place| [corner, place])
            };
            (0..parts.element_product())
                .into_par_iter()
                .filter_map(cell)
                .collect()
        };
        self.cells = (!open.is_empty()).then(|| Arc::new(Cells { sides, open }));
    }

    /// An offset, and the normal there if it is on a shell.
    fn draw(&self, flow: &Flow, corner: DVec3, sides: DVec3, rng: CounterRng) -> (DVec3, DVec3) {
        if let Some(shell) = &self.shell {
            let (offset, normal) = shell.draw(rng);
            (self.lifted_out(flow, self.lifted_out(flow, offset)), normal)
        } else if self.track.pieces.is_empty() {
            (corner + sides * rng.in_cube(), DVec3::ZERO)
        } else {
            (self.track.at(rng.unit()).0, DVec3::ZERO)
        }
    }

    /// One of Newton's steps.
    fn lifted_out(&self, flow: &Flow, offset: DVec3) -> DVec3 {
        let near = flow
            .clearance(self.origin + offset)
            .filter(|&(gap, _)| gap > -self.sinking);
        near.map_or(offset, |(gap, out)| {
            offset + out * (self.sinking / 20.0 - gap).max(0.0)
        })
    }

    fn fits(&self, flow: &Flow, offset: DVec3) -> bool {
        let edges = self.outline.iter().zip(self.outline.iter().cycle().skip(1));
        let crossings = edges
            .filter(|&(&start, &end)| crosses_ray(start, end, offset.truncate()))
            .count();
        offset.length() <= self.radius
            && (self.outline.is_empty() || crossings % 2 == 1)
            && flow
                .clearance(self.origin + offset)
                .is_none_or(|(gap, _)| gap > 0.0)
    }

    /// Draws a birthplace by rejection sampling, with its shell's normal. Gives `None` if it finds no room.
    pub(super) fn place(&self, flow: &Flow, rng: CounterRng) -> Option<(DVec3, DVec3)> {
        let cells = self.cells.as_deref();
        let cell = |rng: CounterRng| {
            cells.map(|cells| cells.open[rng.with(3).0 as usize % cells.open.len()])
        };
        let sides = cells.map_or(2.0 * self.half, |cells| cells.sides);
        let draw = |rng: CounterRng| {
            self.draw(
                flow,
                cell(rng).map_or(-self.half, |[corner, _]| corner),
                sides,
                rng,
            )
        };
        let mut draws = (0..MAX_DRAWS).map(|attempt| draw(rng.with(attempt)));
        let found = draws
            .find(|&(offset, _)| self.fits(flow, offset))
            .or_else(|| cell(rng).map(|[_, place]| (place, DVec3::ZERO)));
        found.map(|(offset, normal)| (self.origin + offset, normal))
    }
}
