//! One ray against the triangles of one mesh.
//!
//! Points are projected onto the ray's axes, where z runs along the ray, and x and y across it. Lengths are in the
//! units of a [`Sieve`].

use super::crossing::{interpolate, is_clear_miss, weights};
use super::sieve::{REACH, Sieve};
use crate::asset::live::LiveData;
use crate::asset::{Face, Mesh, MeshletData, widen};
use crate::math::scaled::{Matrix, saturating_shift, shift};
use crate::math::wide::dot_high;
use crate::math::{Ints, dot, each};
use crate::pipeline::vertex::read_live;
use crate::{Fast, Fine, Precision};

/// A ray, as one grid sees it.
#[derive(Clone, Copy)]
pub(super) struct Beam {
    /// Its x and y, within ±[`REACH`].
    pub center: [i32; 2],
    /// It counts as this thick, so that the rounding of a mesh and its pose opens no gap between two triangles.
    pub slack: i32,
    /// The z of its start, and of its end or the nearest triangle so far.
    pub span: [i32; 2],
}

impl Beam {
    /// The box that it fills.
    pub fn ranges(&self) -> [[i32; 2]; 3] {
        let [across, up] = self.center.map(|middle| [middle - self.slack, middle + self.slack]);
        [across, up, self.span]
    }

    /// The same from another grid, whose origin lies at `origin` and whose unit is 2^`finer` times as short.
    #[inline(never)]
    pub fn seen_from(&self, origin: &Ints, finer: i32) -> Self {
        let place =
            |place: i32, axis: usize| saturating_shift(place - origin[axis], finer).clamp(-REACH, REACH);
        Self {
            center: each!(|axis in 0, 1| place(self.center[axis], axis)),
            slack: saturating_shift(self.slack, finer).min(1 << 22),
            span: each!(|end in 0, 1| place(self.span[end], 2)),
        }
    }
}

/// The search of one grid's meshes.
pub(super) struct Search<'a> {
    sieve: Sieve,
    pub beam: Beam,
    /// From the grid to the ray's axes, and the bits that its products have below a unit.
    rows: &'a [Ints; 3],
    dropped: i32,
    short_rows: [ShortRow; 3],
    /// The sign of the area of a face that is culled.
    hidden_side: i32,
    /// The nearest triangle's corners, as its meshlet has them.
    pub nearest: Option<[Ints; 3]>,
}

impl<'a> Search<'a> {
    /// The bits that a search of `mesh` drops: see [`super::sieve::dropped_bits`].
    pub fn dropped_bits(mesh: &Mesh<'_>) -> i32 {
        super::sieve::dropped_bits(mesh.reach_bits()).max(if mesh.is_fine() {
            short_bits::<Fine>()
        } else {
            0
        })
    }

    #[inline(always)]
    pub fn new(mesh: &Mesh<'_>, linear: &'a Matrix, mut beam: Beam, hidden_side: i32) -> Self {
        let (dropped, rows) = (Self::dropped_bits(mesh), &linear.rows);
        // Two steps of the grid, and the last bits of a unit.
        beam.slack += shift(1, 31 - dropped) + 32;
        beam.span[0] -= beam.slack;
        let short_rows = each!(|axis| ShortRow::new(&rows[axis], mesh.is_fine()));
        let sieve = Sieve::new(linear, dropped, &beam.ranges());
        Self { sieve, beam, rows, dropped, short_rows, hidden_side, nearest: None }
    }

    /// Looks for a nearer triangle in a mesh on this grid.
    pub fn mesh(&mut self, mesh: &Mesh<'_>) {
        match (mesh.is_fine(), mesh.is_live()) {
            _ if mesh.is_empty() => (),
            (false, false) => self.stored_mesh::<Fast>(mesh),
            (true, false) => self.stored_mesh::<Fine>(mesh),
            (false, true) => self.live_mesh::<Fast>(mesh),
            (true, true) => self.live_mesh::<Fine>(mesh),
        }
    }

    #[inline(never)]
    fn stored_mesh<P: Precision>(&mut self, mesh: &Mesh<'_>) {
        let mut rest = self.sieve.skip_outside::<P>(mesh.meshlets());
        // Most meshes have no meshlet near the ray.
        let Some(arrays) = rest.first().and_then(|_| mesh.arrays::<P>()) else { return };
        let mut cursor = arrays.cursor();
        while let [_, later @ ..] = rest
            && let Some(range) = cursor.advance_to(later.len())
        {
            self.meshlet(&arrays.slice(range));
            rest = self.sieve.skip_outside::<P>(later);
        }
    }

