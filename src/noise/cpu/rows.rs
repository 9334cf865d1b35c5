//! Where a grid's rows and slices lie in some octaves' cells, and what they weigh the profiles by.

use glam::DVec3;

use crate::Grid;
use crate::noise::lattice::Lattice;

/// Two neighbouring planes of a lattice.
#[derive(Clone, Copy)]
pub(super) struct Between {
    /// A number for the near one. The far one's is one more, and no other plane has either.
    pub number: u32,
    /// Each one's part of the hash.
    pub hashes: [u32; 2],
}

/// A run in one octave.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub lines: Between,
    /// The amplitude; then it times `a` and times `b`, where the fraction is `a + b u` and the
    /// finest octave's is `u`.
    pub weights: [f32; 3],
}

/// A slice in one octave.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub layers: Between,
    /// For each layer, the weights of its value and of its rise. Then their derivatives, per metre.
    pub weights: [[f32; 4]; 2],
}

/// Octaves that are summed on a grid. Its rows fall into runs, which cross no line of any of the
/// lattices.
#[derive(Default)]
pub(crate) struct GridOctaves<'a> {
    pub(super) lattices: Vec<&'a Lattice>,
    /// Each row's run, and the row after each run.
    run_of: Vec<u32>,
    ends: Vec<usize>,
    /// The runs and the slices each have one entry for each octave.
    runs: Vec<Run>,
    slices: Vec<Slice>,
    /// For each row: `u`, then each octave's fade, and that times its fraction. Then their
    /// derivatives, per metre.
    weights: [Vec<f32>; 2],
}

