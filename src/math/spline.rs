//! Cubic segments end to end, measured along their length.

use glam::DVec3;

use super::{Bezier, Point};
use crate::{Error, Result, check};

/// The parts into which a segment is cut to measure it.
const PARTS: usize = 64;

/// How a list of points makes a curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Curve {
    /// It passes through every point, and is closed if the last is the first. It is the centripetal
    /// kind, which has no cusp or loop within a segment (Yuksel, Schaefer and Keyser, 2011).
    #[default]
    CatmullRom,
    /// Cubic segments: a point, two handles, a point, and so on. Two points make a line, and three
    /// a parabola.
    Bezier,
}

/// A path of cubic segments. `t` runs from 0 to 1, and each segment has an equal share of it.
///
/// ```
/// use eddyline::glam::dvec2;
/// use eddyline::math::{Curve, Spline};
///
/// let road = Spline::new(
///     Curve::CatmullRom,
///     &[dvec2(0.0, 0.0), dvec2(1.0, 0.0), dvec2(10.0, 0.0)],
/// )?;
/// assert!(road.point_at_distance(4.0).distance(dvec2(4.0, 0.0)) < 1e-9);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Spline<P> {
    segments: Vec<Bezier<P>>,
    /// From the start to each end of each part.
    lengths: Vec<f64>,
}

impl<P: Point> Spline<P> {
    /// The curve of this kind that `points` make.
    ///
    /// # Errors
    /// If a point is not finite, all are the same, or a Bézier path is short of a point.
    pub fn new(curve: Curve, points: &[P]) -> Result<Self> {
        let points: Vec<_> = points.iter().map(|point| point.widen()).collect();
        check::list("points", &points)?;
        check::coordinates("points", bytemuck::cast_slice(&points))?;
        check::that(
            points.iter().any(|&point| point != points[0]),
            "points",
            "needs two different points",
        )?;
        let segments = match (curve, &points[..]) {
            (Curve::CatmullRom, _) => catmull_rom(points),
            (Curve::Bezier, &[start, end]) => {
                vec![Bezier::quadratic(start, start.midpoint(end), end)]
            }
            (Curve::Bezier, &[start, pull, end]) => vec![Bezier::quadratic(start, pull, end)],
            (Curve::Bezier, _) if points.len() % 3 == 1 => points
                .windows(4)
                .step_by(3)
                .map(|p| Bezier([p[0], p[1], p[2], p[3]]))
                .collect(),
            (Curve::Bezier, _) => {
                let problem = format!(
                    "a Bézier path has 2, 3, 4, 7, 10, ... points, not {}",
                    points.len()
                );
                return Err(Error::input("points", problem));
            }
        };
        Ok(Self::measured(
            segments
                .into_iter()
                .map(|segment| segment.map(P::narrow))
                .collect(),
        ))
    }

    fn measured(segments: Vec<Bezier<P>>) -> Self {
        let mut lengths = vec![0.0];
        for segment in &segments {
            for part in 0..PARTS {
                let from = part as f64 / PARTS as f64;
                let to = (part + 1) as f64 / PARTS as f64;
                lengths.push(
                    lengths[lengths.len() - 1] + segment.map(P::widen).length_between(from, to),
                );
            }
        }
        Self { segments, lengths }
    }

    /// Its segments, in order.
    pub fn segments(&self) -> &[Bezier<P>] {
        &self.segments
    }

    /// The point at `t`, which is clamped to [0, 1].
    pub fn point(&self, t: f64) -> P {
        let (segment, t) = self.locate(t);
        segment.point(t)
    }

    /// The unit direction of travel at `t`.
    pub fn tangent(&self, t: f64) -> P {
        let (segment, t) = self.locate(t);
        segment.tangent(t)
    }

    /// Spreads a list of one number, of two, or of one for each point that the curve passes through.
    pub(crate) fn at_each_point(&self, key: &str, numbers: &[f64]) -> Result<Vec<f64>> {
        let points = self.segments().len() + 1;
        match *numbers {
            _ if numbers.len() == points => Ok(numbers.to_vec()),
            [number] => Ok(vec![number; points]),
            [first, last] => {
                let mut distance = 0.0;
                let later = self.segments().iter().map(|segment| {
                    distance += segment.length();
                    first + (last - first) * distance / self.length()
                });
                Ok(std::iter::once(first).chain(later).collect())
            }
            _ => Err(Error::input(
                key,
                format!(
                    "has {} numbers; give one, two for the ends, or one for each of the {points} points",
                    numbers.len()
                ),
            )),
        }
    }

