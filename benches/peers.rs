//! eddyline beside its peers: the same work, by turns, in five separate runs. Run it with
//! `scripts/compare_peers [TEXT]`.
//!
//! That builds this file, and so quick-noise's generic code, for the native processor, which its 3D
//! batches need to be at their best. eddyline is the ordinary release build. Both sides fill memory
//! that they already have, and both take `f32` points: quick-noise as one array an axis, which
//! suits it best, and eddyline as vectors.

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

use eddyline::glam::{DVec3, Vec2, Vec3, Vec4};
use eddyline::wgpu::{self, util::DeviceExt};
use eddyline::*;
use fastnoise_lite::{
    CellularDistanceFunction, CellularReturnType, FastNoiseLite, FractalType, NoiseType,
};
use quick_noise::simd::{SimdSliceIterExt, dispatch_simd};
use quick_noise::{BatchNoise, Cellular, Fbm, Perlin};

const POINTS: usize = 1 << 20;
const SIDE: usize = 1024;
const RUNS: usize = 5;
/// Has this process do one of the runs, and print each row's cells.
const ONE_RUN: &str = "--one-run";

type Work<'a> = &'a mut dyn FnMut();

/// The median of a few warm runs, in ms.
fn time(work: Work) -> f64 {
    let began = Instant::now();
    let mut runs = Vec::new();
    while runs.len() < 3 || began.elapsed().as_millis() < 60 {
        let start = Instant::now();
        work();
        runs.push(start.elapsed().as_secs_f64() * 1e3);
    }
    runs.sort_by(f64::total_cmp);
    runs[runs.len() / 2]
}

/// What no code could beat: writing the result, or this many multiply-adds for each sample.
#[derive(Clone, Copy)]
enum Limit {
    Writes(usize),
    Arithmetic(usize),
    None,
}

/// A shared machine's speed drifts, so the two go by turns, and the round of median ratio counts.
fn race(name: &str, against: &str, target: f64, limit: Limit, ours: Work, theirs: Work) {
    if std::env::args()
        .skip(1)
        .any(|text| !text.starts_with('-') && !name.contains(&text) && !against.contains(&text))
    {
        return;
    }
    let mut rounds: Vec<_> = (0..9).map(|_| (time(ours), time(theirs))).collect();
    rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (ms, their_ms) = rounds[4];
    let mut memory = Vec::new();
    let limit = match limit {
        Limit::Writes(floats) => {
            memory.resize(floats, 0f32);
            format!(
                "{:.1}× its writes",
                ms / time(&mut || black_box(&mut memory).fill(1.0))
            )
        }
        Limit::Arithmetic(count) => {
            format!(
                "{:.1}× its {count} FMAs",
                ms / (time(&mut multiply_adds) * count as f64 / 96.0)
            )
        }
        Limit::None => String::new(),
    };
    println!(
        "{}\t| {name} | {ms:.2} | {against} | {their_ms:.2} | {0:.2}× | {target}× | {limit} |",
        their_ms / ms
    );
}

/// Where the operating system puts a process's memory moves a ratio too, so each run is a process
/// of its own. Prints each row from the run of median gain.
fn print_table() -> std::io::Result<()> {
    let mut rows: Vec<Vec<(f64, String)>> = Vec::new();
    for _ in 0..RUNS {
        let mut run = Command::new(std::env::current_exe()?);
        let output = run
            .arg(ONE_RUN)
            .args(std::env::args().skip(1))
            .stderr(Stdio::inherit())
            .output()?;
        assert!(output.status.success(), "a run failed");
        for (index, line) in String::from_utf8_lossy(&output.stdout).lines().enumerate() {
            let (gain, cells) = line.split_once('\t').expect("a gain, then the row");
            rows.resize(rows.len().max(index + 1), Vec::new());
            rows[index].push((gain.parse().expect("a number"), cells.to_owned()));
        }
    }
    println!(
        "| Work | ms | Against | ms | Gain | Target | Its time is | The gain's range |\n{}|",
        "|---".repeat(8)
    );
    for mut runs in rows {
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        println!(
            "{} {:.2} to {:.2} |",
            runs[RUNS / 2].1,
            runs[0].0,
            runs[RUNS - 1].0
        );
    }
    Ok(())
}

