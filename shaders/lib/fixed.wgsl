// Positions as signed 32.32 fixed point: 0.2 nm steps out to two million kilometres.
//
// An f32 position is a metre coarse at 10,000 km, and a driver may reorder away the double-float
// tricks that would mend it. Integer arithmetic is exact on every GPU.

struct Fixed {
    whole: vec3<u32>,    // two's complement
    fraction: vec3<u32>, // in steps of 2^-32
}

// The map `p * rate + shift`, with rate = whole + high * 2^-32 + low, and not negative.
struct Scale {
    whole: vec3<u32>,
    high: vec3<u32>,
    low: vec3<f32>,
    shift: Fixed,
}

// A box of the world.
struct Domain {
    origin: Fixed,     // m
    extent: Scale,     // m
    per_extent: Scale, // 1/m
}

const FIXED_STEP = 0x1p-32f;

fn fixed_add(a: Fixed, b: Fixed) -> Fixed {
    let fraction = a.fraction + b.fraction;
    return Fixed(a.whole + b.whole + vec3<u32>(fraction < a.fraction), fraction);
}

fn fixed_sub(a: Fixed, b: Fixed) -> Fixed {
    return Fixed(a.whole - b.whole - vec3<u32>(a.fraction < b.fraction), a.fraction - b.fraction);
}

fn fixed_is_negative(a: Fixed) -> vec3<bool> {
    return a.whole >= vec3(0x80000000u);
}

fn fixed_select(otherwise: Fixed, chosen: Fixed, choose: vec3<bool>) -> Fixed {
    return Fixed(select(otherwise.whole, chosen.whole, choose), select(otherwise.fraction, chosen.fraction, choose));
}

// Both conversions treat the fraction as signed, so that small negative values keep their digits.
fn fixed_from_float(value: vec3<f32>) -> Fixed {
    let whole = trunc(value);
    let part = vec3<i32>((value - whole) * 0x1p31f);
    return Fixed(bitcast<vec3<u32>>(vec3<i32>(whole) + (part >> vec3(31u))), bitcast<vec3<u32>>(part) << vec3(1u));
}

fn fixed_to_float(a: Fixed) -> vec3<f32> {
    let nearest = bitcast<vec3<i32>>(a.whole + (a.fraction >> vec3(31u)));
    return vec3<f32>(nearest) + vec3<f32>(bitcast<vec3<i32>>(a.fraction)) * FIXED_STEP;
}

fn fixed_fraction(a: Fixed) -> vec3<f32> {
    return vec3<f32>(a.fraction) * FIXED_STEP;
}

// The 64-bit product of unsigned words, which WGSL lacks.
fn fixed_product(a: vec3<u32>, b: vec3<u32>) -> Fixed {
    let half = vec3(16u);
    let mask = vec3(0xffffu);
    let first = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
    let second = (a & mask) * (b >> half) + (first & mask);
    return Fixed((a >> half) * (b >> half) + (first >> half) + (second >> half), a * b);
}

// `p * rate + shift`, modulo 2^32, to about 1e-7 however large it is.
fn fixed_scale(p: Fixed, scale: Scale) -> Fixed {
    var sum = fixed_add(scale.shift, fixed_product(p.whole, scale.high));
    sum.whole -= select(vec3(0u), scale.high, fixed_is_negative(p));
    if any(scale.whole != vec3(0u)) {
        sum = fixed_add(sum, fixed_product(p.fraction, scale.whole));
        sum.whole += p.whole * scale.whole;
    }
    let below_one = vec3<f32>(bitcast<vec3<i32>>(p.whole)) * scale.low
        + fixed_fraction(p) * (vec3<f32>(scale.high) * FIXED_STEP);
    return fixed_add(sum, fixed_from_float(below_one));
}

fn domain_extent(domain: Domain) -> Fixed {
    return Fixed(domain.extent.whole, domain.extent.high);
}

// The image of `p` inside the domain, were it to repeat.
fn domain_wrap(domain: Domain, p: Fixed) -> Fixed {
    let offset = fixed_sub(p, domain.origin);
    let tiles = Fixed(fixed_scale(offset, domain.per_extent).whole, vec3(0u));
    var inside = fixed_sub(offset, fixed_scale(tiles, domain.extent));
    // The count of tiles can be one out within 1e-7 of an edge.
    inside = fixed_select(inside, fixed_add(inside, domain_extent(domain)), fixed_is_negative(inside));
    let beyond = fixed_sub(inside, domain_extent(domain));
    return fixed_add(domain.origin, fixed_select(beyond, inside, fixed_is_negative(beyond)));
}
