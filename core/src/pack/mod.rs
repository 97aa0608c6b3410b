//! A baked scene, read in place.
//!
//! A pack is little-endian 32-bit words: a header, the camera and look, the lights, the objects,
//! the meshes and textures that the objects point to, and any sections. `docs/pack-format.md` has the layout.

#[doc(hidden)]
pub mod copy;
#[doc(hidden)]
pub mod include;
pub(crate) mod library;
mod look;
mod names;
mod records;
mod section;
mod units;
mod version_1;

pub use library::Model;
#[doc(hidden)]
pub use look::look_section;
#[doc(hidden)]
pub use names::Named;
use records::{Codec, LIGHT_WORDS, Links, NONE, OBJECT_WORDS, SETTING_WORDS};
#[doc(hidden)]
pub use section::{Section, write_section};
pub use units::Units;

use crate::asset::{Mesh, Texture, after};
use crate::error::{Buffer, attempt};
use crate::math::{Angle, Rotation};
use crate::pixel::{Color, Format};
use crate::scene::{Camera, Light, Look, Material, Object, Scene, SceneOf};
use crate::{Error, Precision, Renderer, Styles};

const MAGIC: u32 = u32::from_le_bytes(*b"FXL\x1A");

/// The format version that this release writes.
pub const VERSION: u32 = 2;

/// What reading a record starts from.
const NO_LIGHT: Light = Light::Ambient { color: Color::BLACK };
const NO_OBJECT: Object<'static> = Object::new(Mesh::EMPTY, Material::colored(Color::WHITE));

/// The positions of the header's words.
mod word {
    pub const MAGIC: usize = 0;
    pub const VERSION: usize = 1;
    pub const LEN: usize = 2;
    pub const SIZE: usize = 3;
    pub const FORMAT: usize = 4;
    /// 0 for `Fast`, 1 for `Fine` and 2 for `Wide`.
    pub const PRECISION: usize = 5;
    /// The low half.
    pub const STYLES: usize = 6;
    pub const LIGHTS: usize = 7;
    pub const OBJECTS: usize = 8;
    pub const EXTENTS: usize = 9;
    pub const DOUBLINGS: usize = 10;
    pub const ORIGIN: usize = 11;
    /// The high half. Version 1 ends before it.
    pub const MORE_STYLES: usize = 17;
    /// Where the first section starts, or the pack's length.
    pub const SECTIONS: usize = 18;
    pub const COUNT: usize = 19;
}

/// A baked scene, with the size, format, precision and styles that it was baked for.
///
/// It borrows words rather than bytes, so it cannot be misaligned. Its header can be read in a
/// `const`, to size buffers.
#[derive(Clone, Copy, Debug)]
pub struct Pack<'a> {
    header: &'a [u32; word::COUNT],
    words: &'a [u32],
    format: Format,
}

impl<'a> Pack<'a> {
    /// Checks the header. The rest is checked as it is read.
    ///
    /// # Errors
    /// [`Error::Damaged`] or [`Error::NewerPack`].
    pub const fn new(words: &'a [u32]) -> Result<Self, Error> {
        let Some(header) = words.first_chunk::<{ word::COUNT }>() else { return Err(Error::Damaged) };
        if header[word::MAGIC] == MAGIC && header[word::VERSION] > VERSION {
            return Err(Error::NewerPack { version: header[word::VERSION] });
        }
        let (format, len) = (header[word::FORMAT] as usize, header[word::LEN] as usize);
        let (lights, objects) = (header[word::LIGHTS] as usize, header[word::OBJECTS] as usize);
        // The counts are limited first, so that the sum cannot overflow.
        let few = lights | objects < 1 << 26;
        let fits = few && lights * LIGHT_WORDS + objects * OBJECT_WORDS < len;
        let known = header[word::MAGIC] == MAGIC && header[word::VERSION] != 0;
        match words.split_at_checked(len) {
            Some((words, _)) if known && format < Format::ALL.len() && fits => {
                Ok(Self { header, words, format: Format::ALL[format] })
            }
            _ => Err(Error::Damaged),
        }
    }

