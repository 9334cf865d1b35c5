//! A trajectory through one step, from contact to contact, by conservative advancement (Mirtich,
//! 1996).
//!
//! A convex solid lies wholly behind the plane that touches its nearest point. So a particle can
//! move until its path meets the first such plane, and the planes are then found again. On a flat
//! face that is the impact, and on a round one it closes in as Newton's method does. A mask is not
//! convex, so there it also goes no farther than the shore's distance. Nor is a mesh or the terrain: close to
//! those, a particle crosses at most half a cell at a time, and finds its supports anew after each.

use glam::DVec3;

use super::drag::drag_integrals;
use crate::Terrain;
use crate::flow::walls::reference::mask_distance;
use crate::math::along_segment;
use crate::particles::Splash;
use crate::particles::body::{Body, Status};
use crate::particles::system::{MIN_BOUNCE_HEIGHT, ROUNDING, STILL, System};
use crate::particles::water_plane::WaterPlane;

pub(super) struct Sweep<'a> {
    system: &'a System,
    body: Body,
    /// The acceleration is this, less the drag times the velocity.
    force: DVec3,
    /// The normals of the last three surfaces that it lies against, newest first, or zeros.
    supports: [DVec3; 3],
    sea: Option<Surface>,
}

/// A plane that something lies behind.
#[derive(Clone, Copy)]
struct Surface {
    gap: f64,
    normal: DVec3,
    /// Only the sea has one.
    velocity: Option<DVec3>,
}

