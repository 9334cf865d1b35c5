//! A blur whose cost does not grow with its radius.

use rayon::prelude::*;

use super::Plane;
use super::plane::resolve;

impl Plane<f32> {
    /// Two box blurs of `radius` texels each, which make a tent.
    pub(crate) fn blurred(&self, radius: usize) -> Self {
        let mut blurred = self.like_rows(|y, out| {
            let mut padded = Vec::with_capacity(self.width + 2 * radius + 1);
            out.copy_from_slice(self.row(y));
            for _ in 0..2 {
                box_across(out, radius, self.wraps, &mut padded);
            }
        });
        let mut halfway = self.zeros();
        blurred.box_down(radius, &mut halfway);
        halfway.box_down(radius, &mut blurred);
        blurred
    }

    fn box_down(&self, radius: usize, out: &mut Self) {
        let reach = radius as isize;
        let share = 1.0 / (2 * radius + 1) as f64;
        // Each band sums its first window afresh. Their height is fixed, so the threads change
        // nothing.
        let band = (16 * radius).max(128);
        out.texels
            .par_chunks_mut(band * self.width)
            .enumerate()
            .for_each(|(index, out)| {
                let mut sums = vec![0.0; self.width];
                for step in -reach..=reach {
                    sums.iter_mut()
                        .zip(self.row_beside(index * band, step))
                        .for_each(|(sum, &it)| *sum += f64::from(it));
                }
                for (y, out) in (index * band..).zip(out.chunks_mut(self.width)) {
                    let changes = self
                        .row_beside(y, reach + 1)
                        .iter()
                        .zip(self.row_beside(y, -reach));
                    for ((out, sum), (&entering, &leaving)) in
                        out.iter_mut().zip(&mut sums).zip(changes)
                    {
                        *out = (*sum * share) as f32;
                        *sum += f64::from(entering) - f64::from(leaving);
                    }
                }
            });
    }
}

/// `padded` is room to work in.
fn box_across(row: &mut [f32], radius: usize, wraps: bool, padded: &mut Vec<f64>) {
    let reach = radius as isize;
    let len = row.len() as isize;
    let window = 2 * radius + 1;
    let beyond = |x: isize| f64::from(row[resolve(x, row.len(), wraps)]);
    padded.clear();
    padded.extend((-reach..0).map(beyond));
    padded.extend(row.iter().map(|&value| f64::from(value)));
    padded.extend((len..=len + reach).map(beyond));

    let share = 1.0 / window as f64;
    let mut sum: f64 = padded[..window].iter().sum();
    for (out, (entering, leaving)) in row.iter_mut().zip(padded[window..].iter().zip(&*padded)) {
        *out = (sum * share) as f32;
        sum += entering - leaving;
    }
}
