// Octaves of Perlin noise: the value, then the gradient per metre. A kernel or an exported shader
// supplies `noise_domain` and `octaves`.

override STYLE = 0u; // 0 fbm, 1 billow, 2 ridged

// An octave's value and gradient, after its style.
fn styled(jet: vec4<f32>) -> vec4<f32> {
    if STYLE == 0u {
        return jet;
    }
    let shape = select(-1.0, 1.0, STYLE == 1u) * perlin_billow(jet.x);
    return vec4(shape.x, shape.y * jet.yzw);
}

fn noise_octave(index: u32, point: Point) -> vec4<f32> {
    let octave = octaves[index];
    let cell = octave_cell(octave, point);
    var jet: vec4<f32>;
    if VOLUME {
        jet = perlin_3d(cell);
    } else {
        jet = vec4(perlin_2d(cell), 0.0);
    }
    return octave.amplitude * styled(vec4(jet.x, octave.rate * jet.yzw));
}

fn noise_sum(point: Point) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var index = 0u; index < OCTAVES; index++) {
        sum += noise_octave(index, point);
    }
    return sum;
}

fn noise_at(world: Fixed) -> vec4<f32> {
    return noise_sum(Point(placed(noise_domain, world), vec3(0.0)));
}
