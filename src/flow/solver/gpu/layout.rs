//! A hierarchy's levels as `shaders/kernels/solver.wgsl` reads them.
//!
//! Every level is a graph of its wet nodes alone. They are numbered so that a node's neighbours,
//! members and parent are all near it. A level can then be cut into parts, each of which binds only
//! a window of any long vector.

use std::ops::Range;

use crate::flow::solver::hierarchy::Hierarchy;

/// A binding starts at a multiple of 256 bytes, so parts and windows start at multiples of this
/// many nodes.
pub(super) const ALIGNMENT: usize = 64;
/// The parent of a node that has no link, as in `shaders/kernels/solver.wgsl`.
const NO_PARENT: u32 = u32::MAX;
/// The shader's arrays, and two more for the z and t of a coarse level.
const ARRAYS: usize = 9;
const COARSE_ARRAYS: usize = 11;

pub(super) struct Numbering<'a> {
    hierarchy: &'a Hierarchy<'a>,
    /// For each level, the hierarchy's node that has each number.
    pub nodes: Vec<Vec<u32>>,
    /// For each level, the number that each of the hierarchy's nodes has on the device.
    numbers: Vec<Vec<u32>>,
}

/// Some nodes of a level, laid out in a buffer.
#[derive(Clone)]
pub(super) struct Part {
    pub nodes: Range<usize>,
    /// Where its arrays start.
    pub arrays: usize,
    /// The nodes that it reads: of the finer level, of its own, and of the coarser.
    pub windows: [Range<usize>; 3],
}

impl Part {
    /// Where a coarse level's z starts, and its t.
    pub(super) fn scratch_vectors(&self) -> [usize; 2] {
        [ARRAYS, ARRAYS + 1].map(|array| self.arrays + array * (self.nodes.len() + 1))
    }
}

impl<'a> Numbering<'a> {
    pub(super) fn new(hierarchy: &'a Hierarchy) -> Self {
        let width = hierarchy.system.width;
        let height = hierarchy.len(0) / width;
        // Rows from the top and from the bottom by turns, since on a tile the first and the last
        // are neighbours.
        let rows = (0..height).map(|turn| {
            if turn % 2 == 0 {
                turn / 2
            } else {
                height - 1 - turn / 2
            }
        });
        let cells = rows.flat_map(|row| row * width..(row + 1) * width);
        let mut own = Self {
            hierarchy,
            nodes: Vec::new(),
            numbers: Vec::new(),
        };
        own.number(cells.filter(|&cell| hierarchy.inverse_diagonals[0][cell] > 0.0));
        for merge in &hierarchy.merges {
            let parents: Vec<_> = own.nodes[own.nodes.len() - 1]
                .iter()
                .map(|&node| merge.parents[node as usize])
                .collect();
            own.number(parents.into_iter().map(|parent| parent as usize));
        }
        own
    }

    /// Numbers the next level's nodes as they first appear.
    fn number(&mut self, appearances: impl Iterator<Item = usize>) {
        let mut numbers = vec![NO_PARENT; self.hierarchy.len(self.nodes.len())];
        let mut nodes = Vec::new();
        for node in appearances {
            if let Some(number @ &mut NO_PARENT) = numbers.get_mut(node) {
                *number = nodes.len() as u32;
                nodes.push(node as u32);
            }
        }
        self.nodes.push(nodes);
        self.numbers.push(numbers);
    }

    /// At least as many words as these nodes of `level` take.
    pub(super) fn words(&self, level: usize, nodes: Range<usize>) -> usize {
        let of_node = |&node: &u32| {
            let links = match level {
                0 => 8,
                _ if level == self.hierarchy.coarsest() => self.nodes[level].len(),
                _ => {
                    2 * self.hierarchy.graphs[level - 1]
                        .links_of(node as usize)
                        .len()
                        .next_multiple_of(4)
                }
            };
            COARSE_ARRAYS + links + self.members(level, node as usize).len()
        };
        COARSE_ARRAYS + self.nodes[level][nodes].iter().map(of_node).sum::<usize>()
    }

