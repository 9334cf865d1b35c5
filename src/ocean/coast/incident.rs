//! How a wave of the open sea gets into the lattice.
//!
//! The lattice's border holds only what the coast scatters, and the nodes inside it the whole wave. The
//! step between them is the source (Taflove and Hagness's total and scattered fields). It needs the
//! incoming wave along the border.
//!
//! That wave enters by one edge, refracted by Snell's law. Along the two edges beside it, it is solved
//! as if their bed ran on outward (Panchang et al., 2000). So a beach or a wall may cross the border.

use glam::DVec2;
use num_complex::Complex64;

use super::bed::Ground;
use super::equation::{Equation, neighbours};
use super::lattice::MARGIN;
use crate::math::smoothstep;

/// The incoming wave. Nodes are counted `along` its way, from the edge of entry, and `across` it.
pub(super) struct Incident<'a> {
    equation: &'a Equation<'a>,
    /// The axis that `along` follows, and whether it runs against it.
    axis: usize,
    is_reversed: bool,
    /// The open sea's phase from one node to the next, along and across, in radians.
    steps: [f64; 2],
    /// φ along the first and the last edge, without its phase across.
    edges: [Vec<Complex64>; 2],
}

/// A row of elements across the way: what it couples a node to itself by, and to the next one along.
#[derive(Clone, Copy)]
struct Link {
    own: Complex64,
    next: Complex64,
}

impl Link {
    /// From one node to the next, for a wave that goes forward or dies away.
    fn ratio(self) -> Complex64 {
        let cosine = -self.own / self.next;
        let sine = Complex64::I * (1.0 - cosine * cosine).sqrt();
        let roots = [cosine + sine, cosine - sine];
        roots[usize::from(roots[0].norm_sqr() > 1.0 + 1e-9)]
    }

    /// The energy that a wave of amplitude 1 carries forward.
    fn flux(self) -> f64 {
        -(self.next * self.ratio()).im
    }
}

impl<'a> Incident<'a> {
    /// Its phase is zero at the grid's corner, in the open sea. `direction` is a unit vector.
    pub(super) fn new(equation: &'a Equation, direction: DVec2) -> Self {
        let axis = axis_of_entry(equation, direction);
        let steps = equation.open_wavenumber * direction * equation.lattice.cell;
        let mut incident = Self {
            equation,
            axis,
            is_reversed: direction[axis] < 0.0,
            steps: [steps[axis].abs(), steps[1 - axis]],
            edges: Default::default(),
        };
        incident.edges = [0, incident.size()[1] - 2].map(|across| incident.along_edge(across));
        incident
    }

    /// Nodes along and across.
    fn size(&self) -> [isize; 2] {
        [self.axis, 1 - self.axis].map(|axis| self.equation.lattice.size[axis] as isize)
    }

    /// The lattice's cell that lies between this node and the next on both counts.
    fn cell(&self, along: isize, across: isize) -> [isize; 2] {
        let mut cell = [across; 2];
        cell[self.axis] = if self.is_reversed {
            self.size()[0] - 2 - along
        } else {
            along
        };
        cell
    }

    fn link_in(&self, wavenumber: Complex64) -> Link {
        let element = self.equation.element(wavenumber);
        let [own, next] = [0, 1].map(|along| {
            let [same, beside] = [0, 1].map(|across| match self.axis {
                0 => element[along][across],
                _ => element[across][along],
            });
            2.0 * (same + beside * self.steps[1].cos())
        });
        Link { own, next }
    }

    /// `None` on land and in walls.
    fn link(&self, along: isize, across: isize) -> Option<Link> {
        let wavenumber = self.equation.wavenumber(self.cell(along, across));
        wavenumber.map(|wavenumber| self.link_in(wavenumber))
    }

    /// The wave that has just come from the open sea into the water of `link`, at a node. It has the open
    /// sea's phase `ahead` nodes on.
    fn entering(&self, link: Link, along: isize, ahead: f64) -> Complex64 {
        let open = self.link_in(self.equation.open_wavenumber.into()).flux();
        let amplitude = (open / link.flux().max(open / 2.0)).sqrt();
        let corner = if self.is_reversed {
            self.size()[0] - 1 - MARGIN as isize
        } else {
            MARGIN as isize
        };
        let phase = self.steps[0] * ((along - corner) as f64 + ahead) - link.ratio().arg() * ahead;
        Complex64::from_polar(amplitude, phase)
    }

    /// At the edge of entry. The two seas agree in the middle of the margin, where they mix.
    fn entering_by_edge(&self, link: Link) -> Complex64 {
        self.entering(link, 0, MARGIN as f64 / 2.0)
    }

