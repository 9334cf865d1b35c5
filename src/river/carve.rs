//! Beds along curves.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::Carve;
use super::ground::{MAX_HEIGHT, cell_means};
use crate::math::{Plane, Spline, along_segment};
use crate::{Curve, Grid, Result, Terrain, check};

/// The straight pieces that stand for the curve between two points.
const PIECES_PER_SEGMENT: usize = 16;
const MAX_POINTS: usize = 256;

/// A point of the centre line.
#[derive(Clone, Copy)]
struct Station {
    point: DVec2,
    /// The width, the depth and the height there, in metres.
    section: DVec3,
}

/// A checked carve.
struct Course {
    stations: Vec<Station>,
    bank: f64,
}

/// The ground with every carve in it, on the finer of the grid's cells and the terrain's.
pub(super) fn carved(
    carves: &[Carve],
    terrain: Option<&Terrain>,
    grid: &Grid,
) -> Result<Plane<f32>> {
    let courses = check::each("carve", carves, |carve| Course::new(carve, terrain))?;
    let finest = terrain.map_or(UVec2::ONE, |terrain| {
        UVec2::from(terrain.lattice().size.map(|side| side as u32))
    });
    let size = grid.size().xy().max(finest);
    let grid = Grid::new(size, grid.origin().xy(), grid.extent().xy())?;
    let uncut = terrain.map(|terrain| cell_means(terrain, &grid));
    Ok(Plane::from_fn(
        grid.width(),
        grid.height(),
        false,
        |x, y| {
            let cuts = courses.iter().map(|it| it.height_at(grid.center(x, y)));
            let uncut = uncut.as_ref().map_or(f32::MAX, |heights| heights[(x, y)]);
            cuts.fold(uncut, |lowest, cut| lowest.min(cut as f32))
        },
    ))
}

impl Course {
    fn new(carve: &Carve, terrain: Option<&Terrain>) -> Result<Self> {
        let points = &carve.points;
        let too_many = format_args!("has {}; the most is {MAX_POINTS}", points.len());
        check::that(points.len() <= MAX_POINTS, "points", too_many)?;
        let spline = Spline::new(Curve::CatmullRom, points)?;
        let is_distinct = points.windows(2).all(|pair| pair[0] != pair[1]);
        check::that(is_distinct, "points", "has the same point twice in a row")?;
        for (key, lengths) in [("width", &carve.width), ("depth", &carve.depth)] {
            for &length in lengths {
                check::within(key, length, check::MIN_LENGTH..=MAX_HEIGHT)?;
            }
        }
        for &height in &carve.height {
            check::within("height", height, -MAX_HEIGHT..=MAX_HEIGHT)?;
        }
        let bank = carve
            .bank
            .unwrap_or(if terrain.is_some() { 1.0 } else { 0.25 });
        check::within("bank", bank, 0.0..=100.0)?;

        let widths = spline.at_each_point("width", &carve.width)?;
        let depths = spline.at_each_point("depth", &carve.depth)?;
        let heights = if carve.height.is_empty() {
            let ground = |&point: &DVec2| terrain.map_or(0.0, |it| it.height_at(point));
            points.iter().map(ground).collect()
        } else {
            spline.at_each_point("height", &carve.height)?
        };
        let section = |index: usize| DVec3::new(widths[index], depths[index], heights[index]);
        let mut stations = Vec::new();
        for (index, segment) in spline.segments().iter().enumerate() {
            let segment = Spline::from(*segment);
            let pieces = segment.evenly(PIECES_PER_SEGMENT).enumerate();
            stations.extend(pieces.skip(index.min(1)).map(|(piece, t)| {
                Station {
                    point: segment.point(t),
                    section: section(index)
                        .lerp(section(index + 1), piece as f64 / PIECES_PER_SEGMENT as f64),
                }
            }));
        }
        Ok(Self { stations, bank })
    }

    /// The section is blended by inverse distance (Shepard, 1968). That of the nearest point alone
    /// would leave a cliff halfway between two bends.
    fn height_at(&self, point: DVec2) -> f64 {
        let mut nearest_squared = f64::MAX;
        let mut sum = DVec3::ZERO;
        let mut weights = 0.0;
        for [start, end] in self.stations.array_windows() {
            let along = along_segment(start.point, end.point, point);
            let squared = point.distance_squared(start.point.lerp(end.point, along));
            let section = start.section.lerp(end.section, along);
            let weight = (squared + (section.x / 8.0).powi(2)).powi(-3);
            nearest_squared = nearest_squared.min(squared);
            sum += weight * section;
            weights += weight;
        }
        let [width, depth, height] = (sum / weights).to_array();
        let half_widths = 2.0 * nearest_squared.sqrt() / width;
        if half_widths < 1.0 {
            return height - depth * (1.0 - half_widths * half_widths);
        }
        // The parabola's slope carries on, and eases into the bank's half a depth higher.
        let past = half_widths - 1.0;
        height + depth / 2.0 * (1.0 - (-4.0 * past).exp()) + self.bank * past * width / 2.0
    }
}
