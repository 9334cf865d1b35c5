// Easing (Penner, 2002): `ease(EASE_OUT_CUBIC, t).x`. A tween is `mix(a, b, ease(kind, elapsed / duration).x)`.

const EASE_LINEAR = 0u;
const EASE_IN_QUAD = 1u;
const EASE_OUT_QUAD = 2u;
const EASE_IN_OUT_QUAD = 3u;
const EASE_OUT_CUBIC = 4u;
const EASE_OUT_BACK = 5u; // past the end by a tenth, and back

// The progress at `time`, which is clamped to [0, 1], then its derivative.
fn ease(kind: u32, time: f32) -> vec2<f32> {
    let t = saturate(time);
    let left = 1.0 - t;
    var eased = vec2(t, 1.0);
    if kind == EASE_IN_QUAD {
        eased = vec2(t * t, 2.0 * t);
    } else if kind == EASE_OUT_QUAD {
        eased = vec2(1.0 - left * left, 2.0 * left);
    } else if kind == EASE_IN_OUT_QUAD {
        eased = select(vec2(1.0 - 2.0 * left * left, 4.0 * left), vec2(2.0 * t * t, 4.0 * t), t < 0.5);
    } else if kind == EASE_OUT_CUBIC {
        eased = vec2(1.0 - left * left * left, 3.0 * left * left);
    } else if kind == EASE_OUT_BACK {
        eased = vec2(1.0 - left * left * (left - 1.70158 * t), left * (8.10474 * left - 3.40316));
    }
    return eased;
}