    /// Solves the first stretch of water along a row of cells, by Thomas's method.
    fn along_edge(&self, across: isize) -> Vec<Complex64> {
        /// Behind land, the wave comes in over this many nodes.
        const ONSET: f32 = 12.0;
        let [nodes, _] = self.size();
        let mut wave = vec![Complex64::ZERO; nodes as usize];
        let Some(first) = (0..nodes - 1).find(|&along| self.link(along, across).is_some()) else {
            return wave;
        };
        let links: Vec<_> = (first..nodes - 1)
            .map_while(|along| self.link(along, across))
            .collect();
        let entry = links[0];
        let incoming = if first == 0 {
            self.entering_by_edge(entry)
        } else {
            self.entering(entry, first, 0.0)
        };
        let mut diagonal = entry.own + entry.next * entry.ratio();
        let mut source = entry.next * incoming * (entry.ratio() - entry.ratio().inv());
        let mut rows = Vec::new();
        for link in &links {
            diagonal += link.own;
            rows.push((source / diagonal, link.next / diagonal));
            source *= -link.next / diagonal;
            diagonal = link.own - link.next * link.next / diagonal;
        }

        let last = first + links.len() as isize;
        let [x, y] = self.cell(last, across);
        let exit = links[links.len() - 1];
        diagonal += match self.equation.bed.cell(x, y).ground {
            Ground::Water => exit.own + exit.next * exit.ratio(),
            shore => {
                let width =
                    self.equation.lattice.cell[1 - self.axis] * (5.0 + self.steps[1].cos()) / 6.0;
                -Complex64::I * self.equation.bed.admittance(shore) * width
            }
        };
        let stretch = &mut wave[first as usize..=last as usize];
        stretch[links.len()] = source / diagonal;
        for (index, (source, factor)) in rows.into_iter().enumerate().rev() {
            stretch[index] = source - factor * stretch[index + 1];
        }
        for (index, value) in stretch.iter_mut().enumerate().filter(|_| first > 0) {
            *value *= f64::from(smoothstep(0.0, ONSET, index as f32));
        }
        wave
    }

    /// φ at a node of the border, or next to it.
    fn at(&self, node: [isize; 2]) -> Complex64 {
        let [length, width] = self.size();
        let along = if self.is_reversed {
            length - 1 - node[self.axis]
        } else {
            node[self.axis]
        };
        let across = node[1 - self.axis];
        let profile = if across < 2 || across >= width - 2 {
            self.edges[usize::from(across >= 2)][along as usize]
        } else {
            self.between_edges(along, across)
        };
        profile * Complex64::cis(self.steps[1] * (across - MARGIN as isize) as f64)
    }

    /// On the edge of entry or the one opposite. What leaves there is of no effect inside, as long as it
    /// changes slowly from corner to corner.
    fn between_edges(&self, along: isize, across: isize) -> Complex64 {
        let [length, width] = self.size();
        let row = if along < 2 { 0 } else { length - 2 };
        let Some(link) = self.link(row, across).or(self.link(row, across - 1)) else {
            return Complex64::ZERO;
        };
        let share = f64::from(smoothstep(1.0, width as f32 - 2.0, across as f32));
        let mix = |[first, last]: [Complex64; 2]| first * (1.0 - share) + last * share;
        let onward = link.ratio().powi((along - row) as i32);
        if row > 0 {
            return mix(self.edges.each_ref().map(|edge| edge[row as usize])) * onward;
        }
        let reflected = [(0, 0), (1, width - 2)].map(|(edge, across)| {
            let incoming = self.link(0, across).map(|link| self.entering_by_edge(link));
            self.edges[edge][0] - incoming.unwrap_or_default()
        });
        self.entering_by_edge(link) * onward + mix(reflected) / onward
    }

    /// The right-hand side, at each node where it is not zero.
    pub(super) fn sources(&self) -> impl Iterator<Item = ([isize; 2], Complex64)> {
        let [width, height] = self.equation.lattice.size.map(|nodes| nodes as isize);
        let from_border = move |[x, y]: [isize; 2]| x.min(width - 1 - x).min(y).min(height - 1 - y);
        let nodes = (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]));
        nodes
            .filter(move |&node| from_border(node) < 2)
            .map(move |node| {
                let ring = from_border(node);
                let couplings = neighbours(node).zip(self.equation.stencil(node));
                let across_step = couplings.filter(|&(other, _)| from_border(other) == 1 - ring);
                let sum: Complex64 = across_step
                    .map(|(other, coupling)| coupling * self.at(other))
                    .sum();
                (node, if ring == 0 { sum } else { -sum })
            })
    }
}

/// The axis that runs toward the shore, unless the wave all but runs along that shore.
fn axis_of_entry(equation: &Equation, direction: DVec2) -> usize {
    /// The cosine of 65°.
    const GLANCING: f64 = 0.42;
    let [width, height] = equation.lattice.size.map(|nodes| nodes as isize - 1);
    // How much the wavelength changes from one half of an edge to the other. On land it is zero.
    let slope = |count: isize, cell: &dyn Fn(isize) -> [isize; 2]| {
        let length = |index| {
            equation
                .wavenumber(cell(index))
                .map_or(0.0, |k| equation.open_wavenumber / k.re)
        };
        let change: f64 = (0..count / 2)
            .map(|index| length(index) - length(count - 1 - index))
            .sum();
        change.abs() / count as f64
    };
    let along_x = slope(width, &|x| [x, 0]) + slope(width, &|x| [x, height]);
    let along_y = slope(height, &|y| [0, y]) + slope(height, &|y| [width, y]);
    let shoreward = usize::from(along_y > along_x);
    if (along_x - along_y).abs() > 1e-4 && direction[shoreward].abs() > GLANCING {
        shoreward
    } else {
        direction.abs().max_position()
    }
}
