//! The words of a live mesh.
//!
//! A scene borrows the mesh for good, so whatever changes is kept in atomic words, which need no exclusive borrow.
//! They are only loaded and stored, which every CPU can do.
//!
//! ```text
//! fixed    header, meshlets, faces, 32 vertex numbers for each meshlet, texture coordinates, Layout
//! atomic   revision, number of points, each meshlet's bounds, vertices
//! ```
//!
//! The revision is odd during an update. A reader copies a meshlet, and uses the copy only if the revision is still the
//! one that its frame was planned with. So the pipeline never sees vertices that lie outside the bounds it culled by.
#![expect(unsafe_code, reason = "lent words become atomic ones, and a `Mesh` has no room to point to them")]

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, fence};

use bytemuck::{Pod, Zeroable};

use super::{Attributes, LiveGrid};
use crate::asset::mesh::Header;
use crate::asset::{Face, Mesh, Meshlet};
use crate::error::{Buffer, Value};
use crate::math::{Bounds, Ints, each};
use crate::{Error, Precision};

/// What a mesh without stored vertices is made of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Faces that share vertices.
    Indexed = 1,
    /// The same, but a face has the colour and the normal of its first vertex.
    Faceted,
    /// One point for each vertex, in order, and [`GROUP`] to a meshlet.
    Points,
    /// Nothing but one meshlet's box.
    Streamed,
}

/// The last of a mesh's fixed words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Layout {
    grid: LiveGrid,
    vertices: u32,
    /// Where the atomic words are, with the low half first.
    address: [u32; 2],
}

/// The points of a cloud that are culled as one.
pub(crate) const GROUP: usize = 128;

/// The steps by which bounds pass their vertices, which covers a `RoughProjection`.
const SLACK: i32 = 2;

const LAYOUT_WORDS: usize = size_of::<Layout>() / 4;
const MESHLET_WORDS: usize = size_of::<Meshlet>() / 4;

/// For each vertex of a meshlet, its number in the mesh.
pub(crate) type Numbers = [u16; Mesh::MESHLET_VERTICES];

/// A position in steps of the [`LiveGrid`], a colour, and a normal in 127ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
pub(crate) struct PackedVertex {
    pub steps: [i16; 3],
    pub color: [u8; 3],
    pub normal: [i8; 3],
}

/// Where a [`PackedVertex`] is kept.
#[repr(transparent)]
pub(crate) struct VertexSlot([AtomicU32; 3]);

impl VertexSlot {
    #[inline(always)]
    pub fn get(&self) -> PackedVertex {
        bytemuck::must_cast(each!(|i| self.0[i].load(Relaxed)))
    }

    #[inline(always)]
    pub fn set(&self, vertex: PackedVertex) {
        let words: [u32; 3] = bytemuck::must_cast(vertex);
        each!(|i| self.0[i].store(words[i], Relaxed));
    }

    /// Its position alone.
    #[inline(always)]
    pub fn steps(&self) -> Ints {
        let [first, second] = each!(|i in 0, 1| self.0[i].load(Relaxed));
        [(first as i16).into(), first as i32 >> 16, (second as i16).into()]
    }

    /// One of those coordinates.
    #[inline(always)]
    pub fn step(&self, axis: usize) -> i32 {
        i32::from((self.0[axis / 2].load(Relaxed) >> (axis % 2 * 16)) as i16)
    }

    /// The levels of its colour.
    #[inline(always)]
    pub fn color(&self) -> [u32; 3] {
        let [second, third] = each!(|i in 1, 2| self.0[i].load(Relaxed));
        [second >> 16 & 255, second >> 24, third & 255]
    }

    /// Its normal and its colour.
    #[inline(always)]
    pub fn shading(&self) -> ([i8; 3], [u8; 3]) {
        let [second, third] = each!(|i in 1, 2| self.0[i].load(Relaxed));
        (each!(|i| (third >> (8 + 8 * i)) as i8), [(second >> 16) as u8, (second >> 24) as u8, third as u8])
    }

    /// Sets its normal alone.
    #[inline(always)]
    pub fn set_normal(&self, [x, y, z]: [i8; 3]) {
        let blue = self.0[2].load(Relaxed) as u8;
        self.0[2].store(u32::from_le_bytes([blue, x as u8, y as u8, z as u8]), Relaxed);
    }
}

/// The counts from which a mesh's size follows.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    pub kind: Kind,
    pub meshlets: u32,
    pub triangles: u32,
    pub vertices: u32,
    pub has_uvs: bool,
}

