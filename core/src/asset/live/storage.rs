//! The words of a live mesh.
//!
//! A scene borrows the mesh for good, so whatever changes is kept in atomic words, which need no exclusive borrow.
//! They are only loaded and stored, which every CPU can do.
//!
//! ```text
//! fixed    header, meshlets, faces, 32 vertex numbers for each meshlet, texture coordinates, Layout
//! atomic   revision, each meshlet's bounds, vertices
//! ```
//!
//! The revision is odd during an update. A reader copies a meshlet, and uses the copy only if the revision is still the
//! one that its frame was planned with. So the pipeline never sees vertices that lie outside the bounds it culled by.
#![expect(unsafe_code, reason = "lent words become atomic ones, and a `Mesh` has no room to point to them")]

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, fence};

use bytemuck::{Pod, Zeroable};

use super::{Attributes, Batch, LiveGrid, Primitive};
use crate::asset::mesh::Header;
use crate::asset::{Face, Mesh, Meshlet, MeshletData};
use crate::error::{Buffer, Value};
use crate::math::{Bounds, Ints, each};
use crate::precision::Stored;
use crate::{Error, Precision};

/// What a mesh without stored vertices is made of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Faces that share vertices.
    Indexed,
    /// One point for each vertex, in order.
    Points,
    /// Nothing but one meshlet's box.
    Streamed,
}

/// The last of a mesh's fixed words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Layout {
    grid: LiveGrid,
    kind: u32,
    vertices: u32,
    /// Where the atomic words are, with the low half first.
    address: [u32; 2],
}

const LAYOUT_WORDS: usize = size_of::<Layout>() / 4;
const MESHLET_WORDS: usize = size_of::<Meshlet>() / 4;

/// For each vertex of a meshlet, its number in the mesh.
pub(super) type Numbers = [u16; Mesh::MESHLET_VERTICES];

/// A position in steps of the [`LiveGrid`], a colour, and a normal in 127ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
pub(super) struct PackedVertex {
    pub steps: [u16; 3],
    pub color: [u8; 3],
    pub normal: [i8; 3],
}

/// Where a [`PackedVertex`] is kept.
#[repr(transparent)]
pub(super) struct VertexSlot([AtomicU32; 3]);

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
        [(first & 0xFFFF) as i32, (first >> 16) as i32, (second & 0xFFFF) as i32]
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
            if matches!(self.kind, Kind::Indexed) { meshlets * size_of::<Numbers>() / 4 } else { 0 },
            if self.has_uvs { vertices } else { 0 },
            if matches!(self.kind, Kind::Streamed) { 0 } else { 1 + meshlets * MESHLET_WORDS + 3 * vertices },
        ]
    }

    const fn is_in_range(&self) -> bool {
        let most = if matches!(self.kind, Kind::Indexed) { Self::MAX_INDEXED } else { Self::MAX_COUNT };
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
            live: 1,
            exponent: grid.exponent(),
            meshlets: self.meshlets,
            triangles: self.triangles,
            ..Header::zeroed()
        };
        let layout = Layout {
            grid,
            kind: self.kind as u32,
            vertices: self.vertices,
            address: bytemuck::must_cast(address),
        };
        let mut whole = Meshlet::zeroed();
        // A stream counts its offsets from the centre, which must therefore lie on a whole step.
        let [_, high] = grid.corners::<P>();
        let middle = grid.on_mesh::<P>(grid.middle());
        whole.fit_box::<P>(&[each!(|i| 2 * middle[i] - high[i]), high]);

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
        self.is_live() && LiveData::of(self).is_some_and(|live| live.kind == Kind::Streamed)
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
    revision: &'a [AtomicU32],
    bounds: &'a [[AtomicU32; MESHLET_WORDS]],
    pub(super) vertices: &'a [VertexSlot],
    /// Empty for points.
    numbers: &'a [Numbers],
    uvs: &'a [[i16; 2]],
}

