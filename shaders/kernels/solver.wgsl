// The steps of the multigrid pressure solver, on one level. `src/flow/solver/schedule.rs` names the
// vectors; each entry point says which it expects in `input`, `other`, `third` and `result`.

struct Sweep {
    nodes: u32,
    width: u32,  // of the grid; 0 on a coarse level, which is a graph
    span: u32,   // nodes a workgroup
    groups: u32,
    factor: f32,
}

struct Sums {
    squared_norm: f32, // r·r
    curvature: f32,    // d·q
    stride: f32,       // how far to move along d
    keep: f32,         // how much of the last d the next one keeps
    parts: array<vec2<f32>>,
}

@group(0) @binding(0) var<uniform> sweep: Sweep;
// Grid: the bits of each cell's link to the east. Graph: where each node's links start, then their far ends.
@group(0) @binding(1) var<storage> links: array<u32>;
// Grid: each cell's link to the south. Graph: every link.
@group(0) @binding(2) var<storage> weights: array<f32>;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> input: array<f32>;
// These two hold indices or the bits of floats.
@group(0) @binding(5) var<storage> other: array<u32>;
@group(0) @binding(6) var<storage> third: array<u32>;
@group(0) @binding(7) var<storage, read_write> result: array<f32>;
@group(0) @binding(8) var<storage, read_write> sums: Sums;

const WORKGROUP = 128u;
var<workgroup> partial: array<vec2<f32>, WORKGROUP>;

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

fn first_node(thread: Thread) -> u32 {
    return thread.group.x * sweep.span + thread.lane;
}

fn end_node(thread: Thread) -> u32 {
    return min((thread.group.x + 1u) * sweep.span, sweep.nodes);
}

// A row of the matrix times `input`, by differences, which keep their digits when the values are large.
fn apply(node: u32) -> f32 {
    let here = input[node];
    var sum = ground[node] * here;
    if sweep.width == 0u {
        let end = links[node + 1u];
        for (var link = links[node]; link < end; link++) {
            sum += weights[link] * (here - input[links[sweep.nodes + 1u + link]]);
        }
        return sum;
    }
    let x = node % sweep.width;
    let east = select(node + 1u, node - x, x + 1u == sweep.width);
    let west = select(node - 1u, node + sweep.width - 1u, x == 0u);
    let south = select(node + sweep.width, x, node + sweep.width >= sweep.nodes);
    let north = select(node - sweep.width, sweep.nodes - sweep.width + x, node < sweep.width);
    let around = vec4(input[east], input[west], input[south], input[north]);
    return sum + dot(vec4(bitcast<f32>(links[node]), bitcast<f32>(links[west]), weights[node], weights[north]), here - around);
}

// The sum of `value` over the workgroup. Only thread 0 gets it.
fn workgroup_sum(lane: u32, value: vec2<f32>) -> vec2<f32> {
    partial[lane] = value;
    workgroupBarrier();
    if lane < 8u {
        for (var index = lane + 8u; index < WORKGROUP; index += 8u) {
            partial[lane] += partial[index];
        }
    }
    workgroupBarrier();
    return ((partial[0] + partial[1]) + (partial[2] + partial[3])) + ((partial[4] + partial[5]) + (partial[6] + partial[7]));
}

fn store_part(thread: Thread, value: vec2<f32>) {
    let sum = workgroup_sum(thread.lane, value);
    if thread.lane == 0u {
        sums.parts[thread.group.x] = sum;
    }
}

fn sum_of_parts(lane: u32) -> vec2<f32> {
    var sum = vec2(0.0);
    for (var group = lane; group < sweep.groups; group += WORKGROUP) {
        sum += sums.parts[group];
    }
    return workgroup_sum(lane, sum);
}

// Zero where the residual already is.
fn ratio(numerator: f32, curvature: f32) -> f32 {
    return select(0.0, numerator / max(curvature, 1e-36), curvature > 1e-36);
}

// r, -, 1/D → z
@compute @workgroup_size(WORKGROUP)
fn seed(thread: Thread) {
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        result[node] = sweep.factor * input[node] * bitcast<f32>(third[node]);
    }
}

// a guess, r, 1/D → a better one
@compute @workgroup_size(WORKGROUP)
fn relax(thread: Thread) {
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        result[node] = input[node] + sweep.factor * (bitcast<f32>(other[node]) - apply(node)) * bitcast<f32>(third[node]);
    }
}

// t, r → z
@compute @workgroup_size(WORKGROUP)
fn residual(thread: Thread) {
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        result[node] = bitcast<f32>(other[node]) - apply(node);
    }
}

// the finer z, where each aggregate's members start, the members → r
@compute @workgroup_size(WORKGROUP)
fn gather(thread: Thread) {
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        var sum = 0.0;
        let end = other[node + 1u];
        for (var member = other[node]; member < end; member++) {
            sum += input[third[member]];
        }
        result[node] = sum;
    }
}

// r, -, the inverse → x
@compute @workgroup_size(WORKGROUP)
fn invert(thread: Thread) {
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        var sum = 0.0;
        for (var column = 0u; column < sweep.nodes; column++) {
            sum += bitcast<f32>(third[node * sweep.nodes + column]) * input[column];
        }
        result[node] = sum;
    }
}

// the coarser x, each node's aggregate → t
@compute @workgroup_size(WORKGROUP)
fn prolong(thread: Thread) {
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        result[node] += sweep.factor * input[other[node]];
    }
}

// two vectors → their dot product, in parts
@compute @workgroup_size(WORKGROUP)
fn overlap(thread: Thread) {
    var sum = 0.0;
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        sum += input[node] * bitcast<f32>(other[node]);
    }
    store_part(thread, vec2(sum, 0.0));
}

// t → d. A factor of 0 forgets the last d.
@compute @workgroup_size(WORKGROUP)
fn turn(thread: Thread) {
    let keep = sweep.factor * sums.keep;
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        result[node] = input[node] + keep * result[node];
    }
}

// d, r → q, and d·q and d·r in parts
@compute @workgroup_size(WORKGROUP)
fn respond(thread: Thread) {
    var sum = vec2(0.0);
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        let response = apply(node);
        result[node] = response;
        sum += input[node] * vec2(response, bitcast<f32>(other[node]));
    }
    store_part(thread, sum);
}

// d → x. A factor of 0 forgets the last x.
@compute @workgroup_size(WORKGROUP)
fn advance(thread: Thread) {
    let stride = sums.stride;
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        result[node] = sweep.factor * result[node] + stride * input[node];
    }
}

// q → r
@compute @workgroup_size(WORKGROUP)
fn reduce(thread: Thread) {
    let stride = sums.stride;
    for (var node = first_node(thread); node < end_node(thread); node += WORKGROUP) {
        result[node] -= stride * input[node];
    }
}

// The rest each run as one workgroup, and finish a sum.

@compute @workgroup_size(WORKGROUP)
fn settle_overlap(thread: Thread) {
    let sum = sum_of_parts(thread.lane);
    if thread.lane == 0u {
        sums.keep = -ratio(sum.x, sums.curvature);
    }
}

@compute @workgroup_size(WORKGROUP)
fn settle_stride(thread: Thread) {
    let sum = sum_of_parts(thread.lane);
    if thread.lane == 0u {
        sums.curvature = sum.x;
        sums.stride = ratio(sum.y, sum.x);
    }
}

@compute @workgroup_size(WORKGROUP)
fn settle_norm(thread: Thread) {
    let sum = sum_of_parts(thread.lane);
    if thread.lane == 0u {
        sums.squared_norm = sum.x;
    }
}
