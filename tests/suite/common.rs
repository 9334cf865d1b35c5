//! What the tests share.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use eddyline::glam::{DVec2, DVec3, Vec2};
use eddyline::wgpu;
use eddyline::{Backend, Cpu, Field, Flow, FlowMap, Gpu, Grid, Obstacle, Recipe};

pub use crate::folder::{Folder, RELEASED, messages};
pub use crate::wgsl::{Texels, run_wgsl, run_wgsl_with};

/// The reference, each instruction set, the best adapter, and on wgpu's downlevel limits each other
/// adapter or, if there is none, the same again.
///
/// One test has them at a time: a GL context panics if it is kept waiting.
pub fn backends() -> MutexGuard<'static, Vec<Backend>> {
    static ALL: LazyLock<Mutex<Vec<Backend>>> = LazyLock::new(|| {
        let mut gpus = own_devices(wgpu::Limits::downlevel_defaults());
        let best = Gpu::new().expect("scripts/test installs a software adapter");
        if gpus.len() > 1 {
            gpus.retain(|gpu| gpu.to_string() != best.to_string());
        }
        gpus.insert(0, best);
        for name in std::env::var("EDDYLINE_TEST_ADAPTERS")
            .unwrap_or_default()
            .split(';')
        {
            assert!(
                gpus.iter().any(|gpu| gpu.to_string().contains(name)),
                "no adapter has {name:?} in its name"
            );
        }
        let cpus = Cpu::available().into_iter().map(Backend::Cpu);
        Mutex::new(
            [Backend::Reference]
                .into_iter()
                .chain(cpus)
                .chain(gpus.into_iter().map(Backend::Gpu))
                .collect(),
        )
    });
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The caller's own device on each adapter that has these limits.
pub fn own_devices(required_limits: wgpu::Limits) -> Vec<Gpu> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..descriptor
    });
    let descriptor = wgpu::DeviceDescriptor {
        required_limits,
        ..Default::default()
    };
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let devices = adapters
        .iter()
        .filter_map(|adapter| pollster::block_on(adapter.request_device(&descriptor)).ok());
    devices
        .map(|(device, queue)| Gpu::from_device(&device, &queue))
        .collect()
}

/// The caller's own device, which binds only 256 KiB and launches only 20 workgroups.
pub fn cramped() -> Gpu {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 18,
        max_compute_workgroups_per_dimension: 20,
        ..wgpu::Limits::downlevel_defaults()
    };
    let best = Gpu::new().unwrap().to_string();
    own_devices(limits)
        .into_iter()
        .find(|gpu| gpu.to_string() == best)
        .unwrap()
}

pub fn gpus(backends: &[Backend]) -> impl Iterator<Item = &Gpu> {
    backends.iter().filter_map(|backend| {
        if let Backend::Gpu(gpu) = backend {
            Some(gpu)
        } else {
            None
        }
    })
}

pub fn submit(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    record(&mut encoder);
    gpu.queue().submit([encoder.finish()]);
}

pub fn recipe(text: &str) -> Recipe {
    Recipe::parse(
        text,
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recipes"),
    )
    .unwrap()
}

