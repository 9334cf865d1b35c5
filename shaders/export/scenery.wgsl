// The outlines, solids and vortices, which a kernel reads from a buffer.
fn scenery_word(at: u32) -> u32 {
    return scenery[at];
}
