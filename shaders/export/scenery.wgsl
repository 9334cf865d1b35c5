// The outlines, solids and vortices, which a kernel reads from a buffer.
fn scenery_word(at: u32) -> u32 {
    return scenery[at >> 2u][at & 3u];
}

fn shape_words(at: u32) -> vec4<u32> {
    return words_at(at);
}
