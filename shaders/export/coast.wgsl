// A coast from its texture: tiles of the sites, of each step's exposures, and of two waves' amplitudes each.
//
// A spline has 4 x 4 nodes, and each of those needs its neighbours. So the waves are summed on 6 x 6.

struct SolvedWave {
    clock: WavePhase,
    potential: f32, // m
}

// They are in a struct, since glslang cannot read the HLSL for an array of zeros.
struct NodeSums {
    sums: array<vec4<f32>, 36>,
    rates: array<vec4<f32>, 36>,
}

fn tile_texel(coast: texture_2d<f32>, tile: u32, node: vec2<u32>) -> vec4<f32> {
    // The lattice's border is all open sea, so it does not matter what lies beyond.
    let inside = min(node, coast_lattice.size - 1u);
    return textureLoad(coast, vec2<i32>(vec2(tile % TILE_COLUMNS, tile / TILE_COLUMNS) * coast_lattice.size + inside), 0);
}

// From a wave's height to its part of a node's sums.
fn sums_of_wave(wave: u32) -> vec4<f32> {
    let own = vec2(1.0, solved_waves[wave].potential);
    return select(vec4(0.0, 0.0, own), vec4(own, 0.0, 0.0), wave < REGULAR_COUNT);
}

fn solved_at(rest: Fixed, moment: SeaMoment, coast: texture_2d<f32>) -> Swell {
    let place = lattice_place(coast_lattice, rest);
    var near = NodeSums();
    for (var pair = 0u; pair != PAIR_COUNT; pair++) {
        let both = mat2x4(powers[moment.steps.x * PAIR_COUNT + pair], powers[moment.steps.y * PAIR_COUNT + pair]) * moment.shares;
        let first = sqrt(both.x) * wave_sin_cos(wave_phase(solved_waves[2u * pair].clock, moment.time.whole.xy, moment.time.fraction.xy));
        let second = sqrt(both.y) * wave_sin_cos(wave_phase(solved_waves[2u * pair + 1u].clock, moment.time.whole.xy, moment.time.fraction.xy));
        let to_sums = mat2x4(sums_of_wave(2u * pair), sums_of_wave(2u * pair + 1u));
        for (var at = 0u; at < 36u; at++) {
            let texel = tile_texel(coast, 1u + STEP_COUNT + pair, place.whole.xy + vec2(at % 6u, at / 6u) - 1u);
            near.sums[at] += to_sums * vec2(texel.x * first.y - texel.y * first.x, texel.z * second.y - texel.w * second.x);
            near.rates[at] += to_sums * (both.zw * vec2(dot(texel.xy, first), dot(texel.zw, second)));
        }
    }

    let numbers = mat2x2(step_conditions[moment.steps.x], step_conditions[moment.steps.y]) * moment.shares;
    let conditions = CoastConditions(moment.shares, numbers.x, sqrt(numbers.y));
    let rate = coast_lattice.rate;
    let across = wave_spline(fixed_fraction(place).x);
    let down = wave_spline(fixed_fraction(place).y);
    var swell = Swell();
    for (var tap = 0u; tap < 16u; tap++) {
        let x = tap % 4u;
        let y = tap / 4u;
        let node = place.whole.xy + vec2(x, y);
        let site = tile_texel(coast, 0u, node);
        let exposure = mat2x4(tile_texel(coast, 1u + moment.steps.x, node), tile_texel(coast, 1u + moment.steps.y, node)) * moment.shares;
        let at = 6u * y + x + 7u;
        let own_sums = mat3x4(near.sums[at], (near.sums[at + 1u] - near.sums[at - 1u]) * (0.5 * rate.x), (near.sums[at + 6u] - near.sums[at - 6u]) * (0.5 * rate.y));
        let own_rates = mat3x4(near.rates[at], (near.rates[at + 1u] - near.rates[at - 1u]) * (0.5 * rate.x), (near.rates[at + 6u] - near.rates[at - 6u]) * (0.5 * rate.y));
        let displacement = node_displacement(site, exposure, conditions, own_sums);
        let velocity = node_displacement(site, exposure, conditions, own_rates);
        let cover = node_cover(site, exposure, conditions);
        let weights = vec3(across[0][x] * down[0][y], across[1][x] * down[0][y] * rate.x, across[0][x] * down[1][y] * rate.y);
        swell.jet += WaveJet(weights.x * displacement, weights.y * displacement, weights.z * displacement, weights.x * velocity);
        swell.cover += Cover(weights.x * cover, weights.y * cover, weights.z * cover);
    }
    return swell;
}

fn swell_at(rest: Fixed, moment: SeaMoment, coast: texture_2d<f32>) -> Swell {
    var swell = Swell(WaveJet(), OPEN_SEA);
    if is_on_lattice(coast_lattice, rest) {
        swell = solved_at(rest, moment, coast);
    }
    swell.jet += covered(layers_jet(rest, moment, 0u), swell.cover, SHELTER);
    if swell.cover[0].y > 0.0 {
        swell.jet += covered(layers_jet(rest, moment, 1u), swell.cover, OPENNESS);
    }
    return swell;
}
