//! Coarse versions of a system, made by merging strongly linked nodes.

use crate::parallel::for_each_chunk;

use super::System;

/// The coarsest level, which is inverted outright, has at most this many nodes.
const COARSEST: usize = 128;
/// The least w (1/Dᵢ + 1/Dⱼ) of a link that may merge two cells. In open water it is a half.
const STRONG: f32 = 0.15;
const NONE: u32 = u32::MAX;

/// Level 0 is the system's grid, and level `l + 1` is `graphs[l]`.
pub(super) struct Hierarchy<'a> {
    pub system: &'a System,
    pub graphs: Vec<Graph>,
    /// How the nodes of each level aggregate into those of the next.
    pub merges: Vec<Merge>,
    /// The inverse of each level's diagonal. It is zero for a node with no link.
    pub inverse_diagonals: Vec<Vec<f32>>,
    /// The coarsest level's inverse, in rows.
    pub inverse: Vec<f32>,
}

/// A system with any links: node `i`'s are at `starts[i]..starts[i + 1]`.
#[derive(Default)]
pub(super) struct Graph {
    pub starts: Vec<u32>,
    pub neighbours: Vec<u32>,
    pub weights: Vec<f32>,
    pub ground: Vec<f32>,
}

/// Which nodes make up each aggregate.
pub(super) struct Merge {
    /// Each node's aggregate. A node with no link needs none, and gets the count of them.
    pub parents: Vec<u32>,
    /// Aggregate `i`'s nodes are `members[starts[i]..starts[i + 1]]`.
    pub starts: Vec<u32>,
    pub members: Vec<u32>,
}

trait Network: Sync {
    fn grounds(&self) -> &[f32];
    /// Visits the far end and the weight of each of a node's links.
    fn each_link(&self, node: usize, visit: impl FnMut(usize, f32));
}

impl Network for System {
    fn grounds(&self) -> &[f32] {
        &self.ground
    }

    #[inline(always)]
    fn each_link(&self, node: usize, mut visit: impl FnMut(usize, f32)) {
        let x = node as u32 % self.width as u32;
        for (other, link) in self.links(node, x as usize) {
            if link > 0.0 && other != node {
                visit(other, link);
            }
        }
    }
}

impl Network for Graph {
    fn grounds(&self) -> &[f32] {
        &self.ground
    }

    #[inline(always)]
    fn each_link(&self, node: usize, mut visit: impl FnMut(usize, f32)) {
        self.links_of(node)
            .for_each(|(other, link)| visit(other, link));
    }
}

impl System {
    fn diagonal(&self) -> Vec<f32> {
        // On a tile one cell wide or high, a cell is its own neighbour.
        let along_x = f32::from(self.width > 1);
        let along_y = f32::from(self.len() > self.width);
        let mut diagonal = vec![0.0; self.len()];
        for_each_chunk(&mut diagonal, self.width, &|y, diagonal| {
            let [row, _, north] = self.rows(y);
            let ground = &self.ground[row.clone()];
            let east = &self.east[row.clone()];
            let south = &self.south[row];
            let north = &self.south[north];
            let total = |x: usize, west: f32| {
                ground[x]
                    + (along_x * east[x] + along_y * south[x] + along_x * west + along_y * north[x])
            };
            diagonal[0] = total(0, east[self.width - 1]);
            for x in 1..self.width {
                diagonal[x] = total(x, east[x - 1]);
            }
        });
        diagonal
    }
}

impl<'a> Hierarchy<'a> {
    pub(super) fn new(system: &'a System) -> Self {
        let mut diagonals = vec![system.diagonal()];
        let mut merges = vec![blocks(system, &diagonals[0])];
        let mut graphs = vec![contract(system, &merges[0])];
        while let Some(graph) = graphs.last().filter(|graph| graph.ground.len() > COARSEST) {
            // Pairs of pairs shrink a level about fourfold, in open water and in a corridor alike.
            let diagonal = graph.diagonal();
            let first = pairs(graph, &diagonal);
            let halved = contract(graph, &first);
            let masses: Vec<f32> = first
                .aggregates()
                .map(|pair| pair.iter().map(|&node| diagonal[node as usize]).sum())
                .collect();
            let second = pairs(&halved, &masses);
            let count = second.starts.len() - 1;
            let parent = |&pair: &u32| {
                second
                    .parents
                    .get(pair as usize)
                    .copied()
                    .filter(|&it| it < count as u32)
                    .unwrap_or(NONE)
            };
            merges.push(Merge::new(
                first.parents.iter().map(parent).collect(),
                count,
            ));
            graphs.push(contract(&halved, &second));
            diagonals.push(diagonal);
        }
        diagonals.push(graphs[graphs.len() - 1].diagonal());
        diagonals
            .iter_mut()
            .flatten()
            .for_each(|value| *value = if *value > 0.0 { value.recip() } else { 0.0 });
        let inverse = invert(&graphs[graphs.len() - 1]);
        Self {
            system,
            graphs,
            merges,
            inverse_diagonals: diagonals,
            inverse,
        }
    }

