//! Random scenes, from millimetres to kilometres.

use std::sync::Arc;

use fixel::scene::{Cull, Filter, Shading, ToneMap, Wrap};
use fixel_host::model::{Model, Part};
use fixel_host::world::{Camera, Light, Object, Surface, World};
use glam::{DMat3, DQuat, DVec3};
use proptest::prelude::*;
use proptest::sample::select;

use crate::runner::{Noise, direction, magnitude, point};
use crate::shapes::{empty_world, floor, paint_vertices, rounded_cube, wave_image};

pub const SHADINGS: [Shading; 5] =
    [Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Toon];

pub fn color(most: f64) -> impl Strategy<Value = DVec3> + Clone {
    prop_oneof![(0.0..most).prop_map(DVec3::splat), prop::array::uniform3(0.0..most).prop_map(DVec3::from)]
}

pub fn rotation() -> impl Strategy<Value = DQuat> + Clone {
    prop_oneof![1 => Just(DQuat::IDENTITY), 4 => point(3.0).prop_map(DQuat::from_scaled_axis)]
}

/// Uniform or not, and mirrored or not.
pub fn scale() -> impl Strategy<Value = DVec3> + Clone {
    let factor = || (magnitude(0.4..2.5), select(&[1.0, -1.0][..])).prop_map(|(size, sign)| size * sign);
    prop_oneof![factor().prop_map(DVec3::splat), prop::array::uniform3(factor()).prop_map(DVec3::from)]
}

/// A material, and whether the mesh has vertex colours.
#[derive(Clone, Debug)]
pub struct RandomMaterial {
    pub shading: Shading,
    pub color: DVec3,
    /// The colour and the exponent of highlights.
    pub highlight: Option<(DVec3, f64)>,
    pub emissive: Option<DVec3>,
    pub texture: Option<([usize; 2], Filter, Wrap)>,
    pub vertex_colors: bool,
    pub cull: Cull,
}

impl RandomMaterial {
    pub fn any() -> impl Strategy<Value = Self> {
        let texture = (
            prop::array::uniform2(1..40usize),
            select(&[Filter::Nearest, Filter::Bilinear][..]),
            prop_oneof![4 => Just(Wrap::Repeat), 1 => Just(Wrap::Clamp)],
        );
        (
            select(&SHADINGS[..]),
            color(1.0),
            prop::option::weighted(0.3, (color(1.0), magnitude(1.0..200.0))),
            prop::option::weighted(0.15, color(0.5)),
            prop::option::of(texture),
            prop::bool::weighted(0.2),
            select(&[Cull::Back, Cull::None][..]),
        )
            .prop_map(|(shading, color, highlight, emissive, texture, vertex_colors, cull)| Self {
                shading,
                color,
                highlight,
                emissive,
                texture,
                vertex_colors,
                cull,
            })
    }

    pub fn object(&self, mut part: Part) -> Object {
        if self.vertex_colors {
            paint_vertices(&mut part, &mut Noise(1));
        }
        let mut object = Object::new(Arc::new(Model::new(vec![part])));
        let (specular, shininess) = self.highlight.unwrap_or((DVec3::ZERO, 32.0));
        let mut surface = Surface {
            shading: self.shading,
            color: self.color,
            specular,
            shininess,
            emissive: self.emissive.unwrap_or_default(),
            cull: self.cull,
            ..object.surfaces[0].clone()
        };
        if let Some((size, filter, wrap)) = self.texture {
            surface.texture = Some(wave_image(size));
            (surface.filter, surface.wrap) = (filter, [wrap; 2]);
        }
        object.surfaces[0] = surface;
        object
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    RoundedCube { cells: u32, roundness: f64 },
    Floor { cells: u32, reach: f64 },
}

#[derive(Clone, Debug)]
pub struct RandomObject {
    pub shape: Shape,
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    pub material: RandomMaterial,
}

impl RandomObject {
    pub fn any() -> impl Strategy<Value = Self> {
        let shape = prop_oneof![
            3 => (1..9u32, 0.0..1.0).prop_map(|(cells, roundness)| Shape::RoundedCube { cells, roundness }),
            1 => (1..9u32, magnitude(1.0..12.0)).prop_map(|(cells, reach)| Shape::Floor { cells, reach }),
        ];
        (shape, point(2.0), rotation(), scale(), RandomMaterial::any()).prop_map(
            |(shape, position, rotation, scale, material)| Self {
                shape,
                position,
                rotation,
                scale,
                material,
            },
        )
    }

