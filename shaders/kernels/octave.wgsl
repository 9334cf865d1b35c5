// An octave's lattice, for noise and for flow.

const MOST_LATTICES = 64u;

struct Octave {
    scale: Scale,      // metres to cells
    period: vec3<u32>, // cells in a tile, or 0
    salt: vec3<u32>,
    rate: vec3<f32>,   // cells a metre
    amplitude: f32,
}

fn octave_cell(octave: Octave, position: Fixed) -> PerlinCell {
    let place = fixed_scale(position, octave.scale);
    return perlin_cell(place.whole, fixed_fraction(place), octave.period, octave.salt);
}
