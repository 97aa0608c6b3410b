//! Finds the objects, and the pieces of levels, whose boxes meet a box.

use super::bounds::{box_of, mapped, own_bounds};
use super::cast::Cube;
use super::sieve::{Pieces, Ruler, Sieve, dropped_bits};
use crate::Fast;
use crate::math::scaled::Affine;
use crate::math::{Bounds, Fx, Vec3, each};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::view::View;
use crate::scene::{Object, Scene};

/// Something whose box meets the one that [`Scene::overlapping`] was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// The index of its object.
    pub object: usize,
    /// In the world: that object's box without its children, or that of one piece if it is a level.
    pub bounds: Bounds,
}

impl<'a, Objects: AsRef<[Object<'a>]>, Lights> Scene<Objects, Lights> {
    /// Each visible object, and each piece of a level, whose own box overlaps `bounds`. The boxes are as for
    /// [`Scene::bounds_of`].
    pub fn overlapping<'s>(&'s self, bounds: Bounds) -> impl Iterator<Item = Overlap> + 's
    where
        'a: 's,
    {
        Overlaps { objects: self.objects.as_ref(), bounds, next: 0, level: None }
    }
}

struct Overlaps<'a> {
    objects: &'a [Object<'a>],
    bounds: Bounds,
    /// The first object that has not been looked at.
    next: usize,
    /// If the one before it is a level: the pieces that are left, and the map from its grid to the world.
    level: Option<(Pieces<'a>, Affine)>,
}

impl Iterator for Overlaps<'_> {
    type Item = Overlap;

    #[inline(never)]
    fn next(&mut self) -> Option<Overlap> {
        loop {
            let piece = self.level.as_mut().and_then(|(pieces, map)| {
                let (leaf, _) = pieces.next()?;
                Some(mapped(box_of(&pieces.level.bounds::<Fast>(leaf)), map))
            });
            let found = piece.or_else(|| self.enter_next())?;
            if found.overlaps(self.bounds) {
                return Some(Overlap { object: self.next - 1, bounds: found });
            }
        }
    }
}

impl Overlaps<'_> {
    /// Moves on to the next object, and gives its box. That is empty if it is far away, or is a level.
    fn enter_next(&mut self) -> Option<Bounds> {
        let (objects, index) = (self.objects, self.next);
        let mesh = &objects.get(index)?.mesh;
        (self.next, self.level) = (index + 1, None);
        let is_near = |Cube { center, half }| {
            half == Fx::MAX || Bounds::around(center, Vec3::splat(half)).overlaps(self.bounds)
        };
        if !Cube::around(objects, index, &|_| false).is_some_and(is_near) {
            return Some(Bounds::EMPTY);
        }
        let Some(level) = mesh.level() else { return Some(own_bounds(objects, index)) };
        if let Ok(Some(Pose { map, .. })) = Pose::of(objects, index, &View::from_point(Vec3::ZERO)) {
            let dropped = dropped_bits(mesh.reach_bits());
            let (ruler, low, high) =
                (Ruler::new(&map, dropped), self.bounds.min.to_bits(), self.bounds.max.to_bits());
            let ranges = each!(|i| [
                ruler.to_sieve(i, low[i]) - ruler.step(),
                ruler.to_sieve(i, high[i]) + ruler.step()
            ]);
            let sieve = Sieve::new(&map.linear, dropped, &ranges);
            self.level = Some((Pieces::new(level, sieve), map));
        }
        Some(Bounds::EMPTY)
    }
}
