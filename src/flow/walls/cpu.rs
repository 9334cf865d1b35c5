//! Walls in SIMD. The WGSL twin is `shaders/lib/walls.wgsl`.

use super::{Anchor, MIN_RAMP, MaskDistance, Outline, Walls};
use crate::simd::*;

/// The distance, the normal and the ramp of the walls at a batch of points: the reference's `Near`,
/// lane by lane.
#[derive(Clone)]
pub(crate) struct Near {
    pub distance: Lanes,
    pub normal: [Lanes; 3],
    pub ramp: Lanes,
    pub ramp_gradient: [Lanes; 3],
}

impl Near {
    pub(crate) const ZERO: Self = Self {
        distance: Lanes::ZERO,
        normal: [Lanes::ZERO; 3],
        ramp: Lanes::ZERO,
        ramp_gradient: [Lanes::ZERO; 3],
    };

    pub(crate) fn measure(&mut self, level: Level, walls: &Walls, points: &Batch) {
        dispatch!(level, simd => self.measure_with(simd, walls, points));
    }

    #[inline(always)]
    fn measure_with<S: Simd>(&mut self, simd: S, walls: &Walls, points: &Batch) {
        // Until the end, the ramp and its gradient hold the sums that they are made from.
        *self = Self {
            distance: Lanes([walls.reach as f32; BATCH]),
            ramp: Lanes([1.0; BATCH]),
            ..Self::ZERO
        };
        let per_band = walls.band.recip() as f32;
        if !walls.outlines.is_empty() {
            let [low, high] = points.bounds(simd);
            for outline in walls.outlines_near(low.truncate(), high.truncate()) {
                if outline.reaches(low.truncate(), high.truncate(), walls.reach) {
                    self.add_outline(simd, walls, outline, per_band, points);
                }
            }
        }
        if let Some(mask) = &walls.mask {
            self.add_mask(simd, simd.level(), mask, per_band, points);
        }
        for at in vectors(simd, points.len) {
            let fourth = self.ramp.get(simd, at).recip();
            let ramp = fourth.sqrt().sqrt();
            self.ramp.set(simd, at, ramp);
            for gradient in &mut self.ramp_gradient[..2] {
                gradient.set(
                    simd,
                    at,
                    gradient.get(simd, at) * (fourth * ramp) * per_band,
                );
            }
        }
    }

    #[inline(always)]
    fn add_outline<S: Simd>(
        &mut self,
        simd: S,
        walls: &Walls,
        outline: &Outline,
        per_band: f32,
        points: &Batch,
    ) {
        let reach = walls.reach as f32;
        let is_anchored = walls.focus.is_some();
        let mut nearest = Lanes([reach; BATCH]);
        let mut away = [Lanes::ZERO; 2];
        let inflation = outline.inflation as f32;
        let mut sign = Lanes([if outline.hollow { -1.0 } else { 1.0 }; BATCH]);
        for (start, end) in outline.edges() {
            let Anchor {
                point,
                axis: tangent,
                ends,
            } = walls.anchor(outline, start, end);
            for at in vectors(simd, points.len) {
                let x = points.axes[0].minus(simd, at, point.x);
                let y = points.axes[1].minus(simd, at, point.y);
                // In the edge's own frame, so that rounding along a long edge cannot tilt the
                // normal.
                let along = x.mul_add(tangent.x, y * tangent.y);
                let across = y.mul_sub(tangent.x, x * tangent.y);
                if start != end {
                    let from_start = if is_anchored {
                        points.axes[1].minus(simd, at, start.y)
                    } else {
                        y
                    };
                    let past_start = from_start.simd_gt(0.0);
                    let straddles = past_start ^ points.axes[1].minus(simd, at, end.y).simd_gt(0.0);
                    let crosses = straddles & !(past_start ^ across.simd_gt(0.0));
                    sign.set(
                        simd,
                        at,
                        crosses.select(-sign.get(simd, at), sign.get(simd, at)),
                    );
                }
                let beyond = along - along.max(ends[0]).min(ends[1]);
                let squared = beyond.mul_add(beyond, across * across);
                let in_reach = squared.simd_lt((reach + inflation) * (reach + inflation));
                if in_reach.any_true() {
                    let span = squared.sqrt();
                    let gap = if is_anchored && start == end {
                        // The difference of the squares, over the sum.
                        along.mul_add(along + 2.0 * inflation, across * across) / (span + inflation)
                    } else {
                        span - inflation
                    };
                    let gap = in_reach.select(gap, splat(simd, f32::MAX));
                    let per_span = span.max(1e-18).recip();
                    let direction = [
                        beyond.mul_sub(tangent.x, across * tangent.y) * per_span,
                        beyond.mul_add(tangent.y, across * tangent.x) * per_span,
                    ];
                    self.add_ramp(simd, at, gap * per_band, direction);
                    keep_nearer(simd, at, (gap, direction), &mut nearest, &mut away);
                }
            }
        }
        for at in vectors(simd, points.len) {
            let sign = sign.get(simd, at);
            let gap = nearest
                .get(simd, at)
                .mul_add(sign, (sign - 1.0) * inflation);
            let wall = (
                gap,
                [away[0].get(simd, at) * sign, away[1].get(simd, at) * sign],
            );
            keep_nearer(simd, at, wall, &mut self.distance, &mut self.normal);
        }
    }