impl<'a> Sweep<'a> {
    /// The body after `dt`, and whether it touched nothing.
    pub(super) fn run(
        system: &'a System,
        mut body: Body,
        force: DVec3,
        dt: f64,
        water_plane: Option<WaterPlane>,
    ) -> (Body, bool) {
        let sea = water_plane.map(
            |WaterPlane {
                 offset,
                 normal,
                 velocity,
                 ..
             }| Surface {
                gap: (velocity * dt - offset).dot(normal),
                normal,
                velocity: Some(velocity),
            },
        );
        if body.status == Status::Grounded {
            body.status = Status::Airborne;
        }
        let mut sweep = Self {
            system,
            body,
            force,
            supports: [DVec3::ZERO; 3],
            sea,
        };
        let mut left = dt;
        let mut is_free = true;
        for _ in 0..system.max_events() {
            let (acceleration, until_stop) = sweep.acceleration();
            let speed_bound = sweep.body.velocity.length() + acceleration.length() * left;
            let (surfaces, safe_distance) = sweep.surfaces();
            let in_reach = surfaces.into_iter().filter(|it| {
                it.velocity.is_some() || it.gap < speed_bound * left + 2.0 * system.skin
            });
            let hits = in_reach.map(|surface| (sweep.time_to(surface, acceleration), surface));
            match hits.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.gap.total_cmp(&b.1.gap))) {
                Some((0.0, surface)) => {
                    sweep.resolve_contact(surface);
                    is_free = false;
                }
                _ if left == 0.0 => break,
                hit => {
                    let time = hit
                        .map_or(left, |hit| hit.0.min(left))
                        .min(until_stop)
                        .min(safe_distance / speed_bound)
                        .min(sweep.time_over_terrain(acceleration, left));
                    sweep.integrate(acceleration, time);
                    left -= time;
                    if system.has_uneven_surfaces() {
                        sweep.supports = [DVec3::ZERO; 3];
                    }
                    // What can be entered unseen is tested once more.
                    if left == 0.0 && !system.has_concave_surfaces() {
                        break;
                    }
                }
            }
        }
        (sweep.body, is_free)
    }

    /// The acceleration with the supports' reaction and Coulomb friction, and a time within which
    /// friction cannot stop the particle.
    fn acceleration(&mut self) -> (DVec3, f64) {
        let free = self.force - self.system.drag * self.body.velocity;
        let along = self.clip(free);
        let speed = self.body.velocity.length();
        let friction_limit = self.system.friction * free.distance(along);
        if friction_limit == 0.0 {
            (along, f64::MAX)
        } else if speed < STILL {
            self.body.velocity = DVec3::ZERO;
            (
                along.normalize_or_zero() * (along.length() - friction_limit).max(0.0),
                f64::MAX,
            )
        } else {
            let heading = self.body.velocity / speed;
            (
                along - friction_limit * heading,
                speed / (friction_limit - along.dot(heading)).max(1e-30),
            )
        }
    }

    /// Takes out what goes into the supports: along one, along the crease of two, or not at all.
    fn clip(&self, vector: DVec3) -> DVec3 {
        let enters =
            |clipped: DVec3, normal: DVec3| clipped.dot(normal) < -ROUNDING * vector.length();
        let [newest, older, oldest] = self.supports;
        let off = |normal: DVec3| vector - normal * vector.dot(normal).min(0.0);
        let (met, other) = if enters(off(newest), older) {
            (older, oldest)
        } else {
            (oldest, older)
        };
        if !enters(off(newest), met) {
            return off(newest);
        }
        let crease = newest.cross(met).normalize_or_zero();
        let clipped = if enters(off(met), newest) {
            crease * vector.dot(crease)
        } else {
            off(met)
        };
        if enters(clipped, other) {
            DVec3::ZERO
        } else {
            clipped
        }
    }

    /// The planes of all that is not behind a support, and how far the particle may go unchecked.
    fn surfaces(&self) -> (Vec<Surface>, f64) {
        let system = self.system;
        let flow = &self.system.flow;
        let position = flow.grid().placed(self.body.position);
        let mut safe_distance = system.safe_distance;
        let mut surfaces = Vec::from_iter(self.sea);
        // `depth` is how far the whole solid is behind a plane through the particle. Leaving out
        // what is behind a support also stops a sliding particle from tripping on seams.
        let mut add = |(gap, normal): (f64, DVec3), depth: &dyn Fn(DVec3) -> f64| {
            if self
                .supports
                .iter()
                .all(|&support| depth(support) < system.skin / 4.0)
            {
                surfaces.push(Surface {
                    gap,
                    normal,
                    velocity: None,
                });
            }
        };
        let unbounded = |gap: f64, normal: DVec3| {
            move |support: DVec3| {
                if support.dot(normal) > 1.0 - 1e-6 {
                    gap
                } else {
                    0.0
                }
            }
        };
        if let Some(ground) = system.ground {
            let gap = self.body.position[system.space.up] - ground;
            let normal = system.space.upward();
            add((gap, normal), &unbounded(gap, normal));
        }
        if let Some(terrain) = &system.terrain {
            let normal = terrain.normal_at(system.space.ground(self.body.position));
            let gap = self.height_above(terrain) * normal.y;
            let normal = system.space.inward(normal);
            add((gap, normal), &unbounded(gap, normal));
        }
        for solid in flow.colliders().solids {
            if let Some(field) = solid.distance_field() {
                let (gap, gradient) = solid.gap(position);
                let normal = gradient.normalize_or_zero();
                add((gap, normal), &unbounded(gap, normal));
                safe_distance = safe_distance.min(gap.max(field.cell() / 2.0));
                continue;
            }
            let offset = position - solid.center;
            let form = solid.form;
            add(form.gap(offset), &|support| {
                offset.dot(support) - form.half.dot(support.abs()) - form.radius
            });
        }
        let point = position.truncate();
        for outline in flow.colliders().outlines {
            for (start, end) in outline.edges() {
                let away = (point - start) - (end - start) * along_segment(start, end, point);
                let depth = |support: DVec3| {
                    let behind = (point - start)
                        .dot(support.truncate())
                        .min((point - end).dot(support.truncate()));
                    behind - outline.inflation
                };
                add(
                    (
                        away.length() - outline.inflation,
                        away.normalize_or_zero().extend(0.0),
                    ),
                    &depth,
                );
            }
        }
        if let Some(mask) = flow.colliders().mask {
            let (gap, gradient) = mask_distance(mask, point);
            let normal = gradient.normalize_or_zero().extend(0.0);
            add((gap, normal), &unbounded(gap, normal));
            safe_distance = safe_distance.min(gap.max(0.5 / mask.rate.max_element()));
        }
        (surfaces, safe_distance)
    }

    fn height_above(&self, terrain: &Terrain) -> f64 {
        let space = self.system.space;
        self.body.position[space.up] - terrain.height_at(space.ground(self.body.position))
    }

    /// A time within which it cannot pass through the terrain unseen: it stays clear of it, or crosses
    /// only half a cell.
    fn time_over_terrain(&self, acceleration: DVec3, left: f64) -> f64 {
        let Some(terrain) = &self.system.terrain else {
            return f64::MAX;
        };
        let space = self.system.space;
        let over_top = self.body.position[space.up] - terrain.range()[1];
        let clearance = (self.height_above(terrain) * terrain.cone_ratio()).max(over_top);
        let speed = self.body.velocity.length() + acceleration.length() * left;
        let ground_speed =
            space.ground(self.body.velocity).length() + space.ground(acceleration).length() * left;
        (clearance / speed).max(0.5 * terrain.cell() / ground_speed)
    }

    /// A time within which it does not reach `surface`; zero if it is there and not leaving.
    fn time_to(&self, surface: Surface, acceleration: DVec3) -> f64 {
        let skin = self.system.skin;
        let relative = self.body.velocity - surface.velocity.unwrap_or_default();
        let leaving = relative.dot(surface.normal);
        let pull = -acceleration.dot(surface.normal).min(0.0);
        let touches = surface.gap < 2.0 * skin;
        if surface.gap < skin / 2.0 || (touches && leaving <= ROUNDING * relative.length()) {
            return 0.0;
        }
        // Drag only weakens the pull, so the parabola gets there first.
        let room = if touches {
            0.0
        } else {
            surface.gap * (1.0 - ROUNDING) - skin
        };
        let arrival = (leaving * leaving + 2.0 * pull * room).sqrt();
        if leaving < 0.0 {
            2.0 * room / (arrival - leaving)
        } else if pull > 0.0 {
            (arrival + leaving) / pull
        } else {
            f64::MAX
        }
    }

    fn integrate(&mut self, acceleration: DVec3, time: f64) {
        let (to_velocity, to_position) = drag_integrals(self.system.drag, time);
        self.shift(self.body.velocity * time + acceleration * to_position, time);
        self.body.velocity += acceleration * to_velocity;
    }

    fn shift(&mut self, shift: DVec3, time: f64) {
        self.body.position += shift;
        if let Some(sea) = &mut self.sea {
            sea.gap += (shift - sea.velocity.unwrap_or_default() * time).dot(sea.normal);
        }
    }

    fn resolve_contact(
        &mut self,
        Surface {
            gap,
            normal,
            velocity: water,
        }: Surface,
    ) {
        let system = self.system;
        // Within half a skin it is pushed out to a whole one. The push fades by three quarters of a
        // skin, since a jump there would be for rounding to decide.
        let push = (system.skin - gap).min(1.5 * system.skin - 2.0 * gap);
        if push > 0.0 {
            self.shift(normal * push, 0.0);
        }
        let relative = self.body.velocity - water.unwrap_or_default();
        let leaving = relative.dot(normal);
        let normal_force = -(self.force - system.drag * self.body.velocity).dot(normal);
        let rebound = Some(system.bounce * -leaving.min(0.0))
            .filter(|speed| speed * speed >= 2.0 * normal_force * MIN_BOUNCE_HEIGHT);
        let away = leaving.max(rebound.unwrap_or(0.0));
        let sliding = relative - normal * leaving;
        let kept = (sliding.length() - system.friction * (away - leaving)).max(0.0);
        self.body.velocity =
            water.unwrap_or_default() + sliding.normalize_or_zero() * kept + normal * away;

        let rests = away <= 2.0 * ROUNDING * relative.length();
        if let Some(water) = water.filter(|_| rests || system.splash == Splash::Kill) {
            self.body.status = if system.splash == Splash::Kill {
                Status::Gone
            } else {
                Status::Floating
            };
            self.body.velocity = water;
            self.force = system.drag * water;
            self.sea = None;
            self.supports = [DVec3::ZERO; 3];
            return;
        }
        self.supports = if rests {
            [normal, self.supports[0], self.supports[1]]
        } else {
            [DVec3::ZERO; 3]
        };
        self.body.velocity = self.clip(self.body.velocity);
        let is_afloat = self.body.status == Status::Floating && normal[system.space.up] < 0.5;
        if !is_afloat && self.body.status != Status::Gone {
            let is_held = self
                .supports
                .iter()
                .any(|support| support.dot(system.gravity) < 0.0);
            self.body.status = if is_held {
                Status::Grounded
            } else {
                Status::Airborne
            };
        }
    }
}
