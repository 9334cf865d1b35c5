// The velocity in m/s at `metres + position`, at `seconds + time`.
fn eddyline_flow_far(metres: vec2<i32>, position: vec2<f32>, seconds: i32, time: f32) -> vec2<f32> {
    return flow_at(exactly(vec3(metres, 0), vec3(position, 0.0)), exactly(vec3(seconds), vec3(time))).velocity.xy;
}

fn eddyline_flow(position: vec2<f32>, time: f32) -> vec2<f32> {
    return eddyline_flow_far(vec2(0), position, 0, time);
}