    /// What [`Spline::at_each_point`] gave, at `t`.
    pub(crate) fn between(&self, numbers: &[f64], t: f64) -> f64 {
        let place = t.clamp(0.0, 1.0) * self.segments.len() as f64;
        let index = (place as usize).min(self.segments.len() - 1);
        numbers[index] + (place - index as f64) * (numbers[index + 1] - numbers[index])
    }

    /// Its length.
    pub fn length(&self) -> f64 {
        self.lengths[self.lengths.len() - 1]
    }

    /// The `t` of its nearest point to `point`.
    pub fn nearest(&self, point: P) -> f64 {
        let distance = |t: f64| self.point(t).widen().distance_squared(point.widen());
        let candidates = (0u32..)
            .zip(&self.segments)
            .map(|(index, segment)| f64::from(index) + segment.nearest(point));
        let candidates = candidates.map(|place| place / self.segments.len() as f64);
        candidates.fold(0.0, |best, t| {
            if distance(t) < distance(best) {
                t
            } else {
                best
            }
        })
    }

    /// The `t` that is `distance` along it, clamped to its ends.
    pub fn t_at_distance(&self, distance: f64) -> f64 {
        let parts = self.lengths.len() - 1;
        if distance >= self.length() {
            return 1.0;
        }
        let part = self
            .lengths
            .partition_point(|&length| length <= distance)
            .max(1)
            - 1;
        let segment = self.segments[part / PARTS].map(P::widen);
        let start = (part % PARTS) as f64 / PARTS as f64;
        // Newton's method, kept inside a bracket, since the speed is zero at a cusp.
        let mut low = start;
        let mut high = start + 1.0 / PARTS as f64;
        let mut t = start;
        for _ in 0..40 {
            let excess =
                segment.length_between(start, t) - (distance.max(0.0) - self.lengths[part]);
            if excess.abs() <= 1e-13 * self.length() {
                break;
            }
            (low, high) = if excess < 0.0 { (t, high) } else { (low, t) };
            let newton = t - excess / segment.derivative(t).length();
            t = if low < newton && newton < high {
                newton
            } else {
                low.midpoint(high)
            };
        }
        (part as f64 + (t - start) * PARTS as f64) / parts as f64
    }

    /// The point that is `distance` along it: even distances give a constant speed.
    pub fn point_at_distance(&self, distance: f64) -> P {
        self.point(self.t_at_distance(distance))
    }

    /// The values of `t` that cut it into `pieces` of equal length, both ends included.
    pub(crate) fn evenly(&self, pieces: usize) -> impl Iterator<Item = f64> {
        (0..=pieces)
            .map(move |piece| self.t_at_distance(piece as f64 / pieces as f64 * self.length()))
    }

    fn locate(&self, t: f64) -> (&Bezier<P>, f64) {
        let place = t.clamp(0.0, 1.0) * self.segments.len() as f64;
        let index = (place as usize).min(self.segments.len() - 1);
        (&self.segments[index], place - index as f64)
    }
}

impl<P: Point> Bezier<P> {
    /// Its length. For constant speed along it, make a [`Spline`] from it.
    pub fn length(&self) -> f64 {
        Spline::from(*self).length()
    }
}

impl<P: Point> From<Bezier<P>> for Spline<P> {
    fn from(segment: Bezier<P>) -> Self {
        Self::measured(vec![segment])
    }
}

fn catmull_rom(mut points: Vec<DVec3>) -> Vec<Bezier<DVec3>> {
    points.dedup();
    let last = points.len() - 1;
    let (before, after) = if points[0] == points[last] {
        (points[last - 1], points[1])
    } else {
        (
            2.0 * points[0] - points[1],
            2.0 * points[last] - points[last - 1],
        )
    };
    let handle = |behind: DVec3, at: DVec3, ahead: DVec3| {
        let back = at.distance(behind).sqrt();
        let forward = at.distance(ahead).sqrt();
        at + ((at - behind) * (forward * forward) + (ahead - at) * (back * back))
            / (3.0 * back * (back + forward))
    };
    let padded = [&[before], &points[..], &[after]].concat();
    padded
        .windows(4)
        .map(|p| {
            Bezier([
                p[1],
                handle(p[0], p[1], p[2]),
                handle(p[3], p[2], p[1]),
                p[2],
            ])
        })
        .collect()
}
