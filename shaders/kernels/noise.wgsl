// The noise at each sample.

@compute @workgroup_size(WORKGROUP)
fn sample_noise(@builtin(global_invocation_id) id: vec3<u32>) {
    let sample = chunk.start + id.x;
    if sample < chunk.end {
        let jet = noise_at(sample_position(sample));
        write_triple(select(3u, 4u, VOLUME) * sample, jet.xyz);
        if VOLUME {
            output[4u * sample + 3u] = jet.w;
        }
    }
}
