//! A river as the words that `shaders/kernels/river.wgsl` reads.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};

use crate::gpu::shader_struct;
use crate::river::border::Border;
use crate::river::changes::Change;
use crate::river::clock::Clock;
use crate::river::domain::Domain;
use crate::river::padded::{
    BED, DEPTH, FOAM, MARGIN_X, MARGIN_Y, Padded, REMAINDER, SUPPLY, State, VELOCITY,
};

/// As in the shader.
const TILE: UVec2 = UVec2::new(16, 8);
const SCALARS: [usize; 3] = [DEPTH, REMAINDER, FOAM];

shader_struct!(RiverParameters {
    size: [u32; 2],
    tiles: [u32; 2],
    until: [u32; 2],
    per_metre: [f32; 2],
    current_rate: [f32; 2],
    stride: u32,
    plane: u32,
    wave_rate: f32,
    min_rate: f32,
    friction: f32,
    foam_amount: f32,
    foam_decay: f32,
    rate_factor: f32,
    displacements: u32,
    border_stride: u32,
});

impl RiverParameters {
    pub(super) fn new(domain: &Domain, until: u64) -> Self {
        let size = domain.size.as_uvec2();
        let foam = domain.setting.spec.foam;
        let stride = domain.land.stride();
        Self {
            size: size.into(),
            tiles: ((size + TILE - 1) / TILE).into(),
            until: words_of(until),
            per_metre: domain.cell.recip().as_vec2().into(),
            current_rate: domain.current_rate().as_vec2().into(),
            stride: stride as u32,
            plane: (stride * domain.land.padded_rows().len()) as u32,
            wave_rate: domain.wave_rate() as f32,
            min_rate: domain.min_rate as f32,
            friction: domain.friction() as f32,
            foam_amount: foam.amount as f32,
            foam_decay: foam.lifetime.recip() as f32,
            rate_factor: 1.0,
            displacements: 0,
            border_stride: 3 * size.max_element(),
        }
    }
}

fn words_of(ticks: u64) -> [u32; 2] {
    [ticks as u32, (ticks >> 32) as u32]
}

/// The start of the shader's `Control`, before its stamps.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Control {
    now: [u32; 2],
    last_step: u32,
    steps: u32,
    next_clock: [u32; 4],
    rates: [f32; 2],
    is_stepping: u32,
    awake_until: u32,
}

impl Control {
    /// With the second state as the latest, and every tile awake.
    pub(super) fn words(clock: Clock, parameters: &RiverParameters) -> Vec<u32> {
        let control = Self {
            now: words_of(clock.now),
            last_step: clock.last_step,
            steps: 1,
            rates: [clock.rate as f32; 2],
            awake_until: 3,
            ..Self::zeroed()
        };
        let stamps = vec![0; 2 * parameters.tiles.into_iter().product::<u32>() as usize];
        [bytemuck::cast_slice(&[control]), &stamps[..]].concat()
    }

    pub(super) fn latest(&self) -> usize {
        self.steps as usize % 2
    }

    pub(super) fn clock(&self) -> Clock {
        Clock {
            now: u64::from(self.now[1]) << 32 | u64::from(self.now[0]),
            last_step: self.last_step,
            rate: self.rates[self.latest()].into(),
        }
    }
}

/// In bytes.
pub(super) fn largest_buffer(parameters: &RiverParameters) -> usize {
    (1 + 3 * parameters.plane as usize) * size_of::<[f32; 2]>()
}

fn plane<const PLANES: usize>(
    values: &Padded<f32, PLANES>,
    plane: usize,
) -> impl Iterator<Item = f32> {
    values
        .padded_rows()
        .flat_map(move |y| values.row(plane, y))
        .copied()
}

pub(super) fn cells(states: [&State<f32>; 2]) -> Vec<f32> {
    let planes = states
        .into_iter()
        .flat_map(|state| SCALARS.map(|it| plane(state, it)));
    planes.flatten().collect()
}

pub(super) fn faces(states: [&State<f32>; 2]) -> Vec<[f32; 2]> {
    let velocities = states.into_iter().flat_map(|state| {
        let [along_x, along_y] = VELOCITY.map(|it| plane(state, it));
        along_x.zip(along_y).map(<[f32; 2]>::from)
    });
    let fluxes = plane(states[0], DEPTH).map(|_| [0.0; 2]);
    std::iter::once([0.0; 2])
        .chain(velocities)
        .chain(fluxes)
        .collect()
}

/// The inverse of [`cells`] and [`faces`], for one of the states.
pub(super) fn state(size: IVec2, cells: &[f32], faces: &[[f32; 2]], index: usize) -> State<f32> {
    let mut state = State::zeros(size);
    let stride = state.stride();
    let rows = state.padded_rows();
    for (row, y) in rows.clone().enumerate() {
        let start = |plane: usize| (plane * rows.len() + row) * stride;
        for (slot, plane) in SCALARS.into_iter().enumerate() {
            let values = &cells[start(SCALARS.len() * index + slot)..][..stride];
            state.row_mut(plane, y).copy_from_slice(values);
        }
        for (axis, plane) in VELOCITY.into_iter().enumerate() {
            for (value, face) in state
                .row_mut(plane, y)
                .iter_mut()
                .zip(&faces[1 + start(index)..])
            {
                *value = face[axis];
            }
        }
    }
    state
}

pub(super) fn land(domain: &Domain) -> Vec<f32> {
    let parameters = RiverParameters::new(domain, 0);
    let plane_len = parameters.plane as usize;
    let border_stride = parameters.border_stride as usize;
    let mut words = Vec::with_capacity(3 * plane_len + 4 * border_stride);
    for it in [BED, SUPPLY] {
        for y in domain.land.padded_rows() {
            words.extend_from_slice(domain.land.row(it, y));
        }
    }
    words.resize(3 * plane_len + 4 * border_stride, 0.0);
    let (ground, borders) = words[2 * plane_len..].split_at_mut(plane_len);
    let rows = domain
        .setting
        .ground
        .heights()
        .chunks(domain.size.x as usize);
    for (y, heights) in (0..).zip(rows) {
        let start = index_of(domain, IVec2::new(0, y)) as usize;
        ground[start..][..heights.len()].copy_from_slice(heights);
    }
    for (words, borders) in borders.chunks_mut(border_stride).zip(&domain.borders) {
        for (words, border) in words.as_chunks_mut().0.iter_mut().zip(borders) {
            *words = match *border {
                Border::Wall => [0.0; 3],
                Border::Outfall { conveyance } => [1.0, conveyance, 0.0],
                Border::Inflow {
                    discharge,
                    critical_depth,
                } => [2.0, discharge, critical_depth],
                Border::Level { depth } => [3.0, depth, 0.0],
            };
        }
    }
    words
}

pub(super) fn displacements(change: &Change) -> Vec<[u32; 2]> {
    let pairs = change.displacements.iter().map(|it| [it.from, it.to]);
    pairs
        .map(|pair| pair.map(|cell| index_of(&change.domain, cell)))
        .collect()
}

fn index_of(domain: &Domain, cell: IVec2) -> u32 {
    let row = cell.y as usize + MARGIN_Y;
    (row * domain.land.stride() + cell.x as usize + MARGIN_X) as u32
}
