//! A balanced tree of boxes.

use crate::model::Aabb;

/// Items in the order of the leaves, and the nodes depth first. A node's first half has half of its items, rounded
/// down, so the tree needs no links.
pub(super) struct Tree<T> {
    pub items: Vec<(Aabb, T)>,
    pub nodes: Vec<Aabb>,
}

impl<T> Tree<T> {
    pub fn new(mut items: Vec<(Aabb, T)>) -> Self {
        let mut nodes = Vec::new();
        if !items.is_empty() {
            add_nodes(&mut items, &mut nodes);
        }
        Self { items, nodes }
    }

    /// The items whose boxes meet `bounds`.
    pub fn meeting(&self, bounds: Aabb) -> impl Iterator<Item = &(Aabb, T)> {
        let mut waiting = vec![(0, &self.items[..])];
        std::iter::from_fn(move || {
            loop {
                let (node, items) = waiting.pop()?;
                match items {
                    _ if self.nodes.get(node)?.intersection(bounds).is_empty() => (),
                    [item] => return Some(item),
                    _ => {
                        let (first, second) = items.split_at(items.len() / 2);
                        waiting.extend([(node + 2 * first.len(), second), (node + 1, first)]);
                    }
                }
            }
        })
    }
}

fn hull<T>(items: &[(Aabb, T)]) -> Aabb {
    items.iter().map(|item| item.0).fold(Aabb::EMPTY, Aabb::union)
}

fn add_nodes<T>(items: &mut [(Aabb, T)], nodes: &mut Vec<Aabb>) {
    nodes.push(hull(items));
    if items.len() > 1 {
        let [first, second] = halve(items);
        add_nodes(first, nodes);
        add_nodes(second, nodes);
    }
}

/// Splits at least two items into halves, across the axis that gives those the smallest boxes.
pub(super) fn halve<T>(items: &mut [(Aabb, T)]) -> [&mut [(Aabb, T)]; 2] {
    let half = items.len() / 2;
    // Ties go by the next axis, so that a row of tiles is cut once.
    let mut cost_along = |axis: usize| {
        let key = |bounds: &Aabb| [0, 2, 1].map(|step| bounds.center()[(axis + step) % 3]);
        items.sort_by(|a, b| key(&a.0).partial_cmp(&key(&b.0)).unwrap_or(std::cmp::Ordering::Equal));
        hull(&items[..half]).area() + hull(&items[half..]).area()
    };
    let costs = [0, 1, 2].map(&mut cost_along);
    cost_along((0..3).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0));
    items.split_at_mut(half).into()
}
