//! A flow map as a person would want to see it.

use glam::{DVec2, Vec2, Vec3, vec3};

use super::{Animation, Land, MOVING_SIDE, STILL_SIDE, canvas, gradient, paint};
use crate::math::hash::{Key, Stream};
use crate::math::{Plane, full_scale_share, smoothstep};
use crate::{Backend, Companion, FlowMap, Grid, Noise, NoiseSpec, NoiseStyle, Result, Terrain};

const SPEEDS: [Vec3; 5] = [
    vec3(0.04, 0.10, 0.24),
    vec3(0.07, 0.27, 0.50),
    vec3(0.10, 0.52, 0.66),
    vec3(0.42, 0.80, 0.74),
    vec3(0.98, 0.95, 0.70),
];

/// A picture's pixels over a map's texels.
struct View<'a> {
    map: &'a FlowMap,
    canvas: Grid,

    land: Land,
}

impl<'a> View<'a> {
    fn new(
        map: &'a FlowMap,
        terrain: Option<&Terrain>,
        window: &Grid,
        side: usize,
    ) -> Result<Self> {
        let canvas = canvas(window, side)?;
        Ok(Self {
            map,
            land: Land::new(map.flow(), terrain, &canvas)?,
            canvas,
        })
    }

    /// A plane on the map's texels, as one on the picture's pixels.
    fn resample<T>(&self, plane: &Plane<T>) -> Plane<T>
    where
        T: Copy
            + Default
            + Send
            + Sync
            + std::ops::Add<Output = T>
            + std::ops::Mul<f32, Output = T>,
    {
        self.land
            .distance
            .like(|x, y| plane.bilinear(self.map.flow().grid().cells(self.canvas.center(x, y))))
    }

    fn companion(&self, which: Companion) -> Result<Plane<f32>> {
        let field = self.map.companion(which)?;
        Ok(self.resample(&self.map.unturned().like(|x, y| field.at(x, y)[0])))
    }
}

/// Line-integral convolution (Cabral and Leedom, 1993) coloured by speed, with arrowheads, since
/// streaks alone do not say which way the water goes.
pub(crate) fn streaks(
    map: &FlowMap,
    terrain: Option<&Terrain>,
    window: &Grid,
) -> Result<Animation> {
    const STEPS: u32 = 14;
    let view = View::new(map, terrain, window, STILL_SIDE)?;
    let velocity =
        view.resample(&map.unturned().map(|velocity| {
            full_scale_share(velocity.extend(0.0), map.flow().max_speed()).truncate()
        }));
    let headings = velocity.map(Vec2::normalize_or_zero);
    let key = Key::new(0, Stream::Noise);
    let grain = velocity.like(|x, y| key.with((y * velocity.width + x) as u64).unit() as f32 - 0.5);
    let grain = grain.like(|x, y| grain.bilinear(DVec2::new(x as f64, y as f64)));
    let picture = paint(&view.canvas, |x, y| {
        let start = DVec2::new(x as f64, y as f64) + 0.5;
        let speed = velocity[(x, y)].length();
        let mut sum = grain[(x, y)];
        for sign in [-1.4, 1.4]
            .into_iter()
            .filter(|_| view.land.distance[(x, y)] > -1.0)
        {
            let mut point = start;
            for step in 0..STEPS {
                point += sign * headings.nearest(point).as_dvec2();
                sum += grain.bilinear(point) * (1.0 - step as f32 / STEPS as f32);
            }
        }
        let streak = (0.9 * sum).tanh() * smoothstep(0.0, 0.03, speed);
        let water = gradient(&SPEEDS, speed.powf(0.7)) * (1.0 + 0.3 * streak) + 0.05 * streak;
        view.land.over(
            water.lerp(Vec3::ONE, 0.85 * arrowhead(&headings, &view.land, start)),
            x,
            y,
        )
    });
    Ok(Animation::still(picture))
}

