//! Each kind of light, highlights and the tone map, on one smooth-shaded triangle that fills the picture.

use fixel::asset::Shape;
use fixel::scene::{Cull, Filter, Shading, ToneMap};
use fixel_host::import::Importer;
use fixel_host::world::{Light, Object, World};
use glam::{DMat3, DQuat, DVec2, DVec3, EulerRot};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::canvas::Mode;
use crate::compare::{Expected, FIVE_BIT_STEP, Ties, Tolerance};
use crate::random_scene::{RandomMaterial, Units, color, rotation, scale, tonemap};
use crate::runner::{Bound, check, direction, magnitude, point};
use crate::shapes::{empty_world, image, triangle, unproject};

/// A triangle about 4 units ahead, whose vertex normals differ from its face normal.
#[derive(Clone, Debug)]
struct LitTriangle {
    material: RandomMaterial,
    distances: [f64; 3],
    normal_offsets: [DVec3; 3],
    /// Whether the normals are ones that 8 bits hold exactly, so that only the arithmetic is tested.
    storable_normals: bool,
    back: bool,
    pose: (DQuat, DVec3),
    tonemap: ToneMap,
    units: Units,
}

impl LitTriangle {
    fn any() -> impl Strategy<Value = Self> {
        let shape = (prop::array::uniform3(3.0..5.0), prop::array::uniform3(point(0.4)), any::<bool>());
        (RandomMaterial::any(), shape, (rotation(), scale()), tonemap(), Units::any()).prop_map(
            |(material, (distances, normal_offsets, back), pose, tonemap, units)| Self {
                material: RandomMaterial { cull: Cull::None, ..material },
                distances,
                normal_offsets,
                storable_normals: true,
                back,
                pose,
                tonemap,
                units,
            },
        )
    }

    fn matt() -> impl Strategy<Value = Self> {
        Self::any()
            .prop_map(|lit| Self { material: RandomMaterial { highlight: None, ..lit.material }, ..lit })
    }

    fn corners(&self, world: &World) -> [DVec3; 3] {
        let screen = [[-4.0, -4.0], [-4.0, 90.0], [90.0, -4.0]].map(DVec2::from);
        [0, 1, 2].map(|corner| unproject(world, screen[corner], self.distances[corner]))
    }

    fn world(&self, lights: Vec<Light>) -> World {
        let mut world = World { lights, tonemap: self.tonemap, ..empty_world([40, 40], 40.0) };
        let (axes, scale) = (DMat3::from_quat(self.pose.0), self.pose.1);
        let mut corners =
            self.corners(&world).map(|corner| axes.transpose() * (corner + 4.0 * DVec3::Z) / scale);
        corners.swap(0, usize::from(self.back));
        let mut part = triangle(corners);
        for (normal, offset) in part.normals.iter_mut().zip(self.normal_offsets) {
            *normal = (*normal + offset.as_vec3()).normalize();
            if self.storable_normals {
                (0..3).for_each(|_| *normal = (*normal * 127.0).round().normalize());
            }
        }
        let mut object = self.material.object(part);
        (object.position, object.axes, object.scale) = (-4.0 * DVec3::Z, axes, scale);
        // One colour, which every texel format holds: texture errors have their own tests.
        let surface = &mut object.surfaces[0];
        surface.texture = surface.texture.take().map(|_| image([2, 2], |_, _| [255, 130, 66]));
        surface.filter = if self.back { Filter::Nearest } else { Filter::Bilinear };
        world.objects.push(object);
        self.units.apply(world)
    }
}

/// Makes a check that every pixel of a world is within the bound of each precision.
fn pixel_check(what: &str) -> impl Fn(&World) -> TestCaseResult {
    let bounds = [(Mode::FAST, FIVE_BIT_STEP), (Mode::FINE, 2.0)]
        .map(|(mode, limit)| (mode, Bound::new(format!("{}: {what}, in levels", mode.name()), limit)));
    move |world| {
        let expected = Expected::of(world);
        bounds.iter().try_for_each(|(mode, bound)| {
            let Tolerance { levels, ties, .. } = mode.tolerance();
            // The normals are exact here, so only the arithmetic can move a threshold.
            let ties = Ties { cosine: ties.cosine.min(0.004), ..ties };
            let worst = expected.worst_pixel(&mode.draw(world).colors(), ties, levels);
            bound.holds(worst.error, worst)
        })
    }
}

