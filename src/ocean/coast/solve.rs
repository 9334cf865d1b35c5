//! From a coast's bed and its waves to their complex amplitudes at every node.

use glam::DVec2;
use num_complex::{Complex32, Complex64};

use super::bed::Bed;
use super::equation::{Equation, damping};
use super::factor::Pattern;
use super::incident::Incident;
use super::lattice::Lattice;
use super::shore::Shore;
use super::solved::{Packed, SolvedCoast};
use crate::Result;
use crate::math::Plane;
use crate::math::hash::{Key, Stream};
use crate::parallel::map_chunks;
use crate::progress::Progress;

/// Waves of one frequency, which share a factorisation.
#[derive(Clone, Debug)]
pub(super) struct Group {
    /// In rad/s.
    pub omega: f64,
    /// Unit vectors.
    pub directions: Vec<DVec2>,
}

/// All that a solution depends on. Heights, phases, the seed and the grid's size are no part of it.
pub(super) struct Problem<'a> {
    pub lattice: &'a Lattice,
    pub bed: &'a Bed,
    pub shore: &'a Shore,
    pub groups: &'a [Group],
}

impl Problem<'_> {
    /// Numbers are rounded first, since two platforms' sines differ in their last bits.
    pub(super) fn fingerprint(&self) -> u64 {
        let of_lattice = self.lattice.size.map(|size| size as f64).into_iter();
        let of_groups = self.groups.iter().flat_map(|group| {
            // Adding 2 rounds a part near zero as coarsely as any other.
            let parts = group.directions.iter().flat_map(|it| (it + 2.0).to_array());
            parts.chain([group.omega])
        });
        let of_cells = self.bed.cells().texels.iter().flat_map(|cell| {
            [
                cell.depth.into(),
                f64::from(cell.ground as u8) + self.bed.admittance(cell.ground) / 2.0,
            ]
        });
        let numbers = of_lattice
            .chain(self.lattice.cell.to_array())
            .chain([self.bed.open_depth])
            .chain(of_groups)
            .chain(of_cells);
        let mix = |key: Key, number: f64| key.with((number as f32).to_bits().into());
        numbers.fold(Key::new(0, Stream::Coast), mix).bits()
    }

    pub(super) fn solve(&self, progress: Progress) -> Result<SolvedCoast> {
        /// Frequencies are solved side by side, as many as fit in this many bytes.
        const MEMORY: usize = 700 << 20;
        let mut waves = Vec::new();
        if !self.groups.is_empty() {
            progress(0.0)?;
            let pattern = Pattern::new(self.lattice, self.bed)?;
            let damping = damping(self.bed);
            let abreast = (MEMORY / pattern.memory()).clamp(1, rayon::current_num_threads());
            let mut groups: Vec<_> = self.groups.iter().collect();
            let rounds = groups.len().div_ceil(abreast);
            for (round, groups) in groups.chunks_mut(abreast).enumerate() {
                for solved in map_chunks(groups, 1, &|_, group| {
                    self.solve_group(&pattern, &damping, group[0])
                }) {
                    waves.extend(solved?);
                }
                progress((round + 1) as f64 / rounds as f64)?;
            }
        }
        Ok(SolvedCoast::new(
            self.fingerprint(),
            self.lattice.len(),
            &waves,
        ))
    }

    fn solve_group(
        &self,
        pattern: &Pattern,
        damping: &Plane<f64>,
        group: &Group,
    ) -> Result<Vec<Packed>> {
        /// Directions that go through the factors together.
        const ABREAST: usize = 8;
        let equation = Equation::new(self.lattice, self.bed, damping, group.omega);
        let solve = pattern.factor(&equation)?;
        let [width, height] = self.lattice.size.map(|size| size as isize);
        let nodes = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
        let unknowns: Vec<_> = nodes
            .map(|node| {
                Some((
                    pattern.number(node)?,
                    equation.amplification(node[0], node[1]),
                ))
            })
            .collect();

        let mut waves = Vec::new();
        for directions in group.directions.chunks(ABREAST) {
            let mut sides = vec![Complex64::ZERO; directions.len() * pattern.len()];
            for (side, &direction) in sides.chunks_mut(pattern.len()).zip(directions) {
                for (node, source) in Incident::new(&equation, direction).sources() {
                    if let Some(number) = pattern.number(node) {
                        side[number] = source;
                    }
                }
            }
            solve(&mut sides)?;
            for solution in sides.chunks(pattern.len()) {
                let amplitude = |&unknown: &Option<(usize, f64)>| {
                    let value = unknown
                        .map(|(number, factor)| solution[number] * factor)
                        .unwrap_or_default();
                    Complex32::new(value.re as f32, value.im as f32)
                };
                let mut amplitudes: Vec<_> = unknowns.iter().map(amplitude).collect();
                self.shore.run_up(&mut amplitudes);
                waves.push(Packed::new(&amplitudes));
            }
        }
        Ok(waves)
    }
}
