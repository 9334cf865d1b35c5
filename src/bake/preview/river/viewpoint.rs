//! Where a river is best seen from.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles};

use crate::bake::preview::Viewpoint;
use crate::{Grid, Result, RiverMap, RiverSample, Terrain};

/// About this many points stand for the water.
const POINTS: usize = 300;
const YAWS: usize = 24;
/// In radians. The lowest from which nearly all the water shows is taken.
const PITCHES: [f32; 4] = [0.6, 0.8, 1.05, 1.35];
const MIN_SEEN: f32 = 0.92;

impl Viewpoint {
    /// One that the water in `window` fills, and that the terrain does not hide it from. `focal` is in
    /// picture heights, and `aspect` is the width over the height.
    pub fn of(terrain: &Terrain, water: &RiverMap, window: &Grid, focal: f32, aspect: f32) -> Self {
        let (points, downstream) = points_on(water, window);
        let size = Vec2::new(aspect, 1.0);
        let best_at = |pitch: f32| {
            let candidates = (0..YAWS).map(|index| {
                let yaw = index as f32 / YAWS as f32 * std::f32::consts::TAU;
                let view = Self::framing(&points, yaw, pitch, size, focal);
                let camera = view.camera(size, focal);
                let seen = points
                    .iter()
                    .filter(|&&point| is_seen(terrain, window, camera.eye, point));
                let share = seen.clone().count() as f32 / points.len() as f32;
                let area: f32 = seen.map(|&point| camera.project(point).z.powi(-2)).sum();
                // Seen from downstream, its falls face the camera.
                let upstream = -camera.axes.z_axis.xz().dot(downstream);
                (view, share, area * share.powi(4) * (1.0 + 0.5 * upstream))
            });
            candidates
                .max_by(|a, b| a.2.total_cmp(&b.2))
                .expect("there are yaws")
        };
        let mut bests = PITCHES.into_iter().map(best_at);
        let lowest = bests.find(|best| best.1 >= MIN_SEEN);
        lowest
            .unwrap_or_else(|| best_at(PITCHES[PITCHES.len() - 1]))
            .0
    }
}

/// The centre of each of the river's cells in `window`, with its water.
fn cells_in<'a>(
    water: &'a RiverMap,
    window: &Grid,
) -> impl Iterator<Item = (DVec2, RiverSample)> + use<'a> {
    let low = window.origin().xy();
    let grid = water.grid();
    let cells = grid.cells_between(low, low + window.extent().xy());
    cells.map(|(x, y)| (grid.center(x, y), RiverSample::read(water.field().at(x, y))))
}

/// The part of `window` that has water, with some land around it.
pub(super) fn around_water(water: &RiverMap, window: &Grid) -> Result<Grid> {
    const MARGIN: f64 = 0.4;
    const MIN_MARGIN_CELLS: f64 = 16.0;
    let film = water.film() as f32;
    let wet = cells_in(water, window).filter(|it| it.1.depth > film);
    let [low, high] = wet.fold([DVec2::MAX, DVec2::MIN], |[low, high], (at, _)| {
        [low.min(at), high.max(at)]
    });
    if low.x > high.x {
        return Ok(*window);
    }
    let margin = (MIN_MARGIN_CELLS * water.grid().cell().xy())
        .max(DVec2::splat(MARGIN * (high - low).max_element()));
    let low = (low - margin).max(window.origin().xy());
    let high = (high + margin).min((window.origin() + window.extent()).xy());
    Grid::new(window.size().xy(), low, high - low)
}

/// Points on the water's surface, and its mean heading. If there is little water, they are all over the
/// ground.
fn points_on(water: &RiverMap, window: &Grid) -> (Vec<DVec3>, Vec2) {
    const MIN_WET_CELLS: usize = 32;
    let film = water.film() as f32;
    let wet = cells_in(water, window)
        .filter(|it| it.1.depth > film)
        .count();
    let shown = || cells_in(water, window).filter(|it| wet < MIN_WET_CELLS || it.1.depth > film);
    let count = shown().count();
    let heading: Vec2 = shown().map(|it| it.1.velocity.normalize_or_zero()).sum();
    let half = water.grid().cell().xy() / 2.0;
    let corners = shown()
        .step_by((count / POINTS) | 1)
        .flat_map(|(point, sample)| {
            [point - half, point + half].map(|at| DVec3::new(at.x, sample.height.into(), at.y))
        });
    (corners.collect(), heading / count as f32)
}

fn is_seen(terrain: &Terrain, window: &Grid, eye: DVec3, point: DVec3) -> bool {
    const SAMPLES: u32 = 24;
    let low = window.origin().xy();
    let high = low + window.extent().xy();
    (2..=SAMPLES).all(|sample| {
        let place = point.lerp(eye, (f64::from(sample) / f64::from(SAMPLES)).powi(2));
        let is_inside = place.xz().cmpge(low).all() && place.xz().cmple(high).all();
        !is_inside || place.y > terrain.height_at(place.xz())
    })
}
