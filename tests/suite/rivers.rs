//! What the tests of rivers share.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{
    Backend, Field, Grid, Raster, River, RiverEdge, RiverEdges, RiverMap, RiverSpec, Shape,
};

use crate::common::{channel, worst};

pub const G: f64 = 9.81;
pub const WALLS: RiverEdge = RiverEdge::Wall;

/// A value at each cell's centre.
pub fn raster(grid: &Grid, value: impl Fn(DVec2) -> f64) -> Raster {
    let shape = [grid.size().y as usize, grid.size().x as usize];
    let values = centers(grid).map(|point| value(point) as f32).collect();
    Field::new(&shape, 1, values).unwrap().into()
}

pub fn centers(grid: &Grid) -> impl Iterator<Item = DVec2> + use<> {
    let size = grid.size();
    let origin = grid.origin().truncate();
    let cell = grid.cell().truncate();
    (0..size.y).flat_map(move |y| {
        (0..size.x).map(move |x| origin + (dvec2(x.into(), y.into()) + 0.5) * cell)
    })
}

/// It does not settle, and has walls all round.
pub fn tank() -> RiverSpec {
    RiverSpec::default()
        .with_settle(0.0)
        .with_edges(RiverEdges::all(WALLS))
}

pub fn river(spec: &RiverSpec, grid: &Grid, backend: &Backend) -> River {
    River::new(spec, &[], grid, backend).unwrap()
}

pub fn water_at_time(river: &mut River, time: f64) -> RiverMap {
    river.advance_to(time).unwrap();
    river.snapshot().unwrap()
}

/// The most that two waters differ in depth, in metres.
pub fn depth_difference(a: &RiverMap, b: &RiverMap) -> f64 {
    let [a, b] = [a, b].map(|water| channel(water.field(), 1));
    worst(a.iter().zip(b).map(|(a, b)| a - b))
}

/// The largest part of any cell's velocity, in m/s.
pub fn fastest(water: &RiverMap) -> f64 {
    worst([2, 3].map(|part| worst(channel(water.field(), part))))
}

/// A winding stream down a slope, with a rock in it and dry land beside it. It starts dry.
pub fn stream(size: [u32; 2], backend: &Backend) -> River {
    let grid = Grid::new(size, [0.0; 2], [48.0, 32.0]).unwrap();
    let middle = |x: f64| 16.0 + 7.0 * (x / 7.0).sin();
    let ground = raster(&grid, |at| {
        0.06 * (at.y - middle(at.x)).powi(2) - 0.04 * at.x
    });
    let spec = RiverSpec::default()
        .with_terrain(ground)
        .with_settle(0.0)
        .with_edges(RiverEdges::default().with_left(RiverEdge::Discharge(12.0)));
    let rock = Shape::circle([11.0, 23.0], 1.0).into();
    River::new(&spec, &[rock], &grid, backend).unwrap()
}
