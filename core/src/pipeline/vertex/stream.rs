//! Vertices that the program hands over in each band, and that are stored nowhere.

use crate::asset::live::{Attributes, Batch, Kind, LiveGrid, LiveVertex, Outline, Primitive, packed_normal};
use crate::asset::{Mesh, Meshlet, MeshletData};
use crate::math::{Bounds, Ints, each};
use crate::pipeline::Extent;
use crate::pipeline::geometry::rows::RowPlanes;
use crate::scene::{Cull, Object, Shading, Wireframe};
use crate::{Error, Precision};

/// A streamed mesh's grid, its one meshlet and that one's extent, and the band that it is drawn into.
pub(crate) type StreamFrame<'a> = (&'a LiveGrid, &'a Meshlet, &'a Extent, RowPlanes);

/// Hands a streamed object's vertices to the last argument, a meshlet's worth at a time.
pub(crate) trait Feed<P: Precision>: Sync {
    fn feed(&self, object: &Object<'_>, frame: StreamFrame<'_>, draw: &mut dyn FnMut(&MeshletData<'_, P>));
}

const OUTLINE: Outline =
    Outline { kind: Kind::Streamed, meshlets: 1, triangles: 0, vertices: 0, has_uvs: false };

/// All the room that a streamed mesh takes, however much goes through it.
#[derive(Clone, Debug, Default)]
pub struct StreamStorage([u32; OUTLINE.words()]);

impl StreamStorage {
    /// All zeros, so as a `static` it takes no flash.
    pub const fn new() -> Self {
        Self([0; _])
    }

    /// A mesh that is only a box. Its object takes two extents, and a [`Stream`] fills it in each band. Positions are
    /// clamped to `range`, and rounded to at worst 1/16,384 of its longest side.
    ///
    /// # Errors
    /// `range` is empty.
    pub fn mesh<P: Precision>(&mut self, range: Bounds, attributes: Attributes) -> Result<Mesh<'_>, Error> {
        OUTLINE.build::<P>(range, attributes, &mut self.0, &mut |_| ())
    }
}

/// Takes the triangles, lines and points of one object, for one band. They get the object's pose and material, and
/// are depth-tested with the rest of the scene.
///
/// Give it all of them each time, in the same order. It drops those that miss the band.
///
/// ```
/// use fixel::live::{Attributes, StreamStorage};
/// use fixel::math::{Bounds, Vec3};
/// use fixel::pixel::{Color, Format};
/// use fixel::scene::{Camera, Light, Material, Object, Scene};
/// use fixel::{Error, Fast, Renderer, Scratch};
///
/// let mut storage = StreamStorage::new();
/// let mesh = storage.mesh::<Fast>(Bounds::around(Vec3::ZERO, Vec3::ONE), Attributes::NONE)?;
/// let camera = Camera::looking_at(Vec3::of(0.0, 0.0, 4.0), Vec3::ZERO);
/// let scene = Scene::new(camera, [Object::new(mesh, Material::default())], [Light::Ambient { color: Color::WHITE }]);
///
/// let (renderer, mut scratch) = (Renderer::<Fast>::new(64, 64, Format::Rgb565), Scratch::<Fast, [_; 2]>::new());
/// let (mut color, mut depth, mut lit) = ([0; 64 * 16], [0; 64 * 16], 0);
/// let mut frame = renderer.frame(&scene, &mut scratch)?;
/// while let Some(band) = frame.next_band_with(&mut color, &mut depth, |stream| {
///     stream.triangles([[Vec3::X, Vec3::Y, -Vec3::X]]);
///     Ok::<_, Error>(())
/// })? {
///     lit += band.into_bytes().iter().filter(|&&byte| byte != 0).count();
/// }
/// assert!(lit > 500);
/// # Ok::<(), Error>(())
/// ```
#[repr(C)]
pub struct Stream<'a, P: Precision> {
    /// The vertices that are waiting, and those in the batch.
    waiting: usize,
    kept: usize,
    primitive: Primitive,
    has_normals: bool,
    has_colors: bool,
    /// Whether a batch's faces may be drawn out of order: fronts before backs, or clipped ones last. Batches must then
    /// end at the same faces in every band, or equal depths would show differently.
    reorders: bool,
    /// Whether it was given a line or a point that its material cannot draw.
    needs_wireframe: bool,
    /// Whether the bits of the waiting positions are steps of the grid already. Only those that are kept are then clamped.
    are_steps: bool,
    planes: RowPlanes,
    index: usize,
    grid: &'a LiveGrid,
    object: &'a Object<'a>,
    meshlet: &'a Meshlet,
    draw: &'a mut dyn FnMut(&MeshletData<'_, P>),
    /// Vertices wait here, so that short loops can round them and drop those that miss the band.
    positions: [Ints; Mesh::MESHLET_VERTICES],
    colors: [[u8; 3]; Mesh::MESHLET_VERTICES],
    normals: [[i8; 3]; Mesh::MESHLET_VERTICES],
    batch: Batch<P>,
}

