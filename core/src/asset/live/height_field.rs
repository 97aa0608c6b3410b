//! A surface over a grid of values.

use super::mesh::packed_normal;
use super::storage::{PackedVertex, Topology, VertexSlot, span};
use super::{Attributes, ColorScale, Kind, LiveData, Outline};
use crate::asset::Mesh;
use crate::error::Value;
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Bounds, Fx, Ints, each};
use crate::pixel::Color;
use crate::scene::{Cull, Material, Object, Shading};
use crate::{Error, Precision};

/// The most cells of a meshlet, across and down. Rows mostly lie level on the screen, where wide meshlets meet the
/// fewest bands.
const TILE: [u32; 2] = [7, 3];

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
    /// The box's floor and its height, in steps of its grid.
    floor: i32,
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

    /// A smooth surface. At first it is white, and lies on the floor of `space`.
    ///
    /// # Errors
    /// A side has under 2 values, there are more than 65,536 in all, `space` is empty, or `storage` is too small.
    pub fn new<P: Precision>(
        columns: u16,
        rows: u16,
        space: Bounds,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        Self::build::<P>(Kind::Indexed, [columns, rows], space, storage)
    }

    /// A surface whose cells each have one colour, the mean of their corners', and are lit as one. It is quicker to
    /// draw, and needs [`Styles::FACETS`](crate::Styles::FACETS).
    ///
    /// # Errors
    /// As for [`HeightField::new`].
    pub fn faceted<P: Precision>(
        columns: u16,
        rows: u16,
        space: Bounds,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        Self::build::<P>(Kind::Faceted, [columns, rows], space, storage)
    }

    fn build<P: Precision>(
        kind: Kind,
        [columns, rows]: [u16; 2],
        space: Bounds,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        if columns < 2 || rows < 2 {
            return Err(Error::OutOfRange(Value::LiveCount));
        }
        let cells = [columns, rows].map(|count| u32::from(count) - 1);
        let mut topology = |topology: &mut Topology<'_>| push_tiles(cells, topology);
        let outline = Outline { kind, ..Self::outline(columns, rows) };
        let mesh = outline.build::<P>(space, Attributes::ALL, storage, &mut topology)?;
        let data = LiveData::of(&mesh).ok_or(Error::Damaged)?;
        let [low, high] = data.grid.ends();
        let [width, height, depth] = each!(|i| high[i].abs_diff(low[i]));
        let along =
            |place: u32, length: u32, cells: u32| ((place * length + cells / 2) / cells.max(1)) as i32;
        let write = || {
            for (row, slots) in (0..).zip(data.vertices.chunks(usize::from(columns))) {
                for (column, slot) in (0..).zip(slots) {
                    let steps = [along(column, width, cells[0]), 0, along(row, depth, cells[1])];
                    let steps = each!(|i| (low[i] + steps[i]) as i16);
                    slot.set(PackedVertex { steps, color: [255; 3], normal: [0, 127, 0] });
                }
            }
        };
        data.update(write, corners_of_tile);
        let normal_factors = normal_factors([width, depth], cells);
        Ok(Self { data, columns: columns.into(), floor: low[1], height, normal_factors })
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
        let write = || {
            for (row, slots) in self.data.vertices.chunks(self.columns.max(1)).enumerate() {
                for (column, slot) in slots.iter().enumerate() {
                    let ((share, color), [x, _, z]) = (sample(column, row), slot.steps());
                    let rise =
                        (share * self.height + (1 << (ColorScale::SHARE_BITS - 1))) >> ColorScale::SHARE_BITS;
                    let steps = [x as i16, (self.floor + rise as i32) as i16, z as i16];
                    slot.set(PackedVertex { steps, color, normal: [0; 3] });
                }
            }
            if self.data.kind == Kind::Faceted { self.set_cells() } else { self.set_normals() }
        };
        self.data.update(write, corners_of_tile);
    }

    /// Gives each cell's first corner the cell's own colour and normal. No later cell has that corner.
    #[inline(never)]
    fn set_cells(&self) {
        let [x, y, z] = self.normal_factors;
        let rows = self.data.vertices.chunks(self.columns.max(1));
        for (upper, lower) in rows.clone().zip(rows.skip(1)) {
            let mut last: Option<(&VertexSlot, Side)> = None;
            for (slot, below) in upper.iter().zip(lower) {
                let right = Side::of(slot, below);
                if let Some((corner, left)) = last.replace((slot, right)) {
                    let normal =
                        packed_normal([(left.heights - right.heights) * x, y, (left.fall + right.fall) * z]);
                    // Four levels and what rounds their mean fit in ten bits.
                    let sums = left.colors + right.colors + 0x20_0802;
                    corner.set(PackedVertex {
                        color: each!(|c| (sums >> (10 * c + 2)) as u8),
                        normal,
                        ..corner.get()
                    });
                }
            }
        }
    }

    /// Each normal comes from the slope between the vertex's neighbours. At an edge the vertex stands in for the one
    /// that is missing, and the fall across one cell counts twice.
    #[inline(never)]
    fn set_normals(&self) {
        let [x, y, z] = self.normal_factors;
        let mut rows = self.data.vertices.chunks(self.columns.max(1)).peekable();
        let mut last = None;
        while let Some(row @ [first, ..]) = rows.next() {
            let next = rows.peek().copied();
            let z = if last.is_some() && next.is_some() { z } else { 2 * z };
            let (above, below) = (last.unwrap_or(row), next.unwrap_or(row));
            let (mut left, mut own, mut weight) = (first.step(1), first.step(1), 2 * x);
            for (column, (slot, (above, below))) in row.iter().zip(above.iter().zip(below)).enumerate() {
                let (right, factor) =
                    row.get(column + 1).map_or((own, 2 * x), |right| (right.step(1), weight));
                slot.set_normal(packed_normal([
                    (left - right) * factor,
                    y,
                    (above.step(1) - below.step(1)) * z,
                ]));
                (left, own, weight) = (own, right, x);
            }
            last = Some(row);
        }
    }
}

/// The two corners at a cell's left or right side.
#[derive(Clone, Copy)]
struct Side {
    /// The sum of their heights, and how much lower the second is.
    heights: i32,
    fall: i32,
    /// The sum of their colours, with ten bits for each channel.
    colors: u32,
}

impl Side {
    #[inline(always)]
    fn of(first: &VertexSlot, second: &VertexSlot) -> Self {
        let spread = |[red, green, blue]: [u32; 3]| red | green << 10 | blue << 20;
        let colors = spread(first.color()) + spread(second.color());
        Self { heights: first.step(1) + second.step(1), fall: first.step(1) - second.step(1), colors }
    }
}

/// The box around a meshlet, whose first and last vertices lie at opposite corners.
fn corners_of_tile(data: &LiveData<'_>, number: usize, count: usize) -> Option<[Ints; 2]> {
    let mut slots = data.slots(number, count);
    let [low, high] = span(slots.clone().map(|slot| slot.step(1)));
    let (first, last) = (slots.next()?.steps(), slots.next_back()?.steps());
    Some([[first[0], low, first[2]], [last[0], high, last[2]]])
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
                        triangles.extend_from_slice(&[[own, below, below + 1], [own, below + 1, own + 1]]);
                }
            }
            topology.push(&numbers, &triangles, 0);
        }
    }
}