    #[inline(always)]
    fn add_mask<S: Simd>(
        &mut self,
        simd: S,
        level: Level,
        mask: &MaskDistance,
        per_band: f32,
        points: &Batch,
    ) {
        let mut shore = [Lanes::ZERO; 3];
        mask.sample(level, points, &mut shore);
        for at in vectors(simd, points.len) {
            let [gap, x, y] = Triple::get(simd, &shore, at).0;
            self.add_ramp(simd, at, gap * per_band, [x, y]);
            let shrink = x.mul_add(x, y * y).max(1.0).sqrt().recip();
            keep_nearer(
                simd,
                at,
                (gap, [x * shrink, y * shrink]),
                &mut self.distance,
                &mut self.normal,
            );
        }
    }

    /// Adds a wall `r` bands away to the sums.
    #[inline(always)]
    fn add_ramp<S: Simd>(&mut self, simd: S, at: usize, r: F<S>, direction: [F<S>; 2]) {
        let (weight, pull) = ramp_term(simd, r);
        self.ramp.add(simd, at, weight);
        for axis in 0..2 {
            self.ramp_gradient[axis].add_scaled(simd, at, direction[axis], pull);
        }
    }
}

impl MaskDistance {
    /// The distance to the shore, then its gradient.
    pub(crate) fn sample(&self, level: Level, points: &Batch, out: &mut [Lanes; 3]) {
        dispatch!(level, simd => self.sample_with(simd, points, out));
    }

    #[inline(always)]
    fn sample_with<S: Simd>(&self, simd: S, points: &Batch, out: &mut [Lanes; 3]) {
        let width = self.plane.width;
        let last = self.last_cell();
        let mut corners = Lanes([0u32; BATCH]);
        let mut fractions = [Lanes::ZERO; 2];
        for at in vectors(simd, BATCH) {
            let mut corner = U::<S>::splat(simd, 0);
            for axis in 0..2 {
                let mut place = points.axes[axis].get(simd, at);
                for half in &mut place {
                    *half = half
                        .mul_add(self.rate[axis], self.shift[axis])
                        .max(1.0 + 1e-9)
                        .min(last[axis] + 1.0 - 1e-9);
                }
                let (cell, fraction) = cell_and_fraction(simd, place, 1.0, -1.0);
                corner += cell * if axis == 0 { 1 } else { width as u32 };
                fractions[axis].set(simd, at, fraction);
            }
            corners.set(simd, at, corner);
        }

        // There is no portable gather, so each lane loads its rows, and they are turned four at a
        // time.
        let mut taps = [[Lanes::ZERO; 4]; 4];
        for quad in (0..points.len.min(BATCH)).step_by(4) {
            for row in 0..4 {
                let mut block = [f32x4::splat(simd, 0.0); 4];
                for lane in 0..4 {
                    block[lane] = f32x4::from_slice(
                        simd,
                        &self.plane.texels[corners[quad + lane] as usize + row * width..][..4],
                    );
                }
                for (tap, lanes) in taps[row].iter_mut().zip(transpose(block)) {
                    lanes.store_slice(&mut tap[quad..quad + 4]);
                }
            }
        }

        for at in vectors(simd, points.len) {
            let [mut values, mut slopes] = [[splat(simd, 0.0); 4]; 2];
            // From one tap, so that differences of large distances keep their digits.
            let base = taps[1][1].get(simd, at);
            for (row, [a, b, c, d]) in taps.iter().enumerate() {
                let taps = [
                    a.get(simd, at) - base,
                    b.get(simd, at) - base,
                    c.get(simd, at) - base,
                    d.get(simd, at) - base,
                ];
                (values[row], slopes[row]) = catmull_rom(simd, taps, fractions[0].get(simd, at));
            }
            let (rise, y_slope) = catmull_rom(simd, values, fractions[1].get(simd, at));
            let x = catmull_rom(simd, slopes, fractions[1].get(simd, at)).0 * self.rate.x as f32;
            Triple([base + rise, x, y_slope * self.rate.y as f32]).set(simd, out, at);
        }
    }
}

