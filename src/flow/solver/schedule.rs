//! The order of the solver's steps, which the CPU and the GPU both follow.

/// Jacobi weights: the inverse roots of Chebyshev's quadratic on [0.5, 2], the part of the spectrum
/// that the next level cannot see.
pub(super) const DAMPING: [f32; 2] = [0.5617, 1.3895];
/// Constant aggregates make a smooth correction look stiffer than it is, so it is scaled up.
pub(super) const OVERCORRECTION: f32 = 1.4;

/// A step on one level. Each level has a residual r, a solution x, a search direction d with its
/// response q = A d, and two scratch vectors z and t. D is the matrix's diagonal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// z = ω₀ r / D, then t = z + ω₁ (r − A z) / D.
    Presmooth,
    /// The next level's r is the sum of r − A t over each aggregate.
    Restrict,
    /// On the coarsest level: x = A⁻¹ r.
    Invert,
    /// t gains the next level's x.
    Prolong,
    /// z = t + ω₁ (r − A t) / D, then t = z + ω₀ (r − A z) / D.
    Postsmooth,
    /// d is t, made conjugate to the last d unless this is the first. Then x and r move along it.
    Advance { first: bool },
}

/// One iteration on `level`, where level `coarsest` is inverted. Each coarse level does two of its
/// own.
pub(super) fn iteration(
    level: usize,
    coarsest: usize,
    first: bool,
    steps: &mut Vec<(usize, Step)>,
) {
    steps.extend([(level, Step::Presmooth), (level, Step::Restrict)]);
    if level + 1 == coarsest {
        steps.push((coarsest, Step::Invert));
    } else {
        iteration(level + 1, coarsest, true, steps);
        iteration(level + 1, coarsest, false, steps);
    }
    steps.extend([
        (level, Step::Prolong),
        (level, Step::Postsmooth),
        (level, Step::Advance { first }),
    ]);
}
