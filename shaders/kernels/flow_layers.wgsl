// What a flow may have besides its turbulence, its drifts and its current: masks, blobs, meshes and paint.

override MASKED_CURL = false;
override BLOBS = false;
override WEIGHT_VOXELS = false;
override MESHES = false;
override PAINT = false;

const NO_WEIGHT = 0xffffffffu;

// See `src/math/voxels.rs`.
struct Voxels {
    size: vec3<u32>,    // zeros if there are none
    start: u32,         // in the scenery
    rate: vec3<f32>,    // nodes a metre
    narrowing: f32,     // of the turbulence's ramp, around a mesh
    strides: vec2<u32>, // along y and z
}

// See `src/flow/weight.rs`.
struct Weight {
    center: Fixed,         // m
    half: vec3<f32>,       // m
    radius: f32,           // m
    round_axes: vec3<f32>,
    per_feather: f32,      // 1/m
    tile: vec3<f32>,       // m
    is_inverted: u32,
    voxels: Voxels,
}

// See `src/flow/blobs.rs`.
struct Blob {
    center: Fixed,     // m
    axis: vec3<f32>,
    per_radius: f32,   // 1/m
    speeds: vec3<f32>, // swirl, lift and inflow, in m/s
    is_endless: u32,
    weight: u32,       // its layer's, or NO_WEIGHT
}

fn voxels_record(at: u32) -> Voxels {
    let size = shape_words(at);
    let rate = shape_floats(at + 4u);
    return Voxels(size.xyz, size.w, rate.xyz, rate.w, shape_words(at + 8u).xy);
}

fn weight_record(index: u32) -> Weight {
    let at = flow.layer_starts.y + 32u * index;
    let form = shape_floats(at + 8u);
    let round_part = shape_floats(at + 12u);
    return Weight(fixed_at(at), form.xyz, form.w, round_part.xyz, round_part.w, shape_floats(at + 16u).xyz, shape_words(at + 16u).w, voxels_record(at + 20u));
}

fn blob_record(index: u32) -> Blob {
    let at = flow.layer_starts.z + 20u * index;
    let axis = shape_floats(at + 8u);
    return Blob(fixed_at(at), axis.xyz, axis.w, shape_floats(at + 12u).xyz, shape_words(at + 12u).w, shape_words(at + 16u).x);
}

// A solid's distance field, if it is a mesh.
fn mesh_record(solid: u32) -> Voxels {
    return voxels_record(flow.layer_starts.x + 12u * solid);
}

fn is_mesh(solid: u32) -> bool {
    return MESHES && mesh_record(solid).size.x > 0u;
}

// The quadratic B-spline's weights of three taps, at `t` from the middle one, and their derivatives.
fn voxels_spline(t: f32) -> mat2x3<f32> {
    return mat2x3(vec3(0.5 * (0.5 - t) * (0.5 - t), 0.75 - t * t, 0.5 * (0.5 + t) * (0.5 + t)), vec3(t - 0.5, -2.0 * t, t + 0.5));
}

fn voxels_row(at: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(vec3(scenery_word(at), scenery_word(at + 1u), scenery_word(at + 2u)));
}

// Nine taps from `at`, less `base`: the value, then its derivatives along x and y.
fn voxels_layer(at: u32, stride: u32, base: f32, t: vec2<f32>) -> vec3<f32> {
    let rows = mat3x3(voxels_row(at) - base, voxels_row(at + stride) - base, voxels_row(at + 2u * stride) - base) * voxels_spline(t.y);
    return vec3(rows[0] * voxels_spline(t.x), dot(rows[1], voxels_spline(t.x)[0]));
}

// The value at `offset` m from the centre, then its gradient.
fn voxels_at(voxels: Voxels, offset: vec3<f32>) -> vec4<f32> {
    let size = vec3<f32>(voxels.size);
    let place = min(max(offset * voxels.rate + 0.5 * (size - 1.0), vec3(0.5)), size - 1.5);
    let middle = min(floor(place + 0.5), size - 2.0);
    let t = place - middle;
    let strides = vec3(1u, voxels.strides);
    let first = voxels.start + dot(vec3<u32>(middle - 1.0), strides);
    // From the middle tap, so that differences of large values keep their digits.
    let base = bitcast<f32>(scenery_word(first + 1u + strides.y + strides.z));
    let layers = mat3x3(
        voxels_layer(first, strides.y, base, t.xy),
        voxels_layer(first + strides.z, strides.y, base, t.xy),
        voxels_layer(first + 2u * strides.z, strides.y, base, t.xy),
    ) * voxels_spline(t.z);
    return vec4(base + layers[0].x, voxels.rate * vec3(layers[0].yz, layers[1].x));
}

