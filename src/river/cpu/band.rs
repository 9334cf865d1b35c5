//! One step of a band of rows. Each row's velocities follow one row behind its depths, so that what
//! they share is still in the cache.

use std::ops::Range;

use glam::IVec2;

use super::continuity::{continuity, fluxes, foam};
use super::formulas::Coefficients;
use super::live::CellBits;
use super::momentum::{carry, momentum};
use crate::river::border::{Border, Side};
use crate::river::domain::Domain;
use crate::river::padded::{DEPTH, MARGIN_X, State, VELOCITY};
use crate::river::reference::{BorderCell, border_flux, border_speed, rate_for};
use crate::simd::*;

/// What every band reads.
pub(super) struct Step<'a> {
    pub domain: &'a Domain,
    pub old: &'a State<f32>,
    pub coefficients: Coefficients,
    live: &'a CellBits,
    fed: &'a CellBits,
}

impl<'a> Step<'a> {
    pub(super) fn new(
        domain: &'a Domain,
        old: &'a State<f32>,
        live: &'a CellBits,
        fed: &'a CellBits,
        dt: f64,
    ) -> Self {
        Self {
            domain,
            old,
            coefficients: Coefficients::new(domain, dt),
            live,
            fed,
        }
    }

    /// Visits each face on the border that belongs to an active vector of `row`. They are too few for
    /// SIMD, so their formulas are the reference's.
    fn each_border(&self, row: &Row, lanes: usize, mut visit: impl FnMut(Side, IVec2, Border)) {
        let size = self.domain.size;
        let mut visit = |side: Side, index: usize| {
            let border = self.domain.borders[side as usize][index];
            visit(side, side.cell(size, index), border);
        };
        let end = MARGIN_X + size.x as usize;
        if (0..size.y).contains(&row.y) {
            if row.active.first() == Some(&MARGIN_X) {
                visit(Side::Left, row.y as usize);
            }
            if row.active.last().is_some_and(|&x| x + lanes >= end) {
                visit(Side::Right, row.y as usize);
            }
        }
        for (side, y) in [(Side::Top, -1), (Side::Bottom, size.y - 1)] {
            for &start in row.active.iter().take_while(|_| row.y == y) {
                (start..end.min(start + lanes)).for_each(|x| visit(side, x - MARGIN_X));
            }
        }
    }

    fn border_fluxes(&self, row: &mut Row, lanes: usize) {
        let mut fluxes = std::mem::take(&mut row.fluxes);
        self.each_border(row, lanes, |side, cell, border| {
            let BorderCell { depth, outer, .. } = BorderCell::of(self.old, side, cell);
            let outflow = border_flux(border, depth, outer);
            fluxes[side.axis()][column(side.face(cell))] = (side.sign() * outflow) as f32;
        });
        row.fluxes = fluxes;
    }

    /// `new` is the row's values, and `depths_below` those of the next. Gives the rate that the faces
    /// need.
    fn border_speeds(&self, row: &Row, lanes: usize, new: &mut [f32], depths_below: &[f32]) -> f32 {
        let stride = self.old.stride();
        let mut rate = 0f64;
        self.each_border(row, lanes, |side, cell, border| {
            let depth = f64::from(match side {
                Side::Top => depths_below[column(cell)],
                _ => new[DEPTH * stride + column(cell)],
            });
            let speed = border_speed(border, depth, BorderCell::of(self.old, side, cell));
            let at = VELOCITY[side.axis()] * stride + column(side.face(cell));
            new[at] = (side.sign() * speed) as f32;
            let velocity = speed * side.outward().as_dvec2();
            rate = rate.max(rate_for(self.domain, velocity, depth));
        });
        rate as f32
    }
}

fn column(cell: IVec2) -> usize {
    (cell.x + MARGIN_X as i32) as usize
}

/// What the passes over one row hand on.
#[derive(Clone)]
pub(super) struct Row {
    pub y: i32,
    /// Where each vector that can change starts.
    pub active: Vec<usize>,
    /// Through each cell's face along x and along y. They are zero outside the active vectors.
    pub fluxes: [Vec<f32>; 2],
    /// dt g n² / h^(4/3), at the new depth.
    pub friction: Vec<f32>,
    /// Each part of the velocity as it is carried to the next row.
    pub carried_down: [Vec<f32>; 2],
}

