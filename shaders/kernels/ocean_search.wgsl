// Newton's method for the water above a ground point: see `src/ocean/query.rs`. A kernel or an exported
// shader supplies `SeaMoment` and `ocean_jet`. An exported coast passes its texture along too.

const MAX_ITERATIONS = 24u;
const FLAT_JACOBIAN = 0.01;

struct Sinusoid {
    phase: WavePhase,
    shape: WaveShape,
}

fn beside(ground: Fixed, offset: vec2<f32>) -> Fixed {
    return fixed_add(ground, fixed_from_float(vec3(offset, 0.0)));
}

// Where that water rests, in m from `ground`, then 1 if the search met a fold.
fn rest_under(ground: Fixed, moment: SeaMoment, longest_step: f32, close_enough: f32/*, coast: texture_2d<f32>*/) -> vec3<f32> {
    var offset = vec2(0.0);
    var stride = vec2(0.0);
    var best_miss = 1e30;
    var folded = false;
    for (var iteration = 0u; iteration < MAX_ITERATIONS; iteration++) {
        let jet = ocean_jet(beside(ground, offset + stride), moment/*, coast*/);
        let miss = offset + stride + jet[0].xz;
        let jacobian = wave_across(jet).y;
        folded = folded || jacobian <= 0.0;
        if length(miss) >= best_miss {
            stride /= 2.0;
            continue;
        }
        offset += stride;
        stride = -miss;
        best_miss = 1e30;
        if jacobian > FLAT_JACOBIAN {
            let newton = mat2x2(1.0 + jet[2].z, -jet[1].z, -jet[2].x, 1.0 + jet[1].x) * miss / jacobian;
            stride = -newton * (longest_step / max(length(newton), longest_step));
            best_miss = length(miss);
        }
        if length(miss) < close_enough {
            offset += stride;
            break;
        }
    }
    return vec3(offset, f32(folded));
}
