//! Finds the rectangle in which a frame differs from the one before.

use super::shadow::Shade;
use super::{Plan, Renderer};
use crate::error::Buffer;
use crate::pipeline::Rect;
use crate::pixel::Format;
use crate::scene::{Camera, Form, Light, Look, Object, Scene};
use crate::{Error, Precision};

/// Remembers the last frame of a scene with up to `OBJECTS` objects and `LIGHTS` lights, to tell what
/// the next one changes.
///
/// It keeps a copy of each object, so their meshes and textures stay borrowed and cannot change unseen.
///
/// ```
/// # use fixel::asset::{MeshBuilder, Vertex};
/// # use fixel::math::Vec3;
/// # use fixel::pixel::{Color, Format};
/// # use fixel::scene::{Camera, Light, Material, Object, Scene};
/// # use fixel::*;
/// # let (corners, mut storage) = ([Vec3::X, Vec3::Y, -Vec3::X].map(Vertex::at), [0; 32]);
/// # let mesh = MeshBuilder::new(&corners, &[[0, 1, 2]]).build::<Fast>(&mut storage)?;
/// # let (camera, light) = (Camera::looking_at(Vec3::of(0.0, 0.0, 6.0), Vec3::ZERO), Color::WHITE);
/// # let objects = [Object::new(mesh, Material::default())];
/// # let mut scene = Scene::new(camera, objects, [Light::Ambient { color: light }]);
/// # let renderer = Renderer::<Fast>::new(64, 64, Format::Rgb565);
/// let (mut changes, mut extents) = (Changes::<1, 1>::new(), [Extent::EMPTY; 2]);
/// let first = changes.update(&scene, &renderer.plan(&scene, &mut extents)?)?;
/// assert_eq!((first.width(), first.height()), (64, 64));
///
/// scene.objects[0].position = Vec3::of(0.1, 0.0, 0.0);
/// let second = changes.update(&scene, &renderer.plan(&scene, &mut extents)?)?;
/// assert!(!second.is_empty() && second.height() < 32); // draw and send only this
/// # Ok::<(), fixel::Error>(())
/// ```
pub struct Changes<'a, const OBJECTS: usize, const LIGHTS: usize> {
    settings: Option<Settings>,
    lights: heapless::Vec<Light, LIGHTS>,
    objects: heapless::Vec<Shown<'a>, OBJECTS>,
    /// Where the last frame had sprites that are not objects. Those always count as changed.
    sprites: Rect,
}

/// What every pixel may depend on, besides the lights.
#[derive(PartialEq)]
struct Settings {
    size: [u16; 2],
    format: Format,
    quarter_turns: u8,
    precision: (bool, u32),
    camera: Camera,
    look: Look,
    /// How depth is fitted, under perspective and without.
    nearest_exponent: i32,
    depth_step: Option<i32>,
    shade: Shade,
}

struct Shown<'a> {
    object: Object<'a>,
    area: Rect,
    /// The depths that its translucent layers are sorted by. Moving another object can change them.
    layers: [i32; 2],
    /// What tells its mesh from that of the frame before, if the mesh is live.
    revision: u32,
    /// Whether it or an ancestor differs from the frame before.
    changed: bool,
}

impl<'a, const OBJECTS: usize, const LIGHTS: usize> Changes<'a, OBJECTS, LIGHTS> {
    /// With no last frame, so that all of the first has changed.
    pub const fn new() -> Self {
        Self {
            settings: None,
            lights: heapless::Vec::new(),
            objects: heapless::Vec::new(),
            sprites: Rect::EMPTY,
        }
    }

    /// Makes all of the next frame count as changed: for when the panel did not get the last one, or
    /// has shown something else since.
    pub fn forget(&mut self) {
        self.settings = None;
    }