    /// Whether `bytes` start as a pack does.
    #[doc(hidden)]
    pub fn is_pack(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC.to_le_bytes())
    }

    /// All of it.
    pub const fn words(&self) -> &'a [u32] {
        self.words
    }

    /// The picture's width.
    pub const fn width(&self) -> u16 {
        self.header[word::SIZE] as u16
    }

    /// The picture's height.
    pub const fn height(&self) -> u16 {
        (self.header[word::SIZE] >> 16) as u16
    }

    /// The pixel format that it was baked for.
    pub const fn format(&self) -> Format {
        self.format
    }

    /// Whether it draws with [`Fine`](crate::Fine), rather than [`Fast`](crate::Fast).
    pub const fn is_fine(&self) -> bool {
        self.header[word::PRECISION] == 1
    }

    /// Whether it draws with [`Wide`](crate::Wide). [`Fast`](crate::Fast) draws it too, with less exact depth.
    pub const fn is_wide(&self) -> bool {
        self.header[word::PRECISION] == 2
    }

    /// The styles that its scene needs, as baked.
    pub const fn styles(&self) -> Styles {
        let (low, high) = (self.header[word::STYLES], self.header[word::MORE_STYLES]);
        if self.version() == 1 {
            version_1::styles(low)
        } else {
            Styles::from_bits((high as u64) << 32 | low as u64)
        }
    }

    /// The number of lights.
    pub const fn light_count(&self) -> usize {
        self.header[word::LIGHTS] as usize
    }

    /// The number of objects: the scene file's, in its order, then one child for each further
    /// material of a model.
    pub const fn object_count(&self) -> usize {
        self.header[word::OBJECTS] as usize
    }

    /// The extents that a [`Scratch`](crate::Scratch) needs for its scene.
    pub const fn extent_count(&self) -> usize {
        self.header[word::EXTENTS] as usize
    }

    /// How its world relates to the scene file's.
    pub const fn units(&self) -> Units {
        let origin = [self.float(word::ORIGIN), self.float(word::ORIGIN + 2), self.float(word::ORIGIN + 4)];
        Units { origin, doublings: self.header[word::DOUBLINGS] as i32 }
    }

    const fn version(&self) -> u32 {
        self.header[word::VERSION]
    }

    const fn setting_at(&self) -> usize {
        if self.version() == 1 { word::MORE_STYLES } else { word::COUNT }
    }

    const fn float(&self, at: usize) -> f64 {
        f64::from_bits((self.header[at + 1] as u64) << 32 | self.header[at] as u64)
    }

    const fn light_at(&self, index: usize) -> usize {
        self.setting_at() + SETTING_WORDS + index * LIGHT_WORDS
    }

    const fn object_at(&self, index: usize) -> usize {
        self.light_at(self.light_count()) + index * OBJECT_WORDS
    }

    /// A copy of the record that starts at word `at`.
    #[inline(always)]
    const fn record<const WORDS: usize>(&self, at: usize) -> Result<[u32; WORDS], Error> {
        match after(self.words, at).first_chunk() {
            Some(words) => Ok(*words),
            None => Err(Error::Damaged),
        }
    }

    const fn setting(&self) -> Result<(Camera, Look), Error> {
        let (mut camera, mut look) = (Camera::DEFAULT, Look::DEFAULT);
        let words = &mut attempt!(self.record::<SETTING_WORDS>(self.setting_at()));
        if Codec::reading(words).setting(&mut camera, &mut look) {
            Ok((camera, attempt!(self.complete(look))))
        } else {
            Err(Error::Damaged)
        }
    }

    const fn light(&self, index: usize) -> Result<Light, Error> {
        let (words, mut light) = (&mut attempt!(self.record::<LIGHT_WORDS>(self.light_at(index))), NO_LIGHT);
        if Codec::reading(words).light(&mut light) { Ok(light) } else { Err(Error::Damaged) }
    }

    const fn object(&self, index: usize) -> Result<Object<'a>, Error> {
        let (mut object, mut links) = (NO_OBJECT, Links { mesh: NONE, doublings: 0, texture: NONE });
        let words = &mut attempt!(self.record::<OBJECT_WORDS>(self.object_at(index)));
        if !Codec::reading(words).object(&mut object, &mut links) {
            return Err(Error::Damaged);
        }
        let assets = self.assets();
        if links.mesh != NONE {
            object.mesh = attempt!(Mesh::new(after(assets, links.mesh as usize)));
        }
        object.mesh = object.mesh.doubled(links.doublings);
        if links.texture != NONE {
            object.material.texture = Some(attempt!(Texture::new(after(assets, links.texture as usize))));
        }
        Ok(object)
    }

    /// The lights, or [`Error::Damaged`].
    pub fn lights(&self) -> impl Iterator<Item = Result<Light, Error>> + use<'a> {
        let pack = *self;
        (0..pack.light_count()).map(move |index| pack.light(index))
    }

    pub(crate) fn light_list<const LIGHTS: usize>(&self) -> Result<heapless::Vec<Light, LIGHTS>, Error> {
        let too_many = Error::TooSmall { buffer: Buffer::Lights, needed: self.light_count() };
        let mut list = heapless::Vec::new();
        self.lights().try_for_each(|light| list.push(light?).map_err(|_| too_many)).map(|()| list)
    }

    /// The objects, or [`Error::Damaged`].
    pub fn objects(&self) -> impl Iterator<Item = Result<Object<'a>, Error>> + use<'a> {
        let pack = *self;
        (0..pack.object_count()).map(move |index| pack.object(index))
    }

    /// The pack's camera and look, with lists that the caller has filled.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    pub fn scene_with<Objects, Lights>(
        &self,
        objects: Objects,
        lights: Lights,
    ) -> Result<Scene<Objects, Lights>, Error> {
        let (camera, look) = self.setting()?;
        Ok(Scene { camera, objects, lights, look })
    }

    /// Poses the pack's `objects` for a turntable: each that has no parent is turned by `angle` about
    /// its own y axis, before its baked rotation.
    #[inline(never)]
    pub fn turn(&self, objects: &mut [Object<'_>], angle: Angle) {
        let turn = Rotation::about_y(angle);
        for (index, object) in objects.iter_mut().enumerate().take(self.object_count()) {
            let words = self.words.get(self.object_at(index)..).and_then(<[u32]>::first_chunk::<9>);
            if let (None, Some(&axes)) = (object.parent, words) {
                object.rotation = Rotation::from_axis_bits(bytemuck::must_cast(axes)) * turn;
            }
        }
    }
}