    pub fn object(&self) -> Object {
        let (part, size) = match self.shape {
            Shape::RoundedCube { cells, roundness } => (rounded_cube(cells, roundness), 1.0),
            Shape::Floor { cells, reach } => (floor(cells), reach),
        };
        let (axes, scale) = (DMat3::from_quat(self.rotation), self.scale * size);
        Object { position: self.position, axes, scale, ..self.material.object(part) }
    }
}

pub fn light() -> impl Strategy<Value = Light> {
    prop_oneof![
        2 => color(0.4).prop_map(|color| Light::Ambient { color }),
        3 => (direction(), color(1.2)).prop_map(|(direction, color)| Light::Directional { direction, color }),
        1 => (point(7.0), color(12.0)).prop_map(|(position, color)| Light::Point { position, color }),
    ]
}

pub fn tonemap() -> impl Strategy<Value = ToneMap> {
    select(&[ToneMap::None, ToneMap::Aces][..])
}

/// A change of coordinates: the scene is moved by `offset`, and then scaled by `size`.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    size: f64,
    offset: DVec3,
}

impl Units {
    pub fn any() -> impl Strategy<Value = Self> {
        let offset = prop_oneof![3 => Just(DVec3::ZERO), 1 => point(1e6)];
        (prop_oneof![Just(1.0), magnitude(1e-3..1e4)], offset)
            .prop_map(|(size, offset)| Self { size, offset })
    }

    /// The same picture, in these units.
    pub fn apply(self, mut world: World) -> World {
        let place = |point: &mut DVec3| *point = (*point + self.offset) * self.size;
        place(&mut world.camera.position);
        world.ground = (world.ground + self.offset.y) * self.size;
        world.camera.near *= self.size;
        world.camera.far *= self.size;
        world.camera.orthographic = world.camera.orthographic.map(|height| height * self.size);
        if let Some(fog) = &mut world.fog {
            (fog.start, fog.end) = (fog.start * self.size, fog.end * self.size);
        }
        for object in &mut world.objects {
            place(&mut object.position);
            object.scale *= self.size;
        }
        for light in &mut world.lights {
            if let Light::Point { position, color } | Light::Spot { position, color, .. } = light {
                place(position);
                *color *= self.size * self.size;
            }
        }
        world
    }
}

/// Up to three objects, seen from outside, from inside or from within a wall.
#[derive(Clone, Debug)]
pub struct RandomScene {
    pub size: [u16; 2],
    pub objects: Vec<RandomObject>,
    pub lights: Vec<Light>,
    pub eye: DVec3,
    pub mirrored: bool,
    pub fov: f64,
    pub range: [f64; 2],
    pub tonemap: ToneMap,
    pub units: Units,
}

impl RandomScene {
    pub fn any() -> impl Strategy<Value = Self> {
        (
            (60..200u16, 60..150u16),
            prop::collection::vec(RandomObject::any(), 1..4),
            prop::collection::vec(light(), 1..4),
            (direction(), magnitude(1.0..12.0)).prop_map(|(direction, distance)| direction * distance),
            prop::bool::weighted(0.2),
            20.0..110.0,
            (magnitude(0.1..2.0), magnitude(5.0..500.0)),
            tonemap(),
            Units::any(),
        )
            .prop_map(|(size, objects, lights, eye, mirrored, fov, range, tonemap, units)| Self {
                size: size.into(),
                objects,
                lights,
                eye,
                mirrored,
                fov,
                range: range.into(),
                tonemap,
                units,
            })
    }

    pub fn world(&self) -> World {
        self.units.apply(self.unscaled_world())
    }

    /// Before its `units` are applied: objects are about 2 across, and within 2 of the origin.
    pub fn unscaled_world(&self) -> World {
        let ([near, far], up) = (self.range, self.eye.normalize().any_orthonormal_vector());
        let mut camera = Camera { fov: self.fov, near, far, ..Camera::looking_at(self.eye, DVec3::ZERO, up) };
        camera.right *= if self.mirrored { -1.0 } else { 1.0 };
        World {
            camera,
            objects: self.objects.iter().map(RandomObject::object).collect(),
            lights: self.lights.clone(),
            background: DVec3::new(0.1, 0.2, 0.3),
            tonemap: self.tonemap,
            ..empty_world(self.size, self.fov)
        }
    }
}