    /// Cuts `level` into runs of nodes that take no more than `max_words`, or as few nodes as can
    /// be.
    pub(super) fn cut(&self, level: usize, max_words: usize) -> Vec<Range<usize>> {
        let len = self.nodes[level].len();
        let mut parts: Vec<Range<usize>> = Vec::new();
        let mut used = 0;
        for start in (0..len).step_by(ALIGNMENT) {
            let end = len.min(start + ALIGNMENT);
            let words = self.words(level, start..end);
            match parts.last_mut() {
                Some(part) if used + words <= max_words => part.end = end,
                _ => {
                    parts.push(start..end);
                    used = 0;
                }
            }
            used += words;
        }
        parts
    }

    /// Appends these `nodes` of `level` to `words`.
    pub(super) fn lay_out(
        &self,
        words: &mut Vec<u32>,
        level: usize,
        nodes: Range<usize>,
        is_coarse: bool,
    ) -> Part {
        let hierarchy = self.hierarchy;
        let arrays = words.len();
        let stride = nodes.len() + 1;
        let place = |array: usize, index: usize| arrays + array * stride + index;
        words.resize(place(if is_coarse { COARSE_ARRAYS } else { ARRAYS }, 0), 0);
        let own_nodes = || {
            self.nodes[level][nodes.clone()]
                .iter()
                .map(|&node| node as usize)
                .enumerate()
        };
        let [mut finer, mut own, mut coarser] = [Window::EMPTY; 3];

        let mut links = Vec::new();
        for (index, node) in own_nodes() {
            words[place(0, index)] = words.len() as u32;
            let number = own.include((nodes.start + index) as u32);
            if level == hierarchy.coarsest() {
                let row = &hierarchy.inverse[node * hierarchy.len(level)..];
                words.extend(
                    self.nodes[level]
                        .iter()
                        .map(|&column| row[column as usize].to_bits()),
                );
                continue;
            }
            links.clear();
            hierarchy.each_link(level, node, |other, weight| {
                links.push((own.include(self.numbers[level][other]), weight))
            });
            links.resize(links.len().next_multiple_of(4), (number, 0.0));
            for four in links.as_chunks::<4>().0 {
                words.extend(four.map(|(other, _)| other));
                words.extend(four.map(|(_, weight)| weight.to_bits()));
            }
        }
        words[place(0, nodes.len())] = words.len() as u32;

        for (index, node) in own_nodes() {
            words[place(1, index)] = words.len() as u32;
            words.extend(
                self.members(level, node)
                    .iter()
                    .map(|&it| finer.include(self.numbers[level - 1][it as usize])),
            );
            let parent = hierarchy
                .merges
                .get(level)
                .and_then(|merge| self.numbers[level + 1].get(merge.parents[node] as usize));
            words[place(2, index)] = parent.map_or(NO_PARENT, |&parent| coarser.include(parent));
            words[place(3, index)] = hierarchy.ground(level)[node].to_bits();
            words[place(4, index)] = hierarchy.inverse_diagonals[level][node].to_bits();
        }
        words[place(1, nodes.len())] = words.len() as u32;
        Part {
            nodes,
            arrays,
            windows: [finer, own, coarser].map(Window::range),
        }
    }

    fn members(&self, level: usize, node: usize) -> &[u32] {
        level
            .checked_sub(1)
            .map_or(&[], |finer| self.hierarchy.merges[finer].members_of(node))
    }
}

/// The lowest and the highest of some nodes' numbers.
#[derive(Clone, Copy)]
struct Window {
    lowest: u32,
    highest: u32,
}

impl Window {
    const EMPTY: Self = Self {
        lowest: u32::MAX,
        highest: 0,
    };

    /// Widens the window to hold `number`, and gives that back.
    fn include(&mut self, number: u32) -> u32 {
        self.lowest = self.lowest.min(number);
        self.highest = self.highest.max(number);
        number
    }

    /// A binding cannot be empty, so an empty window holds the first node.
    fn range(self) -> Range<usize> {
        self.lowest.min(self.highest) as usize / ALIGNMENT * ALIGNMENT..self.highest as usize + 1
    }
}
