//! Masks and terrain, merged into one map of signed distance.

use glam::DVec2;

use crate::flow::Obstacle;
use crate::math::{Plane, distance};
use crate::raster::source::Origin;
use crate::{Grid, Raster, Result, Terrain, check};

/// Texels added on each side, so that the spline's taps need no edge case.
const MARGIN: usize = 3;
const MASK_KEY: &str = "white is solid, and black or transparent is water. `invert = true` swaps them, and `channel = \"alpha\"` makes all that is painted solid";

/// The shore is moved out by this share of a texel, so that a point on it is solid on every back end.
const SHORE_MARGIN: f32 = 1e-5;

/// Metres to the shore at each texel, negative on land, for a Catmull-Rom spline to pass through.
#[derive(Clone, Debug)]
pub(crate) struct MaskDistance {
    pub plane: Plane<f32>,
    /// `position * rate + shift` is in texels from the centre of the plane's first.
    pub rate: DVec2,
    pub shift: DVec2,
}

impl MaskDistance {
    pub(super) fn new(
        obstacles: &[Obstacle],
        grid: &Grid,
        reach: f64,
        band: Option<f64>,
    ) -> Result<Option<Self>> {
        let coverages = check::each("obstacle", obstacles, |obstacle| coverage(obstacle, grid))?;
        let Some(coverage) = coverages.into_iter().flatten().reduce(union) else {
            return Ok(None);
        };

        let texel =
            grid.extent().truncate() / DVec2::new(coverage.width as f64, coverage.height as f64);
        let side = texel.max_element() as f32;
        // Well past the reach, so that no blur drags the cap inside it.
        let exact =
            distance::signed_distance(&coverage, texel.as_vec2(), 3.0 * reach as f32 + 8.0 * side);
        let smooth = distance::without_creases(
            distance::without_staircase(&exact, side),
            side,
            band.unwrap_or(0.0) as f32,
        );
        let plane = Plane::from_rows(
            smooth.width + 2 * MARGIN,
            smooth.height + 2 * MARGIN,
            false,
            |y, row| {
                row[MARGIN..][..smooth.width]
                    .copy_from_slice(smooth.row_beside(y, -(MARGIN as isize)));
                for x in (0..MARGIN).chain(smooth.width + MARGIN..row.len()) {
                    row[x] = smooth.beside((x, y), (-(MARGIN as isize), -(MARGIN as isize)));
                }
                row.iter_mut().for_each(|gap| *gap -= SHORE_MARGIN * side);
            },
        );
        Ok(Some(Self {
            plane,
            rate: texel.recip(),
            shift: MARGIN as f64 - 0.5 - grid.origin().truncate() / texel,
        }))
    }

    /// The last cell along each axis whose taps are all in the plane; the first is 1. Beyond them
    /// the margin is flat, so the mask's border carries on outward.
    pub(in crate::flow) fn last_cell(&self) -> DVec2 {
        DVec2::new(self.plane.width as f64, self.plane.height as f64) - 3.0
    }
}

/// The masks and the terrains.
pub(in crate::flow) fn images(obstacles: &[Obstacle]) -> impl Iterator<Item = &Obstacle> {
    obstacles
        .iter()
        .filter(|obstacle| matches!(obstacle, Obstacle::Mask(_) | Obstacle::Terrain { .. }))
}

