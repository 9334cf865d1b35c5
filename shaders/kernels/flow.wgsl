// The velocity at each sample, in m/s.

@compute @workgroup_size(WORKGROUP)
fn sample_flow(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        let velocity = flow_at(sample_position(sample), 0u).velocity;
        write_pair(select(2u, 3u, VOLUME) * sample, velocity.xy);
        if VOLUME {
            output[3u * sample + 2u] = velocity.z;
        }
    }
}
