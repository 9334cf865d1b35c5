//! eddyline beside its peers: the same work, by turns, in five separate runs. Run it with
//! `scripts/compare_peers [TEXT]`.
//!
//! That builds this file, and so quick-noise's generic code, for the native processor, which its 3D
//! batches need to be at their best. eddyline is the ordinary release build. Both sides fill memory
//! that they already have, and both take `f32` points: quick-noise as one array an axis, which
//! suits it best, and eddyline as vectors.

mod adapter;
mod kinds;
mod perlin;
mod theirs;
mod timing;

use eddyline::glam::{DVec3, Vec3};
use eddyline::*;
use timing::{Limit, ONE_RUN, print_table, race};

const POINTS: usize = 1 << 20;
const SIDE: usize = 1024;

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
    pool(1).install(|| perlin::on_one_thread(&square, &cube, &points))?;
    pool(1).install(|| kinds::on_one_thread(&square, &cube, &points))?;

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
    Gpu::new().and_then(|gpu| adapter::curl_3d(&gpu, &cube, &points))
}
