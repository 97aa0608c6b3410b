//! An STL file, framed and drawn straight from its source.

use super::binary::Record;
use super::{Error, Fault, Reader, Single, Source};
use crate::Precision;
use crate::live::Stream;
use crate::math::scaled::Vector;
use crate::math::wide::leading_zeros;
use crate::math::{Bounds, Ints, Vec3, each};

/// A file that is read once to find its size, and then once for each band that shows it.
///
/// Whatever the file's units and origin, it is moved to the origin, and scaled by a power of two until its longest side
/// is between 1/4 and 1/2. A part that lies over 16,000 times its size from the file's origin may come out smaller.
///
/// ```
/// use fixel::live::{Attributes, StreamStorage};
/// use fixel::math::Vec3;
/// use fixel::parse::stl;
/// use fixel::pixel::{Color, Format};
/// use fixel::scene::{Camera, Light, Material, Object, Scene};
/// use fixel::{Fast, Renderer, Scratch};
///
/// let file = b"solid facet normal 0 0 1 outer loop vertex 0 0 0 vertex 80 0 0 vertex 0 60 0 endloop endfacet endsolid";
/// let (mut block, mut storage) = ([0; 512], StreamStorage::new());
/// let mut part = stl::Model::open(&file[..], &mut block)?;
/// assert_eq!(part.size(), Vec3::of(80.0, 60.0, 0.0));
///
/// let object = Object::new(storage.mesh::<Fast>(part.bounds(), Attributes::NONE)?, Material::default());
/// let mut scene = Scene::new(Camera::DEFAULT, [object], [Light::Ambient { color: Color::WHITE }]);
/// scene.camera.fit(part.bounds(), [64, 48]);
///
/// let (renderer, mut scratch) = (Renderer::<Fast>::new(64, 48, Format::Rgb565), Scratch::<Fast, [_; 2]>::new());
/// let (mut color, mut depth, mut lit) = ([0; 64 * 16], [0; 64 * 16], 0);
/// let mut frame = renderer.frame(&scene, &mut scratch)?;
/// while let Some(band) = frame.next_band_with(&mut color, &mut depth, |stream| part.draw(stream))? {
///     lit += band.into_bytes().chunks(2).filter(|&pixel| pixel != [0, 0]).count();
/// }
/// assert!(lit.abs_diff(64 * 48 / 2) < 40);
/// # Ok::<(), stl::Error<_>>(())
/// ```
pub struct Model<'a, S> {
    reader: Reader<'a, S>,
    triangles: u32,
    fit: Fit,
}

/// From a file's coordinates to a model's.
#[repr(C)]
struct Fit {
    /// For each of a float's exponents, the shift that gives the bits of an `Fx`. A table needs no branches.
    shifts: [u8; 256],
    /// As the bits of an `Fx`: the centre of the file's box, and half of its sides.
    center: Ints,
    halves: Ints,
    /// Its sides, in the file's units.
    size: Vec3,
}

impl Fit {
    /// A model's longest side has this many bits as an `Fx`. So has a stream's grid, which then need not round.
    const SIDE_BITS: i32 = 15;

    fn new(corners: [[Single; 3]; 2]) -> Self {
        let in_units = |exponent: i32| corners.map(|corner| corner.map(|part| part.in_units(exponent)));
        let finest = Single::exponent_for(corners.as_flattened());
        let [low, high] = in_units(finest);
        let sides = each!(|i| high[i].saturating_sub(low[i]));
        let side_bits = 32 - leading_zeros((sides[0] | sides[1] | sides[2]) as u32) as i32;
        let exponent = finest + (side_bits - Self::SIDE_BITS).max(0);
        let [low, high] = in_units(exponent);
        let center = each!(|i| low[i].midpoint(high[i]));
        let halves = each!(|i| (high[i] - center[i]).max(center[i] - low[i]));
        let shifts = core::array::from_fn(|stored| Single::shift_for(stored as i32, exponent));
        Self { shifts, center, halves, size: Vector::new(sides, finest).to_vec3() }
    }