impl<'a> LiveData<'a> {
    /// `None` for a mesh that stores its vertices.
    #[inline(never)]
    pub fn of(mesh: &Mesh<'a>) -> Option<Self> {
        let (mut fixed, layout) =
            mesh.words().split_last_chunk::<LAYOUT_WORDS>().filter(|_| mesh.is_live())?;
        let layout: &Layout = bytemuck::must_cast_ref(layout);
        let outline = Outline {
            kind: *[Kind::Indexed, Kind::Points, Kind::Streamed].get(layout.kind as usize)?,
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
        let (revision, bounds) = (take(1), take(bounds));
        let count = if revision.is_empty() { 0 } else { outline.meshlets as usize };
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
            revision,
            bounds,
            vertices,
            numbers,
            uvs,
        })
    }

    /// It changes with each update, and is odd during one.
    #[inline(always)]
    pub fn revision(&self) -> u32 {
        self.revision.first().map_or(0, |revision| revision.load(Acquire))
    }

    /// Whether all that was read so far is from this revision.
    #[inline(always)]
    pub fn is_still(&self, revision: u32) -> bool {
        fence(Acquire);
        self.revision() == revision
    }

    /// Lets `write` change the vertices, and then fits each meshlet's bounds to them. `write` returns the number of
    /// points, if it is a cloud. Only the holder of the mesh's one handle calls this.
    #[inline(always)]
    pub(super) fn update(&self, write: impl FnOnce() -> usize) {
        let Some(revision) = self.revision.first() else { return };
        let during = revision.load(Relaxed) | 1;
        revision.store(during, Relaxed);
        fence(Release);
        self.refit(write());
        revision.store(during.wrapping_add(1), Release);
    }

    #[inline(never)]
    fn refit(&self, mut points: usize) {
        for (number, (stored, words)) in self.mesh.meshlets().iter().zip(self.bounds).enumerate() {
            let mut meshlet = *stored;
            if self.kind == Kind::Points {
                let count = points.min(Mesh::MESHLET_VERTICES);
                (meshlet.counts, points) = ((count | count << 6) as u16, points - count);
            }
            let (mut low, mut high) = ([i32::MAX; 3], [0; 3]);
            self.for_each_vertex(
                number,
                meshlet.vertices(),
                #[inline(always)]
                |_, slot| {
                    let steps = slot.steps();
                    (low, high) = (each!(|i| low[i].min(steps[i])), each!(|i| high[i].max(steps[i])));
                },
            );
            if meshlet.vertices() > 0 {
                (if self.mesh.is_fine() { Self::fit::<crate::Fine> } else { Self::fit::<crate::Fast> })(
                    self,
                    &mut meshlet,
                    [low, high],
                );
            }
            let bits: [u32; MESHLET_WORDS] = bytemuck::must_cast(meshlet);
            words.iter().zip(bits).for_each(|(word, bits)| word.store(bits, Relaxed));
        }
    }

    fn fit<P: Precision>(&self, meshlet: &mut Meshlet, corners: [Ints; 2]) {
        meshlet.fit_box::<P>(&corners.map(|steps| self.grid.on_mesh::<P>(steps)));
    }

    /// Visits the first `count` vertices of meshlet number `number`, with their places in it.
    #[inline(always)]
    fn for_each_vertex(&self, number: usize, count: usize, mut visit: impl FnMut(usize, &VertexSlot)) {
        if let Some(numbers) = self.numbers.get(number) {
            for (place, &number) in numbers.iter().enumerate().take(count) {
                if let Some(slot) = self.vertices.get(usize::from(number)) {
                    visit(place, slot);
                }
            }
        } else {
            let slots =
                self.vertices.get(number.saturating_mul(Mesh::MESHLET_VERTICES)..).unwrap_or_default();
            let slots = slots.iter().take(count.min(Mesh::MESHLET_VERTICES));
            slots.enumerate().for_each(|(place, slot)| visit(place, slot));
        }
    }

    /// The place of `stored` among the mesh's meshlets.
    #[inline(always)]
    fn number_of(&self, stored: &Meshlet) -> usize {
        core::ptr::from_ref(stored).addr().wrapping_sub(self.mesh.meshlets().as_ptr().addr())
            / size_of::<Meshlet>()
    }

    /// One of the mesh's meshlets, with the bounds and the counts of the last update.
    #[inline(never)]
    pub fn bounds(&self, stored: &Meshlet) -> Option<Meshlet> {
        let words = self.bounds.get(self.number_of(stored))?;
        Some(bytemuck::must_cast(each!(|i in 0, 1, 2, 3, 4, 5| words[i].load(Relaxed))))
    }

    /// Calls `read` with a copy of one meshlet, unless the mesh has changed since `revision`.
    #[inline(never)]
    pub fn fetch<P: Precision>(
        &self,
        stored: &MeshletData<'_, P>,
        revision: u32,
        read: &mut dyn FnMut(&MeshletData<'_, P>),
    ) {
        let Some(meshlet) = self.bounds(stored.meshlet) else { return };
        let (number, count, mut batch) = (self.number_of(stored.meshlet), meshlet.vertices(), Batch::new());
        self.copy(number, &meshlet, &mut batch);
        if !self.is_still(revision) {
            return;
        }
        let faces = if self.kind == Kind::Points { Primitive::Point.faces(count) } else { stored.faces };
        let data = batch.data(&self.mesh, &meshlet, count, faces);
        match self.numbers.get(number).filter(|_| !self.uvs.is_empty()) {
            Some(numbers) => self.add_uvs(numbers, &data, read),
            None => read(&data),
        }
    }

    #[inline(never)]
    fn copy<P: Precision>(&self, number: usize, meshlet: &Meshlet, batch: &mut Batch<P>) {
        let (grid, corner) = (self.grid, self.grid.on_mesh::<P>([0; 3]));
        let corner = each!(|i| corner[i].wrapping_sub(meshlet.center[i]));
        self.for_each_vertex(
            number,
            meshlet.vertices(),
            #[inline(always)]
            |place, slot| {
                let (vertex, place) = (slot.get(), place % Mesh::MESHLET_VERTICES);
                batch.offsets[place] = each!(|i| Stored::wrapped(
                    corner[i].wrapping_add(grid.lengthened::<P>(vertex.steps[i].into()))
                ));
                batch.colors[place] = vertex.color;
                batch.set_normal(place, vertex.normal);
            },
        );
    }

    /// A function of its own, so that a mesh without texture coordinates spares their stack.
    #[inline(never)]
    fn add_uvs<P: Precision>(
        &self,
        numbers: &Numbers,
        data: &MeshletData<'_, P>,
        read: &mut dyn FnMut(&MeshletData<'_, P>),
    ) {
        let uvs = numbers.map(|number| {
            self.uvs.get(usize::from(number)).unwrap_or(&[0; 2]).map(|part| Stored::wrapped(part.into()))
        });
        read(&MeshletData { uvs: uvs.get(..data.offsets.len()).unwrap_or_default(), ..*data });
    }
}
