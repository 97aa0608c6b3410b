//! An STL file, framed and drawn straight from its source.

use super::{Error, Fault, Reader, Single, Source};
use crate::Precision;
use crate::live::Stream;
use crate::math::scaled::Vector;
use crate::math::wide::leading_zeros;
use crate::math::{Bounds, Ints, Vec3, each};

/// A file that is read once to find its size, and then once for each band that shows it.
///
/// Whatever the file's units and origin, it is moved to the origin, and scaled by a power of two until its longest side
/// is between 1 and 2.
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
#[derive(Clone, Copy)]
struct Fit {
    /// The file's box, in units of 2^`exponent`, in which every coordinate has at most 30 bits.
    low: Ints,
    sides: [u32; 3],
    exponent: i32,
    /// The leading zeros of the longest side.
    zeros: u32,
    /// Half of the model's sides, as the bits of an `Fx`.
    halves: Ints,
}

impl Fit {
    /// A model's longest side has this many bits, of which 16 are a fraction.
    const SIDE_BITS: u32 = 17;

    fn new(corners: [[Single; 3]; 2]) -> Self {
        let exponent = Single::exponent_for(corners.as_flattened());
        let [low, high] = corners.map(|corner| corner.map(|part| part.in_units(exponent)));
        let sides = each!(|i| high[i].abs_diff(low[i]));
        let zeros = leading_zeros(sides[0] | sides[1] | sides[2] | 1);
        let halves = sides.map(|side| (side << zeros >> (33 - Self::SIDE_BITS)) as i32);
        Self { low, sides, exponent, zeros, halves }
    }

    /// A file that has changed since it was measured stays inside its box.
    #[inline(always)]
    fn position(&self, corner: [Single; 3]) -> Vec3 {
        Vec3::from_bits(each!(|i| {
            let from_low =
                (corner[i].in_units(self.exponent).wrapping_sub(self.low[i]) as u32).min(self.sides[i]);
            (from_low.wrapping_shl(self.zeros) >> (32 - Self::SIDE_BITS)) as i32 - self.halves[i]
        }))
    }
}

impl<'a, S: Source> Model<'a, S> {
    /// Reads the whole file through `block`, as [`Reader::new`] says.
    ///
    /// # Errors
    /// A read fails, or the file is cut, damaged or empty.
    pub fn open(source: S, block: &'a mut [u8]) -> Result<Self, Error<S::Error>> {
        let mut reader = Reader::new(source, block)?;
        let (mut low, mut high, mut triangles) = ([i32::MAX; 3], [i32::MIN; 3], 0u32);
        while let Some(facet) = reader.facet::<Single>()? {
            each!(|axis| {
                let ranks = each!(|corner| facet.corners[corner][axis].rank());
                low[axis] = low[axis].min(ranks[0]).min(ranks[1]).min(ranks[2]);
                high[axis] = high[axis].max(ranks[0]).max(ranks[1]).max(ranks[2]);
            });
            triangles = triangles.saturating_add(1);
        }
        if triangles == 0 {
            return Err(Error::Damaged {
                offset: reader.blocks.offset(),
                line: None,
                fault: Fault::NoFacets,
            });
        }
        Ok(Self { reader, triangles, fit: Fit::new([low, high].map(|corner| corner.map(Single::from_rank))) })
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
        Vector::new(self.fit.sides.map(|side| side as i32), self.fit.exponent).to_vec3()
    }

    /// Reads the file again, and gives each triangle to `stream`.
    ///
    /// # Errors
    /// A read fails, or the file has been cut or damaged since it was opened.
    pub fn draw<P: Precision>(&mut self, stream: &mut Stream<'_, P>) -> Result<(), Error<S::Error>> {
        self.reader.rewind()?;
        while let Some(facet) = self.reader.facet::<Single>()? {
            stream.triangle(each!(|corner| self.fit.position(facet.corners[corner])));
        }
        Ok(())
    }
}