/// 96 for each of the points, as fast as the processor can.
fn multiply_adds() {
    use fearless_simd::prelude::*;

    #[inline(always)]
    fn run<S: Simd>(simd: S) {
        let mut sums = [S::f32s::splat(simd, 1.0); 12];
        let factor = S::f32s::splat(simd, black_box(0.5));
        (0..12).for_each(|index| sums[index] = black_box(sums[index]));
        for _ in 0..POINTS / S::f32s::LEN * 8 {
            for sum in &mut sums {
                *sum = sum.mul_add(factor, factor);
            }
        }
        black_box(sums);
    }
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => run(simd));
}

#[dispatch_simd(A)]
fn their_square(out: &mut [f32]) {
    quick_noise::Grid::<2, A>::new(SIDE, SIDE)
        .builder::<Fbm, Perlin>()
        .octaves(3)
        .frequency(1.0 / 128.0)
        .fill(out);
}

#[dispatch_simd(A)]
fn their_cube(out: &mut [f32]) {
    quick_noise::Grid::<3, A>::new(128, 128, 128)
        .builder::<Fbm, Perlin>()
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

/// The gradient, one array an axis.
#[dispatch_simd(A)]
fn differences(values: &[f32], along_x: &mut [f32], along_y: &mut [f32]) {
    for (out, step) in [(along_x, 1), (along_y, SIDE)] {
        for ((out, ahead), behind) in out[step..].iter_mut().zip(&values[2 * step..]).zip(values) {
            *out = 0.5 * (ahead - behind);
        }
    }
}

#[dispatch_simd(A)]
fn their_points_2d(x: &[f32], y: &[f32], out: &mut [f32]) {
    BatchNoise::<2, Fbm, Perlin>::builder(x.simd_iter::<A>(), y.simd_iter::<A>())
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

#[dispatch_simd(A)]
fn their_points_3d(x: &[f32], y: &[f32], z: &[f32], out: &mut [f32]) {
    let builder = BatchNoise::<3, Fbm, Perlin>::builder(
        x.simd_iter::<A>(),
        y.simd_iter::<A>(),
        z.simd_iter::<A>(),
    );
    builder.octaves(3).frequency(1.0 / 64.0).fill(out);
}

#[dispatch_simd(A)]
fn their_cells_on_a_square(out: &mut [f32]) {
    quick_noise::Grid::<2, A>::new(SIDE, SIDE)
        .builder::<Fbm, Cellular>()
        .octaves(3)
        .frequency(1.0 / 128.0)
        .fill(out);
}

/// It has no grid for these, so its grid feeds its batch.
#[dispatch_simd(A)]
fn their_cells_in_a_cube(out: &mut [f32]) {
    let grid = quick_noise::Grid::<3, A>::new(128, 128, 128);
    BatchNoise::<3, Fbm, Cellular>::builder(grid.x_iter(), grid.y_iter(), grid.z_iter())
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

#[dispatch_simd(A)]
fn their_cells_2d(x: &[f32], y: &[f32], out: &mut [f32]) {
    BatchNoise::<2, Fbm, Cellular>::builder(x.simd_iter::<A>(), y.simd_iter::<A>())
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

#[dispatch_simd(A)]
fn their_cells_3d(x: &[f32], y: &[f32], z: &[f32], out: &mut [f32]) {
    let builder = BatchNoise::<3, Fbm, Cellular>::builder(
        x.simd_iter::<A>(),
        y.simd_iter::<A>(),
        z.simd_iter::<A>(),
    );
    builder.octaves(3).frequency(1.0 / 64.0).fill(out);
}

/// Three octaves, with Euclid's distance for cells.
fn fast_noise_lite(kind: NoiseKind, scale: f64) -> FastNoiseLite {
    let mut noise = FastNoiseLite::new();
    noise.set_noise_type(Some(if kind == NoiseKind::Perlin {
        NoiseType::Perlin
    } else {
        NoiseType::Cellular
    }));
    noise.set_cellular_distance_function(Some(CellularDistanceFunction::Euclidean));
    noise.set_cellular_return_type(Some(CellularReturnType::Distance));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(3));
    noise.set_frequency(Some(scale.recip() as f32));
    noise
}

/// The samples that each kind of noise is timed on.
struct Layout<'a> {
    name: &'static str,
    grid: &'a Grid,
    scale: f64,
    samples: Samples<'a>,
    /// The same, for a peer that takes one at a time.
    points: Vec<Vec3>,
    their_cells: &'a dyn Fn(&mut [f32]),
}

/// Cellular noise against quick-noise, both kinds against FastNoise Lite, and loops against still frames.
fn race_kinds(layout: &Layout) -> Result<()> {
    let Layout {
        name,
        grid,
        scale,
        samples,
        points,
        their_cells,
    } = layout;
    let cpu = &Backend::cpu();
    let [field, other] = &mut [Field::default(), Field::default()];
    let out = &mut vec![0f32; points.len()];
    let is_grid = name.ends_with("grid");
    for (kind, title) in [
        (NoiseKind::Perlin, "Perlin"),
        (NoiseKind::Cellular, "Cellular"),
    ] {
        let spec = NoiseSpec::default()
            .with_kind(kind)
            .with_scale(*scale)
            .with_octaves(3);
        let still = Noise::new(&spec, grid, 1)?.without_gradient();
        let ours = &mut || still.sample_into(cpu, samples, field).unwrap();
        let title = format!("{title}, {name}");
        let target = if is_grid && kind == NoiseKind::Cellular {
            2.0
        } else {
            1.0
        };
        if kind == NoiseKind::Cellular {
            race(
                &title,
                "quick-noise",
                target,
                Limit::None,
                ours,
                &mut || their_cells(out),
            );
        }
        let lite = fast_noise_lite(kind, *scale);
        let theirs = &mut || {
            for (out, at) in out.iter_mut().zip(points) {
                *out = match grid.dimensions() {
                    2 => lite.get_noise_2d(at.x, at.y),
                    _ => lite.get_noise_3d(at.x, at.y, at.z),
                };
            }
        };
        race(&title, "FastNoise Lite", target, Limit::None, ours, theirs);
        let looping =
            Noise::new(&spec.with_evolve(0.3).with_loop_period(8.0), grid, 1)?.without_gradient();
        let frame = &mut || {
            looping
                .at_time(1.3)
                .unwrap()
                .sample_into(cpu, samples, other)
                .unwrap()
        };
        race(
            &format!("Looping: {title}"),
            "a still one",
            0.4,
            Limit::None,
            frame,
            ours,
        );
    }
    let still = curl(*scale, 0.0, grid)?;
    let layers = FlowSpec::default()
        .with_curl(Curl::new(*scale, 1.0).with_evolve(0.3))
        .with_loop_period(8.0);
    let looping = Flow::new(&layers, &[], grid, 1, cpu)?;
    let frame = &mut || looping.sample_into(cpu, samples, 1.3, other).unwrap();
    let theirs = &mut || still.sample_into(cpu, samples, 0.0, field).unwrap();
    race(
        &format!("Looping: Curl, {name}"),
        "a still one",
        0.4,
        Limit::None,
        frame,
        theirs,
    );
    Ok(())
}

fn kinds_on_one_thread(square: &Grid, cube: &Grid, points: &[Vec3]) -> Result<()> {
    let ground: Vec<Vec2> = points.iter().map(|point| point.truncate()).collect();
    let [x, y, z]: [Vec<f32>; 3] =
        [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect());
    let cells = |grid: &Grid| {
        let size = grid.size();
        let cell =
            |index| glam::UVec3::new(index, index / size.x, index / (size.x * size.y)) % size;
        (0..size.element_product())
            .map(|index| cell(index).as_vec3())
            .collect()
    };
    let layouts = [
        Layout {
            name: "1024² grid",
            grid: square,
            scale: 128.0,
            samples: square.into(),
            points: cells(square),
            their_cells: &their_cells_on_a_square,
        },
        Layout {
            name: "128³ grid",
            grid: cube,
            scale: 64.0,
            samples: cube.into(),
            points: cells(cube),
            their_cells: &their_cells_in_a_cube,
        },
        Layout {
            name: "2D points",
            grid: square,
            scale: 64.0,
            samples: Samples::offsets_2d([0.0; 2], &ground),
            points: points.to_vec(),
            their_cells: &|out| their_cells_2d(&x, &y, out),
        },
        Layout {
            name: "3D points",
            grid: cube,
            scale: 64.0,
            samples: offsets(points),
            points: points.to_vec(),
            their_cells: &|out| their_cells_3d(&x, &y, &z, out),
        },
    ];
    layouts.iter().try_for_each(race_kinds)
}

fn noise(scale: f64, grid: &Grid) -> Result<Noise> {
    let mut spec = NoiseSpec::default();
    spec.scale = scale;
    spec.octaves = 3;
    Noise::new(&spec, grid, 1)
}

fn curl(scale: f64, evolve: f64, grid: &Grid) -> Result<Flow> {
    let mut spec = FlowSpec::default();
    spec.curl.push(Curl::new(scale, 1.0));
    spec.curl[0].evolve = evolve;
    Flow::new(&spec, &[], grid, 1, &Backend::cpu())
}

fn offsets(points: &[Vec3]) -> Samples<'_> {
    Samples::offsets_3d(DVec3::ZERO, points)
}

fn main() -> Result<()> {
    if cfg!(all(target_arch = "x86_64", not(target_feature = "avx2"))) {
        eprintln!(
            "Built like this, quick-noise is several times slower than its \
             best. Run scripts/compare_peers."
        );
        return Ok(());
    }
    if !std::env::args().any(|argument| argument == ONE_RUN) {
        print_table().expect("this program starts again");
        return Ok(());
    }
    let square = Grid::new([SIDE as u32; 2], [0.0; 2], [SIDE as f64; 2])?;
    let cube = Grid::volume([128; 3], [0.0; 3], [128.0; 3])?;
    let scatter = |index: usize| {
        (DVec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * index as f64).fract() * 1024.0
    };
    let points: Vec<_> = (0..POINTS).map(|index| scatter(index).as_vec3()).collect();
    let pool = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .expect("threads start")
    };
    pool(1).install(|| on_one_thread(&square, &cube, &points))?;
    pool(1).install(|| kinds_on_one_thread(&square, &cube, &points))?;

    let wind = curl(64.0, 0.1, &cube)?;
    let mut fields = [Field::default(), Field::default()];
    let [one, two] = [1, 2].map(|threads| Cpu::new().with_threads(threads).map(Backend::Cpu));
    let [first, second] = &mut fields;
    let one = one?;
    let two = two?;
    let ours = &mut || {
        wind.sample_into(&two, offsets(&points), 1.0, first)
            .unwrap()
    };
    let theirs = &mut || {
        wind.sample_into(&one, offsets(&points), 1.0, second)
            .unwrap()
    };
    race(
        "Two threads, evolving 3D curl",
        "one thread",
        1.8,
        Limit::None,
        ours,
        theirs,
    );
    Gpu::new().and_then(|gpu| on_the_adapter(&gpu, &cube, &points))
}

