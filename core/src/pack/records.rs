//! The words of a pack's camera, lights and objects. Each record lists its fields once, for both
//! reading and writing.

use core::slice;

use bytemuck::Pod;

use crate::Error;
use crate::asset::{Mesh, Texture};
use crate::math::{Angle, Fx, Rotation, Vec3};
use crate::pixel::Color;
use crate::scene::{
    Camera, Cull, Filter, Fog, Light, Look, Material, Object, Outline, Shading, ToneMap, Wireframe, Wrap,
};

/// Stands for no parent, mesh or texture.
const NONE: u32 = u32::MAX;

/// Reads fields from words, or writes them to a sink.
pub(super) struct Codec<'a, 's> {
    words: &'a [u32],
    sink: Option<&'s mut dyn FnMut(u32)>,
    assets: &'a [u32],
    /// Set by a missing word, an unknown choice or a bad asset.
    damaged: bool,
}

// All is inlined, so that reading keeps no trace of writing, and finds each word at a fixed place.
impl<'a, 's> Codec<'a, 's> {
    pub fn reading(words: &'a [u32], assets: &'a [u32]) -> Self {
        Self { words, sink: None, assets, damaged: false }
    }

    pub fn writing(sink: &'s mut dyn FnMut(u32), assets: &'a [u32]) -> Self {
        Self { words: &[], sink: Some(sink), assets, damaged: false }
    }

    /// Writes the words of `value`, or replaces it by the next words.
    #[inline(always)]
    fn plain<T: Pod>(&mut self, value: &mut T) {
        if let Some(sink) = &mut self.sink {
            return bytemuck::must_cast_slice::<T, u32>(slice::from_ref(value))
                .iter()
                .for_each(|&word| sink(word));
        }
        let words = self.words.split_off(..size_of::<T>() / 4).unwrap_or_default();
        match bytemuck::try_from_bytes(bytemuck::must_cast_slice(words)).ok() {
            Some(read) => *value = *read,
            None => self.damaged = true,
        }
    }

    /// Writes `value` and returns it, or returns the next word instead.
    #[inline(always)]
    fn word(&mut self, mut value: u32) -> u32 {
        self.plain(&mut value);
        value
    }

    #[inline(always)]
    fn color(&mut self, color: &mut Color) {
        self.plain(&mut color.r);
        self.plain(&mut color.g);
        self.plain(&mut color.b);
    }

    #[inline(always)]
    fn rotation(&mut self, rotation: &mut Rotation) {
        let mut axes = rotation.to_axis_bits();
        self.plain(&mut axes);
        *rotation = Rotation::from_axis_bits(axes);
    }

    /// Stored as its place in `choices`.
    #[inline(always)]
    fn choice<T: Copy + PartialEq, const N: usize>(&mut self, value: &mut T, choices: &[T; N]) {
        let place = self.word(choices.iter().position(|choice| choice == value).unwrap_or(0) as u32) as usize;
        self.damaged |= place >= N;
        *value = (1..N).fold(choices[0], |found, at| if at == place { choices[at] } else { found });
    }

    #[inline(always)]
    fn flag(&mut self, flag: &mut bool) {
        self.choice(flag, &[false, true]);
    }

    /// Stored as the position of its first word among the assets.
    #[inline(always)]
    fn asset<T>(&mut self, words: &[u32], open: impl Fn(&'a [u32]) -> Result<T, Error>) -> Option<T> {
        let at = words.first().map(|first| self.assets.element_offset(first).unwrap_or(self.assets.len()));
        let at = Some(self.word(at.map_or(NONE, |at| at as u32))).filter(|&at| at != NONE)?;
        let asset = open(self.assets.get(at as usize..).unwrap_or_default()).ok();
        self.damaged |= asset.is_none();
        asset
    }

    fn finish(&self) -> Result<(), Error> {
        if self.damaged { Err(Error::Damaged) } else { Ok(()) }
    }
}

/// Something with a fixed number of words in a pack.
pub(super) trait Record<'a>: Sized {
    const WORDS: usize;
    /// What reading starts from.
    fn blank() -> Self;

    /// Writes itself, or is replaced by what is read.
    fn code(&mut self, codec: &mut Codec<'a, '_>) -> Result<(), Error>;
}

