// The velocity at each sample, in m/s.

@compute @workgroup_size(WORKGROUP)
fn velocity_2d(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        let position = domain_place(flow.domain, sample_position(sample));
        write_pair(2u * sample, flow_2d(position, walls_near(position), 0u));
    }
}

@compute @workgroup_size(WORKGROUP)
fn velocity_3d(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        write_triple(3u * sample, flow_3d(domain_place(flow.domain, sample_position(sample)), 0u));
    }
}
