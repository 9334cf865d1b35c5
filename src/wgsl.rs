//! The WGSL library, for your own shaders. Each part binds nothing and is valid alone, and any of
//! them can be joined. Its first lines say what it holds.
//!
//! ```
//! let source = [
//!     eddyline::wgsl::EASING,
//!     "fn fade(t: f32) -> f32 { return ease(EASE_OUT_QUAD, t).x; }",
//! ]
//! .concat();
//! # assert!(source.contains("fn ease"));
//! ```

macro_rules! parts {
    ($($(#[$doc:meta])* $name:ident: $file:literal,)+) => {
        $($(#[$doc])* pub const $name: &str = include_str!(concat!("../shaders/lib/", $file, ".wgsl"));)+

        /// All of the parts.
        pub const ALL: &str = concat!($(include_str!(concat!("../shaders/lib/", $file, ".wgsl")), "\n"),+);
    };
}

parts! {
    /// Perlin noise with its gradient, still or changing in place.
    PERLIN: "perlin",
    /// Curls and whirlpools.
    FLOW: "flow",
    /// The ramp that turns turbulence along walls.
    WALLS: "walls",
    /// Decoding a flow map, and moving a texture by it.
    FLOW_MAP: "flow_map",
    /// Gerstner waves and crests, with normals and foam.
    WAVES: "waves",
    /// Bézier and Catmull-Rom curves, arcs and tethers.
    CURVE: "curve",
    /// Easing.
    EASING: "easing",
    /// Distances and penetration between spheres, boxes, circles and rectangles.
    SHAPES: "shapes",
    /// Counter-based random numbers.
    RANDOM: "random",
    /// Positions that stay exact far from the origin.
    FIXED: "fixed",
}
