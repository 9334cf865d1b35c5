// Velocities, in m/s. The curls have no divergence, whatever potentials they are given.

fn curl_2d(gradient: vec2<f32>) -> vec2<f32> {
    return vec2(gradient.y, -gradient.x);
}

// From the gradients of the three potentials.
fn curl_3d(x: vec3<f32>, y: vec3<f32>, z: vec3<f32>) -> vec3<f32> {
    return vec3(z.y - y.z, x.z - z.x, y.x - x.y);
}

// A whirlpool whose speed peaks at 1 where `offset`, in radii, has length 1. It ends at 3. After
// the velocity comes its upright potential, per radius.
fn flow_vortex(offset: vec2<f32>) -> vec3<f32> {
    let taper = max(9.0 - dot(offset, offset), 0.0) / 8.0;
    return (taper * taper) * (taper * taper) * vec3(-offset.y, offset.x, -0.8 * taper);
}

// Tops up the progress along `heading` to `least`. Where two ways are equally good the heading
// shrinks, and the pull with it.
fn flow_lead(velocity: vec2<f32>, heading: vec2<f32>, least: f32) -> vec2<f32> {
    let way = heading / max(length(heading), 0.5);
    return velocity + way * max(least - dot(velocity, way), 0.0);
}

// Fades out the motion into a wall as `gap`, in widths of the fade, goes from 1 to 0.
fn flow_glide(velocity: vec2<f32>, normal: vec2<f32>, gap: f32) -> vec2<f32> {
    return velocity - normal * min(dot(velocity, normal), 0.0) * max(1.0 - gap, 0.0);
}
