//! Shapes on the ground.

use glam::{DVec2, dvec2};

use crate::{Result, check};

/// A region of the ground, in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A disc.
    Circle {
        /// Its centre.
        center: DVec2,
        /// Its radius.
        radius: f64,
    },
    /// A rectangle along the axes.
    Rect {
        /// Its lowest corner.
        min: DVec2,
        /// Its highest corner.
        max: DVec2,
    },
    /// Three or more vertices, in either order. Where it crosses itself, the even-odd rule holds.
    Polygon(Vec<DVec2>),
}

impl Shape {
    /// A disc.
    pub fn circle(center: impl Into<DVec2>, radius: f64) -> Self {
        Self::Circle { center: center.into(), radius }
    }

    /// A rectangle along the axes.
    pub fn rect(min: impl Into<DVec2>, max: impl Into<DVec2>) -> Self {
        Self::Rect { min: min.into(), max: max.into() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Circle { center, radius } => {
                check::coordinates("circle.center", &center.to_array())?;
                check::length("circle.radius", *radius)
            }
            Self::Rect { min, max } => {
                check::coordinates("rect.min", &min.to_array())?;
                check::coordinates("rect.max", &max.to_array())?;
                check::that(min.cmplt(*max).all(), "rect.max", "must be above min on both axes")
            }
            Self::Polygon(vertices) => {
                check::coordinates("polygon", bytemuck::cast_slice(vertices))?;
                let spans_area =
                    vertices.windows(2).any(|pair| (pair[0] - vertices[0]).perp_dot(pair[1] - vertices[0]) != 0.0);
                check::that(spans_area, "polygon", "needs three vertices that are not in a line")
            }
        }
    }

    /// The shape as a closed outline, and how far it swells past that: a disc is one swollen vertex.
    pub(crate) fn outline(&self) -> (Vec<DVec2>, f64) {
        match *self {
            Self::Circle { center, radius } => (vec![center], radius),
            Self::Rect { min, max } => (vec![min, dvec2(max.x, min.y), max, dvec2(min.x, max.y)], 0.0),
            Self::Polygon(ref vertices) => {
                let mut vertices = vertices.clone();
                vertices.dedup();
                vertices.truncate(vertices.len() - usize::from(vertices.first() == vertices.last()));
                (vertices, 0.0)
            }
        }
    }

    /// The lowest and the highest corner of the box around it.
    pub(crate) fn bounds(&self) -> (DVec2, DVec2) {
        let (vertices, swell) = self.outline();
        let low = vertices.iter().copied().fold(DVec2::MAX, DVec2::min);
        (low - swell, vertices.into_iter().fold(DVec2::MIN, DVec2::max) + swell)
    }

    /// The distance to the boundary, negative inside.
    pub(crate) fn distance(&self, point: DVec2) -> f64 {
        match self {
            Self::Circle { center, radius } => point.distance(*center) - radius,
            Self::Rect { min, max } => {
                let outside = (*min - point).max(point - *max);
                outside.max(DVec2::ZERO).length() + outside.max_element().min(0.0)
            }
            Self::Polygon(vertices) => {
                let (mut nearest, mut inside) = (f64::MAX, false);
                for (&start, &end) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
                    nearest = nearest.min(point.distance(start.lerp(end, along_segment(start, end, point))));
                    inside ^= crosses_ray(start, end, point);
                }
                if inside { -nearest } else { nearest }
            }
        }
    }
}

/// How far along a segment, from 0 to 1, its nearest point to `point` is.
pub(crate) fn along_segment(start: DVec2, end: DVec2, point: DVec2) -> f64 {
    let span = end - start;
    if span == DVec2::ZERO { 0.0 } else { ((point - start).dot(span) / span.length_squared()).clamp(0.0, 1.0) }
}

/// Whether a segment crosses the ray from `point` toward +x.
pub(crate) fn crosses_ray(start: DVec2, end: DVec2, point: DVec2) -> bool {
    let past_start = point.y > start.y;
    past_start != (point.y > end.y) && past_start == ((end - start).perp_dot(point - start) > 0.0)
}
