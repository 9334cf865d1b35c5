//! When a river is steady on average, and what that average is.
//!
//! Time is measured in crossings. In one, a wave crosses the grid about once.

use super::check_settles;
use crate::progress::Progress;
use crate::river::domain::Domain;
use crate::river::scheme::GRAVITY;
use crate::river::totals::Totals;
use crate::river::{River, RiverMap};
use crate::{Field, Result, check};

/// What a river usually needs on its own grid: to settle, and then for its mean.
pub(super) const TYPICAL_CROSSINGS: f64 = 6.0;
/// It is given up after this many.
const MAX_CROSSINGS: f64 = 400.0;
/// What leaves a steady river is always within this share of what enters.
const MAX_TOLERANCE: f64 = 0.05;
const SAMPLES_PER_WINDOW: u32 = 8;
const SAMPLES_PER_MEAN: u32 = 96;

/// What the steady water is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// To start a finer grid.
    Start,
    Result,
}

pub(super) fn crossing_steps(domain: &Domain) -> f64 {
    let cells = domain.grid().extent().truncate().max_element() / domain.cell.min_element();
    2.5 * cells.max(16.0)
}

/// In seconds.
fn crossing_time(river: &River) -> f64 {
    crossing_steps(&river.domain) / river.rate()
}

/// Whether nothing feeds or drains it, and a few steps leave it at rest.
pub(super) fn stays_at_rest(river: &mut River) -> Result<bool> {
    if river.domain.inflow + river.domain.drainage > 0.0 || !river.totals()?.is_at_rest() {
        return Ok(false);
    }
    river.step(4)?;
    Ok(river.totals()?.is_at_rest())
}

/// A span of time, and the mean totals over it.
#[derive(Clone, Copy)]
struct Window {
    middle: f64,
    totals: Totals,
}

impl Window {
    fn run(river: &mut River, seconds: f64, progress: Progress) -> Result<Self> {
        let start = river.time;
        let mut sum = Totals::default();
        sample(river, seconds, SAMPLES_PER_WINDOW, progress, &mut |river| {
            sum = sum + river.totals()?;
            Ok(())
        })?;
        Ok(Self {
            middle: start + seconds / 2.0,
            totals: sum.over(SAMPLES_PER_WINDOW.into()),
        })
    }

    /// How fast the volume has grown since `last`, in m³/s.
    fn growth_since(&self, last: &Self) -> f64 {
        (self.totals.volume - last.totals.volume) / (self.middle - last.middle)
    }

    /// Whether what leaves matches what enters to this `tolerance`, and the energy has held too. A
    /// change of volume under `negligible` m³ does not count.
    fn is_like(&self, last: &Self, tolerance: f64, negligible: f64) -> bool {
        /// Motion at this Froude number counts as none.
        const CALM: f64 = 0.003;
        let [now, before] = [self.totals, last.totals];
        let is_balanced = self.growth_since(last).abs() <= tolerance * now.inflow
            || (now.volume - before.volume).abs() <= negligible;
        let allowed = 5.0 * tolerance * now.speed_squared + CALM * CALM * GRAVITY * now.depth;
        is_balanced && (now.speed_squared - before.speed_squared).abs() <= allowed
    }
}

/// Runs for `seconds`, and gives `visit` the river in the middle of each of `count` equal parts.
fn sample(
    river: &mut River,
    seconds: f64,
    count: u32,
    progress: Progress,
    visit: &mut dyn FnMut(&River) -> Result<()>,
) -> Result<()> {
    let start = river.time;
    river.check_duration(seconds)?;
    for index in 0..=count {
        let from = (river.time - start) / seconds;
        let to = ((f64::from(index) + 0.5) / f64::from(count)).min(1.0);
        river.run_to(start + to * seconds, &mut |part| {
            progress(from + part * (to - from))
        })?;
        if index < count {
            visit(river)?;
        }
    }
    Ok(())
}

