//! What an artist can see of a coast at a glance: its depth, its wave heights and its surf.

use glam::{Vec2, Vec3Swizzles};

use super::breaking::MAX_AMPLITUDE;
use super::reference::{self, SURF};
use crate::backend::fill_reference;
use crate::math::smoothstep;
use crate::{Error, Field, Ocean, Result, Samples, check};

impl Ocean {
    /// Three channels at each sample, in the weather at `time`. All are 0 on land and in obstacles.
    ///
    /// 1. The still water's depth, in metres. In an ocean with no `depth`, it is infinite wherever there
    ///    is no terrain.
    /// 2. The waves' height, in metres: from crest to trough for one Gerstner wave, and the significant
    ///    height for a spectrum.
    /// 3. The surf, from 0 to 1: how nearly the waves fill the depth, and so how often they break.
    ///
    /// # Errors
    /// If the ocean has no coast, or the samples are not 2D.
    pub fn sample_coast<'a>(&self, samples: impl Into<Samples<'a>>, time: f64) -> Result<Field> {
        let missing = || {
            Error::input(
                "ocean.coast",
                "is missing, so the sea has no depths or surf to give",
            )
        };
        let coast = self.coast().ok_or_else(missing)?;
        let samples = samples.into();
        samples.span().check(2, check::MAX_COORDINATE)?;
        check::time(time)?;
        let transition = self.transition(self.wrap_time(time));
        let conditions = coast.conditions(self, transition);
        let layout = &coast.layout;
        let offshore = coast.offshore(self, transition);
        let open_height = layout.total(&offshore).height();
        let unbroken = layout.unbroken(&offshore);

        let nodes = unbroken.like(|x, y| {
            let node = y * unbroken.width + x;
            let site = coast.sites()[node];
            let gain = reference::load(coast, conditions, node).max(1.0).recip();
            let variances = unbroken[(x, y)].variances;
            let room = 2.0 * (MAX_AMPLITUDE * f64::from(site.depth)).max(conditions.swash);
            let height = gain * variances.height();
            let height = height * reference::soft_limit(height / room).0;
            let filling = gain * variances.breaking_height_squared().sqrt() / room;
            let surf = smoothstep(SURF[0] as f32, 1.0, filling as f32);
            Vec2::new(height as f32, surf).lerp(Vec2::new(open_height as f32, 0.0), site.openness)
        });
        let mut field = Field::default();
        let values = field.reshape(samples.shape(), 3)?;
        fill_reference(&samples, 3, values, |_, point, out| {
            let depth = layout.bed.depth_at(point.xy());
            let taps = layout
                .lattice
                .spline()
                .taps(point.xy())
                .filter(|_| depth > 0.0);
            let waves: Vec2 = taps
                .map(|([x, y], weights)| nodes[(x, y)] * weights[0] as f32)
                .sum();
            out.copy_from_slice(&[depth, waves.x.into(), waves.y.min(1.0).into()]);
        });
        Ok(field)
    }
}
