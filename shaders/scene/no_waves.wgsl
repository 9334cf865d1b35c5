// In place of a sea's functions, for water that keeps its shape.

struct eddyline_Surface {
    displacement: vec3<f32>,
    normal: vec3<f32>,
    velocity: vec3<f32>,
    foam: f32,
}

fn eddyline_ocean_far(metres: vec2<i32>, position: vec2<f32>, seconds: i32, time: f32) -> eddyline_Surface {
    return eddyline_Surface(vec3(0.0), vec3(0.0, 1.0, 0.0), vec3(0.0), 0.0);
}