fn on_one_thread(square: &Grid, cube: &Grid, points: &[Vec3]) -> Result<()> {
    let cpu = &Backend::cpu();
    let field = &mut Field::default();
    let [out, along_x, along_y, big] = &mut [1, 1, 1, 2].map(|size| vec![0f32; size * POINTS]);
    let (ground, [x, y, z]): (Vec<Vec2>, [Vec<f32>; 3]) = (
        points.iter().map(|point| point.truncate()).collect(),
        [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect()),
    );

    let hills = noise(128.0, square)?;
    let values = noise(128.0, square)?.without_gradient();
    let ours = &mut || values.sample_into(cpu, square, field).unwrap();
    race(
        "Perlin, 1024² grid",
        "quick-noise's grid",
        3.0,
        Limit::Writes(POINTS),
        ours,
        &mut || their_square(out),
    );
    let against = "that, and central differences";
    let eddies = curl(128.0, 0.0, square)?;
    let theirs = &mut || {
        their_square(out);
        differences(out, along_x, along_y);
    };
    let ours = &mut || hills.sample_into(cpu, square, field).unwrap();
    race(
        "The same with its gradient",
        against,
        2.0,
        Limit::Writes(3 * POINTS),
        ours,
        theirs,
    );
    let ours = &mut || eddies.sample_into(cpu, square, 0.0, field).unwrap();
    race(
        "The same as 2D curl",
        against,
        1.5,
        Limit::Writes(2 * POINTS),
        ours,
        theirs,
    );
    let flat = noise(64.0, square)?.without_gradient();
    let deep = noise(64.0, cube)?.without_gradient();
    let ours = &mut || deep.sample_into(cpu, cube, field).unwrap();
    race(
        "Perlin, 128³ grid",
        "quick-noise's grid",
        1.2,
        Limit::Writes(2 * POINTS),
        ours,
        &mut || their_cube(big),
    );

    // The counts are an octave's floating-point arithmetic. Its hashing is as much again, on the
    // same ports.
    let ours = &mut || {
        flat.sample_into(cpu, Samples::offsets_2d([0.0; 2], &ground), field)
            .unwrap()
    };
    race(
        "Perlin, 2D points",
        "quick-noise's batch",
        1.1,
        Limit::Arithmetic(3 * 27),
        ours,
        &mut || their_points_2d(&x, &y, out),
    );
    let ours = &mut || deep.sample_into(cpu, offsets(points), field).unwrap();
    race(
        "Perlin, 3D points",
        "quick-noise's batch",
        1.1,
        Limit::Arithmetic(3 * 57),
        ours,
        &mut || their_points_3d(&x, &y, &z, out),
    );
    let wind = curl(64.0, 0.0, cube)?;
    let theirs = &mut || (0..9).for_each(|_| their_points_3d(&x, &y, &z, out));
    let ours = &mut || wind.sample_into(cpu, offsets(points), 0.0, field).unwrap();
    race(
        "3D curl, points",
        "9 of quick-noise's batches",
        4.0,
        Limit::Arithmetic(3 * 246),
        ours,
        theirs,
    );
    Ok(())
}