impl<'a, const OBJECTS: usize, const LIGHTS: usize> SceneOf<'a, OBJECTS, LIGHTS> {
    /// The pack's scene. Its meshes and textures stay in the pack.
    ///
    /// # Errors
    /// The pack is damaged, or it has more objects or lights than the scene holds.
    pub fn from_pack(pack: &Pack<'a>) -> Result<Self, Error> {
        let mut scene = pack.scene_with(heapless::Vec::new(), heapless::Vec::new())?;
        for object in pack.objects() {
            let too_many = Error::TooSmall { buffer: Buffer::Objects, needed: pack.object_count() };
            scene.objects.push(object?).map_err(|_| too_many)?;
        }
        scene.lights = pack.light_list()?;
        Ok(scene)
    }
}

/// Writes the start of a pack to `sink`, word by word. `assets` go after it: they must hold the words
/// of all of the scene's meshes and textures.
///
/// # Errors
/// [`Error::Damaged`] if a mesh or a texture does not borrow from `assets`, or they are too long.
#[doc(hidden)]
pub fn write_head<'a, P: Precision>(
    renderer: &Renderer<P>,
    scene: &Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>,
    units: Units,
    assets: &'a [u32],
    sink: &mut dyn FnMut(u32),
) -> Result<(), Error> {
    let (objects, lights, [width, height]) = (scene.objects.as_ref(), scene.lights.as_ref(), renderer.size());
    let records = SETTING_WORDS + lights.len() * LIGHT_WORDS + objects.len() * OBJECT_WORDS;
    let mut header = [0; word::COUNT];
    header[word::MAGIC] = MAGIC;
    header[word::VERSION] = VERSION;
    header[word::LEN] = u32::try_from(word::COUNT + records + assets.len()).map_err(|_| Error::Damaged)?;
    header[word::SECTIONS] = header[word::LEN];
    header[word::SIZE] = u32::from(height) << 16 | u32::from(width);
    header[word::FORMAT] = renderer.format() as u32;
    header[word::PRECISION] = if P::FINE { 1 } else { 2 * u32::from(P::DROPPED_DEPTH_BITS == 0) };
    [header[word::STYLES], header[word::MORE_STYLES]] = bytemuck::must_cast(renderer.styles(scene).bits());
    header[word::LIGHTS] = lights.len() as u32;
    header[word::OBJECTS] = objects.len() as u32;
    header[word::EXTENTS] = scene.extent_count() as u32;
    header[word::DOUBLINGS] = units.doublings as u32;
    header[word::ORIGIN..word::MORE_STYLES]
        .copy_from_slice(&bytemuck::must_cast::<_, [u32; 6]>(units.origin));
    header.into_iter().for_each(&mut *sink);
    let mut words = [0; OBJECT_WORDS];
    Codec::writing(&mut words).setting(&mut { scene.camera }, &mut { scene.look });
    words.into_iter().take(SETTING_WORDS).for_each(&mut *sink);
    for light in lights {
        Codec::writing(&mut words).light(&mut { *light });
        words.into_iter().take(LIGHT_WORDS).for_each(&mut *sink);
    }
    let place = |asset: &[u32]| {
        let found = asset.first().map(|first| assets.element_offset(first).ok_or(Error::Damaged));
        found.map_or(Ok(NONE), |at| Ok(at? as u32))
    };
    for object @ Object { mesh, material, .. } in objects {
        let texture = place(material.texture.map_or(&[], |texture| texture.words()))?;
        let mut links = Links { mesh: place(mesh.words())?, doublings: mesh.doublings(), texture };
        Codec::writing(&mut words).object(&mut { *object }, &mut links);
        words.into_iter().for_each(&mut *sink);
    }
    Ok(())
}
