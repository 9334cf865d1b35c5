//! Curl noise in SIMD on a grid, before any wall has turned it.

use crate::Samples;
use crate::flow::Moment;
use crate::noise::cpu::grid::{Channel, Part};
use crate::noise::cpu::offsets::OffsetLattices;
use crate::noise::cpu::perlin::{DRAW_SCALE, RandomGradients};
use crate::noise::cpu::rows::GridOctaves;
use crate::noise::cpu::strip::Strip;
use crate::simd::*;

/// A moment's octaves over the rows and the slices of a grid.
pub(in crate::flow) struct CurlGrid<'a> {
    pub moment: &'a Moment<'a>,
    octaves: GridOctaves<'a>,
    /// For samples that are offsets, in a scene that needs no more of their positions.
    pub offset_lattices: Option<OffsetLattices>,
}

/// Each potential along a strip.
pub(super) type CurlStrip<const D: usize> = Vec<Strip<D, D>>;

impl<'a> CurlGrid<'a> {
    pub(in crate::flow) fn new(moment: &'a Moment, samples: &Samples) -> Self {
        let octaves = samples.axes().map(|axes| {
            let octaves: Vec<_> = moment
                .scene
                .octaves
                .iter()
                .map(|it| (&it.lattice, it.lattice.amplitude * DRAW_SCALE))
                .collect();
            GridOctaves::new(&octaves, &moment.scene.grid, axes)
        });
        let lattices = moment.scene.octaves.iter().map(|octave| &octave.lattice);
        let offset_lattices =
            OffsetLattices::new(lattices, samples).filter(|_| moment.scene.is_curl_alone());
        Self {
            moment,
            octaves: octaves.unwrap_or_default(),
            offset_lattices,
        }
    }

    pub(super) fn strip<const D: usize>(&self, level: Level, columns: &Batch) -> CurlStrip<D> {
        (0..self.moment.scene.potentials())
            .map(|_| Strip::new(level, &self.octaves, columns))
            .collect()
    }

    /// Overwrites `out` and, if there are obstacles, `psi`.
    pub(super) fn row<const D: usize>(
        &self,
        level: Level,
        strips: &mut CurlStrip<D>,
        row: Row,
        psi: &mut [Lanes; 3],
        out: &mut [Lanes; D],
    ) {
        for (potential, strip) in strips.iter_mut().enumerate() {
            strip.enter(
                level,
                &self.octaves,
                |octave| self.gradients(potential, octave),
                row.index,
            );
        }
        self.octaves
            .row(level, strips, &curl::<D>(), row.index[0], out);
        if self.moment.scene.has_obstacles() {
            let potentials = [0, 1, 2].map(|strip| [Some(Part { strip, along: None }), None]);
            self.octaves.row(
                level,
                strips,
                &potentials[..strips.len()],
                row.index[0],
                psi,
            );
        }
    }

    /// As [`Kernel::rows`].
    pub(super) fn rows<const D: usize>(
        &self,
        level: Level,
        strips: &mut CurlStrip<D>,
        block: Block<D>,
    ) {
        self.octaves.rows(
            level,
            strips,
            |potential, octave| self.gradients(potential, octave),
            &curl(),
            block,
        );
    }

    fn gradients(&self, potential: usize, octave: usize) -> RandomGradients<true> {
        RandomGradients::new(&self.moment.drifts[octave][potential])
    }
}

fn curl<const D: usize>() -> [Channel; D] {
    // A 2D potential is the z part of a 3D one, whose other two are zero.
    let slope = |part: usize, axis: usize| {
        (D == 3 || part == 2).then_some(Part {
            strip: if D == 3 { part } else { 0 },
            along: Some(axis),
        })
    };
    std::array::from_fn(|axis| {
        let next = (axis + 1) % 3;
        let last = (axis + 2) % 3;
        [slope(last, next), slope(next, last)]
    })
}
