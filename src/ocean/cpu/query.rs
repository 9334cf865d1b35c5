//! Surface queries in SIMD. Points leave the search one by one, so none waits on a slow neighbour
//! or is changed by it.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, vec2};

use super::newton::NewtonState;
use super::{FLAT, SurfaceKernel, Transforms, across, normalize};
use crate::Samples;
use crate::ocean::search::{MAX_ITERATIONS, Search};
use crate::ocean::{Moment, Water};
use crate::simd::*;

/// The transforms behind an ocean's last query, with the bits of their time and the instruction
/// set. Many boats ask about the same moment.
#[derive(Default)]
pub(crate) struct LastQuery(Mutex<Option<(Stamp, Arc<Transforms>)>>);

type Stamp = (u64, &'static str);

impl LastQuery {
    fn transforms(&self, cpu: &Cpu, moment: &Moment) -> Arc<Transforms> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = (moment.time.to_bits(), cpu.instruction_set());
        let stale = match &mut *lock() {
            Some((held, transforms)) if *held == stamp => return Arc::clone(transforms),
            other => other.take(),
        };
        // Not under the lock: a thread that waits in rayon may pick up another query.
        let mut transforms = stale
            .and_then(|(_, transforms)| Arc::into_inner(transforms))
            .unwrap_or_default();
        transforms.update(cpu, moment, true);
        Arc::clone(&lock().insert((stamp, Arc::new(transforms))).1)
    }
}

impl std::fmt::Debug for LastQuery {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("LastQuery")
    }
}

pub(crate) fn query(cpu: &Cpu, moment: &Moment, points: &Samples, out: &mut [f32]) {
    let transforms = moment.ocean.last_query.transforms(cpu, moment);
    cpu.fill(
        &QueryKernel {
            surface: SurfaceKernel::new(moment, &transforms, &[], 0.0),
            search: moment.ocean.search(),
        },
        points,
        out,
    );
}

struct QueryKernel<'a> {
    surface: SurfaceKernel<'a>,
    search: Search,
}

impl Kernel<{ Water::CHANNELS }> for QueryKernel<'_> {
    type Strip = Batch;
    type Scratch = ();

    fn strip(&self, _: Level, columns: &Batch) -> Batch {
        columns.clone()
    }

    fn row(&self, level: Level, points: &mut Batch, row: Row, out: &mut [Lanes; Water::CHANNELS]) {
        points.axes[1].fill(row.y);
        self.points(level, &mut (), points, row.first, out);
    }

    fn points(
        &self,
        level: Level,
        (): &mut (),
        points: &mut Batch,
        _: usize,
        out: &mut [Lanes; Water::CHANNELS],
    ) {
        let mut states = [NewtonState::START; BATCH];
        let mut probe = points.clone();
        let mut jet = FLAT;
        let mut cover = None;
        let mut seeking = (0..points.len).collect::<Vec<_>>();
        let aim = |probe: &mut Batch, slot: usize, lane: usize, offset: Vec2| {
            (0..2).for_each(|axis| {
                probe.axes[axis][slot] = points.axes[axis][lane] + f64::from(offset[axis])
            });
        };
        for _ in 0..MAX_ITERATIONS {
            if seeking.is_empty() {
                break;
            }
            probe.len = seeking.len();
            for (slot, &lane) in seeking.iter().enumerate() {
                aim(
                    &mut probe,
                    slot,
                    lane,
                    states[lane].offset + states[lane].step,
                );
            }
            self.surface
                .swell(level, &probe, &mut jet, None, &mut cover);
            let mut slots = 0..;
            let ground = |slot: usize| jet.each_ref().map(|[x, _, z]| vec2(x[slot], z[slot]));
            seeking.retain(|&lane| {
                slots
                    .next()
                    .is_some_and(|slot| states[lane].update(self.search, ground(slot)))
            });
        }

        probe.len = points.len;
        (0..points.len).for_each(|lane| aim(&mut probe, lane, lane, states[lane].offset));
        let [height, normal @ .., x, y, z, residual, folded, breaking] = out;
        let mut velocity = [Lanes::ZERO; 3];
        self.surface
            .swell(level, &probe, &mut jet, Some(&mut velocity), &mut cover);
        let foam = self.surface.disturb(
            level,
            &probe,
            &mut jet,
            Some(&mut velocity[1]),
            cover.as_ref(),
        );
        self.surface.finish(
            level,
            &jet,
            foam.as_ref(),
            0..points.len,
            std::array::from_mut(breaking),
        );
        *height = jet[0][1];
        [*x, *y, *z] = velocity;
        dispatch!(level, simd => {
            for at in vectors(simd, points.len) {
                for (normal, part) in normal
                    .iter_mut()
                    .zip(normalize(simd, across(simd, &jet, at)))
                {
                    normal.set(simd, at, part);
                }
            }
        });
        for (lane, state) in states[..points.len].iter().enumerate() {
            residual[lane] = (state.offset + vec2(jet[0][0][lane], jet[0][2][lane])).length();
            folded[lane] = f32::from(state.folded);
        }
    }
}
