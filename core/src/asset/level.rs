//! Levels: meshes that are made of placed pieces, each with its levels of detail.
//!
//! A level is read in place, like any mesh. `docs/pack-format.md` has the layout.

use bytemuck::{Pod, Zeroable};

pub use super::cells::Cell;
use super::mesh::{Header, Mesh, Meshlet};
use super::{after, take, take_one};
use crate::Precision;
use crate::math::scaled::{Affine, Matrix, Vector};
use crate::math::wide::mul_wide;
use crate::math::{Ints, each};

/// What follows a level's mesh header. The tables come next: nodes, pieces, axes and details.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Counts {
    /// The level's whole length.
    pub words: u32,
    /// The tree has twice as many nodes, less one.
    pub pieces: u32,
    /// Entries of that table.
    pub axes: u32,
    /// Entries of that table.
    pub details: u32,
    /// Of all pieces, at full detail.
    pub triangles: u32,
}

/// The bounds of a branch of the tree, on the level's grid. The fields are those of a meshlet.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    /// Within ±2^[`REACH_BITS`].
    pub center: [i16; 3],
    /// Of a sphere around all that the branch holds. A multiple of 32, so that the sides are whole steps.
    pub radius: u16,
    /// From the lowest bit, 5 for each axis: half of its box is at most this plus 1, in 32nds of the radius.
    pub sides: u32,
}

/// A placed copy of a model.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct PieceRecord {
    /// Where the model's origin is on the level's grid, with 16 fraction bits.
    pub position: Ints,
    /// Its entry in the table of [`Axes`].
    pub axes: u32,
    /// The model's first [`DetailRecord`], which is the finest.
    pub detail: u32,
}

/// How pieces are turned and scaled.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Axes {
    /// From a mesh's model units to the level's grid, once multiplied by 2^`exponent`.
    pub rows: [Ints; 3],
    /// See `rows`.
    pub exponent: i16,
    /// 1 if they flip handedness.
    pub mirrors: u16,
    /// Multiplies the error of a [`DetailRecord`]. With 16 fraction bits.
    pub stretch: i32,
}

/// One level of detail of a model.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DetailRecord {
    /// It is good enough while this length covers at most a pixel. On the level's grid, with 16 fraction bits.
    pub error: i32,
    /// [`DetailRecord::ONE_SIDED`] and [`DetailRecord::HAS_COARSER`].
    pub flags: u32,
    /// The words of the level at which its smooth mesh, its painted mesh and its paints start, and where the detail
    /// ends. Its [`Cell`]s, if it has any, follow the paints.
    pub bounds: [u32; 4],
}

impl DetailRecord {
    /// No back face can be seen from outside the piece's box, whatever the material says.
    pub const ONE_SIDED: u32 = 1;
    /// The next record is a coarser detail of the same model.
    pub const HAS_COARSER: u32 = 2;
}

/// A level's grid reaches 2^this from its origin.
pub const REACH_BITS: u8 = 14;
/// The most pieces in a level.
pub const MAX_PIECES: u32 = 1 << 20;
/// The most levels of detail of one model.
pub const MAX_DETAILS: usize = 16;
/// The words before the tables.
pub const HEAD_WORDS: usize = Header::WORDS + words_of::<Counts>();

/// The first words of a level. It uses whatever any of its `smooth` meshes does, and a step of its grid is
/// 2^`exponent` model units.
pub fn head<'a>(
    smooth: impl Iterator<Item = Mesh<'a>>,
    has_paint: bool,
    exponent: i32,
    counts: Counts,
) -> [u32; HEAD_WORDS] {
    let flags = smooth.fold(0, |all, mesh| all | mesh.flags()) & !Header::FACE_NORMALS;
    let flags = flags | Header::LEVEL | if has_paint { Header::FACE_NORMALS } else { 0 };
    let header = Header { flags, reach_bits: REACH_BITS, uv_bits: 16, exponent, ..Header::zeroed() };
    let (header, counts): ([u32; Header::WORDS], [u32; words_of::<Counts>()]) =
        (bytemuck::must_cast(header), bytemuck::must_cast(counts));
    let mut words = [0; HEAD_WORDS];
    words.iter_mut().zip(header.into_iter().chain(counts)).for_each(|(place, word)| *place = word);
    words
}

