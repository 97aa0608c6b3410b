//! One ray against the triangles of one mesh.
//!
//! Points are projected onto the ray's axes, where z runs along the ray, and x and y across it. Lengths are in the
//! units of a [`Sieve`].

use super::crossing::{interpolate, is_clear_miss, weights};
use super::sieve::{REACH, Sieve};
use crate::asset::level::Cell;
use crate::asset::live::LiveData;
use crate::asset::{Face, Mesh, Meshlet, MeshletData, widen};
use crate::math::scaled::{Matrix, saturating_shift, shift};
use crate::math::wide::dot_high;
use crate::math::{Ints, dot, each};
use crate::pipeline::vertex::read_live;
use crate::{Fast, Fine, Precision};

/// The most meshlets that are put in order at a time.
const MOST_WAITING: usize = 12;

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
    /// For the meshlet at hand.
    sides: Sides,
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
        Self { sieve, beam, rows, dropped, short_rows, sides: [0; _], hidden_side, nearest: None }
    }

    /// Looks for a nearer triangle in two meshes on this grid. `cells` are their tree, if they have one.
    pub fn meshes(&mut self, meshes: [&Mesh<'_>; 2], cells: &[Cell]) {
        match self.sieve.cell_shift(meshes[0].reach_bits()).filter(|_| !cells.is_empty()) {
            Some(shift) if meshes[0].is_fine() => self.cells::<Fine>(meshes, cells, shift),
            Some(shift) => self.cells::<Fast>(meshes, cells, shift),
            None => meshes
                .into_iter()
                .filter(|mesh| !mesh.is_empty() && mesh.is_fine() == meshes[0].is_fine())
                .for_each(|mesh| self.mesh(mesh)),
        }
    }

    /// Takes the meshlets from near to far, so that a hit spares those behind it.
    #[inline(never)]
    fn cells<P: Precision>(&mut self, meshes: [&Mesh<'_>; 2], mut cells: &[Cell], shift: u32) {
        let mut waiting = heapless::Vec::<(i32, &Cell), MOST_WAITING>::new();
        loop {
            while !waiting.is_full() && !cells.is_empty() {
                match self.sieve.next_cell(&mut cells, shift) {
                    Some(found) => _ = waiting.push(found),
                    None => cells = &[],
                }
            }
            let Some(mut nearest) = waiting.pop() else { return };
            for other in &mut waiting {
                if other.0 < nearest.0 {
                    core::mem::swap(other, &mut nearest);
                }
            }
            let (start, cell) = nearest;
            if self.sieve.is_past(start) {
                waiting.clear();
            } else if let Some((mesh, range)) = cell.meshlet(meshes)
                && let Some(arrays) = mesh.arrays::<P>()
            {
                self.meshlet(&arrays.slice(range));
            }
        }
    }

    fn mesh(&mut self, mesh: &Mesh<'_>) {
        match (mesh.is_fine(), mesh.is_live()) {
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

    #[inline(always)]
    fn meshlet<P: Precision>(&mut self, data: &MeshletData<'_, P>) {
        self.triangles::<P>(data.meshlet, data.offsets, data.faces);
    }

    #[inline(never)]
    fn triangles<P: Precision>(&mut self, meshlet: &Meshlet, offsets: &[[P::Offset; 3]], mut faces: &[Face]) {
        // A product has this many bits below a unit.
        let excess = (self.dropped - short_bits::<P>()) & 31;
        let center = each!(|i| shift(meshlet.center[i], 32 - self.dropped));
        // The ray's x and y from the meshlet's centre, and its slack, as products. Any offset gives under 3/4 of the range.
        let slack = saturating_shift(self.beam.slack, excess).min(1 << 26);
        let [x, y] = each!(|axis in 0, 1| {
            let ray = self.beam.center[axis] - dot_high(&self.rows[axis], &center);
            saturating_shift(ray, excess).clamp(-7 << 28, 7 << 28)
        });
        let [across, up, ahead] = &self.short_rows;
        let ranges = &[[x - slack, x + slack], [y - slack, y + slack]];
        find_sides::<P>(offsets, [across, up], ranges, &mut self.sides);
        while let [face, rest @ ..] = skip_beside(faces, &self.sides) {
            faces = rest;
            let [Some(a), Some(b), Some(c)] = each!(|i| offsets.get(face.index(i))) else { continue };
            // In quarters, so that differences fit.
            let point = |offset| {
                [(across.times::<P>(offset) >> 2) - (x >> 2), (up.times::<P>(offset) >> 2) - (y >> 2)]
            };
            let points = [point(a), point(b), point(c)];
            if is_clear_miss(&points, slack >> 2, self.hidden_side) {
                continue;
            }
            let Some(weights) = weights(&points, slack >> 2, self.hidden_side) else { continue };
            let depths = each!(|i| ahead.times::<P>([a, b, c][i]) >> excess);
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

impl ShortRow {
    #[inline(always)]
    fn new(row: &Ints, is_fine: bool) -> Self {
        Self(if is_fine { *row } else { each!(|i| (row[i] + (1 << 14)) >> 15) })
    }

    #[inline(always)]
    fn times<P: Precision>(&self, offset: &[P::Offset; 3]) -> i32 {
        if P::FINE { dot_high(&self.0, &widen(offset)) } else { dot(self.0, widen(offset)) }
    }
}

/// For each vertex of a meshlet, a bit for each side of the ray that it lies on: left, right, below and above.
type Sides = [u8; Mesh::MESHLET_VERTICES];

// These loops are functions of their own, so that their few values stay in registers.

/// The ray fills `ranges` on the two `rows`.
#[inline(never)]
fn find_sides<P: Precision>(
    offsets: &[[P::Offset; 3]],
    rows: [&ShortRow; 2],
    ranges: &[[i32; 2]; 2],
    sides: &mut Sides,
) {
    for (side, offset) in sides.iter_mut().zip(offsets) {
        let [across, up] = each!(|axis in 0, 1| match rows[axis].times::<P>(offset) {
            place if place < ranges[axis][0] => 1 << (2 * axis),
            place if place > ranges[axis][1] => 2 << (2 * axis),
            _ => 0,
        });
        *side = across | up;
    }
}

/// `faces`, from the first that does not lie all on one side of the ray.
#[inline(never)]
fn skip_beside<'a>(mut faces: &'a [Face], sides: &Sides) -> &'a [Face] {
    while let [face, rest @ ..] = faces
        && sides[face.index(0)] & sides[face.index(1)] & sides[face.index(2)] != 0
    {
        faces = rest;
    }
    faces
}
