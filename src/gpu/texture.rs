//! The host's side of `shaders/kernels/texture.wgsl`.

use std::ops::Range;

use wgpu::{TextureDimension, TextureFormat};

use super::{Binding, Entry, GpuField, Job, Shader, shader, shader_struct};
use crate::{Error, Result, check};

pub(crate) static SHADER: Shader = shader!("lib/fixed", "kernels/chunk", "kernels/texture");

shader_struct!(Texels {
    stride: u32,
    first: u32,
    count: u32,
    scale: f32,
    bias: f32
});

impl GpuField {
    /// Records a copy of up to four `channels` of a grid into the caller's texture, as
    /// `value * scale + bias`. For a flow map in eight bits, those are `0.5 / max_speed` and `0.5`.
    ///
    /// The view is of a whole 2D or 3D texture of the grid's size, with the `STORAGE_BINDING`
    /// usage. Its format is `Rgba8Unorm`, `Rgba8Snorm`, `Rgba16Float`, `R32Float`, `Rg32Float` or
    /// `Rgba32Float`. On OpenGL it must be 2D.
    ///
    /// # Errors
    /// If the texture or the channels do not suit, or the device fails.
    pub fn write_texture(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
        channels: Range<usize>,
        scale: f32,
        bias: f32,
    ) -> Result<()> {
        let texture = view.texture();
        let grid = self.grid_size();
        let stride = self.channels;
        let (format, room) = match texture.format() {
            TextureFormat::Rgba8Unorm => ("rgba8unorm", 4),
            TextureFormat::Rgba8Snorm => ("rgba8snorm", 4),
            TextureFormat::Rgba16Float => ("rgba16float", 4),
            TextureFormat::R32Float => ("r32float", 1),
            TextureFormat::Rg32Float => ("rg32float", 2),
            TextureFormat::Rgba32Float => ("rgba32float", 4),
            other => {
                return Err(Error::input(
                    "texture",
                    format!("a kernel cannot write {other:?}"),
                ));
            }
        };
        let size = [
            texture.width(),
            texture.height(),
            texture.depth_or_array_layers(),
        ];
        check::that(
            size == grid,
            "texture",
            format_args!("is {size:?} texels, and the field's grid is {grid:?}"),
        )?;
        let is_storage = texture
            .usage()
            .contains(wgpu::TextureUsages::STORAGE_BINDING);
        check::that(is_storage, "texture", "needs the STORAGE_BINDING usage")?;
        // wgpu would bind the first slice alone.
        let is_reachable =
            size[2] == 1 || self.gpu().device().adapter_info().backend != wgpu::Backend::Gl;
        check::that(
            is_reachable,
            "texture",
            "cannot be 3D on OpenGL; copy the field's buffer into it",
        )?;
        let fit = (1..=room).contains(&channels.len()) && channels.end <= stride;
        check::that(
            fit,
            "channels",
            format_args!("must be 1 to {room} of the field's {stride}"),
        )?;

        let mut entry = Entry::new(SHADER, "write_texels", &[]);
        entry.edit("rgba32float", format);
        if texture.dimension() != TextureDimension::D3 {
            entry.edit("storage_3d", "storage_2d");
            entry.edit("place.xyz", "place.xy");
        }
        let texels = Texels {
            stride: stride as u32,
            first: channels.start as u32,
            count: channels.len() as u32,
            scale,
            bias,
        };
        let job = Job::new(
            entry,
            vec![Binding::uniform(&texels), Binding::Image(view.clone())],
            1,
        );
        self.dispatches(&job)
            .map(|work| self.gpu().record(&work, encoder))
    }
}
