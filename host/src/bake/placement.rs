//! Fits a world into the core's fixed-point range, and builds the core's scene from it.

use fixel::Precision;
use fixel::asset::Mesh;
use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use fixel::pack::Units;
use fixel::pixel::Color;
use fixel::scene::{self, Form, Look, Material, Scene, Shadow, Wireframe};
use glam::{DMat3, DVec3};

use super::assets::{Assets, wraps_of};
use crate::Result;
use crate::model::Aabb;
use crate::world::{Alpha, Camera, Fog, Light, Object, World};

/// The largest coordinate that the bake uses, a little inside the range of `Fx`.
const REACH: f64 = 32_000.0;

/// The nearest fixed-point vector.
pub(super) fn vector(vector: DVec3) -> Vec3 {
    Vec3::of(vector.x, vector.y, vector.z)
}

/// `point`, moved by under a 500th of `size` to coordinates that have few bits.
pub(super) fn rounded(point: DVec3, size: f64) -> DVec3 {
    let step = 2f64.powi(size.max(1e-100).log2().floor() as i32 - 8);
    (point / step).round() * step
}

fn color(color: DVec3) -> Color {
    Color::of(color.x, color.y, color.z)
}

/// Axes as a rotation, and the factor that was taken out of them to fit.
fn rotation(axes: DMat3) -> (Rotation, f64) {
    let longest = axes.to_cols_array().into_iter().fold(0.0, |most: f64, entry| most.max(entry.abs()));
    let factor = if (0.25..1.25).contains(&longest) { 1.0 } else { longest };
    (axis_bits(axes / factor), factor)
}

/// For entries within ±2.
pub(super) fn axis_bits(axes: DMat3) -> Rotation {
    let bits = |entry: f64| (entry * f64::from(1 << 30)).round() as i32;
    Rotation::from_axis_bits(axes.to_cols_array_2d().map(|axis| axis.map(bits)))
}

/// An object's bounding sphere, and the pivot that the pack gives it.
struct Located {
    center: DVec3,
    radius: f64,
    /// In the model, and in the world.
    pivot: DVec3,
    position: DVec3,
}

impl Located {
    fn of(object: &Object, [low, high]: [DVec3; 2], eye: DVec3) -> Self {
        let bounds = Aabb { low, high };
        let (center, radius) = bounds.moved_sphere(&object.to_world(0.0));
        // A model in map coordinates lies so far from its pivot that the first frame of a turntable
        // swings it out of sight. It turns about its centre instead, and keeps its detail.
        let remote = center.distance(object.position) > 256.0 * (radius + center.distance(eye));
        let (pivot, position) =
            if remote { (bounds.center(), center) } else { (object.pivot, object.position) };
        Self { center, radius, pivot, position }
    }
}

/// How a world is moved and scaled into a pack.
pub(super) struct Placement {
    pub units: Units,
    objects: Vec<Located>,
    lights: Vec<Light>,
}

/// The least and the most distance from the eye at which anything can show.
fn visible_range(camera: &Camera, spheres: impl Iterator<Item = (DVec3, f64)>) -> [f64; 2] {
    let ranges = spheres
        .map(|(center, radius)| [-radius, radius].map(|offset| center.distance(camera.position) + offset));
    let [nearest, furthest] =
        ranges.fold([f64::INFINITY, 0.0], |all, own| [own[0].min(all[0]), own[1].max(all[1])]);
    [nearest, furthest].map(|distance| distance.clamp(camera.near, camera.far))
}

