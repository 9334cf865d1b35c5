//! A sea that dances to a WAV file: bass drives the long waves, and treble the ripples.
//!
//! `cargo run --release --example music [FILE.wav]`. With no file it plays a rising tone. Each
//! frame sets new amplitudes and fills a vertex buffer on the GPU, with no new pipeline.

use std::error::Error;

use eddyline::wgpu::{self, BufferUsages};
use eddyline::{Gerstner, Gpu, GpuSea, Grid, Layer, Mesh, Ocean, OceanSpec, VertexLayout};
use num_complex::Complex32;

const FPS: usize = 30;
const WINDOW: usize = 2048;
/// The edges of the bands, in Hz, and each band's wavelength in metres.
const EDGES: [f32; 6] = [30.0, 120.0, 400.0, 1200.0, 4000.0, 16_000.0];
const WAVELENGTHS: [f64; 5] = [40.0, 21.0, 11.0, 5.0, 2.3];

fn main() -> Result<(), Box<dyn Error>> {
    let (sound, rate) = std::env::args_os()
        .nth(1)
        .map_or_else(|| Ok(rising_tone()), read_wav)?;
    let mut spec = OceanSpec::default();
    spec.gerstner = (0..)
        .zip(WAVELENGTHS)
        .map(|(band, length)| Gerstner::new(length, 0.0, f64::from(band * 47 % 120)))
        .collect();
    let grid = Grid::new([128, 128], [0.0, 0.0], [64.0, 64.0])?;
    let gpu = Gpu::new()?;
    let mesh = Mesh::grid(&grid)?;
    let mut sea = GpuSea::for_mesh(
        &gpu,
        &Ocean::new(&spec, &grid, 0)?,
        &mesh,
        VertexLayout::new(24, 0, Some(12)),
    )?;

    let size = 24 * mesh.positions().len() as u64;
    let buffer = |usage| {
        gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    };
    let vertices = buffer(BufferUsages::VERTEX | BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    let copy = buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST);

    let fft = rustfft::FftPlanner::new().plan_fft_forward(WINDOW);
    let mut levels = [0.0; 5];
    for (frame, window) in sound
        .windows(WINDOW)
        .step_by((rate / FPS).max(1))
        .enumerate()
    {
        let hann = |at: usize| {
            (std::f32::consts::PI * at as f32 / WINDOW as f32)
                .sin()
                .powi(2)
        };
        let mut bins: Vec<_> = window
            .iter()
            .enumerate()
            .map(|(at, sample)| Complex32::from(sample * hann(at)))
            .collect();
        fft.process(&mut bins);
        for (band, level) in levels.iter_mut().enumerate() {
            let [low, high] = [band, band + 1]
                .map(|edge| ((EDGES[edge] * WINDOW as f32) as usize / rate).min(WINDOW / 2));
            let loudness = bins[low..high]
                .iter()
                .map(Complex32::norm_sqr)
                .sum::<f32>()
                .sqrt()
                * 4.0
                / WINDOW as f32;
            // Water swells and settles more slowly than sound.
            *level += 0.3 * (f64::from(loudness.min(1.0)) - *level);
            sea.set_amplitude(Layer::Gerstner(band), *level * WAVELENGTHS[band] / 32.0)?;
        }

        // A game would draw `vertices` next. This reads them back, to show one row.
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        sea.fill_vertices(&mut encoder, &vertices, frame as f64 / FPS as f64)?;
        encoder.copy_buffer_to_buffer(&vertices, 0, &copy, 0, size);
        gpu.queue().submit([encoder.finish()]);
        copy.map_async(wgpu::MapMode::Read, .., drop);
        gpu.device().poll(wgpu::PollType::wait_indefinitely())?;
        let row: Vec<[f32; 6]> = bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..24 * 100)?);
        copy.unmap();
        let block = |vertex: &[f32; 6]| {
            ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                [(4.0 + 4.0 * (6.0 * vertex[1]).tanh()).min(7.0) as usize]
        };
        println!("{}", row.iter().map(block).collect::<String>());
    }
    Ok(())
}

/// Mono samples from -1 to 1, and how many make a second.
fn read_wav(path: std::ffi::OsString) -> Result<(Vec<f32>, usize), hound::Error> {
    let mut reader = hound::WavReader::open(path)?;
    let spec = reader.spec();
    let samples: Result<Vec<f32>, _> = match spec.sample_format {
        hound::SampleFormat::Float => reader.samples().collect(),
        hound::SampleFormat::Int => reader
            .samples::<i32>()
            .map(|it| it.map(|code| code as f32 / 2f32.powi(i32::from(spec.bits_per_sample) - 1)))
            .collect(),
    };
    let mono = samples?
        .chunks(spec.channels.into())
        .map(|frame| frame.iter().sum::<f32>() / frame.len() as f32)
        .collect();
    Ok((mono, spec.sample_rate as usize))
}

/// From 50 Hz to 7 kHz in two seconds.
fn rising_tone() -> (Vec<f32>, usize) {
    let tone = |at| {
        (std::f64::consts::TAU * 20.0 * (2.5 * f64::from(at) / 44_100.0).exp()).sin() as f32 * 0.8
    };
    ((0..88_200).map(tone).collect(), 44_100)
}
