//! Noise.

use eddyline::Noise;

use crate::pointers::{Batch, answer, free, make, shared};
use crate::status::{guard, set_notes};
use crate::{EddylineRecipe, EddylineStatus, cpu};

/// A recipe's `[noise]`.
pub struct EddylineNoise(Noise);

impl EddylineNoise {
    fn dimensions(&self) -> usize {
        self.0.channels() - 1
    }
}

/// Makes the recipe's noise. It costs little, so for a change make another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_noise_new(
    recipe: *const EddylineRecipe,
    made: *mut *mut EddylineNoise,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            let noise = shared("recipe", recipe)?.recipe.build_noise()?;
            set_notes(&[]);
            Ok(EddylineNoise(noise))
        })
    }
}

/// How many numbers a point has: 2, or 3 if the grid is a volume.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_noise_dimensions(
    noise: *const EddylineNoise,
    dimensions: *mut usize,
) -> EddylineStatus {
    unsafe {
        answer("dimensions", dimensions, || {
            Ok(shared("noise", noise)?.dimensions())
        })
    }
}

/// For each point: the value, and then its gradient per metre. That is one float more than a point has numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_noise_sample(
    noise: *const EddylineNoise,
    time: f64,
    points: *const f64,
    points_len: usize,
    out: *mut f32,
    out_len: usize,
) -> EddylineStatus {
    guard(|| unsafe {
        let noise = shared("noise", noise)?;
        let batch = Batch::new(
            (points, points_len),
            noise.dimensions(),
            (out, out_len),
            noise.0.channels(),
        )?;
        Ok(noise
            .0
            .at_time(time)?
            .sample_to_slice(&cpu(), batch.samples(), batch.out)?)
    })
}

/// Frees a noise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_noise_free(noise: *mut EddylineNoise) {
    unsafe { free(noise) }
}