impl<'a, P: Precision> Stream<'a, P> {
    /// For object number `index`.
    #[inline(always)]
    pub(crate) fn new(
        (index, object): (usize, &'a Object<'a>),
        (grid, meshlet, extent, planes): StreamFrame<'a>,
        draw: &'a mut dyn FnMut(&MeshletData<'_, P>),
    ) -> Self {
        let material = &object.material;
        let keeps_order = extent.unclipped
            && material.cull == Cull::Back
            && material.texture.is_none()
            && material.shading != Shading::Toon;
        Self {
            waiting: 0,
            kept: 0,
            primitive: Primitive::Triangle,
            has_normals: object.mesh.has_normals(),
            has_colors: object.mesh.has_colors(),
            reorders: material.wireframe != Wireframe::All && !keeps_order,
            needs_wireframe: false,
            are_steps: false,
            planes,
            index,
            grid,
            object,
            meshlet,
            draw,
            positions: [[0; 3]; _],
            colors: [[0; 3]; _],
            normals: [[0; 3]; _],
            batch: Batch::new(),
        }
    }

    /// The index of the object that it fills.
    pub fn object(&self) -> usize {
        self.index
    }

    /// Draws a triangle that is counter-clockwise from the front. A vertex is a position, a position and a colour, or a
    /// [`LiveVertex`].
    #[inline]
    pub fn triangle(&mut self, corners: [impl Into<LiveVertex>; 3]) {
        let ([a, b, c], place) = (corners, self.reserve(Primitive::Triangle, 3));
        self.put(place, a.into());
        self.put(place + 1, b.into());
        self.put(place + 2, c.into());
    }

    /// Draws a line. The object's material must be a [`Wireframe`].
    #[inline]
    pub fn line(&mut self, ends: [impl Into<LiveVertex>; 2]) {
        let ([from, to], place) = (ends, self.reserve(Primitive::Line, 2));
        self.put(place, from.into());
        self.put(place + 1, to.into());
    }

    /// Draws a point. The object's material must be a [`Wireframe`].
    #[inline]
    pub fn point(&mut self, point: impl Into<LiveVertex>) {
        let place = self.reserve(Primitive::Point, 1);
        self.put(place, point.into());
    }

    /// Draws each as [`Stream::triangle`] does.
    pub fn triangles<V: Into<LiveVertex>>(&mut self, triangles: impl IntoIterator<Item = [V; 3]>) {
        triangles.into_iter().for_each(|corners| self.triangle(corners));
    }

    /// Draws each as [`Stream::line`] does.
    pub fn lines<V: Into<LiveVertex>>(&mut self, lines: impl IntoIterator<Item = [V; 2]>) {
        lines.into_iter().for_each(|ends| self.line(ends));
    }

    /// Draws each as [`Stream::point`] does.
    pub fn points(&mut self, points: impl IntoIterator<Item = impl Into<LiveVertex>>) {
        points.into_iter().for_each(|point| self.point(point));
    }

    /// Draws white triangles with no normals, which should lie in `bounds`. `write` gets room for the bits of at least
    /// one's positions, and says how many it has written. None ends it.
    #[inline(always)]
    pub(crate) fn plain_triangles<E>(
        &mut self,
        bounds: Bounds,
        mut write: impl FnMut(&mut [[Ints; 3]]) -> Result<usize, E>,
    ) -> Result<(), E> {
        self.sift(Primitive::Triangle);
        (self.colors, self.normals) = ([[255; 3]; _], [[0; 3]; _]);
        self.are_steps = [bounds.min, bounds.max].iter().all(|&end| self.grid.steps(end) == end.to_bits());
        let result = loop {
            self.waiting = self.reserve(Primitive::Triangle, 3);
            let room = self.positions.as_chunks_mut().0.get_mut(Primitive::Triangle.count(self.waiting)..);
            match write(room.unwrap_or_default()) {
                Ok(count @ 1..) => self.waiting += 3 * count,
                end => break end.map(drop),
            }
        };
        self.sift(Primitive::Triangle);
        self.are_steps = false;
        result
    }

    /// Makes room for a `primitive` with this many `vertices`, and returns the place of its first.
    #[inline(always)]
    fn reserve(&mut self, primitive: Primitive, vertices: usize) -> usize {
        if self.primitive != primitive || self.waiting > Mesh::MESHLET_VERTICES - vertices {
            self.sift(primitive);
        }
        let place = self.waiting.min(Mesh::MESHLET_VERTICES - vertices);
        self.waiting = place + vertices;
        place
    }

    #[inline(always)]
    fn put(&mut self, place: usize, vertex: LiveVertex) {
        // Part by part, as a copy of the whole would call `memmove`.
        each!(|i| self.positions[place][i] = vertex.position.to_bits()[i]);
        if self.has_colors {
            self.colors[place] = vertex.color;
        }
        if self.has_normals {
            self.normals[place] = packed_normal(vertex.normal.to_bits());
        }
    }

    /// Moves what is waiting and may meet the band to the batch, and gets ready for `next`.
    #[inline(never)]
    fn sift(&mut self, next: Primitive) {
        let waiting = core::mem::take(&mut self.waiting).min(Mesh::MESHLET_VERTICES);
        if !self.are_steps {
            self.grid.round_all(&mut self.positions[..waiting]);
        }
        let count = self.primitive.count(waiting);
        match self.primitive {
            Primitive::Point => self.keep_meeting::<1>(count),
            Primitive::Line => self.keep_meeting::<2>(count),
            Primitive::Triangle => self.keep_meeting::<3>(count),
        }
        if self.reorders || next != self.primitive {
            self.draw_batch();
        }
        self.needs_wireframe |=
            next != Primitive::Triangle && self.object.material.wireframe == Wireframe::None;
        self.primitive = next;
    }

    /// Adds those of the `count` waiting primitives that may meet the band to the batch.
    #[inline(never)]
    fn keep_meeting<const CORNERS: usize>(&mut self, count: usize) {
        let (mut meeting, mut first) = (self.planes.meeting::<CORNERS>(&self.positions, count), 0);
        while meeting != 0 {
            if meeting & 1 != 0 {
                if self.kept > Mesh::MESHLET_VERTICES - CORNERS {
                    self.draw_batch();
                }
                self.keep::<CORNERS>(first);
            }
            (meeting, first) = (meeting >> 1, first + CORNERS);
        }
    }

    /// Adds the primitive whose waiting vertices start at `first`. The batch has room for it.
    #[inline(always)]
    fn keep<const CORNERS: usize>(&mut self, first: usize) {
        let last = Mesh::MESHLET_VERTICES - CORNERS;
        let (from, to) = (first.min(last), self.kept.min(last));
        self.kept = to + CORNERS;
        for corner in 0..CORNERS {
            let (position, offset) = (&self.positions[from + corner], &mut self.batch.offsets[to + corner]);
            if self.are_steps {
                self.grid.clamp_to_offset::<P>(position, offset);
            } else {
                *offset = self.grid.offset::<P>(*position);
            }
        }
        if self.has_colors {
            for corner in 0..CORNERS {
                each!(|c| self.batch.colors[to + corner][c] = self.colors[from + corner][c]);
            }
        }
        if self.has_normals {
            for corner in 0..CORNERS {
                self.batch.normals[to + corner] = Batch::<P>::normal(self.normals[from + corner]);
            }
        }
    }

    #[inline(never)]
    fn draw_batch(&mut self) {
        let count = core::mem::take(&mut self.kept);
        if count > 0 {
            (self.draw)(&self.batch.data(
                &self.object.mesh,
                self.meshlet,
                count,
                self.primitive.faces(count),
            ));
        }
    }

    /// Draws what is left.
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        self.sift(self.primitive);
        self.draw_batch();
        if self.needs_wireframe { Err(Error::NotWireframe { object: self.index }) } else { Ok(()) }
    }
}
