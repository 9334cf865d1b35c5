//! One cubic segment. The WGSL twin is `shaders/lib/curve.wgsl`.

use glam::DVec3;

use super::Point;
use super::hash::{CounterRng, Key, Stream};

/// A cubic Bézier curve, from its first control point to its last as `t` goes from 0 to 1.
///
/// ```
/// use eddyline::glam::vec2;
/// use eddyline::math::Bezier;
///
/// let curve = Bezier([
///     vec2(1.0, 0.0),
///     vec2(0.0, 3.0),
///     vec2(4.0, 6.0),
///     vec2(4.0, 0.0),
/// ]);
/// assert_eq!(curve.point(0.5), vec2(2.125, 3.375));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bezier<P>(pub [P; 4]);

impl<P: Point> Bezier<P> {
    /// An arc that leaves `start` in a random direction, which `seed` picks, and lands exactly on
    /// `target`. Its first handle is `reach` long.
    pub fn arc(start: P, target: P, reach: f64, seed: u64) -> Self {
        let direction = CounterRng(Key::new(seed, Stream::Arc).word()).direction(P::DIMENSIONS);
        Bezier::arc_through(
            start.widen(),
            start.widen() + reach * direction,
            target.widen(),
        )
        .map(P::narrow)
    }

    /// A rope of length `range` between two ends. It hangs toward `down` as they near each other,
    /// and is straight at its range and beyond. Between level ends its length is right to 2%.
    pub fn tether(start: P, end: P, range: f64, down: P) -> Self {
        let start = start.widen();
        let end = end.widen();
        let span = start.distance(end);
        // A parabola's sag, which is half the range when folded and √(3·span·slack / 8) when near
        // taut.
        let sag = if span < range {
            (range * range - span * span).sqrt() * (0.5 - 0.067 * span / range)
        } else {
            0.0
        };
        let pull = start.midpoint(end) + 2.0 * sag * down.widen().normalize_or_zero();
        Bezier::quadratic(start, pull, end).map(P::narrow)
    }

    /// The point at `t`.
    pub fn point(&self, t: f64) -> P {
        let [a, b, c, d] = self.0.map(P::widen);
        let s = 1.0 - t;
        P::narrow(s * s * s * a + 3.0 * s * t * (s * b + t * c) + t * t * t * d)
    }

    /// The unit direction of travel at `t`; zero if all four points are one.
    pub fn tangent(&self, t: f64) -> P {
        let curve = self.map(P::widen);
        // A handle on its end point leaves no derivative there, but there is one just beside it.
        let beside = || {
            curve
                .derivative(t + 1e-6f64.copysign(0.5 - t))
                .normalize_or_zero()
        };
        P::narrow(curve.derivative(t).try_normalize().unwrap_or_else(beside))
    }

    /// The `t` of its nearest point to `point`.
    pub fn nearest(&self, point: P) -> f64 {
        const SPANS: u32 = 64;
        let curve = self.map(P::widen);
        let point = point.widen();
        let is_receding = |t: f64| (curve.point(t) - point).dot(curve.tangent(t)) > 0.0;
        let spans =
            (0..SPANS).map(|span| [span, span + 1].map(|end| f64::from(end) / f64::from(SPANS)));
        let turns = spans
            .filter(|&[low, high]| !is_receding(low) && is_receding(high))
            .map(|span| {
                let halve = |[low, high]: [f64; 2], _| {
                    let middle = low.midpoint(high);
                    if is_receding(middle) {
                        [low, middle]
                    } else {
                        [middle, high]
                    }
                };
                (0..48).fold(span, halve)[0]
            });
        let distance = |t: f64| curve.point(t).distance_squared(point);
        turns.chain([1.0]).fold(0.0, |best, t| {
            if distance(t) < distance(best) {
                t
            } else {
                best
            }
        })
    }

    pub(crate) fn map<Q>(self, map: impl FnMut(P) -> Q) -> Bezier<Q> {
        Bezier(self.0.map(map))
    }
}

impl Bezier<DVec3> {
    pub(crate) fn quadratic(start: DVec3, pull: DVec3, end: DVec3) -> Self {
        Self([
            start,
            start.lerp(pull, 2.0 / 3.0),
            end.lerp(pull, 2.0 / 3.0),
            end,
        ])
    }

    /// The arc that sets off toward `handle`.
    pub(crate) fn arc_through(start: DVec3, handle: DVec3, target: DVec3) -> Self {
        Self([start, handle, handle.midpoint(target), target])
    }

    /// By `t`.
    pub(crate) fn derivative(&self, t: f64) -> DVec3 {
        let [a, b, c, d] = self.0;
        let s = 1.0 - t;
        3.0 * (s * s * (b - a) + 2.0 * s * t * (c - b) + t * t * (d - c))
    }

    /// The length from `from` to `to`, which must be near, by three-point Gauss-Legendre
    /// quadrature.
    pub(crate) fn length_between(&self, from: f64, to: f64) -> f64 {
        let middle = from.midpoint(to);
        let spread = 0.6f64.sqrt() * (to - from) / 2.0;
        let speed = |t: f64| self.derivative(t).length();
        (to - from)
            * (5.0 * speed(middle - spread) + 8.0 * speed(middle) + 5.0 * speed(middle + spread))
            / 18.0
    }
}
