//! Points that the program replaces between frames.

use super::storage::PackedVertex;
use super::{Attributes, Kind, LiveData, Outline};
use crate::asset::Mesh;
use crate::error::Buffer;
use crate::math::{Bounds, Vec3, each};
use crate::pixel::Color;
use crate::scene::{Material, Object, Wireframe};
use crate::{Error, Precision};

/// Coloured points, up to a number that is set once. Each takes about 14 bytes.
///
/// Points are culled in groups of 32, so it is quickest if neighbours follow each other, as in a lidar's scan.
///
/// ```
/// use fixel::live::{ColorRamp, PointCloud};
/// use fixel::math::{Bounds, Vec3, fx};
///
/// let mut storage = [0; PointCloud::words(500)];
/// let room = Bounds::around(Vec3::ZERO, Vec3::of(8.0, 3.0, 8.0));
/// let mut cloud = PointCloud::new::<fixel::Fast>(500, room, &mut storage)?;
/// let object = cloud.object();
///
/// // Before each frame.
/// let (scan, by_height) = ([Vec3::X, Vec3::Y], ColorRamp::RAINBOW.over(fx(0.0), fx(3.0)));
/// cloud.set(scan.iter().map(|&point| (point, by_height.color(point.y))))?;
/// assert_eq!(cloud.len(), 2);
/// # Ok::<(), fixel::Error>(())
/// ```
pub struct PointCloud<'a> {
    data: LiveData<'a>,
    len: usize,
}

impl<'a> PointCloud<'a> {
    /// The largest capacity.
    pub const MAX_POINTS: usize = Outline::MAX_COUNT as usize;

    const fn outline(capacity: usize) -> Outline {
        let vertices = if capacity > Self::MAX_POINTS { u32::MAX } else { capacity as u32 };
        let meshlets = vertices.div_ceil(Mesh::MESHLET_VERTICES as u32);
        Outline { kind: Kind::Points, meshlets, triangles: 0, vertices, has_uvs: false }
    }

    /// The length of the storage for `capacity` points.
    pub const fn words(capacity: usize) -> usize {
        Self::outline(capacity).words()
    }

    /// The extents that an object with `capacity` points adds to a [`Scratch`](crate::Scratch).
    pub const fn extent_count(capacity: usize) -> usize {
        1 + Self::outline(capacity).meshlets as usize
    }

    /// A cloud with no points yet. Positions are clamped to `range`, and rounded to at worst 1/16,384 of its longest
    /// side.
    ///
    /// # Errors
    /// `range` is empty, `capacity` is above [`PointCloud::MAX_POINTS`], or `storage` is too small.
    pub fn new<P: Precision>(capacity: usize, range: Bounds, storage: &'a mut [u32]) -> Result<Self, Error> {
        let mesh = Self::outline(capacity).build::<P>(range, Attributes::COLORS, storage, &mut |_| ())?;
        let mut cloud = Self { data: LiveData::of(&mesh).ok_or(Error::Damaged)?, len: 0 };
        cloud.set([])?;
        Ok(cloud)
    }

    /// For an object whose material is a [`Wireframe`].
    pub fn mesh(&self) -> Mesh<'a> {
        self.data.mesh
    }

    /// An object that shows each point in its own colour.
    pub fn object(&self) -> Object<'a> {
        Object::new(self.mesh(), Material { wireframe: Wireframe::All, ..Material::colored(Color::WHITE) })
    }

    /// The number of points that it shows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it shows none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Replaces all points. Call it between frames, as for [`LiveMesh::update`](super::LiveMesh::update).
    ///
    /// # Errors
    /// There are more points than its capacity. It then shows those that fit.
    pub fn set(&mut self, points: impl IntoIterator<Item = (Vec3, [u8; 3])>) -> Result<(), Error> {
        self.len = 0;
        self.overwrite(0, points)
    }

    /// Replaces the points from number `first` on, and keeps the others: for a scan that comes in parts. Points past
    /// the end are added.
    ///
    /// # Errors
    /// `first` is above [`PointCloud::len`], and nothing changes. Or the points pass its capacity, as for
    /// [`PointCloud::set`].
    pub fn overwrite(
        &mut self,
        first: usize,
        points: impl IntoIterator<Item = (Vec3, [u8; 3])>,
    ) -> Result<(), Error> {
        let LiveData { grid, vertices, .. } = self.data;
        let slots = vertices.get(first..).filter(|_| first <= self.len);
        let slots = slots.ok_or(Error::OutOfRange(crate::error::Value::VertexIndex))?;
        let mut points = points.into_iter();
        self.data.update(|| {
            let mut end = first;
            for (slot, (position, color)) in slots.iter().zip(&mut points) {
                let steps = grid.steps(position);
                slot.set(PackedVertex { steps: each!(|i| steps[i] as u16), color, normal: [0; 3] });
                end += 1;
            }
            self.len = self.len.max(end);
            self.len
        });
        if self.len < vertices.len() || points.next().is_none() {
            return Ok(());
        }
        let needed = points.size_hint().0.saturating_add(vertices.len() + 1);
        Err(Error::TooSmall { buffer: Buffer::Points, needed })
    }
}