/// The weight a⁻⁴ − 1 of a wall `r` bands away, and minus a quarter of its derivative.
#[inline(always)]
pub(in crate::flow) fn ramp_term<S: Simd>(_: S, r: F<S>) -> (F<S>, F<S>) {
    let r = r.max(MIN_RAMP as f32).min(1.0);
    let square = r * r;
    let inverse = (r * square
        .mul_add(3.0 / 8.0, -10.0 / 8.0)
        .mul_add(square, 15.0 / 8.0))
    .recip();
    let fourth = (inverse * inverse) * (inverse * inverse);
    (
        fourth - 1.0,
        fourth * inverse * (square - 1.0) * (square - 1.0) * (15.0 / 8.0),
    )
}

#[inline(always)]
fn keep_nearer<S: Simd>(
    simd: S,
    at: usize,
    (gap, away): (F<S>, [F<S>; 2]),
    distance: &mut Lanes,
    normal: &mut [Lanes],
) {
    let nearer = gap.simd_lt(distance.get(simd, at));
    distance.set(simd, at, nearer.select(gap, distance.get(simd, at)));
    for axis in 0..2 {
        normal[axis].set(
            simd,
            at,
            nearer.select(away[axis], normal[axis].get(simd, at)),
        );
    }
}

/// The spline at `t` from the second tap to the third, and its derivative.
#[inline(always)]
fn catmull_rom<S: Simd>(_: S, [a, b, c, d]: [F<S>; 4], t: F<S>) -> (F<S>, F<S>) {
    let linear = (c - a) * 0.5;
    let cubic = (b - c).mul_add(1.5, (d - a) * 0.5);
    let quadratic = c - b - linear - cubic;
    let inner = cubic.mul_add(t, quadratic);
    let outer = inner.mul_add(t, linear);
    (
        outer.mul_add(t, b),
        cubic.mul_add(t, inner).mul_add(t, outer),
    )
}

/// The signed distance alone.
impl Kernel<1> for Walls {
    type Strip = Batch;
    type Scratch = ();

    fn strip(&self, _: Level, columns: &Batch) -> Batch {
        columns.clone()
    }

    fn row(&self, level: Level, points: &mut Batch, row: Row, out: &mut [Lanes; 1]) {
        points.axes[1].fill(row.y);
        self.points(level, &mut (), points, row.first, out);
    }

    fn points(
        &self,
        level: Level,
        (): &mut (),
        points: &mut Batch,
        _: usize,
        out: &mut [Lanes; 1],
    ) {
        let [low, high] = dispatch!(level, simd => points.bounds(simd)).map(glam::DVec3::truncate);
        let has_outlines = self
            .outlines_near(low, high)
            .any(|outline| outline.reaches(low, high, self.reach));
        if let Some(mask) = self.mask.as_ref().filter(|_| !has_outlines) {
            let mut shore = [Lanes::ZERO; 3];
            mask.sample(level, points, &mut shore);
            out[0].0 = shore[0].map(|gap| gap.min(self.reach as f32));
        } else {
            let mut near = Near::ZERO;
            near.measure(level, self, points);
            out[0] = near.distance;
        }
    }
}