// See `src/flow/solids/mesh_distance.rs`.
fn mesh_gap(voxels: Voxels, offset: vec3<f32>) -> vec4<f32> {
    let inner = voxels_at(voxels, offset);
    let past = sign(offset) * max(abs(offset) - (0.5 * vec3<f32>(voxels.size) - 1.0) / voxels.rate, vec3(0.0));
    let gap = max(length(vec4(inner.x, past)), 1e-18);
    return select(vec4(gap, (inner.x * inner.yzw + past) / gap), inner, all(past == vec3(0.0)));
}

// From 0 to 1, then its gradient per metre.
fn weight_at(index: u32, position: Fixed) -> vec4<f32> {
    if index == NO_WEIGHT {
        return vec4(1.0, 0.0, 0.0, 0.0);
    }
    let weight = weight_record(index);
    var offset = fixed_to_float(fixed_sub(position, weight.center));
    if WEIGHT_VOXELS && weight.voxels.size.x > 0u {
        return voxels_at(weight.voxels, offset);
    }
    if TILED {
        offset -= weight.tile * round(offset / weight.tile);
    }
    let radial = offset * weight.round_axes;
    let t = saturate(vec4(weight.half - abs(offset), weight.radius - length(radial)) * weight.per_feather);
    let steps = t * t * (3.0 - 2.0 * t);
    let slopes = 6.0 * weight.per_feather * t * (t - 1.0) * steps.yzwx * steps.zwxy * steps.wxyz;
    let jet = vec4(steps.x * steps.y * steps.z * steps.w, slopes.xyz * sign(offset) + slopes.w * radial / max(length(radial), 1e-18));
    return select(jet, vec4(1.0, 0.0, 0.0, 0.0) - jet, weight.is_inverted != 0u);
}

// An octave of turbulence, as `curl_of` gives it, under its layer's mask.
fn masked(octave: u32, position: Fixed, curl: mat2x3<f32>) -> mat2x3<f32> {
    let weight = weight_at(shape_words(flow.layer_starts.w + 4u * octave).x, position);
    if VOLUME {
        return mat2x3(weight.x * curl[0], weight.x * curl[1] + cross(weight.yzw, curl[0]));
    }
    return mat2x3(weight.x * curl[0] + curl[0].x * vec3(0.0, weight.yz), vec3(0.0));
}

fn blobs_at(position: Fixed) -> vec3<f32> {
    var sum = vec3(0.0);
    for (var index = 0u; BLOBS && index < flow.blobs; index++) {
        let blob = blob_record(index);
        let offset = fixed_to_float(fixed_sub(position, blob.center)) * blob.per_radius;
        let across = offset - blob.axis * dot(offset, blob.axis);
        let counted = select(offset, across, blob.is_endless != 0u);
        let taper = (9.0 - dot(counted, counted)) / 8.0;
        if taper > 0.0 {
            let velocity = mat3x3(cross(blob.axis, across), blob.axis, -across) * blob.speeds;
            sum += (taper * taper) * (taper * taper) * weight_at(blob.weight, position).x * velocity;
        }
    }
    return sum;
}

fn paint_cell(cell: vec3<i32>) -> vec4<f32> {
    return floats_at(flow.paint_start + 4u * cell_index(flow.paint, cell));
}

fn paint_layer(cell: vec3<i32>, t: vec2<f32>) -> vec4<f32> {
    let top = mix(paint_cell(cell), paint_cell(cell + vec3(1, 0, 0)), t.x);
    return mix(top, mix(paint_cell(cell + vec3(0, 1, 0)), paint_cell(cell + vec3(1, 1, 0)), t.x), t.y);
}

// A texel holds its velocity times its opacity, and then that opacity.
fn painted(position: Fixed, under: vec3<f32>) -> vec3<f32> {
    let texel = texel_at(flow.paint, position);
    var paint = paint_layer(texel.cell, texel.fraction.xy);
    if VOLUME {
        paint = mix(paint, paint_layer(texel.cell + vec3(0, 0, 1), texel.fraction.xy), texel.fraction.z);
    }
    return paint.xyz + (1.0 - paint.w) * under;
}
