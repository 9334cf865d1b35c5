// The steps of the multigrid pressure solver. `src/flow/solver/schedule.rs` names the vectors, and
// `gpu/layout.rs` lays out a level.
//
// A fine level takes a dispatch for each step. All the coarse levels together take one, of a single workgroup,
// which runs their steps in turn. Sums and step lengths never leave the device.

override KIND = 0u;        // of a fine level's step
override IS_COARSE = false;

const RELAX = 0u;    // a guess → a better one
const RESIDUAL = 1u; // t → r - A t
const MATVEC = 2u;  // t → A t, and each workgroup's share of t·At, t·q and t·r
const REDUCE = 3u;   // those shares → the level's scalars
const ADVANCE = 4u;  // t, with A t in the result → the next z, or x if this is the level's last step
const GATHER = 5u;   // the finer level's residual → r, and the first z
const PROLONG = 6u;  // the coarser level's x → more t
const INVERT = 7u;   // r → x, on the coarsest level
const LOAD = 8u;     // r, in the result → the first z
const UNLOAD = 9u;   // x → the result

// A part's arrays, each of one more word than it has nodes.
const LINK_STARTS = 0u;   // in `part`. Links come in fours: the far ends, then the weights
const MEMBER_STARTS = 1u; // in `part`
const PARENTS = 2u;
const GROUND = 3u;
const INVERSE_DIAGONAL = 4u;
const R = 5u;
const X = 6u;
const D = 7u;
const Q = 8u;

const NO_PARENT = 0xffffffffu;
const WORKGROUP = 256u;
const MAX_SWEEPS = 256u;

// One step, on some nodes of one level.
struct Sweep {
    kind: u32,
    nodes: u32,
    first: u32,    // the first node's index in its level
    arrays: u32,   // where they start in `part`
    input: u32,    // what to add to an index in the input's level, to find its value
    result: u32,   // where the first node's goes
    factor: f32,
    level: u32,
    shares: u32,   // where the workgroups' sums start in `sums`
    span: u32,     // nodes a workgroup
    is_first: u32, // of the level's iterations
    is_last: u32,
    is_outer: u32, // whether a coarse step uses `input` and `result`, as a fine one does, and not `part`
    later: u32,    // how many steps follow it in this dispatch
    padding: vec2<u32>,
}

@group(0) @binding(0) var<uniform> sweeps: array<Sweep, MAX_SWEEPS>;
// The matrix, and the vectors that no other node reads.
@group(0) @binding(1) var<storage, read_write> part: array<u32>;
@group(0) @binding(2) var<storage> input: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;
// For each level: d·q, how far to move along d, and how much of the last d it keeps. Then the shares.
@group(0) @binding(4) var<storage, read_write> sums: array<vec4<f32>>;

var<workgroup> lane_sums: array<vec3<f32>, WORKGROUP>;

fn word(sweep: Sweep, which: u32, node: u32) -> u32 {
    return part[sweep.arrays + which * (sweep.nodes + 1u) + node];
}

fn own(sweep: Sweep, which: u32, node: u32) -> f32 {
    return bitcast<f32>(word(sweep, which, node));
}

fn set_own(sweep: Sweep, which: u32, node: u32, value: f32) {
    part[sweep.arrays + which * (sweep.nodes + 1u) + node] = bitcast<u32>(value);
}

fn input_at(sweep: Sweep, index: u32) -> f32 {
    if IS_COARSE {
        return bitcast<f32>(part[sweep.input + index]);
    }
    return input[sweep.input + index];
}

fn result_at(sweep: Sweep, node: u32) -> f32 {
    if IS_COARSE {
        return bitcast<f32>(part[sweep.result + node]);
    }
    return result[sweep.result + node];
}

// A row of the matrix times the input, by differences, which keep their digits when the values are large.
fn apply(sweep: Sweep, node: u32, here: f32) -> f32 {
    var sum = own(sweep, GROUND, node) * here;
    let end = word(sweep, LINK_STARTS, node + 1u);
    for (var at = word(sweep, LINK_STARTS, node); at < end; at += 8u) {
        let around = vec4(input_at(sweep, part[at]), input_at(sweep, part[at + 1u]), input_at(sweep, part[at + 2u]), input_at(sweep, part[at + 3u]));
        sum += dot(bitcast<vec4<f32>>(vec4(part[at + 4u], part[at + 5u], part[at + 6u], part[at + 7u])), here - around);
    }
    return sum;
}

fn gather(sweep: Sweep, node: u32) -> f32 {
    var sum = 0.0;
    let end = word(sweep, MEMBER_STARTS, node + 1u);
    for (var at = word(sweep, MEMBER_STARTS, node); at < end; at++) {
        if IS_COARSE && sweep.is_outer != 0u {
            sum += input[part[at]];
        } else {
            sum += input_at(sweep, part[at]);
        }
    }
    return sum;
}

// The coarsest level has a row of its inverse in place of each node's links.
fn invert(sweep: Sweep, node: u32) -> f32 {
    let row = word(sweep, LINK_STARTS, node);
    var sum = 0.0;
    for (var column = 0u; column < sweep.nodes; column++) {
        sum += bitcast<f32>(part[row + column]) * own(sweep, R, column);
    }
    set_own(sweep, X, node, sum);
    return sum;
}

// Keeps `r`, and gives the first Jacobi sweep from a guess of zero.
fn restart(sweep: Sweep, node: u32, r: f32) -> f32 {
    set_own(sweep, R, node, r);
    return sweep.factor * r * own(sweep, INVERSE_DIAGONAL, node);
}

