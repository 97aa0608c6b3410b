//! Ready-made meshes, so that a first program needs no file.

use super::mesh_builder::Generator;
use super::{Mesh, MeshBuilder, Vertex};
use crate::error::Value;
use crate::math::{Angle, Fx, Vec3};
use crate::{Error, Precision};

/// A solid that fills the box from -0.5 to 0.5, so that an object's `scale` is its size. All have
/// normals and texture coordinates.
///
/// ```
/// use fixel::{Fast, asset::Shape};
///
/// let (mut small, mut large) = ([0; 96], [0; 2048]);
/// let cube = Shape::Cube.build::<Fast>(1, &mut small)?;
/// let ball = Shape::Sphere.build::<Fast>(24, &mut large)?;
/// assert_eq!((cube.triangle_count(), ball.triangle_count()), (12, 528));
/// # Ok::<(), fixel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Shape {
    /// With the whole texture on each face.
    Cube,
    /// A square at y = 0 that faces up, with the texture's top towards -z.
    Plane,
    /// With its poles on the y axis, and the texture's middle towards +z.
    Sphere,
    /// Along the y axis, and closed. The texture goes once around, and lies on each cap as on a cube.
    Cylinder,
}

impl Shape {
    /// The most segments of any shape.
    pub const MAX_SEGMENTS: u32 = 256;

    /// What a scene file means if it gives no number of segments.
    pub const fn default_segments(self) -> u32 {
        match self {
            Self::Cube | Self::Plane => 1,
            Self::Sphere | Self::Cylinder => 24,
        }
    }

    /// Its vertices and triangles, with `segments` around a round shape or along each edge of a flat one.
    ///
    /// # Errors
    /// `segments` is above [`Shape::MAX_SEGMENTS`], or below 3 for a round shape or 1 for a flat one.
    pub fn divided(self, segments: u32) -> Result<DividedShape, Error> {
        let (fewest, sheets, rows) = match self {
            Self::Cube => (1, 6, segments),
            Self::Plane => (1, 1, segments),
            Self::Sphere => (3, 1, segments.div_ceil(2)),
            Self::Cylinder => (3, 3, 1),
        };
        if !(fewest..=Self::MAX_SEGMENTS).contains(&segments) {
            return Err(Error::OutOfRange(Value::Segments));
        }
        Ok(DividedShape { shape: self, sheets, columns: segments, rows })
    }

    /// Builds its mesh at the start of `storage`.
    ///
    /// # Errors
    /// As for [`Shape::divided`], or `storage` is too small; that error has the length needed.
    pub fn build<P: Precision>(self, segments: u32, storage: &mut [u32]) -> Result<Mesh<'_>, Error> {
        MeshBuilder::generated(&self.divided(segments)?).build::<P>(storage)
    }
}

/// A [`Shape`] as sheets of equal grids. Each vertex and triangle is worked out when it is asked for.
#[derive(Clone, Copy, Debug)]
pub struct DividedShape {
    shape: Shape,
    sheets: u32,
    columns: u32,
    rows: u32,
}

/// Cells are listed in strips of this many rows, so that each meshlet is about square.
const STRIP_ROWS: u32 = 4;
const HALF: i32 = 1 << 15;

impl DividedShape {
    /// The vertices that [`DividedShape::triangles`] index.
    pub fn vertices(&self) -> impl Iterator<Item = Vertex> {
        (0..self.sheets * (self.rows + 1) * (self.columns + 1)).map(|index| self.vertex(index))
    }

    /// Counter-clockwise from outside.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        (0..self.slots()).filter_map(|slot| self.triangle(slot))
    }

    /// Whether all vertices of this row lie on one point.
    fn is_pinched(&self, sheet: u32, row: u32) -> bool {
        match self.shape {
            Shape::Sphere => row == 0 || row == self.rows,
            Shape::Cylinder => (sheet, row) == (1, 1) || (sheet, row) == (2, 0),
            Shape::Cube | Shape::Plane => false,
        }
    }
}

