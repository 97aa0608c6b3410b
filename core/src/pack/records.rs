//! The words of a pack's camera, lights and objects. Each record lists its fields once, for both
//! reading and writing. All is `const`, so that an included pack is read by the compiler.

use core::{mem, slice};

use bytemuck::Pod;

use crate::math::{Angle, Fx, Rotation, Vec3};
use crate::pixel::Color;
use crate::scene::{
    Camera, Cull, Filter, Fog, Form, Light, Look, Object, Outline, Shading, Shadow, ToneMap, Wireframe, Wrap,
};

/// The lengths of the records.
pub(super) const SETTING_WORDS: usize = 34;
pub(super) const LIGHT_WORDS: usize = 13;
pub(super) const OBJECT_WORDS: usize = 44;

/// Stands for no parent, mesh or texture.
pub(super) const NONE: u32 = u32::MAX;

/// How an object's record names its mesh and its texture: by the place of the first word among the
/// assets, or [`NONE`].
pub(super) struct Links {
    pub mesh: u32,
    pub doublings: i32,
    pub texture: u32,
}

/// Reads the fields of one record from its words, or writes them there.
pub(super) struct Codec<'w> {
    words: &'w mut [u32],
    reading: bool,
    /// Cleared by a missing word or an unknown choice.
    sound: bool,
}

// All is inlined, so that reading keeps no trace of writing, and finds each word at a fixed place.
impl<'w> Codec<'w> {
    pub const fn reading(words: &'w mut [u32]) -> Self {
        Self { words, reading: true, sound: true }
    }

    pub const fn writing(words: &'w mut [u32]) -> Self {
        Self { words, reading: false, sound: true }
    }

    /// Writes the words of `value`, or replaces it by the next words.
    #[inline(always)]
    #[expect(clippy::mem_replace_with_default, reason = "`mem::take` is not `const`")]
    const fn plain<T: Pod>(&mut self, value: &mut T) {
        let own = bytemuck::must_cast_slice_mut::<T, u32>(slice::from_mut(value));
        let Some((stored, rest)) = mem::replace(&mut self.words, &mut []).split_at_mut_checked(own.len())
        else {
            self.sound = false;
            return;
        };
        if self.reading {
            own.copy_from_slice(stored)
        } else {
            stored.copy_from_slice(own)
        }
        self.words = rest;
    }

    /// Writes `value` and returns it, or returns the next word instead.
    #[inline(always)]
    const fn word(&mut self, mut value: u32) -> u32 {
        self.plain(&mut value);
        value
    }

    /// The same for four bytes.
    #[inline(always)]
    const fn bytes(&mut self, bytes: [u8; 4]) -> [u8; 4] {
        self.word(u32::from_le_bytes(bytes)).to_le_bytes()
    }

    #[inline(always)]
    const fn angle(&mut self, angle: &mut Angle) {
        *angle = Angle::from_bits(self.word(angle.to_bits()));
    }

    #[inline(always)]
    const fn rotation(&mut self, rotation: &mut Rotation) {
        let mut axes = rotation.to_axis_bits();
        self.plain(&mut axes);
        *rotation = Rotation::from_axis_bits(axes);
    }

    /// As [`Codec::word`], for the `place` of one of the `choices`, which are in their type's order.
    #[inline(always)]
    const fn choice<T: Copy, const N: usize>(&mut self, place: u32, choices: [T; N]) -> T {
        let place = self.word(place);
        self.pick(place, choices)
    }

    #[inline(always)]
    const fn pick<T: Copy, const N: usize>(&mut self, place: u32, choices: [T; N]) -> T {
        let place = place as usize;
        self.sound &= place < N;
        choices[if place < N { place } else { 0 }]
    }

    #[inline(always)]
    const fn flag(&mut self, flag: bool) -> bool {
        self.choice(flag as u32, [false, true])
    }

    /// The record of the camera and the look. As the others, it returns false if it is damaged.
    #[inline(always)]
    pub const fn setting(mut self, camera: &mut Camera, look: &mut Look) -> bool {
        self.rotation(&mut camera.rotation);
        self.plain(&mut camera.position);
        self.angle(&mut camera.fov);
        self.plain(&mut camera.near);
        self.plain(&mut camera.far);
        let mut height = or(camera.orthographic, Fx::ZERO);
        self.plain(&mut height);
        camera.orthographic = some_if(height.to_bits() != 0, height);
        self.plain(&mut look.background);
        look.tonemap = self.choice(look.tonemap as u32, [ToneMap::Aces, ToneMap::None]);
        look.dither = self.flag(look.dither);
        let (outlined, mut outline) = (self.flag(look.outline.is_some()), or(look.outline, Outline::DEFAULT));
        self.plain(&mut outline.color);
        outline.width = self.word(outline.width as u32) as u8;
        outline.creases = self.flag(outline.creases);
        look.outline = some_if(outlined, outline);
        look.antialias = self.flag(look.antialias);
        let foggy = self.flag(look.fog.is_some());
        let mut fog = or(look.fog, Fog { color: Color::BLACK, start: Fx::ZERO, end: Fx::ZERO });
        self.plain(&mut fog.color);
        self.plain(&mut fog.start);
        self.plain(&mut fog.end);
        look.fog = some_if(foggy, fog);
        self.sound
    }

