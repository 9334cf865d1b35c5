//! A bounding volume hierarchy over rectangles, to find the few that reach a place.

use glam::DVec2;

use super::Rect;

/// Up to this many are searched one by one, in their own order.
const LEAF_LEN: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct BoxTree {
    /// Depth first, so that a search needs no stack and allocates nothing.
    nodes: Vec<Node>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Rect,
    /// The index of a leaf's rectangle.
    item: Option<u32>,
    /// The next node that is not under this one.
    skip: u32,
}

impl BoxTree {
    pub(crate) fn new(boxes: impl Iterator<Item = Rect>) -> Self {
        let mut items: Vec<_> = (0..).zip(boxes).collect();
        let mut tree = Self::default();
        tree.add(&mut items);
        tree
    }

    /// Splits `items` at their median, along their longer axis.
    fn add(&mut self, items: &mut [(u32, Rect)]) {
        if items.len() <= LEAF_LEN {
            for &(item, bounds) in &*items {
                let skip = self.nodes.len() as u32 + 1;
                self.nodes.push(Node {
                    bounds,
                    item: Some(item),
                    skip,
                });
            }
            return;
        }
        let mut bounds = items[0].1;
        for (_, other) in &*items {
            bounds.min = bounds.min.min(other.min);
            bounds.max = bounds.max.max(other.max);
        }
        let axis = (bounds.max - bounds.min).max_position();
        let middle = |item: &(u32, Rect)| item.1.min[axis].midpoint(item.1.max[axis]);
        items.select_nth_unstable_by(items.len() / 2, |a, b| middle(a).total_cmp(&middle(b)));
        let own = self.nodes.len();
        self.nodes.push(Node {
            bounds,
            item: None,
            skip: 0,
        });
        let (first, second) = items.split_at_mut(items.len() / 2);
        self.add(first);
        self.add(second);
        self.nodes[own].skip = self.nodes.len() as u32;
    }

    /// The indices of those that touch the box from `low` to `high`. Any two always come in the same
    /// order, so a sum over them has the same bits in every search.
    pub(crate) fn touching(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = usize> {
        let mut at = 0;
        std::iter::from_fn(move || {
            loop {
                let node = self.nodes.get(at)?;
                let touches = high.cmpge(node.bounds.min).all() && low.cmple(node.bounds.max).all();
                at = if touches { at + 1 } else { node.skip as usize };
                if let Some(item) = node.item.filter(|_| touches) {
                    return Some(item as usize);
                }
            }
        })
    }
}
