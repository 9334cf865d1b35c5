// A place or a time as a whole number and a remainder, which together stay exact far from zero.
fn exactly(whole: vec3<i32>, rest: vec3<f32>) -> Fixed {
    return fixed_add(Fixed(bitcast<vec3<u32>>(whole), vec3(0u)), fixed_from_float(rest));
}
