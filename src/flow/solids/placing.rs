//! From a volume's obstacles to its solids: their copies on a tile, their clusters and their
//! potentials.

use glam::{DMat3, DVec3, dvec3};

use super::{Solid, Solids};
use crate::flow::scene::Scene;
use crate::flow::walls::{LARGE_SHAPE, surface_margin};
use crate::flow::{Obstacle, reference};
use crate::math::Rounded;
use crate::{Grid, Result, check};

/// Every solid is tested at every sample, so their number is limited.
const MAX_SOLIDS: usize = 1024;

impl Solids {
    /// `band` is `None` where there is no turbulence. Gives `None` where nothing is solid.
    pub(in crate::flow) fn new(
        obstacles: &[Obstacle],
        band: Option<f64>,
        scene: &Scene,
    ) -> Result<Option<Self>> {
        let grid = &scene.grid;
        let shapes = check::each("obstacle", obstacles, |obstacle| {
            match (obstacle, grid.dimensions()) {
                (Obstacle::Sphere(sphere), 3) => sphere.check().map(|()| Some(sphere.rounded())),
                (Obstacle::Box(block), 3) => {
                    block.check()?;
                    check::that(
                        block.min.cmplt(block.max).all(),
                        "box.max",
                        "must be above min on every axis",
                    )?;
                    Ok(Some(block.rounded()))
                }
                (Obstacle::Sphere(_) | Obstacle::Box(_), _) => Err(crate::Error::input(
                    "",
                    "needs a volume, such as grid.size = [64, 64, 64]; in 2D, use circle or rect",
                )),
                (_, dimensions) => check::that(
                    dimensions == 2,
                    "",
                    "is flat; in a volume, use sphere or box",
                )
                .map(|()| None),
            }
        })?;
        let reach = band.unwrap_or(0.0).max(grid.extent().min_element() / 4.0);
        let mut placed = Vec::new();
        for (center, form) in shapes.into_iter().flatten() {
            let size = form.half + form.radius;
            placed.extend(
                images(grid, center, size + reach.max(size.max_element()))
                    .take(MAX_SOLIDS + 1)
                    .map(|at| (at, form)),
            );
        }
        let problem = format_args!(
            "a volume holds at most {MAX_SOLIDS} solids, with a tile's copies of them"
        );
        check::that(placed.len() <= MAX_SOLIDS, "obstacle", problem)?;
        let list: Vec<_> = clusters(placed)
            .iter()
            .flat_map(|cluster| gauged(cluster, scene))
            .collect();
        let deflects = scene.uniform != DVec3::ZERO || !scene.vortices.is_empty();
        let is_large = |solid: &Solid| {
            solid.form.half.max_element() + solid.form.radius
                > LARGE_SHAPE * grid.extent().max_element()
        };
        let focus = list
            .iter()
            .any(is_large)
            .then(|| grid.origin() + grid.extent() / 2.0);
        Ok((!list.is_empty()).then_some(Self {
            list,
            focus,
            band: band.unwrap_or(1.0),
            reach,
            deflects,
        }))
    }
}

/// The copies of `center` whose box of half-sides `reach` meets a tiled grid.
fn images(grid: &Grid, center: DVec3, reach: DVec3) -> impl Iterator<Item = DVec3> + use<> {
    let origin = grid.origin();
    let extent = grid.extent();
    let repeats = f64::from(u8::from(grid.is_tiled()));
    let first = (((origin - center - reach) / extent).ceil() * repeats).as_i64vec3();
    let last = (((origin + extent - center + reach) / extent).floor() * repeats).as_i64vec3();
    let layers = (first.z..=last.z).flat_map(move |z| (first.y..=last.y).map(move |y| (y, z)));
    layers.flat_map(move |(y, z)| {
        (first.x..=last.x).map(move |x| center + dvec3(x as f64, y as f64, z as f64) * extent)
    })
}

/// Solids that touch, or nearly, are one body. With a potential each, a jet would run in their
/// seam.
fn clusters(solids: Vec<(DVec3, Rounded)>) -> Vec<Vec<(DVec3, Rounded)>> {
    let mut clusters: Vec<Vec<(DVec3, Rounded)>> = Vec::new();
    for (center, form) in solids {
        let thickness = |form: Rounded| form.half.min_element() + form.radius;
        let touches = |&(at, other): &(DVec3, Rounded)| {
            form.plus(other).gap(center - at).0 < thickness(form).min(thickness(other)) / 4.0
        };
        let mut joined: Vec<_> = clusters
            .extract_if(.., |cluster| cluster.iter().any(touches))
            .flatten()
            .collect();
        joined.push((center, form));
        clusters.push(joined);
    }
    clusters
}

/// Of all the linear potentials of the uniform flow, takes the least on the body, so that wind
/// along a flat slab is hardly turned.
fn gauged(cluster: &[(DVec3, Rounded)], scene: &Scene) -> Vec<Solid> {
    let corners = cluster
        .iter()
        .flat_map(|(at, form)| [at - form.half - form.radius, at + form.half + form.radius]);
    let (low, high) = corners.fold((DVec3::MAX, DVec3::MIN), |(low, high), at| {
        (low.min(at), high.max(at))
    });
    let middle = low.midpoint(high);
    let half = (high - low) / 2.0;
    let mut columns = [DVec3::ZERO; 3];
    let mut steady_band = 0f64;
    let steady = reference::steady(scene, middle);
    let squared = half * half;
    for axis in 0..3 {
        let next = (axis + 1) % 3;
        let last = (axis + 2) % 3;
        let share = squared[last] / (squared[next] + squared[last]);
        columns[next][last] += share * scene.uniform[axis];
        columns[last][next] -= (1.0 - share) * scene.uniform[axis];
        // This width gives a sphere's flank 1.5 times the wind, as potential flow does.
        let width = 1.25 * (share * half[next]).max((1.0 - share) * half[last]);
        steady_band += width * steady.normalize_or(DVec3::ONE.normalize())[axis].powi(2);
    }
    let gauge = DMat3::from_cols(columns[0], columns[1], columns[2]);
    let bias = |center: DVec3| {
        gauge * (center - middle) - DVec3::Y * reference::swirl_potential(scene, middle)
    };
    cluster
        .iter()
        .map(|&(center, form)| Solid {
            center,
            form: with_margin(center, form, &scene.grid),
            given: form,
            gauge,
            bias: bias(center),
            steady_band,
        })
        .collect()
}

/// Moves its surface out by more than `f32` rounds a distance from its centre or its anchor.
fn with_margin(center: DVec3, form: Rounded, grid: &Grid) -> Rounded {
    let largest = LARGE_SHAPE * grid.extent().max_element();
    let grown = |size: f64| {
        let margin = 4e-7 * size.min(largest) + surface_margin(center.abs().max_element() + size);
        if size > 0.0 { size + margin } else { 0.0 }
    };
    Rounded {
        half: form.half.map(grown),
        radius: grown(form.radius),
    }
}