fn coverage(obstacle: &Obstacle, grid: &Grid) -> Result<Option<Plane<f32>>> {
    Ok(match obstacle {
        Obstacle::Shape(_) | Obstacle::Sphere(_) | Obstacle::Box(_) | Obstacle::Mesh(_) => None,
        Obstacle::Mask(mask) => {
            let solid = mask.coverage("mask", grid)?;
            let has_water = solid.texels.iter().any(|&share| share < 0.5);
            check::that(
                has_water,
                "mask",
                format_args!("leaves no water: {MASK_KEY}"),
            )
            .map(|()| Some(solid))?
        }
        Obstacle::Terrain {
            height_map,
            water_level,
        } => {
            let depth = depth(height_map, *water_level, grid)?;
            let (least, most) = depth
                .texels
                .iter()
                .fold((f32::MAX, f32::MIN), |(low, high), &d| {
                    (low.min(d), high.max(d))
                });
            let heights = format_args!(
                "{:.4} to {:.4}",
                *water_level as f32 - most,
                *water_level as f32 - least
            );
            check::that(
                most > 0.0,
                "water_level",
                format_args!("leaves no water: the heights run from {heights}"),
            )?;
            // The depth over the slope is the distance to the waterline, in texels.
            Some(depth.like(|x, y| {
                (0.5 - depth[(x, y)] / depth.gradient((x, y)).length().max(1e-12) / 2.0)
                    .clamp(0.0, 1.0)
            }))
        }
    })
}

/// Names each image that is reduced, and each with no land. That is usually a mistake, such as land
/// drawn in black on a clear sheet.
pub(in crate::flow) fn notes_on_images(obstacles: &[Obstacle], grid: &Grid) -> Vec<String> {
    let mut notes = Vec::new();
    for (index, obstacle) in obstacles.iter().enumerate() {
        let (Obstacle::Mask(image)
        | Obstacle::Terrain {
            height_map: image, ..
        }) = obstacle
        else {
            continue;
        };
        notes.extend(
            image
                .reduction(grid)
                .map(|it| format!("obstacle[{index}] {}", it.note())),
        );
        let top = image
            .field
            .samples()
            .map(|texel| texel[0])
            .fold(f32::MIN, f32::max);
        let is_mesh = image
            .source
            .as_ref()
            .is_some_and(|source| matches!(source.origin, Origin::MeshCut(_)));
        match obstacle {
            Obstacle::Terrain { water_level, .. } if f64::from(top) < *water_level => notes.push(format!("obstacle[{index}] has no land: its highest point is {top}. Does it need a range?")),
            // A mesh gets its note as it is cut.
            Obstacle::Mask(_) if top < 0.5 && !is_mesh => notes.push(format!("obstacle[{index}].mask has no solid: {MASK_KEY}")),
            _ => {}
        }
    }
    notes
}

fn depth(height_map: &Raster, water_level: f64, grid: &Grid) -> Result<Plane<f32>> {
    check::coordinates("water_level", &[water_level])?;
    let heights = if height_map.is_on_corners && height_map.reduction(grid).is_none() {
        Terrain::new(height_map, grid)?.on_finer_cells()
    } else {
        height_map.heights("height_map", grid)?
    };
    Ok(heights.map(|height| water_level as f32 - height))
}

fn union(first: Plane<f32>, second: Plane<f32>) -> Plane<f32> {
    let width = first.width.max(second.width);
    let height = first.height.max(second.height);
    let first = first.resized(width, height);
    let second = second.resized(width, height);
    first.like(|x, y| first[(x, y)].max(second[(x, y)]))
}

/// The depth at each of the grid's cells, as a share of the mean, if there is terrain. It stops at
/// a tenth, since the speed goes as its inverse.
pub(in crate::flow) fn water_depth(
    obstacles: &[Obstacle],
    grid: &Grid,
) -> Result<Option<Plane<f32>>> {
    let depths = check::each("obstacle", obstacles, |obstacle| match obstacle {
        Obstacle::Terrain {
            height_map,
            water_level,
        } => Ok(Some(
            depth(height_map, *water_level, grid)?.resized(grid.width(), grid.height()),
        )),
        _ => Ok(None),
    })?;
    let shallowest = depths
        .into_iter()
        .flatten()
        .reduce(|a, b| a.like(|x, y| a[(x, y)].min(b[(x, y)])));
    Ok(shallowest.map(|depth| {
        let wet = || depth.texels.iter().filter(|&&depth| depth > 0.0);
        let mean =
            (wet().map(|&depth| f64::from(depth)).sum::<f64>() / wet().count() as f64) as f32;
        depth.map(|depth| (depth / mean).max(0.1))
    }))
}
