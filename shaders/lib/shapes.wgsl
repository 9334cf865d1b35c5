// Spheres and boxes, and in 2D circles and rectangles, which are prisms with no ends.
//
// Each is a box inflated by a radius, and so is the Minkowski sum of any two.

struct Shape {
    center: vec3<f32>,
    radius: f32,
    half: vec3<f32>, // half of each side
}

const SHAPE_ENDLESS = 1e30f;

fn shape_sphere(center: vec3<f32>, radius: f32) -> Shape {
    return Shape(center, radius, vec3(0.0));
}

fn shape_box(low: vec3<f32>, high: vec3<f32>) -> Shape {
    return Shape((low + high) / 2.0, 0.0, (high - low) / 2.0);
}

fn shape_circle(center: vec2<f32>, radius: f32) -> Shape {
    return Shape(vec3(center, 0.0), radius, vec3(0.0, 0.0, SHAPE_ENDLESS));
}

fn shape_rect(low: vec2<f32>, high: vec2<f32>) -> Shape {
    return shape_box(vec3(low, -SHAPE_ENDLESS), vec3(high, SHAPE_ENDLESS));
}

// The distance to the boundary, negative inside, then the unit direction out.
fn shape_distance(shape: Shape, position: vec3<f32>) -> vec4<f32> {
    let offset = position - shape.center;
    return shape_distance_past(abs(offset) - shape.half, offset, shape.radius);
}

// The same, given how far `past` the box's faces a point is on each axis, and its `offset` from the centre.
fn shape_distance_past(past: vec3<f32>, offset: vec3<f32>, radius: f32) -> vec4<f32> {
    let sides = select(vec3(1.0), vec3(-1.0), offset < vec3(0.0));
    let outside = max(past, vec3(0.0));
    let deepest = max(past.x, max(past.y, past.z));
    if deepest > 1e-18 {
        return vec4(length(outside) - radius, sides * normalize(outside));
    }
    let face = select(select(vec3(0.0, 0.0, 1.0), vec3(0.0, 1.0, 0.0), past.y >= past.z), vec3(1.0, 0.0, 0.0), past.x >= deepest);
    return vec4(deepest - radius, sides * face);
}

// The shortest move that takes `shape` out of `other`; zero if it is already out.
fn shape_penetration(shape: Shape, other: Shape) -> vec3<f32> {
    let gap = shape_distance(Shape(other.center, shape.radius + other.radius, shape.half + other.half), shape.center);
    return max(-gap.x, 0.0) * gap.yzw;
}

// Shapes that only touch do not overlap.
fn shape_overlaps(shape: Shape, other: Shape) -> bool {
    return any(shape_penetration(shape, other) != vec3(0.0));
}
