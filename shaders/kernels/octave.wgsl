// An octave's lattice, for noise and for flow.

const MOST_LATTICES = 56u;

override VOLUME = false;
override TILED = false;
override OCTAVES = 1u;

struct Octave {
    scale: Scale,      // metres to cells
    period: vec3<u32>, // cells in a tile, or 0
    salt: vec3<u32>,
    rate: vec3<f32>,   // cells a metre
    amplitude: f32,
}

fn octave_cell(octave: Octave, position: Fixed) -> PerlinCell {
    let place = fixed_scale(position, octave.scale);
    return perlin_cell(place.whole, fixed_fraction(place), select(vec3(0u), octave.period, TILED), octave.salt);
}

// Where a field is evaluated for `position`: at its image, if the domain tiles.
fn placed(domain: Domain, position: Fixed) -> Fixed {
    if TILED {
        return domain_wrap(domain, position);
    }
    return position;
}