// The response to d follows from that to t, which spares applying the matrix again.
fn advance(sweep: Sweep, node: u32) -> f32 {
    let scalars = sums[sweep.level];
    let old = select(vec3(own(sweep, D, node), own(sweep, Q, node), own(sweep, X, node)), vec3(0.0), sweep.is_first != 0u);
    let d = input_at(sweep, sweep.first + node) + scalars.z * old.x;
    let q = result_at(sweep, node) + scalars.z * old.y;
    let x = old.z + scalars.y * d;
    set_own(sweep, D, node, d);
    set_own(sweep, Q, node, q);
    set_own(sweep, X, node, x);
    return select(restart(sweep, node, own(sweep, R, node) - scalars.y * q), x, sweep.is_last != 0u);
}

// Does a step at one node, and gives its share of the sums.
fn update(sweep: Sweep, kind: u32, node: u32) -> vec3<f32> {
    var value: f32;
    var share = vec3(0.0);
    if kind == REDUCE {
        return sums[sweep.shares + node].xyz;
    } else if kind <= MATVEC {
        let here = input_at(sweep, sweep.first + node);
        let r = own(sweep, R, node);
        value = apply(sweep, node, here);
        if kind == RELAX {
            value = here + sweep.factor * (r - value) * own(sweep, INVERSE_DIAGONAL, node);
        } else if kind == RESIDUAL {
            value = r - value;
        } else {
            share = here * vec3(value, own(sweep, Q, node), r);
        }
    } else if kind == ADVANCE {
        value = advance(sweep, node);
    } else if kind == GATHER {
        value = restart(sweep, node, gather(sweep, node));
    } else if kind == PROLONG {
        let parent = word(sweep, PARENTS, node);
        value = result_at(sweep, node);
        if parent != NO_PARENT {
            value += sweep.factor * input_at(sweep, parent);
        }
    } else if kind == INVERT {
        value = invert(sweep, node);
    } else if kind == LOAD && !IS_COARSE {
        value = restart(sweep, node, result_at(sweep, node));
    } else {
        value = own(sweep, X, node);
    }
    if IS_COARSE && kind != UNLOAD {
        part[sweep.result + node] = bitcast<u32>(value);
    } else {
        result[sweep.result + node] = value;
    }
    return share;
}

// The sum of `value` over the workgroup. Only lane 0 gets it.
fn workgroup_sum(lane: u32, value: vec3<f32>) -> vec3<f32> {
    lane_sums[lane] = value;
    workgroupBarrier();
    if lane < 16u {
        for (var index = lane + 16u; index < WORKGROUP; index += 16u) {
            lane_sums[lane] += lane_sums[index];
        }
    }
    workgroupBarrier();
    var sum = vec3(0.0);
    for (var index = 0u; lane == 0u && index < 16u; index++) {
        sum += lane_sums[index];
    }
    return sum;
}

// A step length of the conjugate gradient method. It is zero where the residual already is.
fn ratio(numerator: f32, curvature: f32) -> f32 {
    return select(0.0, numerator / max(curvature, 1e-36), curvature > 1e-36);
}

// Finds the level's scalars from t·At, t·q and t·r. With d = t + keep * (the last d), d·Ad and d·r follow from those three.
fn reduce_sums(sweep: Sweep, total: vec3<f32>) {
    let overlap = select(total.y, 0.0, sweep.is_first != 0u);
    let keep = -ratio(overlap, sums[sweep.level].x);
    let curvature = total.x + keep * overlap;
    sums[sweep.level] = vec4(curvature, ratio(total.z, curvature), keep, 0.0);
}

// Gives this lane's share of the sums.
fn update_span(sweep: Sweep, kind: u32, group: u32, lane: u32) -> vec3<f32> {
    var share = vec3(0.0);
    let end = min((group + 1u) * sweep.span, sweep.nodes);
    for (var node = group * sweep.span + lane; node < end; node += WORKGROUP) {
        share += update(sweep, kind, node);
    }
    return share;
}

fn add_up(sweep: Sweep, kind: u32, group: u32, lane: u32, share: vec3<f32>) {
    if kind == MATVEC || kind == REDUCE {
        let total = workgroup_sum(lane, share);
        if lane == 0u && kind == MATVEC {
            sums[sweep.shares + group] = vec4(total, 0.0);
        } else if lane == 0u {
            reduce_sums(sweep, total);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn fine_step(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let sweep = sweeps[0];
    add_up(sweep, KIND, group.x, lane, update_span(sweep, KIND, group.x, lane));
}

@compute @workgroup_size(WORKGROUP)
fn coarse_steps(@builtin(local_invocation_index) lane: u32) {
    for (var index = 0u; index <= sweeps[0].later; index++) {
        let sweep = sweeps[index];
        var share = vec3(0.0);
        // With the kind as a constant, each loop over the nodes holds that kind's code alone.
        switch sweep.kind {
            case RELAX: { update_span(sweep, RELAX, 0u, lane); }
            case RESIDUAL: { update_span(sweep, RESIDUAL, 0u, lane); }
            case MATVEC: { share = update_span(sweep, MATVEC, 0u, lane); }
            case REDUCE: { share = update_span(sweep, REDUCE, 0u, lane); }
            case ADVANCE: { update_span(sweep, ADVANCE, 0u, lane); }
            case GATHER: { update_span(sweep, GATHER, 0u, lane); }
            case PROLONG: { update_span(sweep, PROLONG, 0u, lane); }
            case INVERT: { update_span(sweep, INVERT, 0u, lane); }
            default: { update_span(sweep, UNLOAD, 0u, lane); }
        }
        add_up(sweep, sweep.kind, 0u, lane, share);
        storageBarrier();
    }
}