    /// Converts one coordinate of each corner. An axis at a time fits a small CPU's registers.
    ///
    /// If the file has changed since it was measured they may leave its box, to which the stream then clamps them.
    #[inline(never)]
    fn convert<const AXIS: usize>(&self, records: &[Record], triangles: &mut [[Ints; 3]]) {
        for (record, triangle) in records.iter().zip(triangles) {
            each!(|corner| {
                let single = record.unchecked(corner, AXIS);
                let shift = self.shifts[single.stored_exponent() as usize % 256];
                triangle[corner][AXIS] = single.shifted(shift).wrapping_sub(self.center[AXIS]);
            });
        }
    }
}

/// Widens the least and the most [`Single::rank`] along an axis. False if a coordinate is not finite.
#[inline(never)]
fn widen<const AXIS: usize>(span: &mut [i32; 2], records: &[Record]) -> bool {
    let [mut low, mut high] = *span;
    for record in records {
        each!(|corner| {
            let rank = record.unchecked(corner, AXIS).rank();
            (low, high) = (low.min(rank), high.max(rank));
        });
    }
    *span = [low, high];
    // A NaN or an infinity lies beyond every other float.
    span.iter().all(|&rank| Single::from_bits(Single::from_rank(rank).to_bits()).is_some())
}

impl<'a, S: Source> Model<'a, S> {
    /// Reads the whole file through `block`, as [`Reader::new`] says.
    ///
    /// # Errors
    /// A read fails, or the file is cut, damaged or empty.
    pub fn open(source: S, block: &'a mut [u8]) -> Result<Self, Error<S::Error>> {
        let mut reader = Reader::new(source, block)?;
        let (mut spans, mut triangles) = ([[i32::MAX, i32::MIN]; 3], 0u32);
        let mut measure = |records: &[Record]| {
            let [x, y, z] = &mut spans;
            let is_finite = widen::<0>(x, records) && widen::<1>(y, records) && widen::<2>(z, records);
            if is_finite {
                None
            } else {
                records.iter().position(|record| record.facet::<Single>().is_none())
            }
        };
        while let count @ 1.. = reader.next_run(usize::MAX, &mut measure)? {
            triangles = triangles.saturating_add(count as u32);
        }
        if triangles == 0 {
            return Err(Error::Damaged {
                offset: reader.blocks.offset(),
                line: None,
                fault: Fault::NoFacets,
            });
        }
        Ok(Self {
            reader,
            triangles,
            fit: Fit::new([0, 1].map(|end| spans.map(|span| Single::from_rank(span[end])))),
        })
    }

    /// The number of its triangles.
    pub fn triangle_count(&self) -> u32 {
        self.triangles
    }

    /// Its box as it is drawn: for [`StreamStorage::mesh`](crate::live::StreamStorage::mesh) and
    /// [`Camera::fit`](crate::scene::Camera::fit).
    pub fn bounds(&self) -> Bounds {
        Bounds::around(Vec3::ZERO, Vec3::from_bits(self.fit.halves))
    }

    /// The sides of its box in the file's units, which are mostly millimetres. They saturate.
    pub fn size(&self) -> Vec3 {
        self.fit.size
    }

    /// Reads the file again, and gives each triangle to `stream`.
    ///
    /// # Errors
    /// A read fails, or the file has been cut or damaged since it was opened.
    #[inline(never)]
    pub fn draw<P: Precision>(&mut self, stream: &mut Stream<'_, P>) -> Result<(), Error<S::Error>> {
        let (bounds, Self { reader, fit, .. }) = (self.bounds(), self);
        reader.rewind()?;
        stream.plain_triangles(bounds, |triangles| {
            reader.next_run(triangles.len(), |records| {
                fit.convert::<0>(records, triangles);
                fit.convert::<1>(records, triangles);
                fit.convert::<2>(records, triangles);
                None
            })
        })
    }
}
