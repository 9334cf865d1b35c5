//! The water at a cell, and at any point between cells.

use glam::{DVec2, IVec2, Vec2};

use super::domain::Domain;
use super::padded::{DEPTH, FOAM, State, VELOCITY};
use super::scheme::DRY;
use crate::{Field, Result, check};

/// A river at one point. Dry ground has its own height, and zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RiverSample {
    /// Of the surface, in metres.
    pub height: f32,
    /// In metres.
    pub depth: f32,
    /// In m/s, along the ground's x and y.
    pub velocity: Vec2,
    /// From 0 to 1.
    pub foam: f32,
}

impl RiverSample {
    /// Its values in a field: the height, the depth, the velocity's x and y, and the foam.
    pub const CHANNELS: usize = 5;

    #[inline(always)]
    pub(crate) fn read(values: &[f32]) -> Self {
        Self {
            height: values[0],
            depth: values[1],
            velocity: Vec2::new(values[2], values[3]),
            foam: values[4],
        }
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [f32; Self::CHANNELS] {
        let Vec2 { x, y } = self.velocity;
        [self.height, self.depth, x, y, self.foam]
    }

    #[inline(always)]
    fn dry(ground: f32) -> Self {
        Self {
            height: ground,
            ..Self::default()
        }
    }
}

/// A river's cells at one time, wherever they are held.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub domain: &'a Domain,
    pub values: Values<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Values<'a> {
    /// The last two states, and the earlier one's share.
    Double(&'a [State<f64>; 2], f64),
    Single(&'a [State<f32>; 2], f64),
    Field(&'a Field),
}

impl Cells<'_> {
    #[inline(always)]
    pub(super) fn at(&self, cell: IVec2) -> RiverSample {
        match self.values {
            Values::Double(states, share) => between(self.domain, states, share, cell),
            Values::Single(states, share) => between(self.domain, states, share, cell),
            Values::Field(field) => RiverSample::read(field.at(cell.x as usize, cell.y as usize)),
        }
    }

    /// The wet ones of the four cells around `point`, each with its bilinear weight.
    pub(super) fn wet_around(
        &self,
        point: DVec2,
    ) -> impl Iterator<Item = (IVec2, RiverSample, f64)> + Clone {
        let place = self.domain.grid().cells(point) - 0.5;
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| {
            let corner = place.floor() + step;
            let cell = corner.as_ivec2().clamp(IVec2::ZERO, self.domain.size - 1);
            let weight = (1.0 - (place - corner).abs()).element_product();
            (cell, self.at(cell), weight)
        });
        corners
            .into_iter()
            .filter(|(_, sample, weight)| sample.depth > 0.0 && *weight > 1e-6)
    }

    /// The surface is that of the wet cells around, so it meets a bank level and does not climb it.
    pub(super) fn water_at(&self, point: DVec2) -> Result<RiverSample> {
        check::coordinates("point", &point.to_array())?;
        let domain = self.domain;
        let ground = domain.setting.ground.height_at(point);
        let place = domain.grid().cells(point);
        let is_inside = place.cmpge(DVec2::ZERO).all() && place.cmple(domain.size.as_dvec2()).all();
        if !is_inside || !domain.is_open(place.as_ivec2().min(domain.size - 1)) {
            return Ok(RiverSample::dry(ground as f32));
        }
        let around = self.wet_around(point);
        let weights: f64 = around.clone().map(|corner| corner.2).sum();
        let mut depth = 0.0;
        let mut deepest = 0f32;
        let mut velocity = Vec2::ZERO;
        let mut foam = 0.0;
        for (cell, sample, weight) in around {
            let share = weight / weights;
            depth += share * (f64::from(domain.ground(cell)) - ground + f64::from(sample.depth));
            deepest = deepest.max(sample.depth);
            velocity += share as f32 * sample.velocity;
            foam += share as f32 * sample.foam;
        }
        let depth = depth.min(deepest.into());
        Ok(if depth > 0.0 {
            RiverSample {
                height: (ground + depth) as f32,
                depth: depth as f32,
                velocity,
                foam,
            }
        } else {
            RiverSample::dry(ground as f32)
        })
    }

    /// Gives `update` each cell's values in `field`, with the water there.
    pub(super) fn update(
        &self,
        field: &mut Field,
        update: impl Fn(&mut [f32; RiverSample::CHANNELS], RiverSample) + Sync,
    ) -> Result<()> {
        let [width, height] = self.domain.size.as_usizevec2().to_array();
        let values = field.reshape(vec![height, width], RiverSample::CHANNELS)?;
        crate::parallel::for_each_chunk(values, width * RiverSample::CHANNELS, &|y, row| {
            for (x, values) in (0..).zip(row.as_chunks_mut().0) {
                update(values, self.at(IVec2::new(x, y as i32)));
            }
        });
        Ok(())
    }
}

#[inline(always)]
fn between<T: Copy + Into<f64>>(
    domain: &Domain,
    [earlier, later]: &[State<T>; 2],
    share: f64,
    cell: IVec2,
) -> RiverSample {
    let value = |plane: usize, cell: IVec2| {
        earlier[(plane, cell)].into() * share + later[(plane, cell)].into() * (1.0 - share)
    };
    let depth = value(DEPTH, cell) as f32;
    let mut sample = RiverSample {
        depth,
        ..RiverSample::dry(domain.ground(cell) + depth)
    };
    if depth > DRY as f32 {
        for (axis, plane) in VELOCITY.into_iter().enumerate() {
            let sum = value(plane, cell - IVec2::AXES[axis]) + value(plane, cell);
            sample.velocity[axis] = (sum / 2.0) as f32;
        }
        sample.foam = value(FOAM, cell) as f32;
    }
    sample
}