const fn words_of<T>() -> usize {
    size_of::<T>() / 4
}

/// The tables of a level that has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    words: &'a [u32],
    nodes: &'a [Node],
    pieces: &'a [PieceRecord],
    axes: &'a [Axes],
    details: &'a [DetailRecord],
    pub triangles: u32,
}

/// A node of the tree, and the pieces under it. The tree is balanced, so it needs no links.
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    node: u32,
    pub first: u32,
    count: u32,
}

impl Branch {
    /// `None` for a leaf, which is one piece.
    #[inline(always)]
    pub fn halves(self) -> Option<[Self; 2]> {
        let Self { node, first, count } = self;
        let half = count / 2;
        (half > 0).then_some([
            Self { node: node + 1, first, count: half },
            Self { node: node + 2 * half, first: first + half, count: count - half },
        ])
    }
}

/// A piece at one level of detail.
pub(crate) struct Piece<'a> {
    /// As its records have them. They are not checked.
    pub position: &'a Ints,
    pub axes: &'a Axes,
    pub mirrors: bool,
    /// The faces that are shaded as the material says. At full detail, that is all of them.
    pub mesh: Mesh<'a>,
    /// The faces that have one colour and one normal each. Its grid is that of `mesh`.
    pub painted: Mesh<'a>,
    /// Its paints and its cells.
    rest: &'a [u32],
    pub is_one_sided: bool,
}

impl<'a> Piece<'a> {
    /// From the grid of its meshes to the level's.
    #[inline(always)]
    pub fn to_level(&self) -> Affine {
        Affine {
            linear: Matrix::new(&self.axes.rows, self.exponent()),
            offset: Vector::new(*self.position, -16),
        }
    }

    /// The power of two that the rows of its axes lack, to start from the grid of its meshes.
    pub fn exponent(&self) -> i32 {
        i32::from(self.axes.exponent) + i32::from(self.mesh.exponent)
    }

    /// The colour of each painted face, and then its normal in 127ths.
    pub fn paints(&self) -> &'a [[u8; 3]] {
        bytemuck::must_cast_slice::<u32, u8>(self.rest).as_chunks().0
    }

    /// Empty if a ray must look at each meshlet.
    pub fn cells(&self) -> &'a [Cell] {
        let paint_words = (6 * self.painted.header().triangles as usize).div_ceil(4);
        let (cells, _) = after(self.rest, paint_words).as_chunks::<{ words_of::<Cell>() }>();
        bytemuck::must_cast_slice(cells)
    }
}

impl<'a> Level<'a> {
    /// The most branches that wait while the tree is walked depth first.
    pub const MAX_DEPTH: usize = MAX_PIECES.ilog2() as usize + 1;

    /// For `words` that have passed [`checked_len`].
    #[inline(never)]
    pub(super) fn of(words: &'a [u32]) -> Option<Self> {
        let rest = &mut after(words, Header::WORDS);
        let counts = take_one::<Counts>(rest)?;
        Some(Self {
            words,
            nodes: take(rest, 2 * counts.pieces as usize - 1)?,
            pieces: take(rest, counts.pieces as usize)?,
            axes: take(rest, counts.axes as usize)?,
            details: take(rest, counts.details as usize)?,
            triangles: counts.triangles,
        })
    }

    pub fn piece_count(&self) -> usize {
        self.pieces.len()
    }

    pub fn root(&self) -> Branch {
        Branch { node: 0, first: 0, count: self.pieces.len() as u32 }
    }

    /// A branch's box. It is on the level's grid, which in [`Fine`](crate::Fine) has
    /// [`Meshlet::radius_shift`] more bits.
    #[inline(always)]
    pub fn bounds<P: Precision>(&self, branch: Branch) -> Meshlet {
        let Node { center, radius, sides } =
            self.nodes.get(branch.node as usize).copied().unwrap_or(Node::zeroed());
        let center = each!(|i| i32::from(center[i]) << Meshlet::radius_shift::<P>());
        // A meshlet's box counts as 32 steps larger, for rounding. A node has none, and in a large level a step is long.
        let radius = if P::FINE { radius } else { radius.saturating_sub(32) };
        Meshlet { center, radius, sides: sides as u16, cone_sine: u8::MAX, ..Meshlet::zeroed() }
    }

