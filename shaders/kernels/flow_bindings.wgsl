// Where the kernels find a scene's flow.

override EVOLVES = true;
// Whether all the vortices, edges and solids fit `shapes`.
override FEW_SHAPES = false;

// As in `src/flow/gpu/mod.rs`.
const MAX_DRIFTS = 504u;
const MAX_SHAPE_RECORDS = 1024u;

// Which of the times that the host has prepared.
alias Moment = u32;

@group(0) @binding(3) var<uniform> flow: FlowParameters;
@group(0) @binding(4) var<uniform> octaves: array<Octave, MAX_LATTICES>; // amplitudes in m²/s
// For each moment, each octave's potentials: one in 2D, and three in a volume. In a loop, each is followed by its third draw.
@group(0) @binding(5) var<uniform> drifts: array<PerlinDrift, MAX_DRIFTS>;
// A copy of the scenery's start. All threads read the same shape at once, which a uniform buffer serves fastest.
@group(0) @binding(6) var<uniform> shapes: array<vec4<u32>, MAX_SHAPE_RECORDS>;

// `at` is a multiple of four. Word by word, so that a compiler drops those that go unused.
fn shape_words(at: u32) -> vec4<u32> {
    if FEW_SHAPES {
        return vec4(shapes[at >> 2u].x, shapes[at >> 2u].y, shapes[at >> 2u].z, shapes[at >> 2u].w);
    }
    return words_at(at);
}

fn drift_index(moment: Moment, octave: u32, potential: u32) -> u32 {
    return select(1u, 2u, LOOPS) * (select(1u, 3u, VOLUME) * (select(0u, moment, EVOLVES) * OCTAVES + octave) + potential);
}

fn third_drift_at(moment: Moment, octave: u32, potential: u32) -> PerlinDrift {
    let drift = drifts[drift_index(moment, octave, potential) + 1u];
    return PerlinDrift(drift.before, drift.before_weight, vec3(0u), 0.0);
}

fn drift_at(moment: Moment, octave: u32, potential: u32) -> PerlinDrift {
    let drift = drifts[drift_index(moment, octave, potential)];
    if EVOLVES {
        return drift;
    }
    // With these as constants, the compiler leaves the second draw out.
    return PerlinDrift(drift.before, 1.0, vec3(0u), 0.0);
}
