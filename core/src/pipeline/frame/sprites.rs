//! Sprites: those that are objects, and those that a program adds to one frame.
//!
//! Both kinds are drawn together, from far to near, after the translucent surfaces.

use core::cmp::Reverse;

use super::{Frame, Plan};
use crate::asset::Texture;
use crate::error::Buffer;
use crate::math::scaled::Vector;
use crate::math::wide::{divide, mul_wide};
use crate::math::{Fx, Vec3, each};
use crate::pipeline::geometry::billboard::{BITS, Projector};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::shade::sprite::{Placed, Walk};
use crate::pipeline::target::Target;
use crate::pipeline::{Extent, Rect};
use crate::precision::Divisor;
use crate::scene::{Form, Sheet, Sprite};
use crate::{Error, Fine, Precision, Styles};

/// Room for one sprite that shows in a frame: see [`Frame::set_sprites`].
#[derive(Clone, Copy, Debug)]
pub struct SpriteSlot<'a> {
    pub(super) placed: Placed<'a>,
    /// The bits of its distance.
    distance: i32,
}

impl SpriteSlot<'_> {
    /// To fill an array with.
    pub const EMPTY: Self = Self { placed: Placed::EMPTY, distance: 0 };
}

impl<'a, P: Precision> Frame<'a, P> {
    /// Adds sprites to this frame, in place of any that were added before. Call it before the first band.
    ///
    /// Each sprite that shows takes one of the `slots`. They are sorted there, so their order matters only between
    /// those at the same distance, where the later is in front.
    ///
    /// ```
    /// # use fixel::math::{Vec3, fx};
    /// # use fixel::pixel::{Color, Format};
    /// # use fixel::scene::{Camera, Light, Object, Scene, Sheet, Sprite};
    /// # use fixel::*;
    /// # let scene = Scene::<[Object; 0], [Light; 0]>::new(Camera::DEFAULT, [], []);
    /// # let (renderer, mut memory) = (Renderer::<Fast>::new(32, 32, Format::Rgb565), Memory::<Fast, 0, 1024, 1024>::new());
    /// let sparks = [Vec3::of(0.0, 0.0, -4.0), Vec3::of(0.5, 0.2, -3.0)];
    /// let spark = |&at| Sprite { color: Color::of(1.0, 0.6, 0.1), additive: true, ..Sprite::new(Sheet::PLAIN, at, fx(0.3)) };
    ///
    /// let mut slots = [SpriteSlot::EMPTY; 8];
    /// let mut frame = renderer.frame(&scene, &mut memory.scratch)?;
    /// frame.set_sprites(&mut slots, sparks.iter().map(spark))?;
    /// # let band = frame.next_band(&mut memory.color, &mut memory.depth)?.unwrap();
    /// # assert!(band.into_bytes().iter().any(|&byte| byte != 0));
    /// # Ok::<(), fixel::Error>(())
    /// ```
    ///
    /// # Errors
    /// More sprites show than there are slots, or [`Styles::SPRITES`] is not linked.
    pub fn set_sprites<'t: 'a>(
        &mut self,
        slots: &'a mut [SpriteSlot<'t>],
        sprites: impl IntoIterator<Item = Sprite<'t>>,
    ) -> Result<(), Error> {
        self.plan.set_sprites(slots, sprites)
    }
}