/// How much of `pixel` the nearest arrowhead covers.
fn arrowhead(headings: &Plane<Vec2>, land: &Land, pixel: DVec2) -> f32 {
    const SPACING: f64 = 40.0;
    let stagger = DVec2::X * (pixel.y / SPACING).floor().rem_euclid(2.0) * SPACING / 2.0;
    let center = (((pixel + stagger) / SPACING).floor() + 0.5) * SPACING - stagger;
    let heading = headings.nearest(center);
    let offset = (pixel - center).as_vec2();
    if heading == Vec2::ZERO || land.distance.nearest(center) < 3.0 {
        return 0.0;
    }
    let along = offset.dot(heading);
    let across = offset.perp_dot(heading).abs();
    let outside = (0.91 * across + 0.41 * (along - 6.0)).max(0.8 * (-along - 2.0 - 0.6 * across));
    1.0 - smoothstep(-0.6, 0.6, outside)
}

/// A water texture moved by the two-phase flow-map technique (Vlachos, 2010): two copies slide half
/// a cycle apart, and each is hidden as it jumps back. It reads the 8-bit encoding, as a game will.
pub(crate) fn water(map: &FlowMap, terrain: Option<&Terrain>, window: &Grid) -> Result<Animation> {
    const FRAMES: usize = 32;
    /// Pixels that full scale moves in a cycle.
    const TRAVEL: f32 = 44.0;
    let view = View::new(map, terrain, window, MOVING_SIDE)?;
    let bytes = map.to_rg8();
    let decode = |byte: u8| {
        if byte == 128 {
            0.0
        } else {
            f32::from(byte) / 127.5 - 1.0
        }
    };
    let decoded = map
        .unturned()
        .like(|x, y| Vec2::from(bytes[y * map.unturned().width + x].map(decode)));
    let velocity = view.resample(&decoded);
    let phase = view.companion(Companion::PhaseNoise)?;
    let foam = view.companion(Companion::Foam)?;
    let tile = Grid::new([256, 256], [0.0; 2], [256.0; 2])?.tiled();
    let spec = NoiseSpec {
        scale: 14.0,
        octaves: 3,
        gain: 0.45,
        style: NoiseStyle::Ridged,
        ..NoiseSpec::default()
    };
    let ripples = Noise::new(&spec, &tile, 1)?.sample(&Backend::cpu(), &tile)?;
    let ripples = Plane::from_fn(256, 256, true, |x, y| ripples.at(x, y)[0] - 0.5);

    let frame = |index: usize| {
        paint(&view.canvas, |x, y| {
            let layer = |offset: f32| {
                let age = (index as f32 / FRAMES as f32 + phase[(x, y)] + offset).fract();
                let point = Vec2::new(x as f32, y as f32) + 200.0 * offset
                    - velocity[(x, y)] * TRAVEL * (age - 0.5);
                (
                    ripples.bilinear(point.as_dvec2()),
                    1.0 - (2.0 * age - 1.0).abs(),
                )
            };
            let (first, weight) = layer(0.0);
            let (second, other) = layer(0.5);
            // Dividing keeps the contrast steady through the cross-fade.
            let ripple = (first * weight + second * other) / weight.hypot(other);
            let body = vec3(0.05, 0.25, 0.40)
                .lerp(vec3(0.10, 0.45, 0.56), velocity[(x, y)].length().sqrt());
            let lit = body * (1.0 + 0.55 * ripple) + 0.3 * smoothstep(0.15, 0.5, ripple);
            view.land.over(
                lit.lerp(
                    Vec3::splat(0.96),
                    0.85 * smoothstep(0.08, 0.7, foam[(x, y)] * (1.0 + 1.5 * ripple)),
                ),
                x,
                y,
            )
        })
    };
    Ok(Animation {
        frames: (0..FRAMES).map(frame).collect(),
        seconds_per_frame: 0.05,
    })
}
