//! The peers' side of each row.

use eddyline::NoiseKind;
use fastnoise_lite::{
    CellularDistanceFunction, CellularReturnType, FastNoiseLite, FractalType, NoiseType,
};
use quick_noise::simd::{SimdSliceIterExt, dispatch_simd};
use quick_noise::{BatchNoise, Cellular, Fbm, Perlin};

use crate::SIDE;

#[dispatch_simd(A)]
pub fn their_square(out: &mut [f32]) {
    quick_noise::Grid::<2, A>::new(SIDE, SIDE)
        .builder::<Fbm, Perlin>()
        .octaves(3)
        .frequency(1.0 / 128.0)
        .fill(out);
}

#[dispatch_simd(A)]
pub fn their_cube(out: &mut [f32]) {
    quick_noise::Grid::<3, A>::new(128, 128, 128)
        .builder::<Fbm, Perlin>()
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

/// The gradient, one array an axis.
#[dispatch_simd(A)]
pub fn differences(values: &[f32], along_x: &mut [f32], along_y: &mut [f32]) {
    for (out, step) in [(along_x, 1), (along_y, SIDE)] {
        for ((out, ahead), behind) in out[step..].iter_mut().zip(&values[2 * step..]).zip(values) {
            *out = 0.5 * (ahead - behind);
        }
    }
}

#[dispatch_simd(A)]
pub fn their_points_2d(x: &[f32], y: &[f32], out: &mut [f32]) {
    BatchNoise::<2, Fbm, Perlin>::builder(x.simd_iter::<A>(), y.simd_iter::<A>())
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

#[dispatch_simd(A)]
pub fn their_points_3d(x: &[f32], y: &[f32], z: &[f32], out: &mut [f32]) {
    let builder = BatchNoise::<3, Fbm, Perlin>::builder(
        x.simd_iter::<A>(),
        y.simd_iter::<A>(),
        z.simd_iter::<A>(),
    );
    builder.octaves(3).frequency(1.0 / 64.0).fill(out);
}

#[dispatch_simd(A)]
pub fn their_cells_on_a_square(out: &mut [f32]) {
    quick_noise::Grid::<2, A>::new(SIDE, SIDE)
        .builder::<Fbm, Cellular>()
        .octaves(3)
        .frequency(1.0 / 128.0)
        .fill(out);
}

/// It has no grid for these, so its grid feeds its batch.
#[dispatch_simd(A)]
pub fn their_cells_in_a_cube(out: &mut [f32]) {
    let grid = quick_noise::Grid::<3, A>::new(128, 128, 128);
    BatchNoise::<3, Fbm, Cellular>::builder(grid.x_iter(), grid.y_iter(), grid.z_iter())
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

#[dispatch_simd(A)]
pub fn their_cells_2d(x: &[f32], y: &[f32], out: &mut [f32]) {
    BatchNoise::<2, Fbm, Cellular>::builder(x.simd_iter::<A>(), y.simd_iter::<A>())
        .octaves(3)
        .frequency(1.0 / 64.0)
        .fill(out);
}

#[dispatch_simd(A)]
pub fn their_cells_3d(x: &[f32], y: &[f32], z: &[f32], out: &mut [f32]) {
    let builder = BatchNoise::<3, Fbm, Cellular>::builder(
        x.simd_iter::<A>(),
        y.simd_iter::<A>(),
        z.simd_iter::<A>(),
    );
    builder.octaves(3).frequency(1.0 / 64.0).fill(out);
}

/// Three octaves, with Euclid's distance for cells.
pub fn fast_noise_lite(kind: NoiseKind, scale: f64) -> FastNoiseLite {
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
