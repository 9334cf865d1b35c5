//! Shapes on the ground.

use glam::{DVec2, dvec2};

use super::{Box3, Circle, Rect, Sphere};
use crate::{Result, check};

/// A region of the ground, in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A disc.
    Circle(Circle),
    /// A rectangle along the axes.
    Rect(Rect),
    /// Three or more vertices, in either order. Where it crosses itself, the even-odd rule holds.
    Polygon(Vec<DVec2>),
}

impl Shape {
    /// A disc.
    pub fn circle(center: impl Into<DVec2>, radius: f64) -> Self {
        Self::Circle(Circle::new(center, radius))
    }

    /// A rectangle along the axes.
    pub fn rect(min: impl Into<DVec2>, max: impl Into<DVec2>) -> Self {
        Self::Rect(Rect::new(min, max))
    }

    /// A polygon, from vectors or arrays.
    pub fn polygon(vertices: impl IntoIterator<Item = impl Into<DVec2>>) -> Self {
        Self::Polygon(vertices.into_iter().map(Into::into).collect())
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Circle(Circle { center, radius }) => {
                check::coordinates("circle.center", &center.to_array())?;
                check::length("circle.radius", *radius)
            }
            Self::Rect(Rect { min, max }) => {
                check::coordinates("rect.min", &min.to_array())?;
                check::coordinates("rect.max", &max.to_array())?;
                check::that(
                    min.cmplt(*max).all(),
                    "rect.max",
                    "must be above min on both axes",
                )
            }
            Self::Polygon(vertices) => {
                check::list("polygon", vertices)?;
                check::coordinates("polygon", bytemuck::cast_slice(vertices))?;
                let spans_area = vertices
                    .windows(2)
                    .any(|pair| (pair[0] - vertices[0]).perp_dot(pair[1] - vertices[0]) != 0.0);
                check::that(
                    spans_area,
                    "polygon",
                    "needs three vertices that are not in a line",
                )
            }
        }
    }

    /// The shape as a closed outline, and the radius by which that is inflated: a disc is one
    /// vertex and its radius.
    pub(crate) fn outline(&self) -> (Vec<DVec2>, f64) {
        match *self {
            Self::Circle(Circle { center, radius }) => (vec![center], radius),
            Self::Rect(Rect { min, max }) => (
                vec![min, dvec2(max.x, min.y), max, dvec2(min.x, max.y)],
                0.0,
            ),
            Self::Polygon(ref vertices) => {
                let mut vertices = vertices.clone();
                vertices.dedup();
                vertices
                    .truncate(vertices.len() - usize::from(vertices.first() == vertices.last()));
                (vertices, 0.0)
            }
        }
    }

    /// The lowest and the highest corner of the box around it.
    pub(crate) fn bounds(&self) -> (DVec2, DVec2) {
        let (vertices, inflation) = self.outline();
        let low = vertices.iter().copied().fold(DVec2::MAX, DVec2::min);
        (
            low - inflation,
            vertices.into_iter().fold(DVec2::MIN, DVec2::max) + inflation,
        )
    }

    /// The distance to the boundary, negative inside.
    pub fn signed_distance(&self, point: impl Into<DVec2>) -> f64 {
        let point = point.into();
        match self {
            Self::Circle(circle) => circle.signed_distance(point),
            Self::Rect(rect) => rect.signed_distance(point),
            Self::Polygon(vertices) => {
                let mut nearest = f64::MAX;
                let mut inside = false;
                for (&start, &end) in vertices.iter().zip(vertices.iter().cycle().skip(1)) {
                    nearest = nearest
                        .min(point.distance(start.lerp(end, along_segment(start, end, point))));
                    inside ^= crosses_ray(start, end, point);
                }
                if inside { -nearest } else { nearest }
            }
        }
    }
}

impl Sphere {
    pub(crate) fn check(&self) -> Result<()> {
        check::coordinates("sphere.center", &self.center.to_array())?;
        check::length("sphere.radius", self.radius)
    }
}

impl Box3 {
    pub(crate) fn check(&self) -> Result<()> {
        check::coordinates("box.min", &self.min.to_array())?;
        check::coordinates("box.max", &self.max.to_array())?;
        check::that(
            self.min.cmple(self.max).all(),
            "box.max",
            "must not be below min",
        )
    }
}

/// How far along a segment, from 0 to 1, its nearest point to `point` is.
pub(crate) fn along_segment(start: DVec2, end: DVec2, point: DVec2) -> f64 {
    let span = end - start;
    if span == DVec2::ZERO {
        0.0
    } else {
        ((point - start).dot(span) / span.length_squared()).clamp(0.0, 1.0)
    }
}

/// Whether a segment crosses the ray from `point` toward +x.
pub(crate) fn crosses_ray(start: DVec2, end: DVec2, point: DVec2) -> bool {
    let past_start = point.y > start.y;
    past_start != (point.y > end.y) && past_start == ((end - start).perp_dot(point - start) > 0.0)
}