/// A band's room to work in.
#[derive(Clone)]
pub(super) struct Scratch {
    rows: [Row; 3],
    /// Each part of the velocity as it is carried to the next column.
    carried_right: [Vec<f32>; 2],
    /// The new values of the row below the band, which are worked out here too, and its live cells.
    halo: Vec<f32>,
    halo_live: Vec<u64>,
}

impl Scratch {
    pub(super) fn new(stride: usize) -> Self {
        let pair = || [vec![0.0; stride], vec![0.0; stride]];
        Self {
            rows: std::array::from_fn(|_| Row {
                y: 0,
                active: Vec::new(),
                fluxes: pair(),
                friction: vec![0.0; stride],
                carried_down: pair(),
            }),
            carried_right: pair(),
            halo: vec![0.0; (VELOCITY[1] + 1) * stride],
            halo_live: vec![0; stride],
        }
    }

    /// The halo's idle cells must hold what those of the band below do.
    pub(super) fn copy_halo(&mut self, depths: &[f32]) {
        self.halo[DEPTH * depths.len()..][..depths.len()].copy_from_slice(depths);
    }
}

pub(super) struct Band<'a> {
    pub rows: Range<i32>,
    /// Those rows of the new state, and of its live cells.
    pub values: &'a mut [f32],
    pub live: &'a mut [u64],
    pub scratch: &'a mut Scratch,
}

impl Band<'_> {
    /// Gives the steps a second that the band's new state needs.
    #[inline(always)]
    pub(super) fn run<S: Simd>(&mut self, simd: S, step: &Step) -> f32 {
        let lanes = F::<S>::LEN;
        let stride = step.old.stride();
        let words = step.live.words_per_row();
        let Scratch {
            rows: [above, row, below],
            carried_right,
            halo,
            halo_live,
        } = &mut *self.scratch;
        let mut ring = [above, row, below];
        let targets = self.values.chunks_exact_mut(halo.len());
        let targets = targets.zip(self.live.chunks_exact_mut(words));
        let targets = targets.chain([(&mut halo[..], &mut halo_live[..words])]);

        let mut rates = splat(simd, 0.0);
        let mut border_rate = 0f32;
        let mut last_values: Option<&mut [f32]> = None;
        begin_row(simd, step, self.rows.start - 1, ring[2]);
        for (y, (values, live)) in (self.rows.start..).zip(targets) {
            let [above, row, below] = ring;
            ring = [row, below, above];
            let [above, row, below] = &mut ring;

            begin_row(simd, step, y, below);
            live.copy_from_slice(step.fed.band(y..y + 1));
            if !below.active.is_empty() {
                continuity(simd, step, row, below, values, live);
                foam(simd, step, below, values);
            }
            if !row.active.is_empty() {
                carry(simd, step, row, below, carried_right);
            }
            if let Some(new) = last_values.filter(|_| !row.active.is_empty()) {
                let depths_below = &values[DEPTH * stride..][..stride];
                let rows = [&**above, &**row, &**below];
                rates = rates.max(momentum(simd, step, rows, carried_right, new, depths_below));
                border_rate = border_rate.max(step.border_speeds(row, lanes, new, depths_below));
            }
            last_values = Some(values);
        }
        rates.reduce_max().max(border_rate)
    }
}

/// Has `row` stand for row `y`, with its active vectors and its fluxes.
#[inline(always)]
fn begin_row<S: Simd>(simd: S, step: &Step, y: i32, row: &mut Row) {
    let lanes = F::<S>::LEN;
    for fluxes in &mut row.fluxes {
        fluxes[MARGIN_X - 1] = 0.0;
        for &x in &row.active {
            fluxes[x..x + lanes].fill(0.0);
        }
    }
    row.y = y;
    step.live.active_vectors(y, lanes, &mut row.active);
    if !row.active.is_empty() {
        fluxes(simd, step, row);
        step.border_fluxes(row, lanes);
    }
}