impl Record<'_> for (Camera, Look) {
    const WORDS: usize = 34;

    #[inline(always)]
    fn blank() -> Self {
        (Camera::DEFAULT, Look::DEFAULT)
    }

    #[inline(always)]
    fn code(&mut self, codec: &mut Codec<'_, '_>) -> Result<(), Error> {
        let (camera, look) = self;
        codec.rotation(&mut camera.rotation);
        codec.plain(&mut camera.position);
        camera.fov = Angle::from_bits(codec.word(camera.fov.to_bits()));
        let mut height = camera.orthographic.unwrap_or_default();
        codec.plain(&mut camera.near);
        codec.plain(&mut camera.far);
        codec.plain(&mut height);
        camera.orthographic = (height != Fx::ZERO).then_some(height);
        codec.color(&mut look.background);
        codec.choice(&mut look.tonemap, &[ToneMap::Aces, ToneMap::None]);
        codec.flag(&mut look.dither);
        let (mut outlined, mut outline): (bool, Outline) =
            (look.outline.is_some(), look.outline.unwrap_or_default());
        codec.flag(&mut outlined);
        codec.color(&mut outline.color);
        outline.width = codec.word(outline.width.into()) as u8;
        codec.flag(&mut outline.creases);
        look.outline = outlined.then_some(outline);
        codec.flag(&mut look.antialias);
        let (mut foggy, mut fog): (bool, Fog) = (look.fog.is_some(), look.fog.unwrap_or_default());
        codec.flag(&mut foggy);
        codec.color(&mut fog.color);
        codec.plain(&mut fog.start);
        codec.plain(&mut fog.end);
        look.fog = foggy.then_some(fog);
        codec.finish()
    }
}

impl Record<'_> for Light {
    const WORDS: usize = 13;

    #[inline(always)]
    fn blank() -> Self {
        Self::Ambient { color: Color::BLACK }
    }

    #[inline(always)]
    fn code(&mut self, codec: &mut Codec<'_, '_>) -> Result<(), Error> {
        let (mut axis, mut cone) = (Vec3::ZERO, [0; 2]);
        let (kind, mut color, mut vector, mut distance) = match *self {
            Self::Ambient { color } => (0, color, Vec3::ZERO, Fx::ZERO),
            Self::Directional { direction, color } => (1, color, direction, Fx::ZERO),
            Self::Point { position, color, distance } => (2, color, position, distance),
            Self::Spot { position, direction, color, distance, inner, outer } => {
                (axis, cone) = (direction, [inner.to_bits(), outer.to_bits()]);
                (3, color, position, distance)
            }
        };
        let kind = codec.word(kind);
        codec.color(&mut color);
        codec.plain(&mut vector);
        codec.plain(&mut distance);
        codec.plain(&mut axis);
        codec.plain(&mut cone);
        let [inner, outer] = cone.map(Angle::from_bits);
        *self = match kind {
            0 => Self::Ambient { color },
            1 => Self::Directional { direction: vector, color },
            2 => Self::Point { position: vector, color, distance },
            3 => Self::Spot { position: vector, direction: axis, color, distance, inner, outer },
            _ => return Err(Error::Damaged),
        };
        codec.finish()
    }
}

impl<'a> Record<'a> for Object<'a> {
    const WORDS: usize = 44;

    #[inline(always)]
    fn blank() -> Self {
        Self::new(Mesh::EMPTY, Material::colored(Color::WHITE))
    }

    #[inline(always)]
    fn code(&mut self, codec: &mut Codec<'a, '_>) -> Result<(), Error> {
        // First, where `Pack::turn` finds it.
        codec.rotation(&mut self.rotation);
        codec.plain(&mut self.position);
        codec.plain(&mut self.scale);
        codec.plain(&mut self.pivot);
        self.parent = Some(codec.word(self.parent.unwrap_or(NONE))).filter(|&parent| parent != NONE);
        codec.flag(&mut self.visible);
        let mesh = codec.asset(self.mesh.words(), Mesh::new).unwrap_or(Mesh::EMPTY);
        self.mesh = mesh.doubled(codec.word(self.mesh.doublings() as u32) as i32);

        let material = &mut self.material;
        material.texture = codec.asset(material.texture.map_or(&[], |texture| texture.words()), Texture::new);
        codec.color(&mut material.color);
        codec.color(&mut material.specular);
        codec.color(&mut material.emissive);
        codec.plain(&mut material.shininess);
        codec.plain(&mut material.opacity);
        codec.flag(&mut material.cutout);
        material.toon.steps = codec.word(material.toon.steps.into()) as u8;
        codec.color(&mut material.toon.shadow);
        let shadings = [Shading::Phong, Shading::Gouraud, Shading::Flat, Shading::Unlit, Shading::Toon];
        codec.choice(&mut material.shading, &shadings);
        codec.choice(&mut material.filter, &[Filter::Bilinear, Filter::Nearest]);
        codec.choice(&mut material.wrap, &[Wrap::Repeat, Wrap::Clamp]);
        codec.choice(&mut material.cull, &[Cull::Back, Cull::None]);
        codec.choice(&mut material.wireframe, &[Wireframe::None, Wireframe::All, Wireframe::Visible]);
        codec.finish()
    }
}
