//! A scene's solids: how far the nearest is, and Bridson's ramp over them all.
//!
//! Each edge, circle and mask has its own ramp aᵢ. They merge as a = (1 + Σ (aᵢ⁻⁴ − 1))^(−1/4),
//! which is aᵢ where only one is near, zero on every wall, and free of the creases of a minimum.

mod anchor;
pub(crate) mod cpu;
mod mask;
pub(crate) mod reference;

use std::sync::Arc;

use anchor::Anchor;
use glam::DVec2;
pub(crate) use mask::MaskDistance;
pub(super) use mask::{images, notes_on_images, water_depth};

use super::{Edges, Obstacle};
use crate::math::{BoxTree, Plane, Rect};
use crate::{Cpu, Field, Grid, Result, Samples, Shape, check};

/// The least that one wall's ramp is taken to be, so that its fifth power fits `f32`.
const MIN_RAMP: f64 = 1e-6;
/// Distances are known out to at least this many of the grid's cells.
pub(super) const SHORE_CELLS: f64 = 6.0;

/// A shape counts as large when it is this many times the grid's longest side.
pub(super) const LARGE_SHAPE: f64 = 2.0;

/// How far, in metres, a surface is moved out so that a point on it is solid on every back end. It is
/// above the rounding of a position in fixed point, and in `f64` this far from zero.
pub(super) fn surface_margin(from_zero: f64) -> f64 {
    1e-8 + 4.0 * f64::EPSILON * from_zero
}

#[derive(Clone, Debug)]
pub(crate) struct Walls {
    pub outlines: Vec<Outline>,
    /// Of their bounds.
    tree: BoxTree,
    /// The grid's middle, if an outline is so large that distances must be measured from near there.
    pub(super) focus: Option<DVec2>,
    pub mask: Option<Arc<MaskDistance>>,
    /// The width of the ramp, in metres.
    pub(super) band: f64,
    /// An outline farther than this, in metres, is reported as this far.
    pub reach: f64,
}

/// A closed outline, and all that lies within `inflation` metres of it.
#[derive(Clone, Debug)]
pub(crate) struct Outline {
    pub vertices: Vec<DVec2>,
    pub inflation: f64,
    /// Whether the solid is outside it.
    pub hollow: bool,
    /// The box outside which it has no effect.
    pub bounds: (DVec2, DVec2),
}

impl Outline {
    /// Whether it can matter to any point of the box from `low` to `high`.
    pub(crate) fn reaches(&self, low: DVec2, high: DVec2, reach: f64) -> bool {
        // Only the grid's border is hollow. Twice the reach leaves rounding no say.
        let is_deep_inside = |corners: &[DVec2]| {
            low.cmpgt(corners[0] + 2.0 * reach).all() && high.cmplt(corners[2] - 2.0 * reach).all()
        };
        high.cmpge(self.bounds.0).all()
            && low.cmple(self.bounds.1).all()
            && !(self.hollow && is_deep_inside(&self.vertices))
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        self.vertices
            .iter()
            .copied()
            .zip(self.vertices.iter().copied().cycle().skip(1))
    }
}

