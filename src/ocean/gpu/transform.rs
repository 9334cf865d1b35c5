//! The host's side of `shaders/kernels/cascade.wgsl`.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::Result;
use crate::gpu::{Binding, Dispatch, Entry, Gpu, Pool, Shader, shader, shader_struct, split_rate};
use crate::ocean::Moment;
use crate::ocean::cascade::Cascade;

pub(crate) static SHADER: Shader = shader!("lib/waves", "kernels/cascade");

shader_struct!(Mode {
    amplitude: [f32; 2],
    horizontal_amplitude: [f32; 2],
    cycles: u32,
    _pad: u32
});
shader_struct!(Evolution {
    first: u32,
    progress_high: u32,
    progress_low: f32,
    radians: f32,
    steps: [u32; 2],
    shares: [f32; 2],
});

#[derive(Debug)]
pub(super) struct UploadedCascade {
    /// Where its nodes start.
    pub first: usize,
    modes: Binding,
    twiddles: Binding,
    powers: Binding,
}

/// Where a sea's cascades are transformed.
pub(super) struct Room<'a> {
    pub gpu: &'a Gpu,
    pub pool: &'a Pool,
    pub columns: &'a wgpu::Buffer,
    pub nodes: &'a wgpu::Buffer,
    /// Where the velocity's nodes start.
    pub rates: usize,
}

impl UploadedCascade {
    pub(super) fn new(gpu: &Gpu, cascade: &Cascade, first: usize) -> Result<Self> {
        let mode = |at: usize| Mode {
            amplitude: cascade.amplitudes.each_ref().map(|part| part[at]),
            horizontal_amplitude: cascade.horizontal_factors.each_ref().map(|part| part[at]),
            cycles: cascade.cycles[at],
            _pad: 0,
        };
        let twiddle =
            |step: usize| DVec2::from_angle(TAU * step as f64 / cascade.side as f64).as_vec2();
        Ok(Self {
            first,
            modes: gpu.list(&(0..cascade.cycles.len()).map(mode).collect::<Vec<_>>())?,
            twiddles: gpu.list(&(0..cascade.side / 2).map(twiddle).collect::<Vec<_>>())?,
            powers: gpu.list(&cascade.powers.concat())?,
        })
    }

    /// Brings the displacement's control points to `moment` or, with `rate`, the velocity's.
    pub(super) fn transform(
        &self,
        room: &Room,
        cascade: &Cascade,
        moment: &Moment,
        rate: bool,
    ) -> Result<[Dispatch; 2]> {
        let transition = moment.transition;
        let (_, progress_high, progress_low) = split_rate(cascade.progress(moment.time));
        let evolution = Binding::uniform(&Evolution {
            first: (self.first + if rate { room.rates } else { 0 }) as u32,
            progress_high,
            progress_low,
            radians: if rate {
                (TAU / cascade.period) as f32
            } else {
                0.0
            },
            steps: [transition.from, transition.to]
                .map(|step| (step * cascade.cycles.len()) as u32),
            shares: if cascade.powers.is_empty() {
                [0.0; 2]
            } else {
                transition.shares()
            },
        });
        let launch = |name, lines: usize, own: [Binding; 2]| {
            let shared = [
                evolution.clone(),
                self.modes.clone(),
                self.twiddles.clone(),
                Binding::Write(room.columns.clone()),
            ];
            let entry = Entry::new(SHADER, name, &[("HALF", cascade.side as u32 / 2)]);
            let work = (lines * cascade.side) as u64;
            room.gpu.dispatch(
                room.pool,
                &entry,
                &[&shared[..], &own].concat(),
                [2 * lines as u32, 1, 1],
                work,
            )
        };
        // Some devices bind only four buffers, so each pass has one that the other lacks.
        let of_columns = [Binding::Unused, self.powers.clone()];
        let of_rows = [Binding::Write(room.nodes.clone()), Binding::Unused];
        Ok([
            launch("transform_columns", cascade.modes(), of_columns)?,
            launch("transform_rows", cascade.side, of_rows)?,
        ])
    }
}
