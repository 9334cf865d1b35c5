//! A coast for a shader: the host's side of `shaders/export/coast.wgsl`.
//!
//! Its texture is tiles of the lattice's size, row by row: the sites, the exposures of each step of the
//! weather, and then the amplitudes, at two waves to a texel.

use super::ocean::{check_length, clock};
use super::source::Source;
use crate::gpu::{shader_struct, split_rate};
use crate::math::Plane;
use crate::ocean::coast::Nearshore;
use crate::ocean::coast::gpu::CoastLattice;
use crate::ocean::forecast::Transition;
use crate::ocean::gpu::WavePhase;
use crate::{Field, Ocean, Result, check};

shader_struct!(SolvedWave {
    clock: WavePhase,
    potential: f32,
    _pad: u32
});

/// Tiles along each axis, which leave the texture about square.
fn tiles(coast: &Nearshore) -> [usize; 2] {
    let count = 1 + coast.exposures().len() + coast.solved().scales.len().div_ceil(2);
    let [width, height] = coast.lattice().size;
    let columns = ((count * height) as f64 / width as f64).sqrt().ceil() as usize;
    [columns.min(count), count.div_ceil(columns)]
}

pub(super) fn atlas(coast: &Nearshore) -> Result<Field> {
    let [width, height] = coast.lattice().size;
    let [columns, rows] = tiles(coast);
    check::memory(
        coast.lattice().len() * columns * rows,
        32,
        "texels of a coast",
    )?;
    let exposures: Vec<_> = coast.exposures().collect();
    let solved = coast.solved();
    let texels = Plane::from_fn(columns * width, rows * height, false, |x, y| -> [f32; 4] {
        let node = y % height * width + x % width;
        match (y / height * columns + x / width).checked_sub(1) {
            None => bytemuck::cast(coast.sites()[node]),
            Some(step) if step < exposures.len() => bytemuck::cast(exposures[step][node]),
            Some(tile) => bytemuck::cast([0, 1].map(|half| {
                let wave = 2 * (tile - exposures.len()) + half;
                if wave < solved.scales.len() {
                    solved.at(wave, node)
                } else {
                    Default::default()
                }
            })),
        }
    });
    Ok(texels.to_field(|texel| texel))
}

pub(super) fn add_tables(source: &mut Source, ocean: &Ocean, coast: &Nearshore) -> Result<()> {
    let steps = (0..ocean.steps().len()).map(Transition::holding);
    let pairs = coast.solved().scales.len().div_ceil(2);
    let mut waves: Vec<_> = coast
        .phasors(ocean, Transition::default(), 0.0)
        .map(|phasor| SolvedWave {
            clock: WavePhase {
                start: split_rate(phasor.phase).1,
                ..clock(phasor.frequency)
            },
            potential: phasor.potential as f32,
            _pad: 0,
        })
        .collect();
    waves.resize(2 * pairs, SolvedWave::default());
    // For each step and pair of waves: the squares of their amplitudes, and then their ω.
    let mut powers = Vec::new();
    for step in steps.clone() {
        let first = powers.len();
        powers.resize(first + pairs, [0.0; 4]);
        for (wave, phasor) in coast.phasors(ocean, step, 0.0).enumerate() {
            powers[first + wave / 2][wave % 2] = phasor.amplitude.powi(2) as f32;
            powers[first + wave / 2][2 + wave % 2] =
                (std::f64::consts::TAU * phasor.frequency) as f32;
        }
    }
    check_length(
        waves.len().max(powers.len()),
        ["ocean.coast", "numbers for its waves and their weather"],
    )?;
    let conditions = steps.map(|step| coast.conditions(ocean, step));
    let conditions: Vec<_> = conditions
        .map(|it| [it.load_factor, it.swash.powi(2)].map(|it| it as f32))
        .collect();

    source.value(
        "coast_lattice",
        "CoastLattice",
        &CoastLattice::new(coast.lattice()),
    );
    source.value("TILE_COLUMNS", "u32", &(tiles(coast)[0] as u32));
    source.value("PAIR_COUNT", "u32", &(pairs as u32));
    source.value("REGULAR_COUNT", "u32", &(coast.regular() as u32));
    source.list("solved_waves", "SolvedWave", &waves);
    source.list("powers", "vec4<f32>", &powers);
    source.list("step_conditions", "vec2<f32>", &conditions);
    Ok(())
}
