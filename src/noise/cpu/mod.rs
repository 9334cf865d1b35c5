//! Noise in SIMD: the choice of a way for each kind, on a grid and at points.

pub(crate) mod axis;
mod cellular;
mod cellular_grid;
pub(crate) mod grid;
mod octaves;
pub(crate) mod offsets;
pub(crate) mod perlin;
pub(crate) mod rows;
pub(crate) mod strip;
mod tone;

use axis::Axes;
use cellular::CellularOctave;
use cellular_grid::{BAND, CellularStrip, Located};
use grid::{Channel, Part};
use octaves::{add_folded, perlin_sum, unwarp, warp};
use offsets::OffsetLattices;
use perlin::RandomGradients;
use rows::GridOctaves;
use strip::Strip;
use tone::{perlin_worley, tone_rows, toned};

use crate::Samples;
use crate::noise::{Noise, NoiseKind};
use crate::simd::*;

/// Noise in `D` dimensions. `P` is as for [`Strip`]: 1 for the value alone, and `D` with the
/// gradient.
pub(super) struct NoiseKernel<'a, const D: usize, const P: usize> {
    noise: &'a Noise,
    /// Each octave's gradients if they change, and those of the warp's components.
    drifts: Vec<RandomGradients<true>>,
    warp_drifts: Vec<[RandomGradients<true>; D]>,
    /// Perlin noise on a grid: all the octaves together, or each alone if they are folded.
    sums: Vec<GridOctaves<'a>>,
    /// The octaves of a kind that has cells.
    cellular: Vec<CellularOctave<'a>>,
    /// A grid's coordinates, unless a warp scatters its samples.
    axes: Option<&'a [Vec<f64>; 3]>,
    /// For the first of the `cellular` octaves, which are wide enough to take that grid by patches.
    wide: Vec<Located>,
    offset_lattices: Option<OffsetLattices>,
}

pub(super) struct NoiseStrip<const D: usize, const P: usize> {
    columns: Batch,
    perlin: Vec<Strip<D, P>>,
    cellular: Vec<CellularStrip>,
    located: [Axes; 3],
}

impl<'a, const D: usize, const P: usize> NoiseKernel<'a, D, P> {
    pub(super) fn new(noise: &'a Noise, samples: &'a Samples) -> Self {
        let count = noise.lattices.len();
        let axes = samples.axes().filter(|_| noise.warp.is_empty());
        let octaves: Vec<_> = noise
            .lattices
            .iter()
            .map(|it| (it, noise.octave_scale::<D>(it)))
            .collect();
        let sums = octaves.chunks(if noise.style.fold() == 0.0 { count } else { 1 });
        let sums = sums.filter(|_| noise.kind != NoiseKind::Cellular);
        let cellular = (0..count).filter(|_| noise.kind != NoiseKind::Perlin);
        let cellular: Vec<_> = cellular
            .map(|octave| CellularOctave::new(noise, octave))
            .collect();
        let rows_of = |octave: &CellularOctave| {
            let axes = axes.filter(|axes| cellular_grid::suits(octave.lattice, axes))?;
            Some(Located::new(octave.lattice, 1, &axes[1]))
        };
        let warp_drift = |octave| {
            std::array::from_fn(|axis| RandomGradients::new(&noise.warp_drift(octave, axis)))
        };
        Self {
            noise,
            drifts: (0..count)
                .filter_map(|octave| Some(RandomGradients::new(&noise.drift(octave)?)))
                .collect(),
            warp_drifts: (0..noise.warp.len()).map(warp_drift).collect(),
            sums: sums
                .filter_map(|it| Some(GridOctaves::new(it, &noise.grid, axes?)))
                .collect(),
            wide: cellular.iter().map_while(rows_of).collect(),
            cellular,
            axes,
            offset_lattices: OffsetLattices::new(noise.lattices.iter(), samples)
                .filter(|_| noise.is_separable()),
        }
    }