pub fn example(name: &str) -> Recipe {
    Recipe::load(format!(
        "{}/examples/recipes/{name}.toml",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

pub fn flow(text: &str, backend: &Backend) -> Flow {
    recipe(text).build_flow(backend).unwrap()
}

/// Holds every back end to the reference, as a share of the largest value.
#[track_caller]
pub fn all_agree(context: &str, sample: impl Fn(&Backend) -> Field) {
    let expected = sample(&Backend::Reference);
    let scale = worst(expected.values().iter().map(|&value| value.into()));
    for backend in &backends()[1..] {
        below(
            difference(&sample(backend), &expected) / scale,
            1e-4,
            format_args!("{backend}, {context}"),
        );
    }
}

/// The reference's velocity at `time`. In 2D, z is left out.
pub fn velocity(flow: &Flow, point: DVec3, time: f64) -> DVec3 {
    let found = match flow.grid().dimensions() {
        2 => flow.velocity_at(point.truncate(), time),
        _ => flow.velocity_at(point, time),
    };
    found.unwrap().as_dvec3()
}

/// By central differences over this `step`, per second.
pub fn divergence_at(flow: &Flow, point: DVec3, time: f64, step: f64) -> f64 {
    let rise = |axis: DVec3| {
        velocity(flow, point + step * axis, time) - velocity(flow, point - step * axis, time)
    };
    DVec3::AXES
        .map(|axis| rise(axis).dot(axis) / (2.0 * step))
        .iter()
        .sum()
}

/// A metre to a cell.
pub fn metre_grid(width: usize, height: usize) -> Grid {
    Grid::new(
        [width as u32, height as u32],
        [0.0; 2],
        [width as f64, height as f64],
    )
    .unwrap()
}

/// Knuth's MMIX generator.
pub struct Random(pub u64);

impl Random {
    pub fn unit(&mut self) -> f64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn ground(&mut self, count: usize, low: f64, high: f64) -> Vec<DVec2> {
        self.space(count, low, high)
            .into_iter()
            .map(DVec3::truncate)
            .collect()
    }

    pub fn space(&mut self, count: usize, low: f64, high: f64) -> Vec<DVec3> {
        (0..count)
            .map(|_| low + (high - low) * DVec3::new(self.unit(), self.unit(), self.unit()))
            .collect()
    }
}

pub fn channel(field: &Field, index: usize) -> Vec<f64> {
    field.samples().map(|sample| sample[index].into()).collect()
}

pub fn vectors(field: &Field) -> Vec<DVec2> {
    field
        .samples()
        .map(|sample| Vec2::from_slice(sample).as_dvec2())
        .collect()
}

/// The largest magnitude; infinity if any is NaN.
pub fn worst(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |worst, value| {
        if value.is_nan() {
            f64::INFINITY
        } else {
            value.abs().max(worst)
        }
    })
}

pub fn difference(a: &Field, b: &Field) -> f64 {
    assert_eq!(a.values().len(), b.values().len());
    worst(
        a.values()
            .iter()
            .zip(b.values())
            .map(|(a, b)| f64::from(a - b)),
    )
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn covariance(a: &[f64], b: &[f64]) -> f64 {
    mean(a.iter().zip(b).map(|(a, b)| a * b)) - mean(a.iter().copied()) * mean(b.iter().copied())
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}

/// Asserts `value < bound`, and shows both.
#[track_caller]
pub fn below(value: f64, bound: f64, context: impl std::fmt::Display) {
    assert!(value < bound, "{context}: {value:e} is not below {bound:e}");
}

/// Asserts that `text` has each of `parts`.
#[track_caller]
pub fn mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}

/// A black and white picture of land.
pub struct Land {
    pub side: usize,
    pub solid: Vec<bool>,
}

impl Land {
    pub fn new(side: usize, is_solid: impl Fn(usize, usize) -> bool) -> Self {
        Self {
            side,
            solid: (0..side * side)
                .map(|at| is_solid(at % side, at / side))
                .collect(),
        }
    }

    pub fn danish_straits() -> Self {
        let image = image::open(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/examples/recipes/danish-straits.png"
        ))
        .unwrap()
        .to_luma8();
        Self::new(1024, |x, y| image[(x as u32, y as u32)][0] > 127)
    }

    /// A perfect maze with walls of one texel, `pitch` apart.
    pub fn maze(side: usize, pitch: usize, seed: u64) -> Self {
        let rooms = (side - 1) / pitch;
        let mut random = Random(seed);
        let mut land = Self::new(side, |x, y| {
            x % pitch == 0 || y % pitch == 0 || x.max(y) > rooms * pitch
        });
        let mut seen = vec![false; rooms * rooms];
        let mut path = vec![(0usize, 0usize)];
        while let Some(&(x, y)) = path.last() {
            seen[y * rooms + x] = true;
            let around = [
                (x + 1, y),
                (x, y + 1),
                (x.wrapping_sub(1), y),
                (x, y.wrapping_sub(1)),
            ];
            let unseen: Vec<_> = around
                .into_iter()
                .filter(|&(x, y)| x < rooms && y < rooms && !seen[y * rooms + x])
                .collect();
            let Some(&next) = unseen.get((random.unit() * unseen.len() as f64) as usize) else {
                path.pop();
                continue;
            };
            for row in y.min(next.1) * pitch + 1..(y.max(next.1) + 1) * pitch {
                land.solid[row * side..][x.min(next.0) * pitch + 1..(x.max(next.0) + 1) * pitch]
                    .fill(false);
            }
            path.push(next);
        }
        land
    }

    /// Hard-edged discs of many sizes, clear of two opposite corners.
    pub fn archipelago(side: usize, seed: u64) -> Self {
        let mut random = Random(seed);
        let span = side as f64;
        let islands: Vec<_> = random
            .ground(220, 0.0, span)
            .into_iter()
            .map(|center| (center, 0.8 + 0.07 * span * random.unit().powi(3)))
            .collect();
        Self::new(side, |x, y| {
            let point = DVec2::new(x as f64, y as f64);
            let is_clear = point.length() < 0.15 * span || (point - span).length() < 0.15 * span;
            !is_clear
                && islands
                    .iter()
                    .any(|(center, radius)| point.distance_squared(*center) < radius * radius)
        })
    }

    pub fn obstacle(&self) -> Obstacle {
        Obstacle::Mask(
            Field::new(
                &[self.side; 2],
                1,
                self.solid.iter().map(|&solid| solid.into()).collect(),
            )
            .unwrap()
            .into(),
        )
    }

    /// Whether `point`, in texels, is on a white one.
    pub fn holds(&self, point: DVec2) -> bool {
        let texel = point
            .clamp(DVec2::ZERO, DVec2::splat(self.side as f64 - 0.5))
            .as_usizevec2();
        self.solid[texel.y * self.side + texel.x]
    }

    /// The centres of the water texels that `start` is joined to.
    pub fn water_joined_to(&self, start: DVec2) -> Vec<DVec2> {
        let mut closed = self.solid.clone();
        let mut pending = vec![(start.x as usize, start.y as usize)];
        let mut joined = Vec::new();
        while let Some((x, y)) = pending.pop() {
            if x < self.side
                && y < self.side
                && !std::mem::replace(&mut closed[y * self.side + x], true)
            {
                joined.push(DVec2::new(x as f64, y as f64) + 0.5);
                pending.extend([
                    (x + 1, y),
                    (x, y + 1),
                    (x.wrapping_sub(1), y),
                    (x, y.wrapping_sub(1)),
                ]);
            }
        }
        joined
    }
}

/// An 8-bit flow map as a shader sees it, read back from its PNG.
pub struct Texture {
    image: image::RgbImage,
    max_speed: f64,
}

impl Texture {
    pub fn of(flow: &Flow, backend: &Backend) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let map = FlowMap::bake(flow, backend, 0.0).unwrap();
        let path = folder.path().join("flow.png");
        eddyline::formats::write_flow_map(
            &path,
            &map.velocity(),
            flow.grid(),
            flow.max_speed(),
            &Default::default(),
        )
        .unwrap();
        Self {
            image: image::open(path).unwrap().to_rgb8(),
            max_speed: flow.max_speed(),
        }
    }

    /// A bilinear look-up at `point`, in texels, clamped at the edges.
    pub fn at(&self, point: DVec2) -> DVec2 {
        let first = (point - 0.5).floor();
        let last = DVec2::new(self.image.width().into(), self.image.height().into()) - 1.0;
        let tap = |step: DVec2| {
            let texel = (first + step).clamp(DVec2::ZERO, last).as_uvec2();
            let [red, green, _] = self.image[(texel.x, texel.y)].0;
            (DVec2::new(red.into(), green.into()) / 127.5 - 1.0)
                * (1.0 - (point - 0.5 - first - step).abs()).element_product()
        };
        self.max_speed * (tap(DVec2::ZERO) + tap(DVec2::X) + tap(DVec2::Y) + tap(DVec2::ONE))
    }

    /// The path of a drifter that follows the map's direction, a quarter of a texel at a time.
    pub fn drift(&self, start: DVec2) -> impl Iterator<Item = DVec2> {
        let heading = |point| self.at(point).normalize_or_zero() / 4.0;
        std::iter::successors(Some(start), move |&point| {
            Some(point + heading(point + heading(point) / 2.0))
        })
    }
}
