//! Once per frame: gives each translucent layer the depth that it is sorted by.
//!
//! A layer starts at the mean depth of the meshlets that show it. That is wrong for a tumbler on the far half of a
//! glass table. So where two objects overlap on the screen and a plane separates their boxes, the one on the eye's side
//! is brought forward until it comes later. An object inside another's box goes between that one's backs and fronts.
//! This is a topological sort.

use super::Plan;
use crate::Precision;
use crate::math::scaled::{Affine, Vector};
use crate::math::{DESKTOP, Ints, each};
use crate::pipeline::geometry::oriented_box::{Order, OrientedBox};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::{Extent, Rect};
use crate::scene::Object;

/// Depths count in 2^this units of the scene.
const DEPTH_EXPONENT: i32 = -13;
/// The most objects that are sorted by their boxes. Each takes about 120 bytes of stack. If more are in view, the
/// smaller ones on the screen are compared only with the larger. A panel's picture has a chip's limit on any CPU, so
/// that its preview is the same.
const fn most_objects(fine: bool) -> usize {
    if DESKTOP && fine { 2048 } else { 16 }
}

/// Bounds the time of a sort. After this many pairs of boxes, the remaining pairs go by their mean depth.
const fn most_box_tests(fine: bool) -> u32 {
    if DESKTOP && fine { 1 << 17 } else { 1 << 9 }
}

const FRONT: usize = 0;
const BACK: usize = 1;

/// A translucent object that is in view.
struct Item {
    area: Rect,
    /// The least and the greatest depth of `bounds`.
    depths: [i32; 2],
    layers: [Layer; 2],
    bounds: OrientedBox,
    /// Its place among the objects, and that of its own extent.
    index: usize,
    extent: usize,
}

/// The fronts or the backs of an [`Item`]. A layer's number is twice its item's, plus its side.
#[derive(Clone, Copy)]
struct Layer {
    mean_depth: i32,
    depth: i32,
    state: State,
    /// The number of the next layer to compare it with.
    next: u16,
    /// The layer whose search goes on once this one is placed.
    waiting: u16,
    /// Whether that one waits only because of their depths. This says less than a plane between close objects.
    is_weak_link: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Hidden,
    Unvisited,
    Open,
    Placed,
}

type Items = heapless::Vec<Item, { most_objects(true) }>;

/// Puts the depth of each translucent object's fronts in its own extent, and that of its backs in the next.
#[inline(never)]
pub(super) fn rank<P: Precision>(plan: &Plan<'_, P>, extents: &mut [Extent]) {
    let mut count = 0;
    for (index, object, start) in translucent(plan) {
        if let Some([own, meshlets @ ..]) = extents.get_mut(start..start + 1 + object.mesh.meshlet_count())
            && !own.area.is_empty()
            && let Some(to_view) = to_view(plan, index)
        {
            let [front, back] = [FRONT, BACK].map(|side| mean_depth(object, meshlets, side, &to_view));
            let front = front.or(back).unwrap_or_default();
            own.layer = front;
            meshlets.iter_mut().take(1).for_each(|first| first.layer = back.unwrap_or(front).max(front));
            count += 1;
        }
    }
    if count > 1 {
        sort_by_boxes(plan, extents);
    }
}

/// Each translucent object, with its index and that of its own extent.
fn translucent<'a, P: Precision>(plan: &Plan<'a, P>) -> impl Iterator<Item = (usize, &'a Object<'a>, usize)> {
    let mut end = 0;
    plan.objects.iter().enumerate().filter_map(move |(index, object)| {
        let start = end;
        end += 1 + object.mesh.meshlet_count();
        object.material.is_translucent().then_some((index, object, start))
    })
}

/// From an object's grid to the view of the camera itself, not that of an orthographic view's distant eye.
#[inline(never)]
fn to_view<P: Precision>(plan: &Plan<'_, P>, index: usize) -> Option<Affine> {
    let (pose, turn) =
        (Pose::of(plan.objects, index, &plan.view).ok()??, plan.camera.rotation.inverse_matrix());
    Some(Affine { linear: turn.times(&pose.map.linear), offset: turn.apply(&pose.from_camera) })
}

/// Of the meshlets that show `side`, if any does.
fn mean_depth(object: &Object<'_>, extents: &[Extent], side: usize, to_view: &Affine) -> Option<i32> {
    let shown = object.mesh.meshlets().iter().zip(extents).filter(|(_, extent)| extent.sides[side]);
    let seen = to_view.apply(&Vector::new(mean(shown.map(|(meshlet, _)| meshlet.center))?, 0));
    Some(-Vector::new([0, 0, seen.entries[2]], seen.exponent).in_units(DEPTH_EXPONENT)[2])
}

/// A running mean, which needs no long division.
fn mean(mut points: impl Iterator<Item = Ints>) -> Option<Ints> {
    let step = |mean: i32, value: i32, count: u32| {
        let size = (value.abs_diff(mean) / count.max(1)) as i32;
        if value > mean { mean.wrapping_add(size) } else { mean.wrapping_sub(size) }
    };
    let first = points.next()?;
    Some(points.zip(2..).fold(first, |mean, (point, count)| each!(|i| step(mean[i], point[i], count))))
}

