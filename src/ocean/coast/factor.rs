//! Solves the equation's matrix directly, with faer. It is indefinite, so multigrid would stall.
//!
//! The matrix a + ib is symmetric, and so is its real form, in blocks of [[a, −b], [−b, −a]]. That has
//! an LDLᵀ factorisation, at half the memory of an LU.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{
    SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, MatMut, Par, Side};
use num_complex::Complex64;

use super::bed::{Bed, Ground};
use super::equation::{Equation, LAYERS, has_cell, neighbours};
use super::lattice::Lattice;
use crate::math::Plane;
use crate::{Error, Result, check};

/// The matrix's unknowns and their order, which all frequencies share.
pub(super) struct Pattern {
    /// The nodes that touch water, in the order that they are eliminated.
    nodes: Vec<[isize; 2]>,
    /// Each node's place in that order, over the lattice and its layers.
    numbers: Plane<Option<u32>>,
    /// The upper triangle.
    matrix: SymbolicSparseColMat<u32>,
    factor: SymbolicCholesky<u32>,
}

impl Pattern {
    pub(super) fn new(lattice: &Lattice, bed: &Bed) -> Result<Self> {
        let layers = LAYERS as isize;
        let mut nodes = Vec::new();
        dissect(
            lattice.size.map(|size| -layers..size as isize + layers),
            &mut nodes,
        );
        let is_water = |cell: [isize; 2]| {
            has_cell(lattice, cell) && bed.cell(cell[0], cell[1]).ground == Ground::Water
        };
        nodes.retain(|&[x, y]| {
            [[x - 1, y - 1], [x, y - 1], [x - 1, y], [x, y]]
                .into_iter()
                .any(is_water)
        });
        let [width, height] = lattice.size.map(|size| size + 2 * LAYERS);
        let mut numbers = Plane::from_fn(width, height, false, |_, _| None);
        for (number, &[x, y]) in (0..).zip(&nodes) {
            numbers[((x + layers) as usize, (y + layers) as usize)] = Some(number);
        }

        let mut starts = vec![0];
        let mut rows = Vec::new();
        for (number, &node) in (0..).zip(&nodes) {
            let earlier = earlier_neighbours(&numbers, node);
            for part in 0..2 {
                rows.extend(
                    earlier
                        .iter()
                        .flat_map(|&(other, _)| [2 * other, 2 * other + 1]),
                );
                rows.extend(2 * number..=2 * number + part);
                starts.push(rows.len() as u32);
            }
        }
        let size = 2 * nodes.len();
        let matrix = SymbolicSparseColMat::new_checked(size, size, starts, None, rows);
        let factor = factorize_symbolic_cholesky(
            matrix.as_ref(),
            Side::Upper,
            SymmetricOrdering::Identity,
            Default::default(),
        );
        Ok(Self {
            nodes,
            numbers,
            matrix,
            factor: factor.map_err(failure)?,
        })
    }

    /// The bytes that one factorisation takes.
    pub(super) fn memory(&self) -> usize {
        size_of::<f64>() * (self.factor.len_val() + 3 * self.matrix.compute_nnz())
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// A node's place among the unknowns, if it touches water.
    pub(super) fn number(&self, node: [isize; 2]) -> Option<usize> {
        number_in(&self.numbers, node).map(|number| number as usize)
    }

    /// In the order of `matrix`.
    fn values(&self, equation: &Equation) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.matrix.compute_nnz());
        for &node in &self.nodes {
            let stencil = equation.stencil(node);
            let earlier = earlier_neighbours(&self.numbers, node);
            let couplings = || earlier.iter().map(|&(_, place)| stencil[place]);
            let own = stencil[4];
            values.extend(couplings().flat_map(|it| [it.re, -it.im]).chain([own.re]));
            values.extend(couplings().chain([own]).flat_map(|it| [-it.im, -it.re]));
        }
        values
    }

    /// Factors the matrix, and gives a function that turns a right-hand side into its solution. Several
    /// may lie end to end.
    pub(super) fn factor(
        &self,
        equation: &Equation,
    ) -> Result<impl Fn(&mut [Complex64]) -> Result<()>> {
        check::memory(self.memory(), 1, "bytes of a coast's matrix")?;
        let values = self.values(equation);
        let mut triangle = vec![0.0; self.factor.len_val()];
        let room = self
            .factor
            .factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        self.factor
            .factorize_numeric_ldlt(
                &mut triangle,
                SparseColMatRef::new(self.matrix.as_ref(), &values),
                Side::Upper,
                Default::default(),
                Par::Seq,
                MemStack::new(&mut MemBuffer::try_new(room).map_err(failure)?),
                Default::default(),
            )
            .map_err(failure)?;
        Ok(move |sides: &mut [Complex64]| {
            let count = sides.len() / self.len();
            sides.iter_mut().for_each(|value| *value = value.conj());
            let room = self.factor.solve_in_place_scratch::<f64>(count, Par::Seq);
            let columns = bytemuck::cast_slice_mut::<_, f64>(sides);
            faer::sparse::linalg::cholesky::LdltRef::new(&self.factor, &triangle)
                .solve_in_place_with_conj(
                    Conj::No,
                    MatMut::from_column_major_slice_mut(columns, 2 * self.len(), count),
                    Par::Seq,
                    MemStack::new(&mut MemBuffer::try_new(room).map_err(failure)?),
                );
            let is_finite = sides.iter().all(|value| value.is_finite());
            is_finite
                .then_some(())
                .ok_or_else(|| failure("its matrix is singular"))
        })
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::Resources(format!("cannot solve the coast: {cause}"))
}

fn number_in(numbers: &Plane<Option<u32>>, [x, y]: [isize; 2]) -> Option<u32> {
    numbers[numbers.neighbour((LAYERS, LAYERS), (x, y))?]
}

/// Those that are eliminated before `node`, in order: each one's number, and its place in a stencil.
fn earlier_neighbours(numbers: &Plane<Option<u32>>, node: [isize; 2]) -> Vec<(u32, usize)> {
    let own = number_in(numbers, node);
    let numbered = neighbours(node)
        .zip(0..)
        .filter_map(|(other, place)| Some((number_in(numbers, other)?, place)));
    let mut earlier: Vec<_> = numbered.filter(|&(number, _)| Some(number) < own).collect();
    earlier.sort_unstable();
    earlier
}

/// Nested dissection (George, 1973): both halves of a box, and then the line between them.
fn dissect(ranges: [Range<isize>; 2], order: &mut Vec<[isize; 2]>) {
    const LEAF: usize = 3;
    let axis = usize::from(ranges[1].len() > ranges[0].len());
    let Range { start, end } = ranges[axis];
    let mut last = ranges.clone();
    if ranges[axis].len() > LEAF {
        let middle = start.midpoint(end);
        for half in [start..middle, middle + 1..end] {
            last[axis] = half;
            dissect(last.clone(), order);
        }
        last[axis] = middle..middle + 1;
    }
    let [xs, ys] = last;
    order.extend(ys.flat_map(|y| xs.clone().map(move |x| [x, y])));
}
