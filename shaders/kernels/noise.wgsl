// Octaves of Perlin noise: the value, then the gradient per metre.

struct NoiseParameters {
    domain: Domain,
    octaves: u32,
    fold: f32, // 0 fbm, 1 billow, -1 ridged
}

@group(0) @binding(3) var<uniform> noise: NoiseParameters;
@group(0) @binding(4) var<uniform> octaves: array<Octave, MOST_LATTICES>;

fn styled(octave: Octave, jet: vec4<f32>) -> vec4<f32> {
    let shape = select(noise.fold * perlin_billow(jet.x), vec2(jet.x, 1.0), noise.fold == 0.0);
    return octave.amplitude * vec4(shape.x, shape.y * octave.rate * jet.yzw);
}

@compute @workgroup_size(WORKGROUP)
fn noise_2d(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    let position = domain_place(noise.domain, sample_position(sample));
    var sum = vec4(0.0);
    for (var index = 0u; index < noise.octaves; index++) {
        let octave = octaves[index];
        sum += styled(octave, vec4(perlin_2d(octave_cell(octave, position)), 0.0));
    }
    write_triple(3u * sample, sum.xyz);
}

@compute @workgroup_size(WORKGROUP)
fn noise_3d(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample >= chunk.end {
        return;
    }
    let position = domain_place(noise.domain, sample_position(sample));
    var sum = vec4(0.0);
    for (var index = 0u; index < noise.octaves; index++) {
        let octave = octaves[index];
        sum += styled(octave, perlin_3d(octave_cell(octave, position)));
    }
    output[4u * sample] = sum.x;
    write_triple(4u * sample + 1u, sum.yzw);
}
