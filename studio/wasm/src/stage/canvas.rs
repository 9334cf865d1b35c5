//! The canvas that WebGPU draws on.

use crate::device::Device;
use crate::drawing::layers::Detail;
use crate::drawing::painter::{Painter, Shot};
use crate::drawing::scene::Scene;
use crate::problem::{Problem, Result};

pub struct Canvas {
    pub painter: Painter,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
}

impl Canvas {
    pub fn new(device: &Device, canvas: web_sys::OffscreenCanvas) -> Result<Self> {
        let target = wgpu::SurfaceTarget::OffscreenCanvas(canvas);
        let surface = device.instance.create_surface(target);
        let surface = surface.map_err(Problem::new)?;
        let configuration = surface.get_default_config(&device.adapter, 0, 0);
        let configuration = configuration.ok_or(Problem::new("WebGPU cannot draw on a canvas"))?;
        let samples = if device.is_software() { 1 } else { 4 };
        Ok(Self {
            painter: Painter::new(&device.gpu, configuration.format, samples),
            surface,
            configuration,
        })
    }

    /// Less than the window's, since one thread colours the land, and a laptop draws it.
    pub fn detail(&self) -> Detail {
        let full = Detail::full(&self.painter.gpu);
        Detail {
            vertices: full.vertices / 2,
            texels: full.texels.min(1024),
        }
    }

    pub fn draw(&mut self, scene: &mut Scene, shot: Shot) -> Result<()> {
        let configuration = &mut self.configuration;
        if shot.size != [configuration.width, configuration.height] {
            [configuration.width, configuration.height] = shot.size;
            self.surface
                .configure(self.painter.gpu.device(), configuration);
        }
        let wgpu::CurrentSurfaceTexture::Success(screen) = self.surface.get_current_texture()
        else {
            return Err(Problem {
                is_device_lost: true,
                ..Problem::new("GPU: the canvas was lost")
            });
        };
        let view = screen.texture.create_view(&Default::default());
        scene.paint(&self.painter, shot, None, &view)?;
        self.painter.gpu.queue().present(screen);
        Ok(())
    }
}
