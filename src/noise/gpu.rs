//! The host's side of `shaders/kernels/noise.wgsl`.

use super::Noise;
use super::lattice::{Lattice, MOST_LATTICES};
use crate::Result;
use crate::backend::Formula;
use crate::gpu::{Binding, Domain, Entry, GpuField, Job, Scale, Shader, shader, shader_struct};

pub(crate) static SHADER: Shader =
    shader!("lib/fixed", "lib/perlin", "kernels/chunk", "kernels/octave", "kernels/noise_field", "kernels/noise");

shader_struct!(Octave { scale: Scale, period: [u32; 4], salt: [u32; 4], rate: [f32; 3], amplitude: f32 });

impl Octave {
    pub(crate) fn new(lattice: &Lattice) -> Self {
        let padded = |[x, y, z]: [u32; 3]| [x, y, z, 0];
        Self {
            scale: Scale::new(lattice.rate, lattice.shift),
            period: padded(lattice.period),
            salt: padded(lattice.salt),
            rate: lattice.rate.as_vec3().into(),
            amplitude: lattice.amplitude as f32,
        }
    }
}

pub(crate) fn job(noise: &Noise) -> Job {
    let octaves: Vec<_> = noise.lattices.iter().map(Octave::new).collect();
    let constants = [
        ("VOLUME", (noise.grid.dimensions() == 3).into()),
        ("TILED", noise.grid.is_tiled().into()),
        ("OCTAVES", octaves.len() as u32),
        ("CHANNELS", noise.channels() as u32),
        ("STYLE", noise.style as u32),
    ];
    let bindings = vec![Binding::uniform(&Domain::new(&noise.grid)), Binding::uniform_list(&octaves, MOST_LATTICES)];
    Job::new(Entry::new(SHADER, "sample_noise", &constants), bindings, octaves.len() as u64)
}

impl Noise {
    /// Records the work that fills `target`, which needs [`Noise::channels`] channels.
    ///
    /// # Errors
    /// If `target` does not suit this noise, or the device fails.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, target: &GpuField) -> Result<()> {
        target.check(self.grid.dimensions(), self.domain().1, self.channels())?;
        target.gpu().record(&target.dispatches(&job(self))?, encoder);
        Ok(())
    }
}
