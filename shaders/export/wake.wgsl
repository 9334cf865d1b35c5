const GRAVITY = 9.81;

// Events at even intervals, each at a point of the track.
struct Series {
    start: vec2<u32>,
    interval: f32, // s
    lifetime: f32, // s
    first: u32,    // among the points
    count: u32,
}

// One run of a hull. A ring spreads from each impact, and each churn is a straight stretch of foam.
struct Voyage {
    origin: vec4<u32>, // what its points are from: whole metres, and their fractions
    impacts: Series,
    churns: Series,
    ring: vec4<f32>,   // the core in m, the spreading in m/s, and the strength in m²
    foam: vec4<f32>,   // the strength, the radius in m, and the last churn's duration in s
}

fn track_point(index: u32) -> vec2<f32> {
    let pair = track_points[index / 2u];
    return select(pair.xy, pair.zw, (index & 1u) == 1u);
}

// The first event that may still show, and the first that is yet to come.
fn live_events(series: Series, elapsed: f32) -> vec2<u32> {
    let events = floor(vec2(elapsed - series.lifetime, elapsed) / max(series.interval, 1e-9)) + vec2(-1.0, 1.0);
    return vec2<u32>(clamp(events, vec2(0.0), vec2(f32(series.count))));
}

fn voyage_height(voyage: Voyage, offset: vec2<f32>, time: Fixed) -> vec4<f32> {
    let impacts = voyage.impacts;
    let elapsed = seconds_since(impacts.start, time);
    let live = live_events(impacts, elapsed);
    var height = vec4(0.0);
    for (var index = live.x; index < live.y; index++) {
        let age = max(elapsed - f32(index) * impacts.interval, 0.0);
        let left = saturate(2.0 - 2.0 * age / impacts.lifetime);
        let strength = voyage.ring.z * left * left * (3.0 - 2.0 * left);
        let rate = -voyage.ring.z * 12.0 * left * (1.0 - left) / impacts.lifetime;
        let ring = Ring(voyage.ring.x, voyage.ring.y * age, GRAVITY * age * age / 25.132741, strength, rate, age);
        height += ring_height(ring, offset - track_point(impacts.first + index));
    }
    return height;
}

fn voyage_foam(voyage: Voyage, offset: vec2<f32>, time: Fixed) -> f32 {
    let churns = voyage.churns;
    let elapsed = seconds_since(churns.start, time);
    let live = live_events(churns, elapsed);
    var foam = 0.0;
    for (var index = live.x; index < live.y; index++) {
        let age = max(elapsed - f32(index) * churns.interval, 0.0);
        let duration = select(churns.interval, voyage.foam.z, index + 1u == churns.count);
        let ages = saturate(vec2(age, age - duration) / churns.lifetime);
        let start = track_point(churns.first + index);
        let span = (track_point(churns.first + index + 1u) - start) * min(age / duration, 1.0);
        let trail = Trail(span, voyage.foam.x * (1.0 - ages) * (1.0 - ages), voyage.foam.y * (1.0 + 2.0 * ages));
        foam = max(foam, trail_foam(trail, offset - start));
    }
    return foam;
}

fn wakes_at(rest: Fixed, time: Fixed) -> SeaSurface {
    var height = vec4(0.0);
    var foam = 0.0;
    for (var index = 0u; index != VOYAGE_COUNT; index++) {
        let voyage = voyages[index];
        let offset = offset_from(voyage.origin, rest);
        height += voyage_height(voyage, offset, time);
        foam = max(foam, voyage_foam(voyage, offset, time));
    }
    return SeaSurface(upright(height), foam);
}
