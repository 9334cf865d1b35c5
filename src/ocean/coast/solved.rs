//! A solved coast, and its file. `docs/formats.md` has the layout.

use std::sync::Arc;

use num_complex::Complex32;

use crate::math::hash::{Key, Stream};
use crate::{Error, Result};

/// A block holds these many nodes of one wave, then of the next: what a frame reads together.
pub(crate) const BLOCK: usize = 32;
const MAGIC: &[u8; 8] = b"EDDYCOAS";
const VERSION: u32 = 1;

/// The waves of a coast, solved. Save it, and give it to [`Coast::solved`](super::Coast::solved), so that
/// a game or a server starts at once. Clones share their memory.
///
/// It holds for any height of the waves, any seed, and any grid size. It knows when anything else that it
/// depends on has changed.
#[derive(Clone, PartialEq)]
pub struct SolvedCoast {
    pub(super) fingerprint: u64,
    /// What each wave's parts are multiplied by.
    pub(crate) scales: Arc<[f32]>,
    /// Each holds a complex amplitude, as two signed 16-bit parts with the real one low.
    pub(crate) words: Arc<[u32]>,
}

/// One wave's amplitudes, node by node.
pub(super) struct Packed {
    scale: f32,
    words: Vec<u32>,
}

impl Packed {
    pub(super) fn new(amplitudes: &[Complex32]) -> Self {
        let parts = amplitudes.iter().flat_map(|it| [it.re.abs(), it.im.abs()]);
        let scale = parts.fold(1.0, f32::max) / f32::from(i16::MAX);
        let bits = |part: f32| u32::from((part / scale).round() as i16 as u16);
        Self {
            scale,
            words: amplitudes
                .iter()
                .map(|it| bits(it.re) | bits(it.im) << 16)
                .collect(),
        }
    }
}

impl SolvedCoast {
    pub(super) fn new(fingerprint: u64, nodes: usize, waves: &[Packed]) -> Self {
        let word = |index: usize| {
            let row = index / BLOCK;
            let node = row / waves.len() * BLOCK + index % BLOCK;
            waves[row % waves.len()]
                .words
                .get(node)
                .copied()
                .unwrap_or(0)
        };
        Self {
            fingerprint,
            scales: waves.iter().map(|wave| wave.scale).collect(),
            words: (0..nodes.next_multiple_of(BLOCK) * waves.len())
                .map(word)
                .collect(),
        }
    }

    /// Whether it is the solution for a problem of this fingerprint and size.
    pub(super) fn fits(&self, fingerprint: u64, nodes: usize, waves: usize) -> bool {
        self.fingerprint == fingerprint
            && self.scales.len() == waves
            && self.words.len() == nodes.next_multiple_of(BLOCK) * waves
    }

    /// A wave's amplitude at a node, as a share of the open sea's.
    #[inline(always)]
    pub(crate) fn at(&self, wave: usize, node: usize) -> Complex32 {
        let word = self.words[(node / BLOCK * self.scales.len() + wave) * BLOCK + node % BLOCK];
        Complex32::new((word as i16).into(), ((word >> 16) as i16).into()) * self.scales[wave]
    }

    /// The contents of a `.coast` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let counts = [VERSION, self.scales.len() as u32, self.words.len() as u32];
        let fingerprint = [self.fingerprint as u32, (self.fingerprint >> 32) as u32];
        let scales = self.scales.iter().map(|scale| scale.to_bits());
        let words = counts
            .into_iter()
            .chain(fingerprint)
            .chain(scales)
            .chain(self.words.iter().copied());
        let words = words.clone().chain([checksum(words)]);
        MAGIC
            .iter()
            .copied()
            .chain(words.flat_map(u32::to_le_bytes))
            .collect()
    }

    /// Reads the contents of a `.coast` file.
    ///
    /// # Errors
    /// If it is another kind of file, is damaged, or is of a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes)
            .map_err(|problem| Error::input("bytes", format_args!("this file {problem}")))
    }

    /// A problem starts with a verb.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || "is cut short or damaged; delete it, and solve the coast again".to_owned();
        let rest = bytes.strip_prefix(MAGIC).ok_or("is not a .coast file")?;
        let (words, odd) = rest.as_chunks();
        let words: Vec<_> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let [version, waves, count, low, high, ref body @ .., sum] = words[..] else {
            return Err(damaged());
        };
        if version > VERSION {
            return Err(format!(
                "is of version {version}, and this eddyline reads up to {VERSION}"
            ));
        }
        let is_whole = odd.is_empty()
            && body.len() as u64 == u64::from(waves) + u64::from(count)
            && checksum(words[..words.len() - 1].iter().copied()) == sum;
        let (scales, body) = body
            .split_at_checked(waves as usize)
            .filter(|_| is_whole)
            .ok_or_else(damaged)?;
        let scales: Arc<[f32]> = scales.iter().map(|&bits| f32::from_bits(bits)).collect();
        if !scales.iter().all(|scale| (0.0..=1e3).contains(scale)) {
            return Err(damaged());
        }
        Ok(Self {
            fingerprint: u64::from(high) << 32 | u64::from(low),
            scales,
            words: body.into(),
        })
    }
}

fn checksum(words: impl Iterator<Item = u32>) -> u32 {
    words
        .fold(Key::new(0, Stream::Coast), |key, word| {
            key.with(word.into())
        })
        .word()
}

impl std::fmt::Debug for SolvedCoast {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("SolvedCoast")
            .field("waves", &self.scales.len())
            .finish_non_exhaustive()
    }
}