/// Runs until the means over two windows in a row agree. The windows grow, so that eddies average out.
pub(super) fn until_steady(river: &mut River, aim: Aim, progress: Progress) -> Result<()> {
    let initial = river.totals()?.volume;
    let is_fed = river.domain.is_fed();
    let negligible_share = if river.domain.inflow > 0.0 {
        1e-6
    } else {
        1e-4
    };
    let mut crossings = 0f64;
    let mut passes = 0;
    let mut last: Option<Window> = None;
    loop {
        let span = (crossings / 4.0).max(1.0);
        let seconds = span * crossing_time(river);
        if aim == Aim::Result {
            river.check_duration(TYPICAL_CROSSINGS * crossing_time(river))?;
        }
        // There is no knowing how long it will take, so each crossing counts for less.
        let window = Window::run(river, seconds, &mut |part| {
            progress(1.0 - 1.5 / (1.5 + crossings + part * span))
        })?;
        crossings += span;
        let Totals {
            volume,
            wet_cells,
            inflow,
            ..
        } = window.totals;
        check::that(
            is_fed || volume > 0.01 * initial,
            "river",
            "has no water left: it has all run off by the open edges or the drains. Make the edges \
             \"wall\", give it a source or, to watch it run off, set river.settle = 0",
        )?;
        let Some(last) = last.replace(window) else {
            continue;
        };

        // A small grid is cheap, so it is held to more. Lakes that creep toward their level are held to
        // less as time goes by.
        let (tolerance, patience, needed) = match aim {
            Aim::Start => (0.005, 8.0, 1),
            Aim::Result if wet_cells < 10_000.0 => (0.001, 60.0, 2),
            Aim::Result => (0.01, 6.0, 1),
        };
        let tolerance = MAX_TOLERANCE.min(tolerance * (crossings / patience).max(1.0).powi(2));
        let is_like = window.is_like(&last, tolerance, negligible_share * volume.max(initial));
        passes = if is_like { passes + 1 } else { 0 };
        if passes < needed && crossings < MAX_CROSSINGS {
            continue;
        }
        let time = river.time;
        let growth = window.growth_since(&last);
        if !is_like {
            let cause = format_args!("after {time:.0} s it still gains {growth:.3} m³/s");
            check_settles(inflow == 0.0 || growth <= 0.2 * inflow, cause)?;
            river.notes.push(format!(
                "the river was not yet steady after {time:.0} s; river.settle sets how long it runs"
            ));
        }
        if !is_fed && volume < 0.9 * initial {
            river.notes.push(format!(
                "{:.0}% of the water ran off before time zero; make the edges \"wall\" to keep it",
                100.0 * (1.0 - volume / initial)
            ));
        }
        return progress(1.0);
    }
}

/// Runs on, and gives the mean of each channel.
pub(in crate::river) fn mean(river: &mut River, progress: Progress) -> Result<RiverMap> {
    let asked = river.domain.setting.spec.average;
    let seconds = match asked {
        Some(seconds) => seconds,
        None if stays_at_rest(river)? => return river.snapshot(),
        None => {
            let Totals { volume, speed, .. } = river.totals()?;
            let passage = river.grid().extent().truncate().max_element() * volume / speed;
            let crossing = crossing_time(river);
            passage.max(1.5 * crossing).min(4.0 * crossing)
        }
    };
    let mut sums = Field::default();
    let mut count = 0.0;
    sample(river, seconds, SAMPLES_PER_MEAN, progress, &mut |river| {
        count += 1.0;
        // A running mean leaves what does not change exactly as it is.
        let share = f32::recip(count);
        river.cells()?.update(&mut sums, |means, sample| {
            for (mean, value) in means.iter_mut().zip(sample.to_array()) {
                *mean += (value - *mean) * share;
            }
        })
    })?;
    Ok(RiverMap::new(river.domain.clone(), sums).with_heights_from_depths())
}