impl<'a> GridOctaves<'a> {
    /// Each lattice comes with what its gradients are multiplied by.
    pub(crate) fn new(
        octaves: &[(&'a Lattice, f64)],
        grid: &Grid,
        [_, ys, zs]: &[Vec<f64>; 3],
    ) -> Self {
        let placed = |axis: usize, coordinates: &[f64]| -> Vec<f64> {
            coordinates
                .iter()
                .map(|&it| {
                    if grid.is_tiled() {
                        grid.wrap(DVec3::splat(it))[axis]
                    } else {
                        it
                    }
                })
                .collect()
        };
        let ys = placed(1, ys);
        let mut own = Self {
            lattices: octaves.iter().map(|it| it.0).collect(),
            run_of: vec![0; ys.len()],
            slices: slices(octaves, &placed(2, zs)),
            weights: [(); 2].map(|()| vec![0.0; ys.len() * (1 + 2 * octaves.len())]),
            ..Self::default()
        };
        if let Some(finest) = octaves
            .iter()
            .map(|it| it.0)
            .max_by(|a, b| a.rate.y.total_cmp(&b.rate.y))
        {
            own.weigh_rows(octaves, finest, &ys);
            own.find_runs(octaves, finest, &ys);
        }
        own.ends.push(ys.len());
        own
    }

    /// Fills the rows' weights. It also leaves 1 in `run_of` wherever a row is in another cell than
    /// the one before.
    fn weigh_rows(&mut self, octaves: &[(&Lattice, f64)], finest: &Lattice, ys: &[f64]) {
        let [values, slopes] = &mut self.weights;
        let stride = 1 + 2 * octaves.len();
        for (index, &(lattice, amplitude)) in octaves.iter().enumerate() {
            let rate = lattice.rate.y as f32;
            let per_metre = (amplitude * lattice.rate.y) as f32;
            let amplitude = amplitude as f32;
            let rows = values
                .chunks_exact_mut(stride)
                .zip(slopes.chunks_exact_mut(stride));
            let mut before = None;
            for ((values, slopes), (&y, starts)) in rows.zip(ys.iter().zip(&mut self.run_of)) {
                let (cell, t) = locate(lattice, 1, y);
                let (fade, slope) = fade(t);
                *starts |= u32::from(before.replace(cell) != Some(cell));
                values[1 + 2 * index..][..2]
                    .copy_from_slice(&[fade * amplitude, fade * t * amplitude]);
                slopes[1 + 2 * index..][..2]
                    .copy_from_slice(&[slope * per_metre, (slope * t + fade) * per_metre]);
                if std::ptr::eq(lattice, finest) {
                    values[0] = t;
                    slopes[0] = rate;
                }
            }
        }
    }

    fn find_runs(&mut self, octaves: &[(&Lattice, f64)], finest: &Lattice, ys: &[f64]) {
        let mut counters = vec![PlaneCounter::default(); octaves.len()];
        for (row, (&y, run)) in ys.iter().zip(&mut self.run_of).enumerate() {
            if *run == 1 {
                self.ends.extend((row > 0).then_some(row));
                // From the cells alone, so that it makes no difference where a region starts.
                let line = locate(finest, 1, y).0 as f64 - finest.shift.y;
                for (&(lattice, amplitude), counter) in octaves.iter().zip(&mut counters) {
                    let cell = locate(lattice, 1, y).0;
                    let ratio = lattice.rate.y / finest.rate.y;
                    let weights = [1.0, line * ratio + lattice.shift.y - cell as f64, ratio];
                    let lines = counter.enter(lattice, 1, cell);
                    self.runs.push(Run {
                        lines,
                        weights: weights.map(|it| (it * amplitude) as f32),
                    });
                }
            }
            *run = self.ends.len() as u32;
        }
    }

    /// The run that holds `row`, and the row after it.
    #[inline(always)]
    pub(super) fn run_at(&self, row: usize) -> (usize, usize) {
        (
            self.run_of[row] as usize,
            self.ends[self.run_of[row] as usize],
        )
    }

    /// Each octave's place, in this run of this slice.
    #[inline(always)]
    pub(super) fn places(&self, run: usize, slice: usize) -> (&[Run], &[Slice]) {
        let count = self.lattices.len();
        (
            &self.runs[run * count..][..count],
            &self.slices[slice * count..][..count],
        )
    }

    /// What each row multiplies the profiles after the first by: for the sum, or for its derivative
    /// along y.
    #[inline(always)]
    pub(super) fn weights(&self, is_slope: bool) -> &[f32] {
        &self.weights[usize::from(is_slope)]
    }

    /// No line of this octave has a number as high as this.
    pub(super) fn line_count(&self, octave: usize) -> usize {
        self.runs[self.runs.len() - self.lattices.len() + octave]
            .lines
            .number as usize
            + 2
    }
}

fn slices(octaves: &[(&Lattice, f64)], zs: &[f64]) -> Vec<Slice> {
    let mut counters = vec![PlaneCounter::default(); octaves.len()];
    let mut all = Vec::new();
    for &z in zs {
        for (&(lattice, _), counter) in octaves.iter().zip(&mut counters) {
            let (cell, t) = locate(lattice, 2, z);
            let (fade, slope) = fade(t);
            let values = [1.0 - fade, (1.0 - fade) * t, fade, fade * (t - 1.0)];
            let slopes = [
                -slope,
                1.0 - fade - slope * t,
                slope,
                fade + slope * (t - 1.0),
            ];
            let weights = [values, slopes.map(|it| it * lattice.rate.z as f32)];
            all.push(Slice {
                layers: counter.enter(lattice, 2, cell),
                weights,
            });
        }
    }
    all
}

/// The cell along `axis`, and the fraction of it.
fn locate(lattice: &Lattice, axis: usize, coordinate: f64) -> (i64, f32) {
    let (cell, fraction) = lattice.locate(axis, coordinate);
    (cell, fraction as f32)
}

/// Perlin's fade, and its derivative.
fn fade(t: f32) -> (f32, f32) {
    (
        t * t * t * (t * (6.0 * t - 15.0) + 10.0),
        30.0 * (t - t * t) * (t - t * t),
    )
}

/// Numbers the planes that it passes. It holds the last cell, with its number.
#[derive(Clone, Default)]
struct PlaneCounter(Option<(i64, u32)>);

impl PlaneCounter {
    fn enter(&mut self, lattice: &Lattice, axis: usize, cell: i64) -> Between {
        let number = self.0.map_or(0, |(before, number)| {
            number + u32::try_from(cell - before).map_or(2, |step| step.min(2))
        });
        self.0 = Some((cell, number));
        // In 2D the rate and the salt of z are zero, and so is the near layer's part of the hash.
        Between {
            number,
            hashes: lattice.hashes(axis, cell),
        }
    }
}
