//! The river in SIMD. A step is one pass over the rows, which skips dry land.

mod band;
mod continuity;
mod formulas;
mod live;
mod momentum;
mod rows;

use std::ops::Range;

use band::{Band, Scratch, Step};
use live::CellBits;

use super::domain::Domain;
use super::padded::{DEPTH, MARGIN_X, SUPPLY, State, VELOCITY};
use super::scheme::DRY;
use crate::parallel::map_chunks;
use crate::simd::*;

/// A thread is worth waking for this many wet cells.
const MIN_CELLS_PER_BAND: usize = 2048;
/// Rows are shared out afresh after this many steps.
const STEPS_PER_PARTITION: u32 = 32;

#[derive(Clone)]
pub(super) struct Solver {
    pub cpu: Cpu,
    /// The state before the latest, and the latest.
    pub states: [State<f32>; 2],
    /// The cells that are fed, or are wet in either state. The other is room for the next step's.
    live: [CellBits; 2],
    /// The cells that can change while they are dry, as by a source or across the border.
    fed: CellBits,
    /// Each band's rows, and its room to work in.
    bands: Vec<(Range<i32>, Scratch)>,
    steps_to_partition: u32,
    /// How many cells were live at the last partition.
    pub live_cells: usize,
}

impl Solver {
    pub(super) fn new(cpu: &Cpu, domain: &Domain, states: [State<f32>; 2]) -> Self {
        let none = CellBits::zeros(domain.size);
        let mut solver = Self {
            cpu: cpu.clone(),
            states,
            live: [none.clone(), none.clone()],
            fed: none,
            bands: Vec::new(),
            steps_to_partition: 0,
            live_cells: 0,
        };
        solver.wake(domain);
        solver
    }

    /// Takes account of a change to the domain, or to the states.
    pub(super) fn wake(&mut self, domain: &Domain) {
        self.fed = CellBits::zeros(domain.size);
        for (_, cell, _) in domain.border_faces().filter(|face| face.2.feeds()) {
            self.fed.set(cell);
        }
        for y in 0..domain.size.y {
            let supply = &domain.land.row(SUPPLY, y)[MARGIN_X..];
            self.fed.set_where(y, supply, |supply| supply != 0.0);
        }
        let mut live = CellBits::zeros(domain.size);
        let mut moving = live.clone();
        for (state, y) in self
            .states
            .iter()
            .flat_map(|it| (0..domain.size.y).map(move |y| (it, y)))
        {
            let row = |plane: usize| &state.row(plane, y)[MARGIN_X..];
            live.set_where(y, row(DEPTH), |depth| depth > DRY as f32);
            for plane in VELOCITY {
                moving.set_where(y, row(plane), |velocity| velocity != 0.0);
            }
        }
        // Faces that a solid has just covered must be stepped, to come to rest.
        moving.combine(&live, |moving, wet| moving & !wet);
        self.fed.combine(&moving, |fed, stranded| fed | stranded);
        live.combine(&self.fed, |wet, fed| wet | fed);
        self.live_cells = (0..domain.size.y).map(|y| live.count_in_row(y)).sum();
        self.live[1] = live;
    }

    /// Takes a step of `dt` seconds, and gives the steps a second that the new state needs. It must be
    /// called inside [`Cpu::install`].
    pub(super) fn step(&mut self, domain: &Domain, dt: f64) -> f64 {
        if self.steps_to_partition == 0 {
            self.partition(domain);
            self.steps_to_partition = STEPS_PER_PARTITION;
        }
        self.steps_to_partition -= 1;
        self.states.swap(0, 1);
        self.live.swap(0, 1);
        let [old, new] = &mut self.states;
        let [old_live, new_live] = &mut self.live;
        let step = Step::new(domain, old, old_live, &self.fed, dt);

        for (rows, scratch) in &mut self.bands {
            scratch.copy_halo(new.row(DEPTH, rows.end));
        }
        let all_rows = -1..domain.size.y;
        let values_per_row = new.band_mut(0..1).len();
        let words_per_row = new_live.words_per_row();
        let mut values = new.band_mut(all_rows.clone());
        let mut words = new_live.band_mut(all_rows);
        let mut bands = Vec::new();
        for (rows, scratch) in &mut self.bands {
            const PARTITIONED: &str = "the bands hold each row once";
            bands.push(Band {
                values: values
                    .split_off_mut(..rows.len() * values_per_row)
                    .expect(PARTITIONED),
                live: words
                    .split_off_mut(..rows.len() * words_per_row)
                    .expect(PARTITIONED),
                rows: rows.clone(),
                scratch,
            });
        }
        let level = self.cpu.level;
        let rates = map_chunks(
            &mut bands,
            1,
            &|_, band| dispatch!(level, simd => band[0].run(simd, &step)),
        );
        rates.into_iter().fold(0.0, f32::max).into()
    }

    /// Gives each thread a band with as many live cells as the others. The result does not depend on
    /// where the bands end.
    fn partition(&mut self, domain: &Domain) {
        /// What a row costs besides its cells, in cells.
        const ROW_COST: usize = 24;
        let counts: Vec<_> = (0..domain.size.y)
            .map(|y| self.live[1].count_in_row(y))
            .collect();
        self.live_cells = counts.iter().sum();
        let wanted = (self.live_cells / MIN_CELLS_PER_BAND).clamp(1, rayon::current_num_threads());
        let cost = |count: usize| if count > 0 { count + ROW_COST } else { 0 };
        let total: usize = counts.iter().copied().map(cost).sum();

        // The row above the grid holds the top border's velocities.
        let mut starts = vec![-1];
        let mut done = 0;
        for (y, &count) in (0..).zip(&counts) {
            if starts.len() < wanted && done * wanted >= total * starts.len() {
                starts.push(y);
            }
            done += cost(count);
        }
        let stride = self.states[0].stride();
        self.bands
            .resize_with(starts.len(), || (0..0, Scratch::new(stride)));
        starts.push(domain.size.y);
        for ((rows, _), &[start, end]) in self.bands.iter_mut().zip(starts.array_windows()) {
            *rows = start..end;
        }
    }
}