impl Placement {
    pub fn of<P: Precision>(world: &World, assets: &Assets) -> Self {
        let eye = world.camera.position;
        let objects: Vec<_> = world
            .objects
            .iter()
            .map(|object| Located::of(object, assets.model(&object.model).bounds, eye))
            .collect();
        let [nearest, furthest] =
            visible_range(&world.camera, objects.iter().map(|object| (object.center, object.radius)));
        // A program places what it spawns by the file's own units. An eye within a level's bounds must not cost it those.
        let has_library = world.objects.iter().any(|object| object.in_library);
        let nearest = if has_library { nearest.max(furthest / 256.0) } else { nearest };
        let simplify = |light: &Light| match *light {
            // So far away, its rays are parallel and equally bright all over the scene.
            Light::Point { position, color } if position.distance(eye) > 4096.0 * furthest => {
                Light::Directional {
                    direction: (eye - position).normalize(),
                    color: color / position.distance_squared(eye),
                }
            }
            other => other,
        };
        let lights: Vec<_> = world.lights.iter().map(simplify).collect();

        let lamps = lights.iter().filter_map(|light| {
            if let Light::Point { position, .. } | Light::Spot { position, .. } = light {
                Some(*position)
            } else {
                None
            }
        });
        let points: Vec<_> = objects.iter().map(|object| object.position).chain(lamps).chain([eye]).collect();
        let arm = objects
            .iter()
            // Fog that ends far beyond the scene is too faint for its end to matter.
            .fold(
                furthest
                    .max(world.fog.map_or(0.0, |fog| fog.end.min(256.0 * furthest)))
                    .max(world.camera.orthographic.unwrap_or(0.0)),
                |most, object| most.max(object.center.distance(object.position) + object.radius),
            );
        let most_doublings = |origin: DVec3| {
            let reach =
                points.iter().fold(arm, |most, point| most.max((*point - origin).abs().max_element()));
            (REACH / reach).log2().floor() as i32
        };
        // Half a step of `Fx` must move nothing on the screen by more than this share of a pixel.
        let tolerance = if P::FINE { 1.0 / 1024.0 } else { 1.0 / 32.0 };
        let least_doublings = ((1.0 / world.pixel_size(nearest))
            .max(256.0 / world.camera.orthographic.unwrap_or(nearest))
            / 131_072.0
            / tolerance)
            .log2()
            .ceil() as i32;
        // A round origin keeps round positions round, which shared edges rely on.
        let origin = if most_doublings(DVec3::ZERO) >= least_doublings.max(0) {
            DVec3::ZERO
        } else {
            rounded(eye, arm)
        };
        // Once the file's own units are lost, more bits cost nothing.
        let wanted = if least_doublings > 0 { least_doublings + 4 } else { 0 };
        let doublings = wanted.min(most_doublings(origin));
        Self { units: Units { origin: origin.into(), doublings }, objects, lights }
    }

    fn factor(&self) -> f64 {
        2f64.powi(self.units.doublings)
    }

    fn point(&self, point: DVec3) -> Vec3 {
        vector((point - DVec3::from(self.units.origin)) * self.factor())
    }

