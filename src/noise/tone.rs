//! The curves that a noise's sum goes through: a shoulder, and then its levels.

use super::Levels;
use crate::{Result, check};

/// Past this, the shoulder bends a sum over, so that it reaches 1 where it would have been `2 - KNEE`.
pub(super) const KNEE: f64 = 0.8;

/// Checked [`Levels`].
#[derive(Clone, Copy, Debug)]
pub(super) struct ToneCurve {
    /// `rate * value + shift` is the share of the input.
    pub rate: f64,
    pub shift: f64,
    /// Schlick's `1 / a - 2`, for each of the two (Graphics Gems IV, 1994). 0 is a straight line.
    pub bias: f64,
    pub gain: f64,
    pub range: [f64; 2],
}

impl ToneCurve {
    pub(super) fn new(levels: &Levels) -> Result<Self> {
        for (key, [low, high]) in [("input", levels.input), ("range", levels.range)] {
            check::coordinates(key, &[low, high])?;
            let problem = "must rise; to swap dark and light, write invert = true";
            check::that(high - low >= 1e-6, key, problem)?;
        }
        check::within("bias", levels.bias, 0.001..=0.999)?;
        check::within("gain", levels.gain, 0.001..=0.999)?;
        let [mut dark, mut light] = levels.input;
        if levels.invert {
            std::mem::swap(&mut dark, &mut light);
        }
        Ok(Self {
            rate: (light - dark).recip(),
            shift: dark / (dark - light),
            bias: levels.bias.recip() - 2.0,
            gain: (1.0 - levels.gain).recip() - 2.0,
            range: levels.range,
        })
    }
}
