// A scene's long tables, as one run of words. A stage binds few buffers, so they share one where they can.
// If they outgrow a binding, the host adds pages at the two marks: see `src/gpu/pages.rs`.

@group(0) @binding(14) var<storage> page_0: array<u32>;
// More pages.

fn scenery_word(at: u32) -> u32 {
    // Later pages first.
    return page_0[at];
}