#[inline(never)]
fn sort_by_boxes<P: Precision>(plan: &Plan<'_, P>, extents: &mut [Extent]) {
    let mut items = Items::new();
    // No picture has 2^30 pixels, so the last try succeeds.
    let bits = (0..=30).find(|bits| collect(plan, extents, 1 << bits, &mut items).is_some());
    let least_pixels = 1 << bits.unwrap_or(0);
    for number in 0..items.len() {
        let Some(area) = items.get(number).map(|item| item.area) else { break };
        let is_alone =
            least_pixels == 1 && items.iter().filter(|other| other.area.meets(&area)).nth(1).is_none();
        let Some(item) = items.get_mut(number) else { break };
        if is_alone || item.measure(plan).is_none() {
            item.layers.iter_mut().for_each(|layer| layer.state = State::Hidden);
        }
    }
    let is_orthographic = plan.camera.orthographic.is_some();
    // Cycles are rare, and the care that avoids or breaks them takes many more box tests.
    for is_careful in [false, true] {
        let spare_visits = if is_careful { 8 * items.len() } else { 0 };
        let mut sort = Sort {
            items: &mut items,
            is_orthographic,
            is_careful,
            spare_visits,
            spare_box_tests: most_box_tests(P::FINE),
            found_cycle: false,
        };
        sort.place_all();
        if !sort.found_cycle {
            break;
        }
    }
    for item in &items {
        let layers = extents.iter_mut().skip(item.extent).zip(&item.layers);
        layers.for_each(|(extent, layer)| extent.layer = layer.depth);
    }
    place_small_objects(plan, extents, least_pixels, &items);
}

/// Moves each object of under `least_pixels` to its side of the sorted `items`, as bubbles come after their pond.
fn place_small_objects<P: Precision>(
    plan: &Plan<'_, P>,
    extents: &mut [Extent],
    least_pixels: usize,
    items: &[Item],
) {
    for (index, _, start) in translucent(plan) {
        let Some([own, first, ..]) = extents.get_mut(start..) else { break };
        let area = own.area;
        let mut overlapping = items.iter().filter(|item| item.area.meets(&area)).peekable();
        let is_small = !area.is_empty() && area.pixels() < least_pixels && overlapping.peek().is_some();
        let Some(bounds) = is_small.then(|| box_of(plan, index)).flatten() else { continue };
        for item in overlapping {
            let order = item.bounds.order(&bounds, plan.camera.orthographic.is_some());
            for (side, layer) in
                item.layers.iter().enumerate().filter(|(_, layer)| layer.state == State::Placed)
            {
                if order == Order::Behind || (order == Order::Around && side == BACK) {
                    first.layer = first.layer.min(layer.depth.saturating_sub(1));
                    own.layer = own.layer.min(first.layer);
                } else if matches!(order, Order::InFront | Order::Around) {
                    own.layer = own.layer.max(layer.depth.saturating_add(1));
                    first.layer = first.layer.max(own.layer);
                }
            }
        }
    }
}

/// This takes a look at every vertex.
#[inline(never)]
fn box_of<P: Precision>(plan: &Plan<'_, P>, index: usize) -> Option<OrientedBox> {
    OrientedBox::of::<P>(&plan.objects.get(index)?.mesh, &to_view(plan, index)?)
}

/// Lists the objects whose extents have at least `least_pixels`. `None` if there are too many.
fn collect<P: Precision>(
    plan: &Plan<'_, P>,
    extents: &[Extent],
    least_pixels: usize,
    items: &mut Items,
) -> Option<()> {
    items.clear();
    for (index, object, extent) in translucent(plan) {
        if let Some(all @ [own, first, ..]) = extents.get(extent..extent + 1 + object.mesh.meshlet_count())
            && !own.area.is_empty()
            && own.area.pixels() >= least_pixels
        {
            if items.len() == most_objects(P::FINE) {
                return None;
            }
            let layers = [(FRONT, own.layer), (BACK, first.layer)].map(|(side, depth)| {
                let shows = all.iter().skip(1).any(|meshlet| meshlet.sides[side]);
                let state = if shows { State::Unvisited } else { State::Hidden };
                Layer { mean_depth: depth, depth, state, next: 0, waiting: 0, is_weak_link: false }
            });
            items
                .push(Item {
                    area: own.area,
                    depths: [0; 2],
                    layers,
                    bounds: OrientedBox::EMPTY,
                    index,
                    extent,
                })
                .ok()?;
        }
    }
    Some(())
}

impl Item {
    fn measure<P: Precision>(&mut self, plan: &Plan<'_, P>) -> Option<()> {
        self.bounds = box_of(plan, self.index)?;
        self.depths = self.bounds.depths(DEPTH_EXPONENT);
        Some(())
    }
}

