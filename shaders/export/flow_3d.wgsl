// The velocity in m/s at `metres + position`, at `seconds + time`.
fn eddyline_flow_far(metres: vec3<i32>, position: vec3<f32>, seconds: i32, time: f32) -> vec3<f32> {
    return flow_at(exactly(metres, position), exactly(vec3(seconds), vec3(time))).velocity;
}

fn eddyline_flow(position: vec3<f32>, time: f32) -> vec3<f32> {
    return eddyline_flow_far(vec3(0), position, 0, time);
}
