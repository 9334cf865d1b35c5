//! Flow in plain `f64`. Curl noise follows Bridson, Hourihan and Nordenstam (2007).

use glam::{DVec2, DVec3, DVec4, Vec3Swizzles, Vec4Swizzles, dvec2, dvec3};

use super::current::Current;
use super::solids::reference as solids;
use super::walls::reference::{Near, near};
use super::{Moment, Scene, VORTEX_REACH, Vortex};
use crate::noise::evolution::Drift;
use crate::noise::reference::{drifting_gradient, perlin};

/// Gives the gradients of an octave's potential, by the indices of the two.
type Drifts<'a> = &'a dyn Fn(usize, usize) -> Drift;

pub(crate) fn velocity(moment: &Moment, position: DVec3) -> DVec3 {
    velocity_in(
        moment.scene,
        &|octave, potential| moment.drifts[octave][potential],
        position,
    )
}

pub(super) fn velocity_in(scene: &Scene, drifts: Drifts, position: DVec3) -> DVec3 {
    if scene.grid.dimensions() == 3 {
        return in_volume(scene, drifts, scene.grid.placed(position));
    }

    let (psi, psi_gradient) = potential(scene, drifts, 0, position);
    let walls = walls(scene, position);
    // The ramp shapes the potential and not the velocity, which keeps the divergence zero.
    let gradient = walls.as_ref().map_or(psi_gradient.xy(), |near| {
        near.ramp * psi_gradient.xy() + psi * near.ramp_gradient
    });
    let mut velocity = dvec2(gradient.y, -gradient.x)
        + steady(scene, scene.grid.placed(position)).xy()
        + blobs(scene, scene.grid.placed(position)).xy();

    if let Some(current) = &scene.current {
        let cell = bilinear(current, scene.grid.cells(scene.grid.placed(position).xy()));
        velocity += cell.xy();
        // Where two ways are equally good the heading shrinks, and the pull with it.
        let heading = cell.zw() / cell.zw().length().max(0.5);
        velocity += heading * (scene.floor - velocity.dot(heading)).max(0.0);
        if let Some(near) = &walls {
            let closeness = (1.0 - near.distance / scene.glide()).max(0.0);
            velocity -= near.normal * velocity.dot(near.normal).min(0.0) * closeness;
        }
    }
    if walls.is_some_and(|near| near.distance <= 0.0) {
        DVec3::ZERO
    } else {
        painted(scene, scene.grid.placed(position), velocity.extend(0.0))
    }
}

fn in_volume(scene: &Scene, drifts: Drifts, position: DVec3) -> DVec3 {
    let [(a, x), (b, y), (c, z)] = [0, 1, 2].map(|index| potential(scene, drifts, index, position));
    let curl = dvec3(z.y - y.z, x.z - z.x, y.x - x.y);
    let steady = steady(scene, position);
    let stored = scene
        .volume
        .as_ref()
        .map_or(DVec3::ZERO, |volume| volume.at(position).xyz());
    let blobs = blobs(scene, position);
    let velocity = match &scene.solids {
        None => curl + steady + stored + blobs,
        Some(bodies) if solids::nearest(bodies, position).0 <= 0.0 => return DVec3::ZERO,
        Some(bodies) => {
            solids::turbulence(bodies, position, [dvec3(a, b, c), curl, blobs])
                + solids::deflected(bodies, position, steady, swirl_potential(scene, position))
                + stored
        }
    };
    painted(scene, position, velocity)
}

fn blobs(scene: &Scene, position: DVec3) -> DVec3 {
    scene
        .blobs
        .iter()
        .map(|layer| layer.velocity(position))
        .sum()
}

fn painted(scene: &Scene, position: DVec3, under: DVec3) -> DVec3 {
    let paint = scene
        .paint
        .as_ref()
        .map_or(DVec4::ZERO, |paint| paint.at(position));
    paint.xyz() + (1.0 - paint.w) * under
}

/// The signed distance to the nearest obstacle and the way out of it, if there are any.
pub(super) fn clearance(scene: &Scene, position: DVec3) -> Option<(f64, DVec3)> {
    let in_volume = || {
        scene
            .solids
            .as_ref()
            .map(|bodies| solids::nearest(bodies, scene.grid.placed(position)))
    };
    walls(scene, position)
        .map(|near| (near.distance, near.normal.extend(0.0)))
        .or_else(in_volume)
}