fn on_the_adapter(gpu: &Gpu, cube: &Grid, points: &[Vec3]) -> Result<()> {
    let device = gpu.device();
    let wind = GpuFlow::new(gpu, &curl(64.0, 0.0, cube)?)?;
    let field = GpuField::new(gpu, offsets(points), 3)?;
    let run = |record: &dyn Fn(&mut wgpu::CommandEncoder)| {
        let mut encoder = device.create_command_encoder(&Default::default());
        record(&mut encoder);
        gpu.queue().submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("central_differences.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let padded: Vec<Vec4> = points.iter().map(|point| point.extend(0.0)).collect();
    let contents = bytemuck::cast_slice(&padded);
    let usage = wgpu::BufferUsages::STORAGE;
    let given = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    });
    let entries = [(0, &given), (1, field.buffers().next().unwrap().1)];
    let entries = &entries.map(|(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let theirs = |encoder: &mut wgpu::CommandEncoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(POINTS as u32 / 64, 1, 1);
    };
    let name = format!("WGSL 3D curl, on the {gpu}");
    let ours = &mut || run(&|encoder| wind.encode(encoder, &field, 0.0).unwrap());
    race(
        &name,
        "central differences",
        3.0,
        Limit::None,
        ours,
        &mut || run(&theirs),
    );
    Ok(())
}