    #[inline(never)]
    fn live_mesh<P: Precision>(&mut self, mesh: &Mesh<'_>) {
        let live = LiveData::of(mesh).filter(|_| !mesh.is_streamed());
        let Some((arrays, live)) = mesh.arrays::<P>().zip(live) else { return };
        for range in arrays.ranges() {
            if live
                .bounds(range.meshlet)
                .is_some_and(|bounds| self.sieve.meets(&bounds, bounds.radius::<P>()))
            {
                read_live(mesh, live.revision(), &arrays.slice(range), &mut |data| self.meshlet(data));
            }
        }
    }

    #[inline(never)]
    fn meshlet<P: Precision>(&mut self, data: &MeshletData<'_, P>) {
        // A product has this many bits below a unit.
        let excess = (self.dropped - short_bits::<P>()) & 31;
        let center = each!(|i| shift(data.meshlet.center[i], 32 - self.dropped));
        // The ray's x and y from the meshlet's centre, and its slack, as products. Any offset gives under 3/4 of the range.
        let slack = saturating_shift(self.beam.slack, excess).min(1 << 26);
        let [x, y] = each!(|axis in 0, 1| {
            let ray = self.beam.center[axis] - dot_high(&self.rows[axis], &center);
            saturating_shift(ray, excess).clamp(-7 << 28, 7 << 28)
        });
        let mut products = [0; Mesh::MESHLET_VERTICES];
        self.short_rows[0].times_each::<P>(data.offsets, &mut products);
        let (mut faces, across) = (data.faces, [x - slack, x + slack]);
        while let [face, rest @ ..] = skip_beside(faces, &products, &across) {
            faces = rest;
            let [Some(a), Some(b), Some(c)] = each!(|i| data.offsets.get(face.index(i))) else { continue };
            let heights = self.short_rows[1].times_three::<P>([a, b, c]);
            if !straddles(heights, [y - slack, y + slack]) {
                continue;
            }
            // In quarters, so that differences fit.
            let points = each!(|i| [(products[face.index(i)] >> 2) - (x >> 2), (heights[i] >> 2) - (y >> 2)]);
            if is_clear_miss(&points, slack >> 2) {
                continue;
            }
            let Some(weights) = weights(&points, slack >> 2, self.hidden_side) else { continue };
            let depths = self.short_rows[2].times_three::<P>([a, b, c]).map(|depth| depth >> excess);
            let z = interpolate(&depths, &weights) + dot_high(&self.rows[2], &center);
            if (self.beam.span[0]..=self.beam.span[1]).contains(&z) {
                (self.beam.span[1], self.nearest) = (z, Some([a, b, c].map(widen)));
                self.sieve.end_at(z);
            }
        }
    }
}

/// The bits that a [`ShortRow`] drops.
const fn short_bits<P: Precision>() -> i32 {
    if P::FINE { 32 } else { 15 }
}

/// A row of a map, for a meshlet's offsets. In `Fast` it takes three 32-bit products, and errs by about a step of the grid.
struct ShortRow(Ints);

/// One for each vertex of a meshlet.
type Products = [i32; Mesh::MESHLET_VERTICES];

// The loops below are functions of their own, so that their few values stay in registers.
impl ShortRow {
    #[inline(always)]
    fn new(row: &Ints, is_fine: bool) -> Self {
        Self(if is_fine { *row } else { each!(|i| (row[i] + (1 << 14)) >> 15) })
    }

    #[inline(always)]
    fn times<P: Precision>(&self, offset: &[P::Offset; 3]) -> i32 {
        if P::FINE { dot_high(&self.0, &widen(offset)) } else { dot(self.0, widen(offset)) }
    }

    #[inline(always)]
    fn times_three<P: Precision>(&self, offsets: [&[P::Offset; 3]; 3]) -> Ints {
        each!(|i| self.times::<P>(offsets[i]))
    }

    #[inline(never)]
    fn times_each<P: Precision>(&self, offsets: &[[P::Offset; 3]], products: &mut Products) {
        products.iter_mut().zip(offsets).for_each(|(product, offset)| *product = self.times::<P>(offset));
    }
}

/// Whether the values reach into a range.
#[inline(always)]
fn straddles([a, b, c]: Ints, [low, high]: [i32; 2]) -> bool {
    if a < low { b >= low || c >= low } else { a <= high || b <= high || c <= high }
}

/// `faces`, from the first whose products reach into `range`.
#[inline(never)]
fn skip_beside<'a>(mut faces: &'a [Face], products: &Products, &range: &[i32; 2]) -> &'a [Face] {
    while let [face, rest @ ..] = faces
        && !straddles(each!(|i| products[face.index(i)]), range)
    {
        faces = rest;
    }
    faces
}
