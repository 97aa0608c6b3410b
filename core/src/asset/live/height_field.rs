//! A surface over a grid of values.

use super::mesh::packed_normal;
use super::storage::{PackedVertex, Topology};
use super::{Attributes, ColorScale, Kind, LiveData, Outline};
use crate::asset::Mesh;
use crate::error::Value;
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Bounds, Fx, each};
use crate::pixel::Color;
use crate::scene::{Cull, Material, Object, Shading};
use crate::{Error, Precision};

/// The most cells of a meshlet, across and down. Nearly square meshlets share the fewest vertices, and meet the
/// fewest bands.
const TILE: [u32; 2] = [5, 4];

/// A surface whose heights and colours show a grid of values, such as a thermal camera's. Each value takes about 21
/// bytes.
///
/// It fills a box. Columns run along x and rows along z, so from above, with -z at the top, it lies as an image does.
///
/// ```
/// use fixel::live::{ColorRamp, HeightField};
/// use fixel::math::{Bounds, Fx, Vec3, fx};
///
/// let mut storage = [0; HeightField::words(32, 24)];
/// let space = Bounds { min: Vec3::of(-4.0, 0.0, -3.0), max: Vec3::of(4.0, 2.0, 3.0) };
/// let mut surface = HeightField::new::<fixel::Fast>(32, 24, space, &mut storage)?;
/// let object = surface.object();
///
/// // Before each frame. 20 degrees lie on the box's floor, and 40 at its top.
/// let degrees = [[30; 32]; 24];
/// surface.update(&ColorRamp::THERMAL.over(fx(20.0), fx(40.0)), |column, row| Fx::from_num(degrees[row][column]));
/// assert_eq!(object.mesh.triangle_count(), 2 * 31 * 23);
/// # Ok::<(), fixel::Error>(())
/// ```
pub struct HeightField<'a> {
    data: LiveData<'a>,
    columns: usize,
    /// The box's height, in steps of its grid.
    height: u32,
    /// A normal is these times the fall across two columns, 1, and the fall across two rows.
    normal_factors: [i32; 3],
}

impl<'a> HeightField<'a> {
    const fn outline(columns: u16, rows: u16) -> Outline {
        let (across, down) = (columns.saturating_sub(1) as u32, rows.saturating_sub(1) as u32);
        Outline {
            kind: Kind::Indexed,
            meshlets: across.div_ceil(TILE[0]) * down.div_ceil(TILE[1]),
            triangles: (across * down).saturating_mul(2),
            vertices: columns as u32 * rows as u32,
            has_uvs: false,
        }
    }

    /// The length of the storage for a field of this size.
    pub const fn words(columns: u16, rows: u16) -> usize {
        Self::outline(columns, rows).words()
    }

    /// The extents that an object with a field of this size adds to a [`Scratch`](crate::Scratch).
    pub const fn extent_count(columns: u16, rows: u16) -> usize {
        1 + Self::outline(columns, rows).meshlets as usize
    }

    /// A flat, white field on the floor of `space`.
    ///
    /// # Errors
    /// A side has under 2 values, there are more than 65,536 in all, `space` is empty, or `storage` is too small.
    pub fn new<P: Precision>(
        columns: u16,
        rows: u16,
        space: Bounds,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        if columns < 2 || rows < 2 {
            return Err(Error::OutOfRange(Value::LiveCount));
        }
        let cells = [columns, rows].map(|count| u32::from(count) - 1);
        let mut topology = |topology: &mut Topology<'_>| push_tiles(cells, topology);
        let mesh = Self::outline(columns, rows).build::<P>(space, Attributes::ALL, storage, &mut topology)?;
        let data = LiveData::of(&mesh).ok_or(Error::Damaged)?;
        let [width, height, depth] = data.grid.steps(space.max).map(|steps| steps as u32);
        let along =
            |place: u32, length: u32, cells: u32| ((place * length + cells / 2) / cells.max(1)) as u16;
        data.update(|| {
            for (row, slots) in (0..).zip(data.vertices.chunks(usize::from(columns))) {
                for (column, slot) in (0..).zip(slots) {
                    let steps = [along(column, width, cells[0]), 0, along(row, depth, cells[1])];
                    slot.set(PackedVertex { steps, color: [255; 3], normal: [0, 127, 0] });
                }
            }
            0
        });
        Ok(Self {
            data,
            columns: columns.into(),
            height,
            normal_factors: normal_factors([width, depth], cells),
        })
    }