impl<'a, P: Precision> Plan<'a, P> {
    /// As [`Frame::set_sprites`].
    ///
    /// # Errors
    /// As for that.
    pub fn set_sprites<'t: 'a>(
        &mut self,
        slots: &'a mut [SpriteSlot<'t>],
        sprites: impl IntoIterator<Item = Sprite<'t>>,
    ) -> Result<(), Error> {
        if !self.renderer.code.draws_sprites {
            return Err(Error::StyleNotLinked(Styles::SPRITES));
        }
        let (projector, mut needed) = (self.projector(), 0usize);
        for sprite in sprites {
            let center = Vector::from(&sprite.position).plus(&self.view.camera_origin);
            let size = Vector::from(&Vec3::new(sprite.size[0], sprite.size[1], Fx::ZERO));
            if let Some(slot) = self.place(&projector, &sprite, &center, &size) {
                insert(slots.get_mut(..=needed).unwrap_or_default(), &slot);
                needed = needed.saturating_add(1);
            }
        }
        self.sprites = slots.get(..needed).ok_or(Error::TooSmall { buffer: Buffer::Sprites, needed })?;
        Ok(())
    }

    fn projector(&self) -> Projector<'_> {
        Projector::new(&self.view, self.camera, self.nearest_exponent)
    }

    /// The part of the picture that the sprites of [`Plan::set_sprites`] cover.
    pub(super) fn added_sprites_area(&self) -> Rect {
        self.sprites.iter().fold(Rect::EMPTY, |all, slot| all.union(&slot.placed.area))
    }

    /// Object number `index` on the screen, if it is a sprite that shows.
    #[inline(never)]
    fn place_object(&self, index: usize) -> Option<SpriteSlot<'a>> {
        let object = self.objects.get(index).filter(|object| object.mesh.is_empty())?;
        let (material, Form::Sprite { frame, additive, .. }) = (&object.material, object.material.form)
        else {
            return None;
        };
        let pose = Pose::of(self.objects, index, &self.view).ok()??;
        let axes = pose.map.linear.transposed();
        let [width, height] = [0, 1].map(|axis| Vector::new(axes.rows[axis], axes.exponent).length());
        let sprite = Sprite {
            // Only the signs are read.
            size: [object.scale.x, object.scale.y],
            color: material.color,
            opacity: material.opacity,
            frame,
            additive,
            ..Sprite::new(Sheet::unread(material), Vec3::ZERO, Fx::ZERO)
        };
        self.place(&self.projector(), &sprite, &pose.from_camera, &Vector::pair(&width, &height))
    }

    /// `None` if it does not show. `center` is seen from the camera, and `size` has its width and height.
    #[inline(never)]
    fn place<'t>(
        &self,
        projector: &Projector<'_>,
        sprite: &Sprite<'t>,
        center: &Vector,
        size: &Vector,
    ) -> Option<SpriteSlot<'t>> {
        let turns = usize::from(self.renderer.quarter_turns);
        let size = Vector { entries: [size.entries[turns % 2], size.entries[1 - turns % 2], 0], ..*size };
        let billboard = projector.project::<P>(center, &size)?;
        let (mut corner, mut walks, mut limits) = (0, Placed::EMPTY.walks, [[0; 2]; 2]);
        let frame = sprite.sheet.frame(sprite.frame);
        for axis in 0..2 {
            let [start, length] = billboard.spans[axis];
            let pixel = |at: i32| ((at + (1 << BITS) - 1) >> BITS).clamp(0, self.size[axis].into());
            let (first, end) = (pixel(start), pixel(start + length));
            if first >= end {
                return None;
            }
            limits[axis] = [first as u16, end as u16];
            // The side of the frame that runs along this axis, and whether it runs against it.
            let side = (axis + turns) % 2;
            let is_reversed = ((turns + 1 - axis) & 2 != 0) != (sprite.size[side] < 0);
            let (Side { first: from, texels, stride }, divisor) =
                (frame[side], Divisor::<Fine>::shared(length));
            let into = |part: i32| {
                ((mul_wide(divisor.ratio(part.min(length)), texels) >> 12) as u32).saturating_sub(1)
            };
            corner += stride * if is_reversed { from + texels - 1 } else { from };
            let stride = if is_reversed { -stride } else { stride };
            walks[axis] = Walk { start: into((first << BITS) - start), step: into(1 << BITS), stride };
        }
        let (fog, fog_color) = self.fog_at(billboard.distance);
        let [red, green, blue] =
            each!(|c| (sprite.color.channel(c).min(1 << 16) as u32 * (256 - fog) + (1 << 15)) >> 16);
        let opacity = (sprite.opacity.to_bits().clamp(0, 1 << 16) as u32 + 128) >> 8;
        let [[left, right], [top, bottom]] = limits;
        let placed = Placed {
            area: Rect { left, top, right, bottom },
            depth: billboard.depth,
            texture: sprite.sheet.texture,
            only_color: sprite.sheet.color,
            corner: corner + sprite.sheet.top_left(),
            walks,
            factors: [red, green, blue, opacity].map(|factor| factor as u16),
            // Light that is added fades to nothing.
            fog: fog_color
                .map(|level| if sprite.additive { 0 } else { ((u32::from(level) * fog) >> 8) as u8 }),
            cutout: sprite.sheet.cutout,
            additive: sprite.additive,
        };
        (opacity > 0).then_some(SpriteSlot { placed, distance: billboard.distance.to_bits() })
    }

    /// The fog's share at a distance, out of 256, and its colour.
    fn fog_at(&self, distance: Fx) -> (u32, [u8; 3]) {
        let Some(fog) = self.look.fog else { return (0, [0; 3]) };
        let [start, end, distance] = [fog.start, fog.end, distance].map(|at| at.to_bits().max(0) >> 1);
        let length = (end - start).max(1);
        let share = Divisor::<Fine>::shared(length).ratio((distance - start).max(0).min(length));
        (((share as u32 + (1 << 19)) >> 20).min(256), fog.color.to_rgb888())
    }
}

