// The noise at `metres + position`: its value, then its gradient per metre.
fn eddyline_noise_far(metres: vec3<i32>, position: vec3<f32>) -> vec4<f32> {
    return noise_at(exactly(metres, position), Fixed());
}

fn eddyline_noise(position: vec3<f32>) -> vec4<f32> {
    return eddyline_noise_far(vec3(0), position);
}
