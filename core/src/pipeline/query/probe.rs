//! One ray against one object: its mesh, or the pieces of its level.

use super::Ray;
use super::search::{Beam, Search};
use super::sieve::{Pieces, REACH, Ruler, Sieve, dropped_bits};
use crate::asset::Mesh;
use crate::asset::level::{Cell, Level, REACH_BITS};
use crate::math::scaled::{Affine, Matrix, Vector, saturating_shift, shift};
use crate::math::wide::{dot_high, mul_high, mul_wide};
use crate::math::{Ints, Vec3, each};
use crate::scene::Cull;

/// A ray under way, with the nearest triangle so far.
pub(super) struct Probe {
    /// See [`Ray::axes`].
    pub axes: Matrix,
    /// The distance of that triangle or, until there is one, the ray's length. As the bits of an `Fx`.
    pub limit: i32,
    /// See [`Ray::with_spread`].
    spread: i32,
    /// The triangle's corners as its meshlet has them, and the map from there to the ray's axes.
    corners: [Ints; 3],
    rows: [Ints; 3],
}

impl Probe {
    pub fn new(ray: &Ray) -> Self {
        let (limit, spread, none) = (ray.length.to_bits(), ray.spread.to_bits(), [[0; 3]; 3]);
        Self { axes: ray.axes(), limit, spread, corners: none, rows: none }
    }

    /// Whether `mesh` has a triangle within the limit, which then becomes the nearest. `map` takes its grid to the
    /// world's axes, with the ray's origin as the origin.
    #[inline(never)]
    pub fn cast(&mut self, mesh: &Mesh<'_>, map: &Affine, mirrors: bool, cull: Cull) -> bool {
        let map = &Affine {
            linear: product(&self.axes, &map.linear.rows, map.linear.exponent),
            offset: self.axes.apply(&map.offset),
        };
        let level = mesh.level();
        let ruler = Ruler::new(map, if level.is_some() { level_bits() } else { Search::dropped_bits(mesh) });
        let offset_bits = map.offset.exponent + 16 - ruler.unit_bits;
        let across =
            |axis: usize| -saturating_shift(map.offset.entries[axis], offset_bits).clamp(-REACH, REACH);
        let beam = Beam {
            center: [across(0), across(1)],
            // A step of `Fx`, and the last bits of the pose and of a unit.
            slack: ruler.step() + shift(1, (offset_bits + 2).min(22)) + 8,
            span: [ruler.to_sieve(2, 0), ruler.to_sieve(2, self.limit)],
        };
        let sides = Sides { back: if mirrors { 1 } else { -1 }, is_back_hidden: cull == Cull::Back };
        let found = match level {
            Some(level) => self.pieces(level, &map.linear, beam, sides),
            None => self.meshes([mesh, &Mesh::EMPTY], &[], &map.linear, beam, sides),
        };
        found.inspect(|&z| self.limit = ruler.to_world(2, z).min(self.limit).max(0)).is_some()
    }

    /// The z of the nearest triangle. `linear` takes the level's grid to the ray's axes.
    #[inline(never)]
    fn pieces(&mut self, level: Level<'_>, linear: &Matrix, mut beam: Beam, sides: Sides) -> Option<i32> {
        let (pieces, mut found) =
            (&mut Pieces::new(level, Sieve::new(linear, level_bits(), &beam.ranges())), None);
        let step = pieces.sieve.step();
        while let Some((leaf, entry)) = pieces.next() {
            // Both sides have 16 fraction bits.
            let width = mul_wide(entry - beam.span[0], self.spread);
            let is_small = |error: i32| mul_wide(error, step) < width;
            let Some(piece) = level.coarsest_piece(leaf, &is_small) else { continue };
            let own = &product(linear, &piece.axes.rows, piece.exponent());
            let origin =
                each!(|axis| dot_high(&linear.rows[axis], piece.position) >> (level_bits() + 16 - 32));
            let finer = linear.exponent + level_bits() - own.exponent - Search::dropped_bits(&piece.mesh);
            let sides = Sides {
                back: if piece.mirrors { -sides.back } else { sides.back },
                is_back_hidden: sides.is_back_hidden || piece.is_one_sided,
            };
            if let Some(z) = self.meshes(
                [&piece.mesh, &piece.painted],
                piece.cells(),
                own,
                beam.seen_from(&origin, finer),
                sides,
            ) {
                beam.span[1] = saturating_shift(z, -finer).saturating_add(origin[2]).clamp(-REACH, REACH);
                pieces.sieve.end_at(beam.span[1]);
                found = Some(beam.span[1]);
            }
        }
        found
    }

    /// The same for two meshes on one grid.
    #[inline(never)]
    fn meshes(
        &mut self,
        meshes: [&Mesh<'_>; 2],
        cells: &[Cell],
        linear: &Matrix,
        beam: Beam,
        sides: Sides,
    ) -> Option<i32> {
        let search =
            &mut Search::new(meshes[0], linear, beam, if sides.is_back_hidden { sides.back } else { 0 });
        search.meshes(meshes, cells);
        (self.corners, self.rows) = (search.nearest?, linear.rows);
        Some(search.beam.span[1])
    }

    /// The nearest triangle's normal, on the ray's side.
    pub fn normal(&self) -> Vec3 {
        let times =
            |rows: &[Ints; 3], vector: Vector| Vector::new(each!(|i| dot_high(&rows[i], &vector.entries)), 0);
        let [a, b, c] = &self.corners;
        let [first, second] = [b, c].map(|end| times(&self.rows, Vector::new(each!(|i| end[i] - a[i]), 0)));
        let normal = first.cross(&second);
        let normal = if normal.entries[2] > 0 { normal.negated() } else { normal };
        Vec3::from_unit_bits(times(&self.axes.transposed().rows, normal).direction().unwrap_or_default())
    }
}

/// Which faces a ray can hit.
#[derive(Clone, Copy)]
struct Sides {
    /// The sign of a face's area on the ray's axes, when it is seen from behind.
    back: i32,
    is_back_hidden: bool,
}

/// The bits that a level's sieve drops.
fn level_bits() -> i32 {
    dropped_bits(REACH_BITS.into())
}

/// As [`Matrix::times`] to about 25 bits, in half of the time on a Cortex-M0. It passes over the zeros of `b`, of which a
/// piece that stands square has six.
#[inline(never)]
fn product(a: &Matrix, b: &[Ints; 3], b_exponent: i32) -> Matrix {
    let mut rows = [[0; 3]; 3];
    for (k, factors) in b.iter().enumerate() {
        let column = each!(|i| a.rows[i][k]);
        each!(|j| if factors[j] != 0 {
            each!(|i| rows[i][j] += mul_high(column[i], factors[j]));
        });
    }
    Matrix::new(&rows, a.exponent + b_exponent + 32)
}
