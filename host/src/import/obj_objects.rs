//! Makes a node of each `o` in an OBJ file.

use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::soup::{NONE, Soup};
use crate::model::{Aabb, Binding, Joint, Node, Rig};

/// Which object each face and line belongs to.
#[derive(Default)]
pub(super) struct Objects<'a> {
    names: Vec<&'a [u8]>,
    numbers: HashMap<&'a [u8], u32>,
    /// The name in force.
    pub current: &'a [u8],
    /// For each group of the soup: its runs, in order.
    runs: Vec<Vec<Run>>,
}

/// Where an object's triangles and lines start in a group.
#[derive(Clone, Copy)]
struct Run {
    object: u32,
    first_triangle: usize,
    first_line: usize,
}

impl Objects<'_> {
    /// Notes that what `group` gets from now on belongs to the current object.
    pub fn enter(&mut self, soup: &Soup, group: usize) {
        let object = *self.numbers.entry(self.current).or_insert_with(|| {
            self.names.push(self.current);
            self.names.len() as u32 - 1
        });
        self.runs.resize(soup.groups.len(), Vec::new());
        let (first_triangle, first_line) =
            (soup.groups[group].triangles.len(), soup.groups[group].lines.len());
        self.runs[group].push(Run { object, first_triangle, first_line });
    }

    /// Gives `soup` a rig, if it has several objects. OBJ has no pivots, so each turns about the middle of its box.
    pub fn rig(self, soup: &mut Soup, is_undefined: impl Fn(u32) -> bool) {
        if self.names.len() < 2 {
            return;
        }
        let Soup { positions, colors, bindings, groups, .. } = soup;
        bindings.resize(positions.len(), NONE);
        let mut boxes = vec![Aabb::EMPTY; self.names.len()];
        let mut copies = HashMap::default();
        let mut claim = |index: &mut u32, object: u32| {
            let (at, bounds) = (*index as usize, &mut boxes[object as usize]);
            *bounds = bounds.union(Aabb::around([positions[at]]));
            if bindings[at] == NONE {
                bindings[at] = object;
            } else if bindings[at] != object {
                // Objects that share a vertex must be able to part.
                *index = *copies.entry((at, object)).or_insert_with(|| {
                    positions.push(positions[at]);
                    colors.extend(colors.get(at).copied());
                    bindings.push(object);
                    positions.len() as u32 - 1
                });
            }
        };
        for (group, runs) in groups.iter_mut().zip(&self.runs) {
            let (mut triangles, mut lines) = (&mut group.triangles[..], &mut group.lines[..]);
            for run in runs.iter().rev() {
                let own_triangles = triangles.split_off_mut(run.first_triangle..).unwrap_or_default();
                let corners = own_triangles.iter_mut().flat_map(|triangle| &mut triangle.corners);
                let ends = lines.split_off_mut(run.first_line..).unwrap_or_default().as_flattened_mut();
                corners
                    .map(|corner| &mut corner.position)
                    .chain(ends.iter_mut().filter(|end| !is_undefined(**end)))
                    .for_each(|index| claim(index, run.object));
            }
        }
        let mut rig = Rig::default();
        for (node, (name, bounds)) in self.names.iter().zip(boxes).enumerate() {
            let translation = if bounds.low.is_finite() { bounds.center() } else { DVec3::ZERO };
            rig.nodes.push(Node { translation, ..Node::new(String::from_utf8_lossy(name), None) });
            rig.joints.push(Joint {
                node,
                inverse_bind: DAffine3::from_translation(-translation),
                skin: node,
            });
            rig.bindings.push(Binding { node, influences: vec![(node, 1.0)], ..Binding::default() });
        }
        crate::model::make_unique(rig.nodes.iter_mut().map(|node| &mut node.name), |at| format!("node{at}"));
        soup.rig = Some(rig.into());
    }
}