impl Walls {
    /// `band` is `None` where there is no turbulence to ramp. Gives `None` where nothing is solid.
    /// `known` is the distance to these obstacles' images, if an earlier scene worked it out.
    pub(super) fn new(
        obstacles: &[Obstacle],
        edges: Edges,
        band: Option<f64>,
        grid: &Grid,
        known: Option<Arc<MaskDistance>>,
    ) -> Result<Option<Self>> {
        let closed = edges == Edges::Closed;
        check::that(
            !(closed && grid.is_tiled()),
            "flow.edges",
            "cannot be closed on a grid that tiles",
        )?;
        check::that(
            !closed || grid.dimensions() == 2,
            "flow.edges",
            "can be closed only on a 2D grid",
        )?;
        let reach = (SHORE_CELLS * grid.cell().truncate().max_element()).max(band.unwrap_or(0.0));

        let mut outlines = check::each("obstacle", obstacles, |obstacle| match obstacle {
            Obstacle::Shape(shape) => outlines(shape, grid, reach),
            _ => Ok(Vec::new()),
        })?
        .concat();
        if closed {
            let (vertices, inflation) = Shape::rect(
                grid.origin().truncate(),
                (grid.origin() + grid.extent()).truncate(),
            )
            .outline();
            outlines.push(Outline {
                vertices,
                inflation,
                hollow: true,
                bounds: (DVec2::MIN, DVec2::MAX),
            });
        }
        let mask = if known.is_some() {
            known
        } else {
            MaskDistance::new(obstacles, grid, reach, band)?.map(Arc::new)
        };
        let extent = grid.extent().truncate();
        let is_large = |outline: &Outline| {
            let is_long = |(start, end): (DVec2, DVec2)| {
                start.distance(end) + outline.inflation > LARGE_SHAPE * extent.max_element()
            };
            outline.edges().any(is_long)
        };
        Ok((mask.is_some() || !outlines.is_empty()).then(|| Self {
            tree: BoxTree::new(
                outlines
                    .iter()
                    .map(|it| Rect::new(it.bounds.0, it.bounds.1)),
            ),
            focus: outlines
                .iter()
                .any(is_large)
                .then(|| grid.origin().truncate() + extent / 2.0),
            outlines,
            mask,
            band: band.unwrap_or(reach),
            reach,
        }))
    }

    /// The outlines whose bounds touch the box from `low` to `high`.
    fn outlines_near(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = &Outline> {
        self.tree
            .touching(low, high)
            .map(|index| &self.outlines[index])
    }

    /// Where `f32` measures from, for an edge of `outline`.
    #[inline(always)]
    pub(super) fn anchor(&self, outline: &Outline, start: DVec2, end: DVec2) -> Anchor {
        match self.focus {
            Some(focus) => Anchor::near(focus, start, end, outline.inflation),
            None => Anchor::at_start(start, end),
        }
    }

    /// The signed distance at each sample of a 2D grid.
    pub(crate) fn distances(
        walls: Option<&Self>,
        samples: &Samples,
        wraps: bool,
    ) -> Result<Plane<f32>> {
        let mut field = Field::default();
        let shape = samples.shape();
        let values = field.reshape(shape.clone(), 1)?;
        match walls {
            Some(walls) => _ = Cpu::new().fill(walls, samples, values),
            None => values.fill(1e18),
        }
        Ok(Plane {
            width: shape[1],
            height: shape[0],
            wraps,
            texels: field.into_values(),
        })
    }
}

/// The shape's outline and, on a tile, those of its images that reach in.
fn outlines(shape: &Shape, grid: &Grid, reach: f64) -> Result<Vec<Outline>> {
    shape.check()?;
    let (vertices, inflation) = shape.outline();
    let (low, high) = shape.bounds();
    // Integer vertices put cell centres exactly on an edge, where rounding would pick the
    // side. Inflating the shape by more than that rounding makes them solid on every back end.
    let spans = vertices
        .iter()
        .zip(vertices.iter().cycle().skip(1))
        .map(|(start, end)| end - start);
    let inflation = inflation
        + surface_margin(low.abs().max(high.abs()).max_element())
        + 1e-6
            * spans
                .filter(|span| span.x != 0.0 && span.y != 0.0)
                .map(DVec2::length)
                .fold(inflation, f64::max);
    let (low, high) = (
        low - 1e-6 * (high - low).length(),
        high + 1e-6 * (high - low).length(),
    );
    let image = |offset: DVec2| Outline {
        vertices: vertices.iter().map(|vertex| vertex + offset).collect(),
        inflation,
        hollow: false,
        bounds: (low + offset - reach, high + offset + reach),
    };
    Ok(grid.images(low, high, reach)?.map(image).collect())
}