    /// The index of the coarsest level.
    pub(super) fn coarsest(&self) -> usize {
        self.graphs.len()
    }

    /// The nodes on `level`.
    pub(super) fn len(&self, level: usize) -> usize {
        if level == 0 {
            self.system.len()
        } else {
            self.graphs[level - 1].ground.len()
        }
    }

    pub(super) fn ground(&self, level: usize) -> &[f32] {
        if level == 0 {
            &self.system.ground
        } else {
            &self.graphs[level - 1].ground
        }
    }

    /// Visits the far end and the weight of each of a node's links.
    #[inline(always)]
    pub(super) fn each_link(&self, level: usize, node: usize, visit: impl FnMut(usize, f32)) {
        match level {
            0 => self.system.each_link(node, visit),
            _ => self.graphs[level - 1].each_link(node, visit),
        }
    }
}

impl Graph {
    #[inline(always)]
    pub(super) fn links_of(&self, node: usize) -> impl ExactSizeIterator<Item = (usize, f32)> {
        let links = self.starts[node] as usize..self.starts[node + 1] as usize;
        self.neighbours[links.clone()]
            .iter()
            .zip(&self.weights[links])
            .map(|(&other, &link)| (other as usize, link))
    }

    fn diagonal(&self) -> Vec<f32> {
        let total = |(node, ground): (usize, &f32)| {
            ground + self.links_of(node).map(|link| link.1).sum::<f32>()
        };
        self.ground.iter().enumerate().map(total).collect()
    }
}

impl Merge {
    fn new(mut parents: Vec<u32>, count: usize) -> Self {
        let mut starts = vec![0u32; count + 1];
        parents
            .iter()
            .filter(|&&parent| parent != NONE)
            .for_each(|&parent| starts[parent as usize + 1] += 1);
        (0..count).for_each(|aggregate| starts[aggregate + 1] += starts[aggregate]);
        let mut members = vec![0; starts[count] as usize];
        let mut next = starts.clone();
        for (node, parent) in (0..).zip(&mut parents) {
            match next.get_mut(*parent as usize) {
                Some(slot) => (members[*slot as usize], *slot) = (node, *slot + 1),
                None => *parent = count as u32,
            }
        }
        Self {
            parents,
            starts,
            members,
        }
    }

    pub(super) fn members_of(&self, aggregate: usize) -> &[u32] {
        &self.members[self.starts[aggregate] as usize..self.starts[aggregate + 1] as usize]
    }

    fn aggregates(&self) -> impl Iterator<Item = &[u32]> {
        self.starts
            .windows(2)
            .map(|range| &self.members[range[0] as usize..range[1] as usize])
    }
}

/// Merges the strongly linked cells of each 2×2 block.
fn blocks(system: &System, diagonal: &[f32]) -> Merge {
    let width = system.width;
    let height = system.len() / system.width;
    let mut parents = vec![NONE; system.len()];
    let mut count = 0;
    let corners = (0..height)
        .step_by(2)
        .flat_map(|y| (0..width).step_by(2).map(move |x| (x, y)));
    corners.for_each(|(x, y)| {
        let cells = [0, 1, width, width + 1].map(|step| y * width + x + step);
        let exists = [
            true,
            x + 1 < width,
            y + 1 < height,
            x + 1 < width && y + 1 < height,
        ];
        let is_linked = |corner: usize| {
            exists[corner] && diagonal[cells[corner]] > system.ground[cells[corner]]
        };
        if !(0..4).any(is_linked) {
            return;
        }
        let mut groups = [0, 1, 2, 3];
        for (from, to, links) in [
            (0, 1, &system.east),
            (2, 3, &system.east),
            (0, 2, &system.south),
            (1, 3, &system.south),
        ] {
            let a = cells[from];
            let b = cells[to];
            if exists[to]
                && links[a] * (diagonal[a] + diagonal[b]) > STRONG * diagonal[a] * diagonal[b]
            {
                let kept = groups[from].min(groups[to]);
                let absorbed = groups[from].max(groups[to]);
                groups = groups.map(|group| if group == absorbed { kept } else { group });
            }
        }
        for corner in (0..4).filter(|&corner| is_linked(corner)) {
            parents[cells[corner]] = if groups[corner] == corner {
                count
            } else {
                parents[cells[groups[corner]]]
            };
            count += u32::from(groups[corner] == corner);
        }
    });
    Merge::new(parents, count as usize)
}