    /// Overwrites `out` with one row of Perlin noise. `index` is the row's and its slice's.
    fn perlin_row<const C: usize>(
        &self,
        level: Level,
        strips: &mut [Strip<D, P>],
        index: [usize; 2],
        out: &mut [Lanes; C],
    ) {
        let fold = self.noise.style.fold();
        *out = [Lanes::ZERO; C];
        for (first, (strip, sum)) in strips.chunks_mut(1).zip(&self.sums).enumerate() {
            strip[0].enter(
                level,
                sum,
                |octave| self.drifts.get(first + octave).copied(),
                index,
            );
            if fold == 0.0 {
                return sum.row(level, strip, &channels::<C>(), index[0], out);
            }
            let mut octave = [Lanes::ZERO; C];
            sum.row(level, strip, &channels::<C>(), index[0], &mut octave);
            let amplitude = fold * self.noise.lattices[first].amplitude as f32;
            dispatch!(level, simd => add_folded(simd, &octave, amplitude, BATCH, out));
        }
    }

    /// A sum of no octaves, for those of cellular noise to be added to.
    fn cellular_base<const C: usize>(&self) -> [Lanes; C] {
        let mut base = [Lanes::ZERO; C];
        base[0].fill(self.noise.cells.base as f32);
        base
    }

    /// As [`Kernel::rows`], for the kinds that have cells.
    fn cellular_rows<const C: usize>(
        &self,
        level: Level,
        strip: &mut NoiseStrip<D, P>,
        ys: &[f64],
        block: Block<C>,
    ) {
        let Row {
            z,
            index: [top, slice],
            ..
        } = block.first;
        let len = block.columns.len();
        let is_done = self.wide.len() == self.cellular.len() && !self.noise.is_toned();
        let mut band = [self.cellular_base(); BAND];
        for (top, rows) in (top..).step_by(BAND).zip(block.rows.chunks_mut(BAND)) {
            // The band's memory is fetched a little at a time, while the patches are worked on.
            let mut unfetched = rows.chunks(2);
            let upcoming = &mut || {
                for row in unfetched.next().unwrap_or_default() {
                    prefetch(level, &row[block.columns.clone()]);
                }
            };
            let wide = self
                .cellular
                .iter()
                .zip(&self.wide)
                .zip(&mut strip.cellular);
            for ((octave, all), strip) in wide {
                let place = (all, top..top + rows.len(), (D == 3).then_some(z));
                strip.add(level, octave, place, band.as_flattened_mut(), upcoming);
            }
            for (row, sum) in (top..top + rows.len())
                .zip(&mut band)
                .take_while(|_| !is_done)
            {
                if self.wide.len() < self.cellular.len() {
                    let mut points = strip.points_at(ys[row], z);
                    points.place(level, &self.noise.grid);
                    let narrow = &self.cellular[self.wide.len()..];
                    narrow
                        .iter()
                        .for_each(|octave| octave.add::<D>(level, &points, sum));
                }
                if self.noise.kind == NoiseKind::PerlinWorley {
                    let mut perlin = [Lanes::ZERO; C];
                    self.perlin_row(level, &mut strip.perlin, [row, slice], &mut perlin);
                    perlin_worley(level, &perlin, len, sum);
                }
                toned(level, self.noise, len, sum);
            }
            dispatch!(level, simd => {
                for (out, sum) in rows.iter_mut().zip(&mut band) {
                    match &mut out[block.columns.clone()] {
                        // With a fixed count, the compiler leaves no scalar tail.
                        out if out.len() == BATCH => interleave_with(simd, sum, &mut out[..BATCH]),
                        out => interleave_with(simd, sum, out),
                    }
                    sum[0].fill(self.noise.cells.base as f32);
                    sum[1..].fill(Lanes::ZERO);
                }
            });
        }
    }
}

impl<const D: usize, const P: usize> NoiseStrip<D, P> {
    /// One of its rows as scattered points.
    fn points_at(&self, y: f64, z: f64) -> Batch {
        let mut points = self.columns.clone();
        points.axes[1].fill(y);
        points.axes[2].fill(z);
        points
    }
}

/// The value, then its gradient.
fn channels<const C: usize>() -> [Channel; C] {
    std::array::from_fn(|channel| {
        [
            Some(Part {
                strip: 0,
                along: channel.checked_sub(1),
            }),
            None,
        ]
    })
}