/// The width or the height of a frame in its sheet.
#[derive(Clone, Copy)]
struct Side {
    /// Its first texel, from the sheet's left or top.
    first: i32,
    texels: i32,
    /// What a texel adds to the index.
    stride: i32,
}

impl Sheet<'_> {
    fn size(&self) -> [u32; 2] {
        self.texture.map_or([1; 2], |texture| each!(|axis in 0, 1| texture.side(axis)))
    }

    /// The index of that texel. Rows are stored from the bottom up.
    fn top_left(&self) -> i32 {
        let [width, height] = self.size();
        ((height - 1) * Texture::stride_for(width)) as i32
    }

    #[inline(never)]
    fn frame(&self, number: u8) -> [Side; 2] {
        let (size, grid) = (self.size(), self.grid.map(|count| u32::from(count.max(1))));
        let (row, column) = divide(divide(number.into(), self.frames().into()).1, grid[0]);
        let strides = [1, -(Texture::stride_for(size[0]) as i32)];
        each!(|axis in 0, 1| {
            let edge = |count: u32| divide(count * size[axis], grid[axis]).0 as i32;
            let (first, end) = (edge([column, row][axis]), edge([column, row][axis] + 1));
            Side { first, texels: (end - first).max(1), stride: strides[axis] }
        })
    }
}

/// Puts `new` among `slots`, of which all but the last are sorted from far to near.
#[inline(never)]
fn insert<'t>(mut slots: &mut [SpriteSlot<'t>], new: &SpriteSlot<'t>) {
    while let Some((free, earlier)) = slots.split_last_mut() {
        match earlier.last().filter(|before| before.distance < new.distance) {
            Some(before) => *free = *before,
            None => return *free = *new,
        }
        slots = earlier;
    }
}

/// Sets the extent of each object that is a sprite. Its layer is its distance.
#[inline(never)]
pub(super) fn cull<P: Precision>(plan: &Plan<'_, P>, mut extents: &mut [Extent]) {
    for (index, object) in plan.objects.iter().enumerate() {
        let Some([own]) = extents.split_off_mut(..1 + object.mesh.meshlet_count()) else { continue };
        let Some(slot) = plan.place_object(index) else { continue };
        // An anti-aliasing sample may move it by a pixel.
        (own.area, own.layer) =
            (slot.placed.area.grown(1, 1).intersection(&plan.drawn_area()), slot.distance);
    }
}

/// Whether any sprite may show in `area`.
pub(super) fn meet<P: Precision>(plan: &Plan<'_, P>, area: &Rect) -> bool {
    plan.sprites.iter().any(|slot| slot.placed.area.meets(area)) || objects_in(plan, *area).next().is_some()
}

/// The distance and the index of each object that is a sprite in `area`. The greatest is drawn first.
fn objects_in<'a, P: Precision>(
    plan: &Plan<'a, P>,
    area: Rect,
) -> impl Iterator<Item = (i32, Reverse<usize>)> {
    plan.placed()
        .filter(move |(_, object, own, _)| {
            matches!(object.material.form, Form::Sprite { .. }) && own.area.meets(&area)
        })
        .map(|(index, _, own, _)| (own.layer, Reverse(index)))
}

#[inline(never)]
pub(super) fn draw<P: Precision>(plan: &Plan<'_, P>, target: &mut Target<'_, P>) {
    let (area, mut last) = (target.area, None);
    let mut added = plan.sprites.iter().filter(|slot| slot.placed.area.meets(&area)).peekable();
    loop {
        // With no heap to sort objects in, each search picks the furthest that is left.
        let next = objects_in(plan, area).filter(|&key| last.is_none_or(|last| key < last)).max();
        while let Some(slot) = added.next_if(|slot| next.is_none_or(|(distance, _)| slot.distance > distance))
        {
            slot.placed.draw(target);
        }
        let Some((_, Reverse(index))) = next else { return };
        if let Some(slot) = plan.place_object(index) {
            slot.placed.draw(target);
        }
        last = next;
    }
}