fn walls(scene: &Scene, position: DVec3) -> Option<Near> {
    scene
        .walls
        .as_ref()
        .map(|walls| near(walls, scene.grid.placed(position).xy()))
}

/// Potential `index` and its gradient, summed over the octaves.
fn potential(scene: &Scene, drifts: Drifts, index: usize, position: DVec3) -> (f64, DVec3) {
    let mut value = 0.0;
    let mut gradient = DVec3::ZERO;
    for (octaves, weight) in &scene.curl_layers {
        // A mask shapes the potential too.
        let (weight, weight_gradient) = weight
            .as_ref()
            .map_or((1.0, DVec3::ZERO), |it| it.at(scene.grid.placed(position)));
        for number in octaves.clone() {
            let lattice = &scene.octaves[number].lattice;
            let drift = drifts(number, index);
            let (n, n_gradient) = perlin(lattice, scene.grid.dimensions(), position, |hash| {
                drifting_gradient(&drift, hash)
            });
            value += lattice.amplitude * weight * n;
            gradient += lattice.amplitude * (weight * n_gradient + n * weight_gradient);
        }
    }
    (value, gradient)
}

/// The uniform drift and the vortices.
pub(super) fn steady(scene: &Scene, position: DVec3) -> DVec3 {
    let swirl = |ground: DVec2| {
        scene
            .vortices_near(ground, ground)
            .map(|it| vortex(it, ground))
            .sum::<DVec2>()
    };
    scene.uniform
        + if scene.grid.dimensions() == 2 {
            swirl(position.xy()).extend(0.0)
        } else {
            swirl(position.xz()).extend(0.0).xzy()
        }
}

/// The upright potential whose curl is a volume's vortices.
pub(super) fn swirl_potential(scene: &Scene, position: DVec3) -> f64 {
    scene
        .vortices_near(position.xz(), position.xz())
        .map(|it| -0.8 * it.speed * it.radius * taper(it, position.xz()).powi(5))
        .sum()
}

/// The speed at ρ radii is ρ ((9 − ρ²) / 8)⁴ times the peak, which is at ρ = 1.
fn vortex(vortex: &Vortex, ground: DVec2) -> DVec2 {
    vortex.speed * taper(vortex, ground).powi(4) * (ground - vortex.center).perp() / vortex.radius
}

fn taper(vortex: &Vortex, ground: DVec2) -> f64 {
    (VORTEX_REACH.powi(2) - ((ground - vortex.center) / vortex.radius).length_squared()).max(0.0)
        / 8.0
}

fn bilinear(current: &Current, cells: DVec2) -> DVec4 {
    let first = (cells - 0.5).floor();
    let corner = |step: DVec2| {
        let cell = first + step;
        let weights = 1.0 - (cells - 0.5 - first - step).abs();
        current
            .cells
            .get(cell.x as isize, cell.y as isize)
            .as_dvec4()
            * weights.element_product()
    };
    [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
        .map(corner)
        .into_iter()
        .sum()
}

impl Scene {
    /// The fastest that the drift and the vortices get together, which is on or near some vortex's
    /// ring.
    pub(super) fn peak_steady_speed(&self) -> f64 {
        self.steady_speeds().fold(0.0, f64::max)
    }

    /// The speed of the drift, and then that at points around each vortex's ring, and in each layer of blobs.
    pub(super) fn steady_speeds(&self) -> impl Iterator<Item = f64> {
        let rings = self.vortices.iter().flat_map(|vortex| {
            (0..32).map(|step| {
                vortex.center
                    + vortex.radius
                        * DVec2::from_angle(f64::from(step) / 32.0 * std::f64::consts::TAU)
            })
        });
        let lift = |ground: DVec2| {
            if self.grid.dimensions() == 2 {
                ground.extend(0.0)
            } else {
                DVec3::new(ground.x, 0.0, ground.y)
            }
        };
        let on_rings = rings.map(move |ground| steady(self, lift(ground)).length());
        let of_blobs = self
            .blobs
            .iter()
            .map(|layer| self.uniform.length() + layer.speed);
        std::iter::once(self.uniform.length())
            .chain(on_rings)
            .chain(of_blobs)
    }
}
