// The noise at `metres + position`: its value, then its gradient per metre.
fn eddyline_noise_far(metres: vec2<i32>, position: vec2<f32>) -> vec3<f32> {
    return noise_at(exactly(vec3(metres, 0), vec3(position, 0.0)), Fixed()).xyz;
}

fn eddyline_noise(position: vec2<f32>) -> vec3<f32> {
    return eddyline_noise_far(vec2(0), position);
}