    /// For an object with a material of your own.
    pub fn mesh(&self) -> Mesh<'a> {
        self.data.mesh
    }

    /// An object that is lit at its vertices, and shows from below too. [`Cull::Back`] is quicker, if the camera stays
    /// well above it.
    pub fn object(&self) -> Object<'a> {
        let material =
            Material { shading: Shading::Gouraud, cull: Cull::None, ..Material::colored(Color::WHITE) };
        Object::new(self.mesh(), material)
    }

    /// Sets every height and colour from `value`, which takes a column and a row. The ends of `scale` are the box's
    /// floor and top, and values past them are clamped.
    ///
    /// Call it between frames, as for [`LiveMesh::update`](super::LiveMesh::update).
    pub fn update(&mut self, scale: &ColorScale<'_>, mut value: impl FnMut(usize, usize) -> Fx) {
        self.write(|column, row| {
            let share = scale.share(value(column, row));
            (share, scale.color_at(share))
        });
    }

    /// The same with colours that do not follow the heights. `sample` gives a height, from 0 at the box's floor to 1
    /// at its top, and a colour.
    pub fn update_with_colors(&mut self, mut sample: impl FnMut(usize, usize) -> (Fx, [u8; 3])) {
        self.write(|column, row| {
            let (height, color) = sample(column, row);
            (height.to_bits().clamp(0, 1 << 16) as u32 >> (16 - ColorScale::SHARE_BITS), color)
        });
    }

    /// `sample` gives a share of the box's height, and a colour.
    #[inline(always)]
    fn write(&mut self, mut sample: impl FnMut(usize, usize) -> (u32, [u8; 3])) {
        self.data.update(|| {
            for (row, slots) in self.data.vertices.chunks(self.columns.max(1)).enumerate() {
                for (column, slot) in slots.iter().enumerate() {
                    let ((share, color), [x, _, z]) = (sample(column, row), slot.steps());
                    let y =
                        (share * self.height + (1 << (ColorScale::SHARE_BITS - 1))) >> ColorScale::SHARE_BITS;
                    slot.set(PackedVertex { steps: [x as u16, y as u16, z as u16], color, normal: [0; 3] });
                }
            }
            self.set_normals();
            0
        });
    }

    /// Each normal comes from the slope between the vertex's neighbours.
    #[inline(never)]
    fn set_normals(&self) {
        let rows = self.data.vertices.chunks(self.columns.max(1));
        let (mut above, mut later) = (None, rows.clone().skip(1));
        for row in rows {
            let below = later.next();
            for (column, slot) in row.iter().enumerate() {
                let vertex = slot.get();
                let falls = [
                    [row.get(column.wrapping_sub(1)), row.get(column + 1)],
                    [above, below].map(|row| row?.get(column)),
                ];
                // At an edge one neighbour is missing, and the fall across one cell counts twice.
                let [across, down] = each!(|i in 0, 1| match falls[i] {
                    [Some(before), Some(after)] => before.steps()[1] - after.steps()[1],
                    [Some(before), None] => 2 * (before.steps()[1] - i32::from(vertex.steps[1])),
                    [None, Some(after)] => 2 * (i32::from(vertex.steps[1]) - after.steps()[1]),
                    [None, None] => 0,
                });
                let [x, y, z] = self.normal_factors;
                slot.set(PackedVertex { normal: packed_normal([across * x, y, down * z]), ..vertex });
            }
            above = Some(row);
        }
    }
}

/// For a field with these `lengths` in steps, and this many `cells`, along x and z. The first and the last are below
/// 2^14, so that their products with a fall fit.
fn normal_factors(lengths: [u32; 2], cells: [u32; 2]) -> [i32; 3] {
    // The normal is (fall / 2 dx, 1, fall / 2 dz). Here it is multiplied by 2 dx dz and both numbers of cells.
    let [x, z] = each!(|i in 0, 1| lengths[1 - i].max(1) * cells[i]);
    let zeros = leading_zeros(x | z);
    let up = mul_wide(lengths[0].max(1) as i32, lengths[1].max(1) as i32) << 1 << zeros >> 18;
    [(x << zeros >> 18) as i32, (up as i32).max(1), (z << zeros >> 18) as i32]
}

/// Cuts a grid of this many `cells` into meshlets of nearly equal size.
fn push_tiles(cells: [u32; 2], topology: &mut Topology<'_>) {
    let spans = |axis: usize| {
        let tiles = cells[axis].div_ceil(TILE[axis]).max(1);
        (0..tiles).map(move |tile| [tile, tile + 1].map(|edge| edge * cells[axis] / tiles))
    };
    for [top, bottom] in spans(1) {
        for [left, right] in spans(0) {
            let mut numbers = heapless::Vec::<u32, { Mesh::MESHLET_VERTICES }>::new();
            let mut triangles = heapless::Vec::<[u8; 3], { Mesh::MESHLET_TRIANGLES }>::new();
            // A tile fits both lists.
            for (row, column) in
                (top..=bottom).flat_map(|row| (left..=right).map(move |column| (row, column)))
            {
                let (own, below) = (numbers.len() as u8, (numbers.len() as u32 + right - left + 1) as u8);
                let _ = numbers.push(row * (cells[0] + 1) + column);
                if row < bottom && column < right {
                    let _ =
                        triangles.extend_from_slice(&[[own, below, own + 1], [own + 1, below, below + 1]]);
                }
            }
            topology.push(&numbers, &triangles, 0);
        }
    }
}
