//! The words of a pack's camera, lights and objects. Each record lists its fields once, for both
//! reading and writing.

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
    /// Set by a missing word or an unknown choice.
    damaged: bool,
}

impl<'a, 's> Codec<'a, 's> {
    pub fn reading(words: &'a [u32], assets: &'a [u32]) -> Self {
        Self { words, sink: None, assets, damaged: false }
    }

    pub fn writing(sink: &'s mut dyn FnMut(u32), assets: &'a [u32]) -> Self {
        Self { words: &[], sink: Some(sink), assets, damaged: false }
    }

    /// Writes `value` and returns it, or returns the next word instead.
    #[inline(never)]
    fn word(&mut self, value: u32) -> u32 {
        if let Some(sink) = &mut self.sink {
            sink(value);
            return value;
        }
        let word = self.words.split_off_first();
        self.damaged |= word.is_none();
        word.copied().unwrap_or(0)
    }

    #[inline(never)]
    fn numbers(&mut self, numbers: &mut [&mut Fx]) {
        for number in numbers {
            **number = Fx::from_bits(self.word(number.to_bits() as u32) as i32);
        }
    }

    #[inline(never)]
    fn vector(&mut self, vector: &mut Vec3) {
        self.numbers(&mut [&mut vector.x, &mut vector.y, &mut vector.z]);
    }

    #[inline(never)]
    fn color(&mut self, color: &mut Color) {
        self.numbers(&mut [&mut color.r, &mut color.g, &mut color.b]);
    }

    #[inline(never)]
    fn rotation(&mut self, rotation: &mut Rotation) {
        let mut axes = rotation.to_axis_bits();
        axes.as_flattened_mut().iter_mut().for_each(|entry| *entry = self.word(*entry as u32) as i32);
        *rotation = Rotation::from_axis_bits(axes);
    }

    /// Stored as its place in `choices`.
    #[inline(always)]
    fn choice<T: Copy + PartialEq>(&mut self, value: &mut T, choices: &[T]) {
        let place = self.word(choices.iter().position(|choice| choice == value).unwrap_or(0) as u32);
        match choices.get(place as usize) {
            Some(choice) => *value = *choice,
            None => self.damaged = true,
        }
    }

    #[inline(never)]
    fn flag(&mut self, flag: &mut bool) {
        self.choice(flag, &[false, true]);
    }

    /// Stored as the position of its first word among the assets.
    #[inline(never)]
    fn asset(&mut self, words: &[u32]) -> Option<&'a [u32]> {
        let at = words.first().map(|first| self.assets.element_offset(first).unwrap_or(self.assets.len()));
        let at = self.word(at.map_or(NONE, |at| at as u32));
        (at != NONE).then(|| self.assets.get(at as usize..).unwrap_or_default())
    }

    fn finish(&self) -> Result<(), Error> {
        if self.damaged { Err(Error::Damaged) } else { Ok(()) }
    }
}

/// Something with a fixed number of words in a pack.
pub(super) trait Record<'a>: Sized {
    const WORDS: usize;
    /// What reading starts from.
    const BLANK: Self;

    /// Writes itself, or is replaced by what is read.
    fn code(&mut self, codec: &mut Codec<'a, '_>) -> Result<(), Error>;
}

impl Record<'_> for (Camera, Look) {
    const WORDS: usize = 34;
    const BLANK: Self = (Camera::DEFAULT, Look::DEFAULT);

    fn code(&mut self, codec: &mut Codec<'_, '_>) -> Result<(), Error> {
        let (camera, look) = self;
        codec.rotation(&mut camera.rotation);
        codec.vector(&mut camera.position);
        camera.fov = Angle::from_bits(codec.word(camera.fov.to_bits()));
        let mut height = camera.orthographic.unwrap_or_default();
        codec.numbers(&mut [&mut camera.near, &mut camera.far, &mut height]);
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
        codec.numbers(&mut [
            &mut fog.color.r,
            &mut fog.color.g,
            &mut fog.color.b,
            &mut fog.start,
            &mut fog.end,
        ]);
        look.fog = foggy.then_some(fog);
        codec.finish()
    }
}

impl Record<'_> for Light {
    const WORDS: usize = 13;
    const BLANK: Self = Self::Ambient { color: Color::BLACK };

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
        codec.vector(&mut vector);
        codec.numbers(&mut [&mut distance]);
        codec.vector(&mut axis);
        let [inner, outer] = cone.map(|angle| Angle::from_bits(codec.word(angle)));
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
    const BLANK: Self = Self::new(Mesh::EMPTY, Material::colored(Color::WHITE));

    fn code(&mut self, codec: &mut Codec<'a, '_>) -> Result<(), Error> {
        // First, where `Pack::turn` finds it.
        codec.rotation(&mut self.rotation);
        codec.vector(&mut self.position);
        codec.vector(&mut self.scale);
        codec.vector(&mut self.pivot);
        self.parent = Some(codec.word(self.parent.unwrap_or(NONE))).filter(|&parent| parent != NONE);
        codec.flag(&mut self.visible);
        let mesh = codec.asset(self.mesh.words()).map_or(Ok(Mesh::EMPTY), Mesh::new)?;
        self.mesh = mesh.doubled(codec.word(self.mesh.doublings() as u32) as i32);

        let material = &mut self.material;
        let texture = codec.asset(material.texture.map_or(&[], |texture| texture.words()));
        material.texture = texture.map(Texture::new).transpose()?;
        codec.color(&mut material.color);
        codec.color(&mut material.specular);
        codec.color(&mut material.emissive);
        codec.numbers(&mut [&mut material.shininess, &mut material.opacity]);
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
