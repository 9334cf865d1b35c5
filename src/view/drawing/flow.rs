//! A flow map as moving water: the host's side of `shaders/view/water.wgsl`.

use eddyline::{
    Backend, Companion, Flow, FlowMap, GpuField, GpuFlow, NoiseSpec, NoiseStyle, Result,
};
use glam::{UVec2, Vec3Swizzles, Vec4};

use super::layers::{Layers, only_buffer};
use super::model::Model;
use super::painter::{Layer, Painter};

impl Layers {
    /// `dim` fades the water, from 0 to 1, for particles to show against it.
    pub(super) fn add_water(
        &mut self,
        painter: &Painter,
        model: &Model,
        flow: &Flow,
        dim: f32,
    ) -> Result<()> {
        let gpu = &painter.gpu;
        let whole = flow.grid();
        let grid = whole.coarsened(2048);
        let map = FlowMap::bake(flow, &Backend::cpu(), 0.0)?;
        let [shore, foam, phase] = [
            Companion::ShoreDistance,
            Companion::Foam,
            Companion::PhaseNoise,
        ]
        .map(|it| map.companion(it));
        let shore = shore?;
        let foam = foam?;
        let phase = phase?;
        let far = Companion::ShoreDistance.range(flow)[1] as f32;
        let standing = model.standing_water()?;
        let depth = |x: usize, y: usize| match (&model.water, &standing) {
            (Some(river), _) => river.field().at(x, y)[1],
            (None, Some((bed, level))) => {
                let cell = UVec2::new(x as u32, y as u32).as_dvec2() + 0.5;
                (level - bed.height_at(whole.origin().xy() + cell * whole.cell().xy())) as f32
            }
            (None, None) => 0.0,
        };
        // Each drawn cell takes the map's cell under its centre.
        let companions = |index: u32| {
            let cell = UVec2::new(index % grid.size().x, index / grid.size().x);
            let [x, y] = ((2 * cell + 1) * whole.size().xy() / (2 * grid.size().xy()))
                .as_usizevec2()
                .to_array();
            Vec4::new(
                shore.at(x, y)[0].min(far),
                foam.at(x, y)[0],
                phase.at(x, y)[0],
                depth(x, y),
            )
        };
        let spec = NoiseSpec::default()
            .with_scale(14.0)
            .with_octaves(3)
            .with_gain(0.45)
            .with_style(NoiseStyle::Ridged);
        let ripples = self.ripples(painter, &spec)?;
        let velocity = GpuField::new(gpu, &grid, 2)?;
        let uploaded = GpuFlow::new(gpu, flow)?;
        let layer = Layer {
            size: grid.size().into(),
            channels: 2,
            numbers: [
                flow.max_speed() as f32,
                dim,
                self.terrain.is_some().into(),
                0.0,
            ],
        };
        let mut extras: Vec<_> = (0..grid.size().element_product()).map(companions).collect();
        if let Some(terrain) = &self.terrain {
            let [low, high] = terrain.range().map(|height| height as f32);
            let share = |relief: Vec4| relief.with_x((relief.x - low) / (high - low).max(1e-9));
            extras.extend(
                terrain
                    .relief(&grid)
                    .samples()
                    .map(Vec4::from_slice)
                    .map(share),
            );
        }
        self.drawings.push(painter.drawing(
            ["cover", "water"],
            layer,
            &extras,
            &[only_buffer(&velocity), &ripples],
        )?);
        self.work.push(Box::new(move |encoder, time| {
            uploaded.encode(encoder, &velocity, time)
        }));
        Ok(())
    }
}
