// The velocity at scattered points, in m/s.

fn write_velocity(sample: u32, velocity: vec3<f32>) {
    write_pair(select(2u, 3u, VOLUME) * sample, velocity.xy);
    if VOLUME {
        output[3u * sample + 2u] = velocity.z;
    }
}

@compute @workgroup_size(WORKGROUP)
fn flow_at_points(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        let offset = sample_offset(sample);
        let position = placed(flow.domain, position_given(sample, offset));
        write_velocity(sample, flow_with(site_at(position), curl_octaves(Point(position, offset), 0u)).velocity);
    }
}
