// Where the kernels find a scene's flow.

override EVOLVES = true;

// As in `src/flow/gpu.rs`.
const MOST_DRIFTS = 504u;

// Which of the times that the host has prepared.
alias Moment = u32;

@group(0) @binding(3) var<uniform> flow: FlowParameters;
@group(0) @binding(4) var<uniform> octaves: array<Octave, MOST_LATTICES>; // amplitudes in m²/s
// For each moment, each octave's potentials: one in 2D, and three in a volume.
@group(0) @binding(5) var<uniform> drifts: array<PerlinDrift, MOST_DRIFTS>;

fn drift_at(moment: Moment, octave: u32, potential: u32) -> PerlinDrift {
    let drift = drifts[select(1u, 3u, VOLUME) * (select(0u, moment, EVOLVES) * OCTAVES + octave) + potential];
    if EVOLVES {
        return drift;
    }
    // With these as constants, the compiler leaves the second draw out.
    return PerlinDrift(drift.before, 1.0, vec3(0u), 0.0);
}