/// The fixed words that [`Outline::build`] leaves to its caller.
pub(crate) struct Topology<'a> {
    meshlets: core::slice::IterMut<'a, Meshlet>,
    faces: &'a mut [Face],
    numbers: core::slice::IterMut<'a, Numbers>,
    /// One for each vertex of the mesh, or none.
    pub(super) uvs: &'a mut [[i16; 2]],
}

impl Topology<'_> {
    /// Appends a meshlet. Its stored texture coordinates are to be shifted left by `uv_shift`.
    pub(super) fn push(&mut self, numbers: &[u32], triangles: &[[u8; 3]], uv_shift: u16) -> Option<()> {
        self.meshlets.next()?.counts = (numbers.len() | triangles.len() << 6) as u16 | uv_shift << 12;
        self.numbers.next()?.iter_mut().zip(numbers).for_each(|(slot, &number)| *slot = number as u16);
        let faces = self.faces.split_off_mut(..triangles.len())?.iter_mut();
        faces.zip(triangles).for_each(|(face, triangle)| *face = Face::new(triangle.map(usize::from)));
        Some(())
    }
}

impl Outline {
    /// The most vertices that [`Numbers`] can tell apart.
    pub const MAX_INDEXED: u32 = 1 << 16;
    /// The most of anything else. No size in bytes can then overflow.
    pub const MAX_COUNT: u32 = 1 << 22;

    /// The words of meshlets, faces, vertex numbers and texture coordinates, and then the atomic words.
    const fn parts(&self) -> [usize; 5] {
        let (meshlets, vertices) = (self.meshlets as usize, self.vertices as usize);
        [
            meshlets * MESHLET_WORDS,
            (self.triangles as usize).div_ceil(2),
            if matches!(self.kind, Kind::Indexed | Kind::Faceted) {
                meshlets * size_of::<Numbers>() / 4
            } else {
                0
            },
            if self.has_uvs { vertices } else { 0 },
            if matches!(self.kind, Kind::Streamed) { 0 } else { 2 + meshlets * MESHLET_WORDS + 3 * vertices },
        ]
    }

    const fn is_in_range(&self) -> bool {
        let most = if matches!(self.kind, Kind::Indexed | Kind::Faceted) {
            Self::MAX_INDEXED
        } else {
            Self::MAX_COUNT
        };
        self.vertices <= most && self.meshlets <= Self::MAX_COUNT && self.triangles <= Self::MAX_COUNT
    }

    /// The storage that it takes, or 0 if a count is out of range.
    pub const fn words(&self) -> usize {
        if !self.is_in_range() {
            return 0;
        }
        let [meshlets, faces, numbers, uvs, atomics] = self.parts();
        Header::WORDS + meshlets + faces + numbers + uvs + LAYOUT_WORDS + atomics
    }

    /// Lays the mesh out in `storage`. An indexed mesh's `topology` must push every meshlet.
    pub fn build<'s, P: Precision>(
        &self,
        range: Bounds,
        attributes: Attributes,
        storage: &'s mut [u32],
        topology: &mut dyn FnMut(&mut Topology<'_>),
    ) -> Result<Mesh<'s>, Error> {
        let (grid, needed) = (LiveGrid::new::<P>(range)?, self.words());
        if !self.is_in_range() {
            return Err(Error::OutOfRange(Value::LiveCount));
        }
        let too_small = Error::TooSmall { buffer: Buffer::Storage, needed };
        let words = storage.get_mut(..needed).ok_or(too_small)?;
        words.fill(0);
        let [meshlets, faces, numbers, uvs, atomics] = self.parts();
        let (fixed, atomics) = words.split_at_mut_checked(needed - atomics).ok_or(too_small)?;
        let address = atomics.as_mut_ptr().expose_provenance() as u64;

        let flag = |flag: u8, is_set: bool| flag * u8::from(is_set);
        let header = Header {
            flags: flag(Header::FINE, P::FINE)
                | flag(Header::NORMALS, attributes.normals)
                | flag(Header::COLORS, attributes.colors)
                | flag(Header::UVS, self.has_uvs),
            reach_bits: grid.reach_bits::<P>(),
            uv_bits: 16,
            live: self.kind as u8,
            exponent: grid.exponent(),
            meshlets: self.meshlets,
            triangles: self.triangles,
            ..Header::zeroed()
        };
        let layout = Layout { grid, vertices: self.vertices, address: bytemuck::must_cast(address) };
        let mut whole = Meshlet::zeroed();
        // Offsets count from the range's centre, so that must be each meshlet's.
        let [_, high] = grid.ends();
        whole.fit_box::<P>(&[-1, 1].map(|sign| grid.on_mesh::<P>(high.map(|steps| sign * (steps + SLACK)))));

