//! Vertices that the program hands over in each band, and that are stored nowhere.

use crate::asset::live::{Attributes, Batch, Kind, LiveGrid, LiveVertex, Outline, Primitive, packed_normal};
use crate::asset::{Mesh, Meshlet, MeshletData};
use crate::math::{Bounds, Ints, each};
use crate::pipeline::geometry::project::Viewport;
use crate::pipeline::geometry::rows::RowPlanes;
use crate::pipeline::geometry::transform::ClipTransform;
use crate::precision::Stored;
use crate::scene::{Object, Wireframe};
use crate::{Error, Precision};

/// Hands a streamed object's vertices to the last argument, a meshlet's worth at a time.
pub(crate) trait Feed<P: Precision>: Sync {
    fn feed(
        &self,
        object: &Object<'_>,
        band: (&ClipTransform, &Viewport),
        draw: &mut dyn FnMut(&MeshletData<'_, P>),
    );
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
pub struct Stream<'a, P: Precision> {
    grid: LiveGrid,
    /// The range's centre, in the grid's steps from its low corner.
    middle: Ints,
    planes: RowPlanes,
    /// The vertices in the batch, and those that were offered for it. The latter end a batch, so that the order of
    /// drawing is the same in every band.
    kept: usize,
    offered: usize,
    primitive: Primitive,
    has_normals: bool,
    has_colors: bool,
    /// Whether it was given a line or a point that its material cannot draw.
    needs_wireframe: bool,
    index: usize,
    object: &'a Object<'a>,
    meshlet: &'a Meshlet,
    draw: &'a mut dyn FnMut(&MeshletData<'_, P>),
    batch: Batch<P>,
}

impl<'a, P: Precision> Stream<'a, P> {
    /// For object number `index`, whose mesh has this `grid` and this one `meshlet`.
    #[inline(always)]
    pub(crate) fn new(
        (index, object): (usize, &'a Object<'a>),
        (grid, meshlet): (&LiveGrid, &'a Meshlet),
        (to_clip, viewport): (&ClipTransform, &Viewport),
        draw: &'a mut dyn FnMut(&MeshletData<'_, P>),
    ) -> Self {
        // Two pixels cover rounding, and a line that lies aside.
        let planes = RowPlanes::new::<P>(to_clip, viewport, (&meshlet.center, grid.lengthened::<P>(1)), 2);
        Self {
            grid: *grid,
            middle: grid.middle(),
            planes,
            kept: 0,
            offered: 0,
            primitive: Primitive::Triangle,
            has_normals: object.mesh.has_normals(),
            has_colors: object.mesh.has_colors(),
            needs_wireframe: false,
            index,
            object,
            meshlet,
            draw,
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
        let [a, b, c] = corners;
        self.add(Primitive::Triangle, [a.into(), b.into(), c.into()]);
    }

    /// Draws a line. The object's material must be a [`Wireframe`].
    #[inline]
    pub fn line(&mut self, ends: [impl Into<LiveVertex>; 2]) {
        let [from, to] = ends;
        self.add(Primitive::Line, [from.into(), to.into()]);
    }

    /// Draws a point. The object's material must be a [`Wireframe`].
    #[inline]
    pub fn point(&mut self, point: impl Into<LiveVertex>) {
        self.add(Primitive::Point, [point.into()]);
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

    #[inline(always)]
    fn add<const COUNT: usize>(&mut self, primitive: Primitive, vertices: [LiveVertex; COUNT]) {
        if self.primitive != primitive || self.offered > Mesh::MESHLET_VERTICES - COUNT {
            self.start_batch(primitive);
        }
        self.offered += COUNT;
        let mut offsets = [[0; 3]; COUNT];
        for (offset, vertex) in offsets.iter_mut().zip(&vertices) {
            let steps = self.grid.steps(vertex.position);
            *offset = each!(|i| steps[i] - self.middle[i]);
        }
        if self.planes.miss(&offsets) {
            return;
        }
        for (offset, vertex) in offsets.iter().zip(&vertices) {
            let place = self.kept % Mesh::MESHLET_VERTICES;
            self.batch.offsets[place] = each!(|i| Stored::wrapped(self.grid.lengthened::<P>(offset[i])));
            if self.has_colors {
                self.batch.colors[place] = vertex.color;
            }
            if self.has_normals {
                self.batch.set_normal(place, packed_normal(vertex.normal.to_bits()));
            }
            self.kept += 1;
        }
    }

    /// Draws the batch, and starts one for `next`.
    #[inline(never)]
    fn start_batch(&mut self, next: Primitive) {
        if self.kept > 0 {
            let faces = self.primitive.faces(self.kept);
            (self.draw)(&self.batch.data(&self.object.mesh, self.meshlet, self.kept, faces));
        }
        self.needs_wireframe |=
            next != Primitive::Triangle && self.object.material.wireframe == Wireframe::None;
        (self.primitive, self.kept, self.offered) = (next, 0, 0);
    }

    /// Draws what is left.
    pub(crate) fn finish(&mut self) -> Result<(), Error> {
        self.start_batch(Primitive::Triangle);
        if self.needs_wireframe { Err(Error::NotWireframe { object: self.index }) } else { Ok(()) }
    }
}