    /// A rectangle outside which `scene`, as `plan` draws it, equals the last frame. It is empty if
    /// nothing changed, and suits [`Frame::select`](super::Frame::select) and [`Plan::draw`]. This frame
    /// becomes the last.
    ///
    /// # Errors
    /// The scene has more than `OBJECTS` objects or `LIGHTS` lights.
    pub fn update<P: Precision>(
        &mut self,
        scene: &Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>,
        plan: &Plan<'_, P>,
    ) -> Result<Rect, Error> {
        // No `..` in these patterns: a new field must be compared, or be named here as one that follows
        // from the others. Objects, lights, cameras and looks are compared whole.
        let Scene { camera, objects, lights, look } = scene;
        let &Plan {
            renderer,
            nearest_exponent,
            mut extents,
            objects: _,
            lights: _,
            camera: _,
            look: _,
            ref view,
            totals: _,
            bounds: _,
            revisions: _,
            feed: _,
            size: _,
            shade,
            sprites: _,
        } = plan;
        let &Renderer { size, format, quarter_turns, code: _, room: _, pack: _ } = renderer;
        let (objects, lights) = (objects.as_ref(), lights.as_ref());
        let settings = Some(Settings {
            size,
            format,
            quarter_turns,
            precision: (P::FINE, P::DROPPED_DEPTH_BITS),
            camera: *camera,
            look: *look,
            nearest_exponent,
            depth_step: view.orthographic.map(|view| view.step_bits),
            shade,
        });
        // Taken, so that an error leaves no last frame.
        let same_settings = self.settings.take() == settings && self.lights == *lights;
        self.lights.clear();
        self.lights
            .extend_from_slice(lights)
            .map_err(|_| Error::TooSmall { buffer: Buffer::Lights, needed: lights.len() })?;

        let removed = self.objects.iter().skip(objects.len());
        let mut changed = removed.fold(Rect::EMPTY, |all, shown| all.union(&shown.area));
        let sprites = plan.added_sprites_area();
        changed = changed.union(&sprites).union(&core::mem::replace(&mut self.sprites, sprites));
        let mut shadows = plan.shadows().peekable();
        self.objects.truncate(objects.len());
        for (index, object) in objects.iter().enumerate() {
            let own = extents.split_off(..1 + object.mesh.meshlet_count()).unwrap_or_default();
            let layers = match own {
                [front, back, ..] if object.material.is_translucent() && !front.area.is_empty() => {
                    [front.layer, back.layer]
                }
                _ => [0; 2],
            };
            let area = own.first().map_or(plan.area(), |extent| extent.area);
            let shadow =
                shadows.next_if(|shadow| shadow.0 == index).map_or(Rect::EMPTY, |shadow| shadow.1.area);
            let area = if object.material.form == Form::Sky { plan.area() } else { area.union(&shadow) };
            let parent = object.parent.and_then(|parent| self.objects.get(parent as usize));
            let mut now =
                Shown { object: *object, area, layers, revision: object.mesh.revision(), changed: true };
            let carried = parent.is_some_and(|parent| parent.changed);
            if let Some(last) = self.objects.get_mut(index) {
                now.changed = carried || last.object != *object;
                // Nothing tells what a stream will hold, or whether a shader's live values have been set.
                let is_unknown = object.mesh.is_streamed() || !object.material.shader_data.live().is_empty();
                let has_new_vertices = last.revision != now.revision || is_unknown;
                if now.changed || has_new_vertices || last.layers != layers {
                    changed = changed.union(&last.area).union(&area);
                }
                *last = now;
            } else {
                changed = changed.union(&area);
                let too_many = Error::TooSmall { buffer: Buffer::Objects, needed: objects.len() };
                self.objects.push(now).map_err(|_| too_many)?;
            }
        }
        self.settings = settings;
        Ok(if same_settings { plan.affected_by(&changed) } else { plan.area() })
    }
}

impl<const OBJECTS: usize, const LIGHTS: usize> Default for Changes<'_, OBJECTS, LIGHTS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Precision> Plan<'_, P> {
    /// The pixels that a change in `area` can affect, through an outline too. They are grown to whole bytes and pages.
    fn affected_by(&self, area: &Rect) -> Rect {
        if area.is_empty() {
            return Rect::EMPTY;
        }
        // A pixel that reads to its left makes a change spread to the right, so the margin applies rotated by 180°.
        let picture = self.drawn_area();
        let half_turned = |area: &Rect| Rect {
            left: picture.right.saturating_sub(area.right),
            top: picture.bottom.saturating_sub(area.bottom),
            right: picture.right.saturating_sub(area.left),
            bottom: picture.bottom.saturating_sub(area.top),
        };
        let affected = half_turned(&self.with_margin(&half_turned(area)));
        let affected = if self.look.half_resolution { affected.doubled() } else { affected };
        affected.aligned(self.renderer.format.cell()).intersection(&self.area())
    }
}