        let mut rest = &mut *fixed;
        let mut take = |words: usize| rest.split_off_mut(..words).unwrap_or_default();
        cast_mut(take(Header::WORDS)).fill(header);
        let meshlets = cast_mut(take(meshlets));
        meshlets.fill(whole);
        topology(&mut Topology {
            meshlets: meshlets.iter_mut(),
            faces: cast_mut(take(faces)),
            numbers: cast_mut(take(numbers)).iter_mut(),
            uvs: cast_mut(take(uvs)),
        });
        cast_mut(take(LAYOUT_WORDS)).fill(layout);
        Mesh::checked_before(fixed).ok_or(too_small)
    }
}

fn cast_mut<T: Pod>(words: &mut [u32]) -> &mut [T] {
    bytemuck::try_cast_slice_mut(words).unwrap_or_default()
}

impl Mesh<'_> {
    #[inline(always)]
    pub(crate) fn is_streamed(&self) -> bool {
        self.live_kind() == Kind::Streamed as u8
    }

    /// A number that changes with each update of a live mesh.
    #[inline(always)]
    pub(crate) fn revision(&self) -> u32 {
        if self.is_live() { LiveData::of(self).map_or(0, |live| live.revision()) } else { 0 }
    }
}

/// A view of a live or a streamed mesh's words.
#[derive(Clone, Copy)]
pub(crate) struct LiveData<'a> {
    pub mesh: Mesh<'a>,
    pub grid: &'a LiveGrid,
    pub kind: Kind,
    /// The revision and a cloud's number of points, unless it is streamed.
    state: Option<&'a [AtomicU32; 2]>,
    bounds: &'a [[AtomicU32; MESHLET_WORDS]],
    pub vertices: &'a [VertexSlot],
    /// Empty for points.
    pub numbers: &'a [Numbers],
    pub uvs: &'a [[i16; 2]],
}

impl<'a> LiveData<'a> {
    /// `None` for a mesh that stores its vertices.
    #[inline(never)]
    pub fn of(mesh: &Mesh<'a>) -> Option<Self> {
        let (mut fixed, layout) =
            mesh.words().split_last_chunk::<LAYOUT_WORDS>().filter(|_| mesh.is_live())?;
        let layout: &Layout = bytemuck::must_cast_ref(layout);
        let outline = Outline {
            kind: *[Kind::Indexed, Kind::Faceted, Kind::Points, Kind::Streamed]
                .get(usize::from(mesh.live_kind()) - 1)?,
            meshlets: mesh.meshlet_count() as u32,
            triangles: 0,
            vertices: layout.vertices,
            has_uvs: mesh.has_uvs(),
        };
        let [bounds, _, numbers, uvs, atomics] = outline.parts();
        let uvs = bytemuck::must_cast_slice(fixed.split_off(fixed.len().checked_sub(uvs)?..)?);
        let numbers = bytemuck::try_cast_slice(fixed.get(fixed.len().checked_sub(numbers)?..)?).ok()?;
        let address = bytemuck::must_cast::<_, u64>(layout.address) as usize;
        // SAFETY: `Mesh::new` refuses the live flag, so `Outline::build` made this mesh. That borrowed these words
        // exclusively for the mesh's lifetime and kept nothing but their address, so every access is atomic.
        let mut atomics: &[AtomicU32] =
            unsafe { core::slice::from_raw_parts(core::ptr::with_exposed_provenance(address), atomics) };
        let mut take = |words: usize| atomics.split_off(..words).unwrap_or_default();
        let (state, bounds) = (take(2).first_chunk(), take(bounds));
        let count = if state.is_none() { 0 } else { outline.meshlets as usize };
        // SAFETY: `parts` counted the words of that many bounds and vertices, and both are arrays of atomic words.
        let (bounds, vertices) = unsafe {
            (
                core::slice::from_raw_parts(bounds.as_ptr().cast(), count),
                core::slice::from_raw_parts(atomics.as_ptr().cast(), layout.vertices as usize),
            )
        };
        Some(Self {
            mesh: *mesh,
            grid: &layout.grid,
            kind: outline.kind,
            state,
            bounds,
            vertices,
            numbers,
            uvs,
        })
    }

    /// It changes with each update, and is odd during one.
    #[inline(always)]
    pub fn revision(&self) -> u32 {
        self.state.map_or(0, |[revision, _]| revision.load(Acquire))
    }