impl Generator for DividedShape {
    fn slots(&self) -> u32 {
        2 * self.sheets * self.rows.next_multiple_of(STRIP_ROWS) * self.columns
    }

    fn triangle(&self, slot: u32) -> Option<[u32; 3]> {
        let (stack, row_in_strip) = (slot / 2 / STRIP_ROWS, slot / 2 % STRIP_ROWS);
        let (strip, column) = divide(stack, self.columns);
        let (sheet, strip) = divide(strip, self.rows.div_ceil(STRIP_ROWS));
        let (row, upper) = (strip * STRIP_ROWS + row_in_strip, slot % 2);
        let below = (sheet * (self.rows + 1) + row) * (self.columns + 1) + column;
        let above = below + self.columns + 1;
        let corners = if upper == 0 { [below, below + 1, above + 1] } else { [below, above + 1, above] };
        (row < self.rows && !self.is_pinched(sheet, row + upper)).then_some(corners)
    }

    fn vertex(&self, index: u32) -> Vertex {
        let (line, column) = divide(index, self.columns + 1);
        let (sheet, row) = divide(line, self.rows + 1);
        // Exactly symmetric, so that sheets which run in opposite directions meet without a crack.
        let centered = |step: u32, steps: u32| {
            let distance = divide((2 * step).abs_diff(steps) << 15, steps).0 as i32;
            if 2 * step < steps { -distance } else { distance }
        };
        let (across, up) = (centered(column, self.columns), centered(row, self.rows));
        // From -z, through +x at three quarters. Both ends of a row get the same angle.
        let around = |radius: i32| {
            let (sin, cos) = Angle::from_bits((across << 16) as u32).sin_cos();
            [sin, cos].map(|part| part.to_bits() * (radius / 2) / HALF)
        };
        let mut uv = [across, up];
        let (position, normal) = match (self.shape, sheet) {
            (Shape::Plane, _) => ([across, 0, -up], [0, 1, 0]),
            (Shape::Cube, 0) => ([across, up, HALF], [0, 0, 1]),
            (Shape::Cube, 1) => ([HALF, up, -across], [1, 0, 0]),
            (Shape::Cube, 2) => ([-across, up, -HALF], [0, 0, -1]),
            (Shape::Cube, 3) => ([-HALF, up, across], [-1, 0, 0]),
            (Shape::Cube, 4) => ([across, HALF, -up], [0, 1, 0]),
            (Shape::Cube, _) => ([across, -HALF, up], [0, -1, 0]),
            (Shape::Sphere, _) => {
                let (height, radius) = Angle::from_bits((up << 15) as u32).sin_cos();
                let [x, z] = around(if self.is_pinched(sheet, row) { 0 } else { radius.to_bits() / 2 });
                ([x, height.to_bits() / 2, z], [x, height.to_bits() / 2, z])
            }
            (Shape::Cylinder, 0) => {
                let [x, z] = around(HALF);
                ([x, up, z], [x, 0, z])
            }
            (Shape::Cylinder, _) => {
                let side = if sheet == 1 { 1 } else { -1 };
                let [x, z] = around(if self.is_pinched(sheet, row) { 0 } else { HALF });
                uv = [x, -side * z];
                ([x, side * HALF, z], [0, side, 0])
            }
        };
        let vector = |[x, y, z]: [i32; 3], bits: u32| {
            Vec3::new(Fx::from_bits(x << bits), Fx::from_bits(y << bits), Fx::from_bits(z << bits))
        };
        Vertex {
            normal: vector(normal, 14),
            uv: uv.map(|part| Fx::from_bits(part + HALF)),
            ..Vertex::at(vector(position, 0))
        }
    }
}

/// The quotient and the remainder, for a divisor that the compiler cannot see is positive.
fn divide(dividend: u32, divisor: u32) -> (u32, u32) {
    (dividend / divisor.max(1), dividend % divisor.max(1))
}
