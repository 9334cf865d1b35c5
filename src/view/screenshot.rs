//! A frame as a file.

use std::path::Path;

use eddyline::formats::write_png;
use eddyline::{Field, Result};
use wgpu::{BufferUsages, TextureFormat};

use super::drawing::painter::{Painter, Shot, buffer};
use super::drawing::scene::Scene;
use super::drawing::submit::{failure, guarded, submit};

pub(super) fn save(painter: &Painter, scene: &mut Scene, shot: Shot, path: &Path) -> Result<()> {
    let paint = |screen: &_| scene.paint(painter, shot, None, screen);
    write_png(path, &painter.picture(shot.size, paint)?)
}

impl Painter {
    /// What `paint` draws on a screen of this size, read back as RGB from 0 to 1.
    fn picture(
        &self,
        size: [u32; 2],
        paint: impl FnOnce(&wgpu::TextureView) -> Result<()>,
    ) -> Result<Field> {
        let screen = guarded(&self.gpu, || self.texture(size, self.format, 1))?;
        paint(&screen)?;
        let [width, height] = size.map(|side| side as usize);
        // A copy's rows start at multiples of 256 bytes.
        let stride = width.next_multiple_of(64);
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let buffer = &guarded(&self.gpu, || {
            buffer(self.gpu.device(), &vec![0; 4 * stride * height], usage)
        })?;
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * stride as u32),
            ..Default::default()
        };
        submit(&self.gpu, |encoder| {
            let texture = screen.texture();
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
            Ok(())
        })?;
        let bytes = buffer.get_mapped_range(..).map_err(failure)?;
        let texels: &[[u8; 4]] = bytemuck::cast_slice(&bytes);
        let order = if self.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm {
            [2, 1, 0]
        } else {
            [0, 1, 2]
        };
        let pixels = texels
            .chunks(stride)
            .flat_map(|row| &row[..width])
            .map(|texel| order.map(|at| f32::from(texel[at]) / 255.0));
        Field::new(&[height, width], 3, pixels.flatten().collect())
    }
}