    pub fn scene<'a>(
        &self,
        world: &World,
        assets: &'a Assets,
    ) -> Result<Scene<Vec<scene::Object<'a>>, Vec<scene::Light>>> {
        let (mut objects, mut children) = (Vec::new(), Vec::new());
        let mut meshes = foldhash::HashMap::default();
        let mut closed = foldhash::HashMap::default();
        for (number, (object, located)) in world.objects.iter().zip(&self.objects).enumerate() {
            let model = assets.model(&object.model);
            let (mut root, doublings) = self.pose(object, located, model.grid.origin);
            let mut shadow = || {
                let closed = closed.entry(std::sync::Arc::as_ptr(&object.model));
                let all_cast = object.surfaces.iter().all(|surface| surface.shadow);
                if all_cast && *closed.or_insert_with(|| object.model.is_closed()) {
                    Shadow::Closed
                } else {
                    Shadow::Open
                }
            };
            for (index, (surface, encoded)) in object.surfaces.iter().zip(&model.parts).enumerate() {
                let mesh =
                    *meshes.entry(encoded.start).or_insert_with(|| Mesh::new(&assets.words[encoded.start..]));
                let mesh = mesh?.doubled(doublings - model.doublings);
                let (texture, cutout) = assets.texture(surface)?.unzip();
                let [wrap, wrap_v] = wraps_of(surface, &object.model.parts[index], texture.as_ref());
                let material = Material {
                    color: color(surface.color),
                    texture,
                    specular: color(surface.specular),
                    shininess: fx(surface.shininess),
                    emissive: color(surface.emissive),
                    shading: surface.shading,
                    filter: surface.filter,
                    wrap,
                    wrap_v: (wrap_v != wrap).then_some(wrap_v),
                    soft_alpha: surface.alpha == Alpha::Blend,
                    cull: surface.cull,
                    shader: None,
                    shader_data: fixel::shader::ShaderData::NONE,
                    opacity: fx(surface.opacity),
                    cutout: cutout.unwrap_or_default(),
                    toon: scene::Toon { steps: surface.toon_steps, shadow: color(surface.toon_shadow) },
                    wireframe: if surface.form == Form::Mesh { surface.wireframe } else { Wireframe::None },
                    line_width: surface.line_width,
                    shadow: if surface.shadow { shadow() } else { Shadow::None },
                    form: surface.form,
                };
                let mesh = if surface.form == Form::Mesh { mesh } else { Mesh::EMPTY };
                if index == 0 {
                    (root.mesh, root.material) = (mesh, material);
                } else {
                    children.push(scene::Object {
                        parent: Some(number as u32),
                        ..scene::Object::new(mesh, material)
                    });
                }
            }
            objects.push(root);
        }
        objects.append(&mut children);
        let look = Look {
            background: color(world.background),
            tonemap: world.tonemap,
            dither: world.dither.unwrap_or(true),
            outline: world.outline.map(|outline| scene::Outline {
                color: color(outline.color),
                width: outline.width,
                creases: outline.creases,
            }),
            antialias: world.antialias,
            fog: world.fog.map(|fog| self.fog(&fog, &world.camera)),
            sky: world
                .sky
                .map(|sky| scene::Sky::new(color(sky.zenith), color(sky.horizon), color(sky.nadir))),
            ground: self.point(DVec3::Y * world.ground).y,
            half_resolution: world.half_resolution,
        };
        let lights = self.lights.iter().map(|light| self.light(light)).collect();
        Ok(Scene { camera: self.camera(&world.camera), objects, lights, look })
    }

    /// An empty object in the right place, and how often its model must be doubled in size.
    fn pose(&self, object: &Object, located: &Located, model_origin: DVec3) -> (scene::Object<'static>, i32) {
        let (_, taken_out) = rotation(object.axes);
        if object.form() == Form::Sky {
            let turned = scene::Object::new(Mesh::EMPTY, Material::default());
            return (scene::Object { rotation: rotation(object.axes).0, ..turned }, 0);
        }
        let (scale, pivot) = (object.scale * taken_out * self.factor(), located.pivot - model_origin);
        // The scene's own scale is kept if it and the pivot survive as they are. Otherwise powers of
        // two move from it into the mesh, until its smallest factor has 16 bits.
        let exact = |value: DVec3| value.to_array().iter().all(|&part| fx(part).to_num::<f64>() == part);
        let (least, most) = (scale.abs().min_element(), scale.abs().max_element());
        // A sprite has no mesh to take them.
        let doublings = if exact(scale) && exact(pivot) || object.form() != Form::Mesh {
            0.0
        } else {
            least.log2().floor().max((most / REACH).log2().ceil())
        };
        let factor = 2f64.powi(doublings as i32);
        // The axes have 14 more bits than the scale, and make up for its rounding.
        let residue =
            (scale / factor).map(|part| if fx(part) == 0 { 1.0 } else { part / fx(part).to_num::<f64>() });
        let posed = scene::Object {
            position: self.point(located.position),
            rotation: axis_bits(object.axes * DMat3::from_diagonal(residue / taken_out)),
            scale: vector(scale / factor),
            pivot: vector(pivot * factor),
            ..scene::Object::new(Mesh::EMPTY, Material::default())
        };
        (posed, doublings as i32)
    }

    fn camera(&self, camera: &Camera) -> scene::Camera {
        let (rotation, taken_out) = rotation(DMat3::from_cols(camera.right, camera.up, -camera.forward));
        let distance = |distance: f64| fx(distance * self.factor() / taken_out);
        let near = distance(camera.near).clamp(Fx::DELTA, Fx::MAX - Fx::DELTA);
        let far = distance(camera.far).max(near + Fx::DELTA);
        scene::Camera {
            position: self.point(camera.position),
            rotation,
            fov: Angle::degrees(camera.fov),
            orthographic: camera.orthographic.map(|height| distance(height).max(Fx::DELTA)),
            near: if camera.cuts[0] { near } else { Fx::ZERO },
            far: if camera.cuts[1] { far } else { Fx::MAX },
        }
    }

    fn fog(&self, fog: &Fog, camera: &Camera) -> scene::Fog {
        let taken_out = rotation(DMat3::from_cols(camera.right, camera.up, -camera.forward)).1;
        let [start, end] = [fog.start, fog.end].map(|depth| fx(depth * self.factor() / taken_out));
        scene::Fog { color: color(fog.color), start, end }
    }

    fn light(&self, light: &Light) -> scene::Light {
        match *light {
            Light::Ambient { color: light } => scene::Light::Ambient { color: color(light) },
            Light::Directional { direction, color: light } => {
                scene::Light::Directional { direction: vector(direction), color: color(light) }
            }
            Light::Point { position, color: shine } | Light::Spot { position, color: shine, .. } => {
                // The colour is measured where it fits and keeps its bits.
                let shine = shine * self.factor().powi(2);
                let brightest = shine.max_element().max(1e-30);
                let halvings = if (0.25..REACH).contains(&brightest) {
                    0.0
                } else {
                    (brightest / 64.0).log(4.0).round()
                };
                let distance = 2f64.powi(halvings.clamp(-16.0, 14.0) as i32);
                let (position, color, distance) =
                    (self.point(position), color(shine / distance.powi(2)), fx(distance));
                let Light::Spot { direction, cone, .. } = *light else {
                    return scene::Light::Point { position, color, distance };
                };
                let [inner, outer] = cone.map(Angle::degrees);
                scene::Light::Spot { position, direction: vector(direction), color, distance, inner, outer }
            }
        }
    }
}