fn directional(most: f64) -> impl Strategy<Value = Light> {
    (direction(), color(most)).prop_map(|(direction, color)| Light::Directional { direction, color })
}

#[test]
fn ambient_light_and_emission() {
    let check_pixels = pixel_check("ambient light and emission");
    check(300, (LitTriangle::matt(), color(1.5)), |(lit, color)| {
        check_pixels(&lit.world(vec![Light::Ambient { color }]))
    });
}

#[test]
fn directional_lights() {
    let check_pixels = pixel_check("directional lights");
    let lights = prop_oneof![
        prop::collection::vec(directional(1.0), 1),
        prop::collection::vec(directional(0.4), 2..=8)
    ];
    check(600, (LitTriangle::matt(), lights), |(lit, lights)| check_pixels(&lit.world(lights)));
}

#[test]
fn any_normal_under_light_of_at_most_one() {
    let check_pixels = pixel_check("any normal, light up to 1");
    check(400, (LitTriangle::matt(), directional(1.0)), |(lit, light)| {
        prop_assume!(lit.material.shading != Shading::Toon);
        check_pixels(
            &LitTriangle { storable_normals: false, tonemap: ToneMap::None, ..lit }.world(vec![light]),
        )
    });
}

#[test]
fn point_lights_from_far_away_to_almost_touching() {
    let check_pixels = pixel_check("point light");
    let light = ([0.1..0.4, 0.1..0.4], direction(), magnitude(0.01..1e6), color(1.0));
    check(600, (LitTriangle::matt(), light), |(lit, ([s, t], direction, distance, color))| {
        let [a, b, c] = lit.corners(&empty_world([40, 40], 40.0));
        let normal = (b - a).cross(c - a).normalize();
        let position = a + (b - a) * s + (c - a) * t + (normal + direction * 0.7) * distance;
        let distance = normal.dot(position - a);
        check_pixels(&lit.world(vec![Light::Point { position, color: color * distance * distance }]))
    });
}

#[test]
fn highlights() {
    let check_pixels = pixel_check("highlights");
    let light = (point(0.5), any::<bool>(), color(1.0));
    check(
        600,
        (LitTriangle::any(), color(1.0), magnitude(1.0..128.0), light),
        |(mut lit, specular, exponent, light)| {
            let (offset, is_point, color) = light;
            let direction = (offset - DVec3::Z).normalize();
            lit.material.highlight = Some((specular, exponent));
            let world = lit.world(vec![match is_point {
                true => Light::Point { position: (-direction - DVec3::Z) * 4.0, color: color * 16.0 },
                false => Light::Directional { direction, color },
            }]);
            check_pixels(&world)
        },
    );
}

#[test]
fn bright_light_through_the_tone_map() {
    let check_pixels = pixel_check("light up to 12, tone mapped");
    check(300, (LitTriangle::matt(), magnitude(0.01..12.0), direction()), |(lit, level, direction)| {
        let light = Light::Directional { direction, color: DVec3::splat(level) };
        check_pixels(&LitTriangle { tonemap: ToneMap::Aces, ..lit }.world(vec![light]))
    });
}

/// At a cylinder's silhouette, faces are two pixels wide, and their light changes by many levels from one to the next.
#[test]
fn gouraud_light_keeps_its_slope_on_narrow_spans() {
    let check_pixels = pixel_check("narrow spans");
    for degrees in (0..90).step_by(5) {
        let mut cylinder = Object::new(Importer::default().shape(Shape::Cylinder, 22).unwrap());
        cylinder.axes = DMat3::from_euler(EulerRot::ZXY, 0.6, 0.7, f64::from(degrees).to_radians());
        let surface = &mut cylinder.surfaces[0];
        (surface.shading, surface.color) = (Shading::Gouraud, DVec3::ONE);
        (cylinder.position, surface.texture) = (DVec3::NEG_Z * 2.5, Some(image([2, 2], |_, _| [255; 3])));
        let lights = vec![Light::Directional { direction: DVec3::NEG_Z, color: DVec3::ONE }];
        check_pixels(&World { lights, objects: vec![cylinder], ..empty_world([120, 90], 45.0) }).unwrap();
    }
}