    #[inline(always)]
    pub const fn light(mut self, light: &mut Light) -> bool {
        let (mut axis, [mut inner, mut outer]) = (Vec3::ZERO, [Angle::ZERO; 2]);
        let (kind, mut color, mut vector, mut distance) = match *light {
            Light::Ambient { color } => (0, color, Vec3::ZERO, Fx::ZERO),
            Light::Directional { direction, color } => (1, color, direction, Fx::ZERO),
            Light::Point { position, color, distance } => (2, color, position, distance),
            Light::Spot { position, direction, color, distance, inner: from, outer: to } => {
                (axis, inner, outer) = (direction, from, to);
                (3, color, position, distance)
            }
        };
        let kind = self.word(kind);
        self.plain(&mut color);
        self.plain(&mut vector);
        self.plain(&mut distance);
        self.plain(&mut axis);
        self.angle(&mut inner);
        self.angle(&mut outer);
        *light = match kind {
            0 => Light::Ambient { color },
            1 => Light::Directional { direction: vector, color },
            2 => Light::Point { position: vector, color, distance },
            3 => Light::Spot { position: vector, direction: axis, color, distance, inner, outer },
            _ => return false,
        };
        self.sound
    }

    /// `links` stand for the object's mesh and texture.
    #[inline(always)]
    pub const fn object(mut self, object: &mut Object<'_>, links: &mut Links) -> bool {
        // First, where `Pack::turn` finds it.
        self.rotation(&mut object.rotation);
        self.plain(&mut object.position);
        self.plain(&mut object.scale);
        self.plain(&mut object.pivot);
        let parent = self.word(or(object.parent, NONE));
        object.parent = some_if(parent != NONE, parent);
        object.visible = self.flag(object.visible);
        self.plain(&mut links.mesh);
        self.plain(&mut links.doublings);
        self.plain(&mut links.texture);

        let material = &mut object.material;
        self.plain(&mut material.color);
        self.plain(&mut material.specular);
        self.plain(&mut material.emissive);
        self.plain(&mut material.shininess);
        self.plain(&mut material.opacity);
        (material.cutout, material.soft_alpha) = self.choice(
            material.cutout as u32 + 2 * material.soft_alpha as u32,
            [(false, false), (true, false), (false, true), (true, true)],
        );
        material.toon.steps = self.word(material.toon.steps as u32) as u8;
        self.plain(&mut material.toon.shadow);
        let shadings = [
            Shading::Phong,
            Shading::Gouraud,
            Shading::Flat,
            Shading::Unlit,
            Shading::Toon,
            Shading::FlatToon,
            Shading::GouraudToon,
        ];
        material.shading = self.choice(material.shading as u32, shadings);
        material.filter = self.choice(material.filter as u32, [Filter::Bilinear, Filter::Nearest]);
        // The low byte has the mode for u. The next has 1 more than the mode for v, or 0 for the same.
        let wrap_v = if let Some(wrap) = material.wrap_v { wrap as u32 + 1 } else { 0 };
        let (both, wraps) =
            (self.word(material.wrap as u32 | wrap_v << 8), [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]);
        material.wrap = self.pick(both & 255, wraps);
        material.wrap_v = if both >> 8 == 0 { None } else { Some(self.pick((both >> 8) - 1, wraps)) };
        let (form, [columns, rows], frame) = match material.form {
            Form::Mesh => (0, [0; 2], 0),
            Form::Sprite { grid, frame, additive } => (1 + additive as u8, grid, frame),
            Form::Sky => (3, [0; 2], 0),
        };
        let [cull, columns, rows, frame] = self.bytes([material.cull as u8, columns, rows, frame]);
        material.cull = self.pick(cull as u32, [Cull::Back, Cull::None]);
        let widening = material.line_width.saturating_sub(1);
        let [wireframe, widening, shadow, form] =
            self.bytes([material.wireframe as u8, widening, material.shadow as u8, form]);
        let wireframes = [Wireframe::None, Wireframe::All, Wireframe::Visible];
        material.wireframe = self.pick(wireframe as u32, wireframes);
        material.line_width = widening.saturating_add(1);
        material.shadow = self.pick(shadow as u32, [Shadow::None, Shadow::Open, Shadow::Closed]);
        let sprite = Form::Sprite { grid: [columns, rows], frame, additive: form == 2 };
        material.form = self.pick(form as u32, [Form::Mesh, sprite, sprite, Form::Sky]);
        self.sound
    }
}

/// `Option::unwrap_or`, which is not `const`.
#[inline(always)]
const fn or<T: Copy>(value: Option<T>, otherwise: T) -> T {
    if let Some(value) = value { value } else { otherwise }
}

/// Likewise `bool::then_some`.
#[inline(always)]
const fn some_if<T: Copy>(wanted: bool, value: T) -> Option<T> {
    if wanted { Some(value) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::NO_OBJECT;

    #[test]
    fn every_choice_keeps_its_stored_number() {
        // An object's record ends with its shading, filter, wrap, cull and wireframe.
        for (word, choices) in (OBJECT_WORDS - 5..).zip([7, 2, 3, 2, 3]) {
            for number in 0..=choices {
                let (mut object, mut links) = (NO_OBJECT, Links { mesh: NONE, doublings: 0, texture: NONE });
                let (mut stored, mut written) = ([0; OBJECT_WORDS], [0; OBJECT_WORDS]);
                stored[word] = number;
                assert_eq!(Codec::reading(&mut stored).object(&mut object, &mut links), number < choices);
                Codec::writing(&mut written).object(&mut object, &mut links);
                assert_eq!(written == stored, number < choices, "word {word}, number {number}");
            }
        }
    }
}
