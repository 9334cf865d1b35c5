// A scene's water from its baked maps. The constants in capitals are the recipe's.

// `rest` is where the water rests on the ground, and `rise` how far a wave has lifted it, in metres.
fn eddyline_shade(
    look: eddyline_Look,
    rest: vec2<f32>,
    normal: vec3<f32>,
    rise: f32,
    foam: f32,
    seconds: i32,
    time: f32,
    flow_map: texture_2d<f32>,
    flow_sampler: sampler,
    shore_map: texture_2d<f32>,
    shore_sampler: sampler,
    ripples: texture_2d<f32>,
    ripples_sampler: sampler,
) -> eddyline_Shade {
    var uv = (rest - CORNER) / EXTENT;
    if HAS_BOTTOM_ROW_FIRST {
        uv.y = 1.0 - uv.y;
    }
    let velocity = flow_map_decode(textureSampleLevel(flow_map, flow_sampler, uv, 0.0).rg, FULL_SPEED) * FLOW_SIGNS;
    let shore = textureSampleLevel(shore_map, shore_sampler, uv, 0.0);
    let point = WaterPoint(rest, velocity, normal, shore_depth(shore.r, FULL_DEPTH) + rise, max(shore.g, foam), shore.b);
    return water_shade(look, point, seconds, time, ripples, ripples_sampler);
}
