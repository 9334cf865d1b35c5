//! Particle steps in SIMD. A batch takes many steps while it is in cache.

use glam::DVec3;
use rayon::prelude::*;

use super::{Bounds, Clock};
use crate::Samples;
use crate::flow::Moment;
use crate::flow::cpu::{Near, place, velocity};
use crate::samples::Layout;
use crate::simd::*;

/// A batch of particles. Dead ones go on moving, unseen, so that no lane holds NaN.
pub(super) struct Swarm {
    points: Batch,
    dead: [bool; BATCH],
}

pub(super) fn swarms(starts: &Samples) -> Vec<Swarm> {
    let Layout::Points(coordinates) = &starts.layout else { unreachable!("particles start from points") };
    let swarm = |coordinates: &[f64]| {
        let mut points = Batch::EMPTY;
        if starts.dimensions == 2 {
            points.load::<2>(coordinates)
        } else {
            points.load::<3>(coordinates)
        }
        Swarm { points, dead: [false; BATCH] }
    };
    coordinates.chunks(BATCH * starts.dimensions).map(swarm).collect()
}

pub(super) fn positions(swarms: &[Swarm]) -> Vec<DVec3> {
    let position = |swarm: &Swarm, lane: usize| {
        if swarm.dead[lane] { DVec3::NAN } else { DVec3::from(swarm.points.axes.each_ref().map(|axis| axis[lane])) }
    };
    swarms.iter().flat_map(|swarm| (0..swarm.points.len).map(move |lane| position(swarm, lane))).collect()
}

/// `moments` is the flow at each half step.
pub(super) fn advance(cpu: &Cpu, clock: &Clock, moments: &[Moment], swarms: &mut [Swarm]) {
    let scratch = || Stepper { level: cpu.level, clock, probe: Batch::EMPTY, start: Near::ZERO, near: Near::ZERO };
    cpu.install(|| {
        swarms.par_iter_mut().with_min_len(4).for_each_init(scratch, |stepper, swarm| {
            moments.windows(3).step_by(2).for_each(|step| stepper.step(step, swarm));
        });
    });
}

struct Stepper<'a> {
    level: Level,
    clock: &'a Clock,
    probe: Batch,
    /// The walls at the step's start, and at a probe.
    start: Near,
    near: Near,
}

impl Stepper<'_> {
    fn step(&mut self, moments: &[Moment], swarm: &mut Swarm) {
        let (level, scene, dt) = (self.level, &self.clock.flow.0, self.clock.step as f32);
        let [mut first, mut seen, mut shift] = [[Lanes::ZERO; 3]; 3];
        let dimensions = scene.grid.dimensions();
        for (stage, &(halves, weight)) in self.clock.stages().iter().enumerate() {
            self.aim(&swarm.points, &seen[..dimensions], dt * halves as f32 / 2.0);
            let near = if stage == 0 { &mut self.start } else { &mut self.near };
            velocity(level, &moments[halves], &mut self.probe, near, &mut seen[..dimensions]);
            if stage == 0 {
                first = seen;
            }
            dispatch!(level, simd => for at in vectors(simd, swarm.points.len) {
                // A look that lands in a solid sees no flow, and would stall the particle for good.
                let blind = seen[0].get(simd, at).simd_eq(0.0) & seen[1].get(simd, at).simd_eq(0.0);
                for axis in 0..dimensions {
                    if scene.walls.is_some() {
                        seen[axis].set(simd, at, blind.select(first[axis].get(simd, at), seen[axis].get(simd, at)));
                    }
                    shift[axis].add_scaled(simd, at, seen[axis].get(simd, at), dt * weight);
                }
            });
        }
        self.keep_clear(&swarm.points, &mut shift);
        dispatch!(level, simd => {
            for (positions, shift) in swarm.points.axes.iter_mut().zip(&shift[..dimensions]) {
                for lane in 0..BATCH {
                    positions[lane] += f64::from(shift[lane]);
                }
            }
            confine(simd, self.clock, swarm);
        });
    }

    /// Puts the probe at `points + scale * shift`.
    fn aim(&mut self, points: &Batch, shift: &[Lanes], scale: f32) {
        self.probe.len = points.len;
        dispatch!(self.level, _ => for ((probe, positions), shift) in self.probe.axes.iter_mut().zip(&points.axes).zip(shift) {
            for lane in 0..BATCH {
                probe[lane] = positions[lane] + f64::from(scale * shift[lane]);
            }
        });
    }

    fn keep_clear(&mut self, points: &Batch, shift: &mut [Lanes; 3]) {
        let (level, scene, skin) = (self.level, &self.clock.flow.0, self.clock.skin() as f32);
        let Some(walls) = &scene.walls else { return };
        // The share of each shift that is sure to stay in the water.
        let mut safe_share = Lanes([1.0; BATCH]);
        dispatch!(level, simd => for at in vectors(simd, points.len) {
            let (gap, normal) = (self.start.distance.get(simd, at), [self.start.normal[0].get(simd, at), self.start.normal[1].get(simd, at)]);
            let (afloat, mut x, mut y) = (gap.simd_gt(0.0), shift[0].get(simd, at), shift[1].get(simd, at));
            let excess = afloat.select(((gap - skin) * -0.5 - x.mul_add(normal[0], y * normal[1])).max(0.0), splat(simd, 0.0));
            (x, y) = (normal[0].mul_add(excess, x), normal[1].mul_add(excess, y));
            shift[0].set(simd, at, x);
            shift[1].set(simd, at, y);
            let share = gap * 0.5 / x.mul_add(x, y * y).max(1e-30).sqrt();
            safe_share.set(simd, at, afloat.select(share.min(1.0), splat(simd, 1.0)));
        });
        // Few particles are that near a wall, so only they are looked at again.
        let at_risk = || (0..points.len).filter(|&lane| safe_share[lane] < 1.0);
        self.probe.len = 0;
        for lane in at_risk() {
            for axis in 0..2 {
                self.probe.axes[axis][self.probe.len] = points.axes[axis][lane] + f64::from(shift[axis][lane]);
            }
            self.probe.len += 1;
        }
        if self.probe.len > 0 {
            place(level, scene, &mut self.probe);
            self.near.measure(level, walls, &self.probe);
            for (lane, _) in at_risk().zip(self.near.distance.iter()).filter(|(_, gap)| **gap <= 0.0) {
                shift.iter_mut().for_each(|shift| shift[lane] *= safe_share[lane]);
            }
        }
    }
}

#[inline(always)]
fn confine<S: Simd>(simd: S, clock: &Clock, swarm: &mut Swarm) {
    let grid = clock.flow.grid();
    match clock.bounds {
        Bounds::None => {}
        Bounds::Wrap => swarm.points.wrap(simd, grid),
        Bounds::Clamp | Bounds::Kill => {
            for axis in 0..grid.dimensions() {
                let (low, high) = (grid.origin()[axis], grid.origin()[axis] + grid.extent()[axis]);
                for (position, dead) in swarm.points.axes[axis].iter_mut().zip(&mut swarm.dead) {
                    *dead |= (clock.bounds == Bounds::Kill) & ((*position < low) | (*position > high));
                    *position = position.clamp(low, high);
                }
            }
        }
    }
}