    /// Whether all that was read so far is from this revision.
    #[inline(always)]
    pub fn is_still(&self, revision: u32) -> bool {
        fence(Acquire);
        self.revision() == revision
    }

    /// Lets `write` change the vertices, and then fits each meshlet to the corners that `measure` finds for its number
    /// and its count of vertices. Only the holder of the mesh's one handle calls this.
    #[inline(always)]
    pub(super) fn update(&self, write: impl FnOnce(), measure: fn(&Self, usize, usize) -> Option<[Ints; 2]>) {
        let Some([revision, _]) = self.state else { return };
        let during = revision.load(Relaxed) | 1;
        revision.store(during, Relaxed);
        fence(Release);
        write();
        self.refit(measure);
        revision.store(during.wrapping_add(1), Release);
    }

    #[inline(never)]
    fn refit(&self, measure: fn(&Self, usize, usize) -> Option<[Ints; 2]>) {
        let fit = if self.mesh.is_fine() { Self::fit::<crate::Fine> } else { Self::fit::<crate::Fast> };
        for (number, (&(mut meshlet), words)) in self.mesh.meshlets().iter().zip(self.bounds).enumerate() {
            let corners = measure(self, number, meshlet.vertices());
            // Culling asks only whether there is anything to draw.
            meshlet.counts = corners.is_some().into();
            fit(self, &mut meshlet, corners.unwrap_or_default());
            let bits: [u32; MESHLET_WORDS] = bytemuck::must_cast(meshlet);
            words.iter().zip(bits).for_each(|(word, bits)| word.store(bits, Relaxed));
        }
    }

    fn fit<P: Precision>(&self, meshlet: &mut Meshlet, corners: [Ints; 2]) {
        meshlet.fit_box::<P>(
            &each!(|end in 0, 1| self.grid.on_mesh::<P>(each!(|i| corners[end][i] + [-SLACK, SLACK][end]))),
        );
    }

    /// The first `count` vertices of an indexed mesh's meshlet number `number`.
    #[inline(always)]
    pub fn slots(
        &self,
        number: usize,
        count: usize,
    ) -> impl DoubleEndedIterator<Item = &'a VertexSlot> + Clone + use<'a> {
        let (numbers, vertices) = (self.numbers.get(number).and_then(|all| all.get(..count)), self.vertices);
        numbers.unwrap_or_default().iter().filter_map(move |&number| vertices.get(usize::from(number)))
    }

    /// The number of a cloud's points.
    pub fn point_count(&self) -> usize {
        self.state.map_or(0, |[_, count]| count.load(Relaxed) as usize)
    }

    pub(super) fn set_point_count(&self, count: usize) {
        self.state.inspect(|[_, word]| word.store(count as u32, Relaxed));
    }

    /// The points of a cloud's meshlet number `number`.
    pub fn points(&self, number: usize) -> &'a [VertexSlot] {
        let first = number.saturating_mul(GROUP);
        self.vertices.get(first..self.point_count().min(first.saturating_add(GROUP))).unwrap_or_default()
    }

    /// The place of `stored` among the mesh's meshlets.
    #[inline(always)]
    pub fn number_of(&self, stored: &Meshlet) -> usize {
        core::ptr::from_ref(stored).addr().wrapping_sub(self.mesh.meshlets().as_ptr().addr())
            / size_of::<Meshlet>()
    }

    /// One of the mesh's meshlets, with the bounds of the last update. It counts no vertices if it has nothing to draw.
    #[inline(never)]
    pub fn bounds(&self, stored: &Meshlet) -> Option<Meshlet> {
        let words = self.bounds.get(self.number_of(stored))?;
        Some(bytemuck::must_cast(each!(|i in 0, 1, 2, 3, 4, 5| words[i].load(Relaxed))))
    }
}

/// The least and the most of `values`.
#[inline(always)]
pub(super) fn span(values: impl Iterator<Item = i32>) -> [i32; 2] {
    values.fold([i32::MAX, i32::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

/// The corners of the box around `slots`, if there are any. An axis at a time fits a small CPU's registers.
#[inline(always)]
pub(super) fn corners_of<'a>(slots: impl Iterator<Item = &'a VertexSlot> + Clone) -> Option<[Ints; 2]> {
    let spans = each!(|axis| span(slots.clone().map(|slot| slot.step(axis))));
    (spans[0][0] <= spans[0][1]).then(|| each!(|end in 0, 1| each!(|axis| spans[axis][end])))
}
