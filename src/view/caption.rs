//! Text over the picture.

use eddyline::Result;
use font8x8::legacy::BASIC_LEGACY;
use glam::Vec4;

use super::drawing::painter::{Drawing, Layer, Painter};

impl Painter {
    /// White `text` in the top left corner, on `backing`, wrapped to a picture of this `width`.
    pub(super) fn caption(&self, text: &str, backing: [f32; 4], width: u32) -> Result<Drawing> {
        let zoom = 1 + width / 1500;
        let most = ((width / zoom).saturating_sub(8) as usize / 8).max(1);
        let lines: Vec<Vec<char>> = text.lines().map(|line| line.chars().collect()).collect();
        let lines: Vec<_> = lines
            .iter()
            .flat_map(|line| line.chunks(most))
            .take(20)
            .collect();
        let columns = lines.iter().map(|line| line.len()).max().unwrap_or(1);
        let glyph = |character: char| {
            let rows = BASIC_LEGACY
                .get(character as usize)
                .unwrap_or(&BASIC_LEGACY[usize::from(b'?')]);
            Vec4::from(
                [0, 2, 4, 6].map(|row| f32::from(u16::from_le_bytes([rows[row], rows[row + 1]]))),
            )
        };
        let glyphs: Vec<_> = lines
            .iter()
            .flat_map(|line| (0..columns).map(|at| glyph(line.get(at).copied().unwrap_or(' '))))
            .collect();
        self.drawing(
            ["cover", "text"],
            Layer {
                size: [columns as u32, lines.len() as u32, 1],
                channels: zoom,
                numbers: backing,
            },
            &glyphs,
            &[],
        )
    }
}