/// Pairs each node with its best free neighbour or, if those are poor, joins it to its best
/// neighbour's pair. The measure is the inverse of Napov and Notay's (2012) quality.
fn pairs(graph: &Graph, masses: &[f32]) -> Merge {
    let mut parents = vec![NONE; masses.len()];
    let mut count = 0;
    for node in 0..masses.len() {
        if parents[node] != NONE {
            continue;
        }
        let [mut free, mut taken] = [(0.0, node); 2];
        for (other, link) in graph.links_of(node) {
            let strength = link * (masses[node].recip() + masses[other].recip());
            let best = if parents[other] == NONE {
                &mut free
            } else {
                &mut taken
            };
            // Near ties go to the first, which keeps open water's aggregates square.
            if strength > 1.2 * best.0 {
                *best = (strength, other);
            }
        }
        if free.0 > 0.25 * taken.0 {
            parents[node] = count;
            parents[free.1] = count;
            count += 1;
        } else {
            parents[node] = parents[taken.1];
        }
    }
    Merge::new(parents, count as usize)
}

/// The Galerkin product: links between aggregates add up, and those inside one vanish.
fn contract(fine: &impl Network, merge: &Merge) -> Graph {
    // In two halves at once. How it is cut changes nothing.
    let count = merge.starts.len() - 1;
    let (mut graph, rest) = rayon::join(
        || contract_part(fine, merge, 0..count / 2),
        || contract_part(fine, merge, count / 2..count),
    );
    let offset = graph.weights.len() as u32;
    graph
        .starts
        .extend(rest.starts[1..].iter().map(|start| start + offset));
    graph.neighbours.extend(rest.neighbours);
    graph.weights.extend(rest.weights);
    graph.ground.extend(rest.ground);
    graph
}

fn contract_part(fine: &impl Network, merge: &Merge, part: std::ops::Range<usize>) -> Graph {
    let mut graph = Graph {
        starts: vec![0],
        ..Graph::default()
    };
    graph.neighbours.reserve(5 * part.len());
    graph.weights.reserve(5 * part.len());
    for aggregate in part {
        let start = graph.weights.len();
        let mut ground = 0.0;
        for &member in merge.members_of(aggregate) {
            ground += fine.grounds()[member as usize];
            fine.each_link(member as usize, |other, link| {
                let parent = merge.parents[other];
                if parent as usize == aggregate {
                    return;
                }
                match graph.neighbours[start..]
                    .iter()
                    .position(|&known| known == parent)
                {
                    Some(known) => graph.weights[start + known] += link,
                    None => {
                        graph.neighbours.push(parent);
                        graph.weights.push(link);
                    }
                }
            });
        }
        graph.starts.push(graph.weights.len() as u32);
        graph.ground.push(ground);
    }
    graph
}

/// Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting.
fn invert(graph: &Graph) -> Vec<f32> {
    let len = graph.ground.len();
    let mut rows = vec![vec![0.0; len]; len];
    for (node, row) in rows.iter_mut().enumerate() {
        row[node] = f64::from(graph.ground[node]);
        for (other, link) in graph.links_of(node) {
            row[node] += f64::from(link);
            row[other] -= f64::from(link);
        }
    }
    for pivot in 0..len {
        let mut pivot_row = std::mem::take(&mut rows[pivot]);
        let scale = std::mem::replace(&mut pivot_row[pivot], 1.0).recip();
        pivot_row.iter_mut().for_each(|value| *value *= scale);
        for row in rows.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut()
                .zip(&pivot_row)
                .for_each(|(value, pivot_value)| *value -= factor * pivot_value);
        }
        rows[pivot] = pivot_row;
    }
    rows.into_iter()
        .flatten()
        .map(|value| value as f32)
        .collect()
}