/// A depth-first search, which places each layer just in front of all that must be drawn before it.
struct Sort<'a> {
    items: &'a mut [Item],
    is_orthographic: bool,
    /// Whether boxes are tested even if one is wholly further away. Often only their extents overlap.
    is_careful: bool,
    /// How many more layers may be visited again, to break cycles.
    spare_visits: usize,
    spare_box_tests: u32,
    found_cycle: bool,
}

impl Sort<'_> {
    fn layer(&mut self, number: usize) -> Option<&mut Layer> {
        Some(&mut self.items.get_mut(number / 2)?.layers[number % 2])
    }

    fn place_all(&mut self) {
        let layers = self.items.iter_mut().flat_map(|item| &mut item.layers);
        layers.filter(|layer| layer.state == State::Placed).for_each(|layer| layer.state = State::Unvisited);
        for number in 0..2 * self.items.len() {
            if self.layer(number).is_some_and(|layer| layer.state == State::Unvisited) {
                self.place(number);
            }
        }
    }

    /// Places `root` and all that it waits for. A visit to a layer compares it once with each other.
    fn place(&mut self, root: usize) -> Option<()> {
        let mut number = root;
        self.layer(root)?.open(root, false);
        loop {
            let Some((behind, is_weak)) = self.next_behind(number) else {
                let layer = self.layer(number)?;
                layer.state = State::Placed;
                let Layer { depth, waiting, .. } = *layer;
                if number == root {
                    return Some(());
                }
                number = waiting.into();
                self.layer(number)?.bring_before(depth);
                continue;
            };
            if self.layer(behind)?.state == State::Unvisited {
                self.layer(behind)?.open(number, is_weak);
                number = behind;
            } else {
                self.found_cycle = true;
                if !is_weak {
                    number = self.break_weak_link(number, behind).unwrap_or(number);
                }
            }
        }
    }

    /// Layer `last` must follow `first`, which waits for it through a chain of open layers. This gives up the chain's
    /// last weak link, and returns the layer whose search goes on. `None` if it has none, or no visits are to spare.
    fn break_weak_link(&mut self, last: usize, first: usize) -> Option<usize> {
        let (mut number, mut visits) = (last, 1);
        while number != first && visits <= self.spare_visits && !self.layer(number)?.is_weak_link {
            (number, visits) = (self.layer(number)?.waiting.into(), visits + 1);
        }
        self.spare_visits = self.spare_visits.checked_sub(visits).filter(|_| number != first)?;
        (0..visits).try_fold(last, |number, _| {
            let layer = self.layer(number)?;
            layer.state = State::Unvisited;
            Some(layer.waiting.into())
        })
    }

    /// Goes on through the layers that must be drawn before layer `number`, until one is not yet placed. Returns
    /// that one, and whether the link to it is weak.
    fn next_behind(&mut self, number: usize) -> Option<(usize, bool)> {
        let mut layer = *self.layer(number)?;
        let (own, start) = (self.items.get(number / 2)?, usize::from(layer.next));
        let mut found = None;
        'search: for (place, other) in self.items.iter().enumerate().skip(start / 2) {
            if !other.area.meets(&own.area) || other.depths[1] < own.depths[0] {
                continue;
            }
            let (is_same, is_wholly_further) = (place == number / 2, other.depths[0] > own.depths[1]);
            let order = if is_same || self.spare_box_tests == 0 || (is_wholly_further && !self.is_careful) {
                Order::Unknown
            } else {
                self.spare_box_tests -= 1;
                other.bounds.order(&own.bounds, self.is_orthographic)
            };
            for (candidate, other) in (2 * place..).zip(&other.layers).filter(|&(at, _)| at >= start) {
                // Ties go as in drawing: backs first, then by object.
                let is_further =
                    (other.mean_depth, candidate % 2, number) > (layer.mean_depth, number % 2, candidate);
                let is_behind = match order {
                    Order::Behind => true,
                    Order::InFront | Order::Beside => false,
                    Order::Around => candidate % 2 == BACK,
                    Order::Inside => number % 2 == FRONT,
                    Order::Unknown => is_further || is_wholly_further,
                };
                match other.state {
                    State::Placed if is_behind => layer.bring_before(other.depth),
                    State::Open | State::Unvisited if is_behind => {
                        let is_weak = !is_same && (is_wholly_further || order != Order::Behind);
                        (found, layer.next) = (Some((candidate, is_weak)), candidate as u16 + 1);
                        break 'search;
                    }
                    _ => {}
                }
            }
        }
        *self.layer(number)? = layer;
        found
    }
}

impl Layer {
    fn open(&mut self, waiting: usize, is_weak_link: bool) {
        *self = Self { state: State::Open, next: 0, waiting: waiting as u16, is_weak_link, ..*self };
    }

    /// Makes it nearer than `depth`, so that it is drawn later.
    fn bring_before(&mut self, depth: i32) {
        self.depth = self.depth.min(depth.saturating_sub(1));
    }
}
