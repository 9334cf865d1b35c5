//! A model on the GPU.

use eddyline::Result;

use super::layers::{Detail, Layers};
use super::model::Model;
use super::painter::{Drawing, Painter, Shot};
use super::runs::Runs;

pub struct Scene {
    pub runs: Runs,
    pub layers: Layers,
}

impl Scene {
    pub fn new(painter: &Painter, model: &Model, detail: Detail) -> Result<Self> {
        let runs = model.recipe.locate(Runs::new(&painter.gpu, model))?;
        let layers = Layers::new(painter, model, &runs, detail)?;
        Ok(Self { runs, layers })
    }

    /// Runs the kernels and draws their buffers, in one submission.
    pub fn paint(
        &mut self,
        painter: &Painter,
        shot: Shot,
        caption: Option<&Drawing>,
        screen: &wgpu::TextureView,
    ) -> Result<()> {
        let gpu = &painter.gpu;
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.runs.encode(gpu, &mut encoder, shot.time)?;
        for work in &mut self.layers.work {
            work(&mut encoder, shot.time)?;
        }
        let Layers {
            drawings,
            extent,
            full_scales,
            ..
        } = &self.layers;
        let drawings = drawings.iter().chain(caption);
        painter.paint(encoder, drawings, *extent, *full_scales, shot, screen)
    }
}