impl<const D: usize, const P: usize, const C: usize> Kernel<C> for NoiseKernel<'_, D, P> {
    type Strip = NoiseStrip<D, P>;
    type Scratch = [Axes; 3];

    fn strip(&self, level: Level, columns: &Batch) -> Self::Strip {
        let mut placed = columns.clone();
        placed.place(level, &self.noise.grid);
        let wide = self.cellular[..self.wide.len()].iter();
        NoiseStrip {
            columns: columns.clone(),
            perlin: self
                .sums
                .iter()
                .map(|sum| Strip::new(level, sum, &placed))
                .collect(),
            cellular: wide
                .map(|octave| CellularStrip::new(octave.lattice, columns))
                .collect(),
            located: Default::default(),
        }
    }

    /// One row of styled or warped noise. The rest takes the faster `rows`.
    fn row(&self, level: Level, strip: &mut Self::Strip, row: Row, out: &mut [Lanes; C]) {
        if self.noise.is_separable() {
            self.perlin_row(level, &mut strip.perlin, row.index, out);
            toned(level, self.noise, strip.columns.len, out);
        } else {
            let mut points = strip.points_at(row.y, row.z);
            self.points(level, &mut strip.located, &mut points, row.first, out);
        }
    }

    fn rows(&self, level: Level, strip: &mut Self::Strip, mut block: Block<C>) {
        if let Some([_, ys, _]) = self.axes.filter(|_| !self.cellular.is_empty()) {
            return self.cellular_rows(level, strip, ys, block);
        }
        if !self.noise.is_separable() || self.noise.style.fold() != 0.0 {
            return block.fill_by_rows(level, self, strip);
        }
        let gradients = |_, octave: usize| self.drifts.get(octave).copied();
        self.sums[0].rows(
            level,
            &mut strip.perlin,
            gradients,
            &channels(),
            block.reborrow(),
        );
        if self.noise.is_toned() {
            tone_rows(level, self.noise, block);
        }
    }

    fn points(
        &self,
        level: Level,
        located: &mut [Axes; 3],
        points: &mut Batch,
        _: usize,
        out: &mut [Lanes; C],
    ) {
        let noise = self.noise;
        let located = located.first_chunk_mut::<D>().expect("at most three axes");
        let mut unwarped = |points: &Batch, located: &mut [Axes; D]| {
            if noise.kind != NoiseKind::Cellular {
                Axes::load(located, level, points);
                let locate = |located: &mut [Axes; D], octave: usize| {
                    Axes::locate(located, level, &noise.lattices[octave], points)
                };
                perlin_sum(
                    level,
                    (noise, &self.drifts),
                    located,
                    &locate,
                    points.len,
                    out,
                );
            }
            if noise.kind != NoiseKind::Perlin {
                let perlin = std::mem::replace(out, self.cellular_base());
                self.cellular
                    .iter()
                    .for_each(|octave| octave.add::<D>(level, points, out));
                if noise.kind == NoiseKind::PerlinWorley {
                    perlin_worley(level, &perlin, points.len, out);
                }
            }
        };
        points.place(level, &noise.grid);
        if noise.warp.is_empty() {
            unwarped(points, located);
        } else {
            let components = warp(level, (noise, &self.warp_drifts), located, points);
            unwarped(points, located);
            unwarp(level, &components, points.len, out);
        }
        toned(level, noise, points.len, out);
    }

    fn offsets(
        &self,
        level: Level,
        located: &mut [Axes; 3],
        offsets: &Offsets,
        out: &mut [Lanes; C],
    ) -> bool {
        let Some(lattices) = self
            .offset_lattices
            .as_ref()
            .filter(|it| it.can_take(level, offsets))
        else {
            return false;
        };
        let located = located.first_chunk_mut::<D>().expect("at most three axes");
        let locate = |located: &mut [Axes; D], octave: usize| {
            Axes::locate_offsets(located, level, &lattices.all[octave], offsets)
        };
        perlin_sum(
            level,
            (self.noise, &self.drifts),
            located,
            &locate,
            offsets.len,
            out,
        );
        toned(level, self.noise, offsets.len, out);
        true
    }
}
