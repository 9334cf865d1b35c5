//! From a volume's obstacles to its solids: their copies on a tile, their clusters and their
//! potentials.

use std::sync::Arc;

use glam::{DMat3, DVec3, dvec3};

use super::{MeshDistance, Solid, Solids};
use crate::flow::scene::Scene;
use crate::flow::walls::{LARGE_SHAPE, surface_margin};
use crate::flow::{Obstacle, reference};
use crate::math::Rounded;
use crate::{Grid, Result, TriangleMesh, check};

/// Every solid is tested at every sample, so their number is limited.
const MAX_SOLIDS: usize = 1024;

/// A solid before it has a potential.
#[derive(Clone)]
struct Placed {
    center: DVec3,
    form: Rounded,
    mesh: Option<(TriangleMesh, Arc<MeshDistance>)>,
}

impl From<(DVec3, Rounded)> for Placed {
    fn from((center, form): (DVec3, Rounded)) -> Self {
        Self {
            center,
            form,
            mesh: None,
        }
    }
}

impl Solids {
    /// `band` is `None` where there is no turbulence. Gives `None` where nothing is solid.
    pub(in crate::flow) fn new(
        obstacles: &[Obstacle],
        band: Option<f64>,
        scene: &Scene,
    ) -> Result<Option<Self>> {
        let grid = &scene.grid;
        let shapes: Vec<Option<Placed>> = check::each("obstacle", obstacles, |obstacle| {
            match (obstacle, grid.dimensions()) {
                (Obstacle::Sphere(sphere), 3) => {
                    sphere.check().map(|()| Some(sphere.rounded().into()))
                }
                (Obstacle::Box(block), 3) => {
                    block.check()?;
                    check::that(
                        block.min.cmplt(block.max).all(),
                        "box.max",
                        "must be above min on every axis",
                    )?;
                    Ok(Some(block.rounded().into()))
                }
                (Obstacle::Mesh(mesh), 3) => {
                    let field = MeshDistance::of(mesh)?;
                    Ok(Some(Placed {
                        center: field.center,
                        form: Rounded {
                            half: field.half,
                            radius: 0.0,
                        },
                        mesh: Some((mesh.clone(), field)),
                    }))
                }
                (Obstacle::Mesh(_), _) => Err(crate::Error::input(
                    "",
                    "needs water_level beside its mesh, or else a volume, such as grid.size = [64, 64, 64]",
                )),
                (Obstacle::Sphere(_) | Obstacle::Box(_), _) => Err(crate::Error::input(
                    "",
                    "needs a volume, such as grid.size = [64, 64, 64]; in 2D, use circle or rect",
                )),
                (_, dimensions) => check::that(
                    dimensions == 2,
                    "",
                    "is flat; in a volume, use sphere, box or mesh",
                )
                .map(|()| None),
            }
        })?;
        let reach = band.unwrap_or(0.0).max(grid.extent().min_element() / 4.0);
        let mut placed = Vec::new();
        for shape in shapes.into_iter().flatten() {
            let size = shape.form.half + shape.form.radius;
            placed.extend(
                images(grid, shape.center, size + reach.max(size.max_element()))
                    .take(MAX_SOLIDS + 1)
                    .map(|center| Placed {
                        center,
                        ..shape.clone()
                    }),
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
            solid.mesh.is_none()
                && solid.form.half.max_element() + solid.form.radius
                    > LARGE_SHAPE * grid.extent().max_element()
        };
        let focus = list
            .iter()
            .any(is_large)
            .then(|| grid.origin() + grid.extent() / 2.0);
        // With no turbulence, blobs turn as far out as the steady flow does.
        let widest = list
            .iter()
            .map(|solid| solid.steady_band)
            .fold(0.0, f64::max);
        let otherwise = if scene.blobs.is_empty() { 1.0 } else { widest };
        Ok((!list.is_empty()).then_some(Self {
            list,
            focus,
            band: band.unwrap_or(otherwise),
            reach,
            deflects,
        }))
    }
}

/// The copies of `center` whose box of half-sides `reach` meets a tiled grid.
pub(in crate::flow) fn images(
    grid: &Grid,
    center: DVec3,
    reach: DVec3,
) -> impl Iterator<Item = DVec3> + use<> {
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
fn clusters(solids: Vec<Placed>) -> Vec<Vec<Placed>> {
    let mut clusters: Vec<Vec<Placed>> = Vec::new();
    for solid in solids {
        let Placed { center, form, .. } = solid;
        let thickness = |form: Rounded| form.half.min_element() + form.radius;
        let touches = |&Placed {
                           center: at,
                           form: other,
                           ..
                       }: &Placed| {
            form.plus(other).gap(center - at).0 < thickness(form).min(thickness(other)) / 4.0
        };
        let mut joined: Vec<_> = clusters
            .extract_if(.., |cluster| cluster.iter().any(touches))
            .flatten()
            .collect();
        joined.push(solid);
        clusters.push(joined);
    }
    clusters
}

/// Of all the linear potentials of the uniform flow, takes the least on the body, so that wind
/// along a flat slab is hardly turned.
fn gauged(cluster: &[Placed], scene: &Scene) -> Vec<Solid> {
    let corners = cluster.iter().flat_map(
        |Placed {
             center: at, form, ..
         }| [at - form.half - form.radius, at + form.half + form.radius],
    );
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
        .map(
            |&Placed {
                 center,
                 form,
                 ref mesh,
             }| Solid {
                center,
                form: with_margin(center, form, &scene.grid),
                given: form,
                mesh: mesh.clone(),
                gauge,
                bias: bias(center),
                steady_band: mesh
                    .as_ref()
                    .map_or(steady_band, |mesh| steady_band.min(mesh.1.margin)),
            },
        )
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

impl Solids {
    /// Says of each mesh with wide holes that they were capped.
    pub(in crate::flow) fn notes_on_meshes(obstacles: &[Obstacle]) -> impl Iterator<Item = String> {
        const MAX_OPEN_SHARE: f64 = 0.25;
        obstacles.iter().enumerate().filter_map(|(index, obstacle)| {
            let Obstacle::Mesh(mesh) = obstacle else { return None };
            let open = mesh.distance.get()?.open_share;
            (open > MAX_OPEN_SHARE).then(|| {
                format!("the mesh of obstacle[{index}] has holes over {:.0}% of one side, which are taken as closed", 100.0 * open)
            })
        })
    }
}