    /// A leaf's piece, at the coarsest detail whose error `is_small`. `None` if that has no triangles.
    #[inline(never)]
    pub fn coarsest_piece(&self, leaf: Branch, is_small: &dyn Fn(i32) -> bool) -> Option<Piece<'a>> {
        let record = self.pieces.get(leaf.first as usize)?;
        let axes = self.axes.get(record.axes as usize)?;
        let (mut detail, coarser) = self.details.get(record.detail as usize..)?.split_first()?;
        for next in coarser.iter().take(MAX_DETAILS - 1) {
            let error = (mul_wide(next.error, axes.stretch) >> 16).clamp(1, i32::MAX.into());
            if detail.flags & DetailRecord::HAS_COARSER == 0 || !is_small(error as i32) {
                break;
            }
            detail = next;
        }
        let part = |number: usize| {
            self.words.get(detail.bounds[number] as usize..detail.bounds[number + 1] as usize)
        };
        let (mesh, painted) = (Mesh::checked_before(part(0)?)?, Mesh::checked_before(part(1)?)?);
        (mesh.meshlet_count() + painted.meshlet_count() > 0).then_some(())?;
        Some(Piece {
            position: &record.position,
            axes,
            mirrors: axes.mirrors != 0,
            mesh,
            painted,
            rest: part(2)?,
            is_one_sided: detail.flags & DetailRecord::ONE_SIDED != 0,
        })
    }
}

/// The length of the level that `words` start with, if nothing in it can make the pipeline overflow.
#[inline(never)]
pub(super) const fn checked_len(header: &Header, words: &[u32]) -> Option<usize> {
    let Some((counts, tables)) = after(words, Header::WORDS).split_first_chunk::<{ words_of::<Counts>() }>()
    else {
        return None;
    };
    let counts: &Counts = bytemuck::must_cast_ref(counts);
    let (pieces, axes, details) = (counts.pieces as usize, counts.axes as usize, counts.details as usize);
    if header.meshlets | header.vertices | header.triangles != 0
        || header.reach_bits != REACH_BITS
        || counts.pieces.wrapping_sub(1) >= MAX_PIECES
        || axes | details >= 1 << 25
        || counts.words as usize > words.len()
    {
        return None;
    }
    let (mut nodes, mut left) = (tables, 2 * pieces - 1);
    let before_details =
        left * words_of::<Node>() + pieces * words_of::<PieceRecord>() + axes * words_of::<Axes>();
    while left > 0 {
        let Some((node, rest)) = nodes.split_first_chunk::<{ words_of::<Node>() }>() else { return None };
        let &Node { center: [x, y, z], radius, .. } = bytemuck::must_cast_ref(node);
        if (x.unsigned_abs() | y.unsigned_abs() | z.unsigned_abs() | radius >> 1) >> REACH_BITS != 0 {
            return None;
        }
        (nodes, left) = (rest, left - 1);
    }
    // Details follow each other, so that no word is checked twice.
    let mut end = HEAD_WORDS + before_details + details * words_of::<DetailRecord>();
    let (mut records, mut left) = (after(tables, before_details), details);
    while left > 0 {
        let Some((record, rest)) = records.split_first_chunk::<{ words_of::<DetailRecord>() }>() else {
            return None;
        };
        let [smooth, painted, paints, last] = bytemuck::must_cast_ref::<_, DetailRecord>(record).bounds;
        let (Some(one), Some(other)) =
            (mesh_between(words, smooth, painted), mesh_between(words, painted, paints))
        else {
            return None;
        };
        if smooth as usize != end || last < paints || one.reach_bits() != other.reach_bits() {
            return None;
        }
        (records, left, end) = (rest, left - 1, last as usize);
    }
    if end == counts.words as usize { Some(end) } else { None }
}

/// The mesh that fills those words, unless it is damaged or is itself a level.
const fn mesh_between(words: &[u32], start: u32, end: u32) -> Option<Mesh<'_>> {
    let Some((so_far, _)) = words.split_at_checked(end as usize) else { return None };
    let words = after(so_far, start as usize);
    match words {
        [flags, ..] if *flags as u8 & Header::LEVEL == 0 => match Mesh::new(words) {
            Ok(mesh) if mesh.words().len() == words.len() => Some(mesh),
            _ => None,
        },
        _ => None,
    }
}
