// An octave's lattice, for noise and for flow.

const MAX_LATTICES = 56u;

override VOLUME = false;
override TILED = false;
override OCTAVES = 1u;
// Whether points come as offsets that are short enough to need no fixed point: see `src/noise/gpu/mod.rs`.
override SHORT_OFFSETS = false;

struct Octave {
    scale: Scale,      // metres to cells
    period: vec3<u32>, // cells in a tile, or 0
    salt: vec3<u32>,
    rate: vec3<f32>,   // cells a metre
    amplitude: f32,
    start: vec3<f32>,  // with short offsets, their origin's fraction of its cell. The salt counts cells from that one
    rate_rest: f32,    // what the rate has beyond the first twelve bits of its f32
}

// A position in the tile and, if it came as one, its offset in m.
struct Point {
    position: Fixed,
    offset: vec3<f32>,
}

fn first_twelve_bits(value: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(bitcast<vec3<u32>>(value) & vec3(0xfffff000u));
}

fn octave_cell(octave: Octave, point: Point) -> PerlinCell {
    if SHORT_OFFSETS {
        // Two numbers of twelve bits have an exact product, and the rest is small (Dekker, 1971).
        let head = first_twelve_bits(point.offset);
        let rate = first_twelve_bits(octave.rate).x;
        let cells = head * rate;
        let rest = fract(cells) + ((point.offset - head) * rate + (point.offset * octave.rate_rest + octave.start));
        let cell = bitcast<vec3<u32>>(vec3<i32>(floor(cells) + floor(rest)));
        return PerlinCell(perlin_hash_axes(cell, octave.salt), perlin_hash_axes(cell + 1u, octave.salt), rest - floor(rest));
    }
    let place = fixed_scale(point.position, octave.scale);
    return perlin_cell(place.whole, fixed_fraction(place), select(vec3(0u), octave.period, TILED), octave.salt);
}

// Where a field is evaluated for `position`: at its image, if the domain tiles.
fn placed(domain: Domain, position: Fixed) -> Fixed {
    if TILED {
        return domain_wrap(domain, position);
    }
    return position;
}
