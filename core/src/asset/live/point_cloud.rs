//! Points that the program replaces between frames.

use super::storage::{GROUP, PackedVertex, corners_of};
use super::{Attributes, Kind, LiveData, Outline};
use crate::asset::Mesh;
use crate::error::{Buffer, Value};
use crate::math::{Bounds, Vec3, each};
use crate::pixel::Color;
use crate::scene::{Material, Object, Wireframe};
use crate::{Error, Precision};

/// Coloured points, up to a number that is set once. Each takes about 13 bytes.
///
/// Points are culled in groups of 128, so it is quickest if neighbours follow each other, as in a lidar's scan.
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
}

impl<'a> PointCloud<'a> {
    /// The largest capacity.
    pub const MAX_POINTS: usize = Outline::MAX_COUNT as usize;

    const fn outline(capacity: usize) -> Outline {
        let vertices = if capacity > Self::MAX_POINTS { u32::MAX } else { capacity as u32 };
        let meshlets = vertices.div_ceil(GROUP as u32);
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
        let mut cloud = Self { data: LiveData::of(&mesh).ok_or(Error::Damaged)? };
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
        self.data.point_count()
    }

    /// Whether it shows none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces all points. Call it between frames, as for [`LiveMesh::update`](super::LiveMesh::update).
    ///
    /// # Errors
    /// There are more points than its capacity. It then shows those that fit.
    pub fn set(&mut self, points: impl IntoIterator<Item = (Vec3, [u8; 3])>) -> Result<(), Error> {
        self.write(0, 0, points.into_iter())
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
        if first > self.len() {
            return Err(Error::OutOfRange(Value::VertexIndex));
        }
        self.write(first, self.len(), points.into_iter())
    }

    /// Puts `points` from number `first` on, and leaves at least `kept` points in the cloud.
    #[inline]
    fn write(
        &mut self,
        first: usize,
        kept: usize,
        mut points: impl Iterator<Item = (Vec3, [u8; 3])>,
    ) -> Result<(), Error> {
        let (grid, capacity) = (*self.data.grid, self.data.vertices.len());
        let mut slots = self.data.vertices.get(first..).unwrap_or_default().iter();
        let mut overflows = false;
        let write = || {
            for (position, color) in &mut points {
                let Some(slot) = slots.next() else {
                    overflows = true;
                    break;
                };
                let steps = grid.steps(position);
                slot.set(PackedVertex { steps: each!(|i| steps[i] as i16), color, normal: [0; 3] });
            }
            self.data.set_point_count(kept.max(capacity - slots.len()));
        };
        self.data.update(write, |data, number, _| corners_of(data.points(number).iter()));
        let needed = points.size_hint().0.saturating_add(capacity + 1);
        if overflows { Err(Error::TooSmall { buffer: Buffer::Points, needed }) } else { Ok(()) }
    }
}
