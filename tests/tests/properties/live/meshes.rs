//! Each source of vertices, beside a stored mesh that it crosses.

use fixel::asset::{Mesh, MeshBuilder, Vertex};
use fixel::live::{
    Attributes, ColorRamp, HeightField, LiveMesh, LiveVertex, PointCloud, Stream, StreamStorage,
};
use fixel::math::{Angle, Bounds, Fx, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Cull, Light, Material, Object, Scene, Shading, Shadow, ToneMap, Wireframe};
use fixel::{Fast, Fine, Precision, Renderer, Wide};
use fixel_host::model::Part;
use glam::DVec3;
use proptest::prelude::*;

use super::{Colors, assert_shows, coverage, fixed, height_field, picture, real, world_of};
use crate::compare::Tolerance;
use crate::runner::{Noise, check};
use crate::shapes::{paint_vertices, rounded_cube, triangle};

const SIZE: [u16; 2] = [96, 64];
pub const RANGE: Bounds = Bounds { min: Vec3::of(-1.5, -1.25, -1.25), max: Vec3::of(1.25, 1.25, 2.0) };

pub fn vertices(part: &Part) -> Vec<Vertex> {
    let vertex = |at: usize| Vertex {
        normal: fixed(part.normals[at].as_dvec3()),
        color: part
            .colors
            .get(at)
            .map_or([255; 3], |color| color.to_array().map(|level| (level * 255.0).round() as u8)),
        ..Vertex::at(fixed(part.positions[at]))
    };
    (0..part.positions.len()).map(vertex).collect()
}

fn live(Vertex { position, normal, color, .. }: Vertex) -> LiveVertex {
    LiveVertex { position, normal, color }
}

/// A live mesh that was built with every vertex at the origin, and then given those of `part`.
fn moved_into_place<'a, P: Precision>(part: &Part, range: Bounds, storage: &'a mut [u32]) -> LiveMesh<'a> {
    let (due, collapsed) = (vertices(part), vec![Vertex::at(Vec3::ZERO); part.positions.len()]);
    let builder = MeshBuilder::new(&collapsed, &part.triangles);
    let mut mesh = builder.build_live::<P>(range, Attributes::ALL, storage).unwrap();
    mesh.update(|index, vertex| *vertex = live(due[index]));
    mesh
}

/// Gives a stream the faces of `part`, of which some may be lines and points.
fn feed<P: Precision>(part: &Part) -> impl FnMut(&mut Stream<'_, P>) {
    let all = vertices(part);
    move |stream| {
        for &[a, b, c] in &part.triangles {
            let corners @ [first, second, _] = [a, b, c].map(|at| live(all[at as usize]));
            match (a == b, b == c) {
                (true, _) => stream.point(first),
                (_, true) => stream.line([first, second]),
                _ => stream.triangle(corners),
            }
        }
    }
}

/// A camera, lights and a material, picked at random.
pub struct Stage {
    camera: Camera,
    lights: Vec<Light>,
    pub material: Material<'static>,
}

impl Stage {
    pub fn new(noise: &mut Noise) -> Self {
        let [yaw, pitch] = [0.0..360.0, 25.0..80.0].map(|range| Angle::degrees(noise.within(range)));
        let mut camera = Camera { orthographic: noise.chance(0.2).then_some(fx(3.5)), ..Camera::DEFAULT };
        // The nearest cameras are inside the range, so that faces are clipped.
        let distance = if camera.orthographic.is_some() { 5.0 } else { noise.within(1.9..6.0) };
        camera.orbit(Vec3::ZERO, fx(distance), yaw, pitch);
        let mut lights = vec![Light::Ambient { color: Color::gray(fx(0.25)) }];
        for _ in 0..noise.pick(&[1, 1, 2]) {
            let direction = fixed(noise.vector(-1.0..1.0).with_y(-1.0));
            lights.push(Light::Directional { direction, color: Color::of(0.6, 0.5, 0.4) });
        }
        let material = Material {
            shading: noise.pick(&[Shading::Unlit, Shading::Gouraud, Shading::Gouraud, Shading::Phong]),
            cull: noise.pick(&[Cull::Back, Cull::None]),
            ..Material::colored(noise.pick(&[Color::WHITE, Color::of(1.0, 0.8, 0.6)]))
        };
        Self { camera, lights, material }
    }

    fn scene<'a>(&self, objects: Vec<Object<'a>>) -> Scene<Vec<Object<'a>>, Vec<Light>> {
        let mut scene = Scene::new(self.camera, objects, self.lights.clone());
        (scene.look.tonemap, scene.look.dither) = (ToneMap::None, false);
        scene
    }

    /// Holds `mesh`, which stands for `part`, against the reference. A stored triangle cuts through it.
    pub fn assert_shows<P: Precision>(&self, mesh: Mesh<'_>, material: Material<'_>, part: &Part) {
        let corners = [[-1.6, -0.8, 0.0], [1.6, -0.8, 0.3], [0.0, 1.4, -0.2]].map(DVec3::from);
        let (wall, mut storage) = (triangle(corners), [0; 64]);
        let stored = MeshBuilder::new(&vertices(&wall), &wall.triangles).build::<P>(&mut storage).unwrap();
        let blue = Material {
            shading: Shading::Unlit,
            cull: Cull::None,
            ..Material::colored(Color::of(0.0, 0.0, 1.0))
        };
        let scene = self.scene(vec![Object::new(mesh, material), Object::new(stored, blue)]);
        let colors = picture(&renderer::<P>(), &scene, &mut feed(part));
        let world = world_of(&scene, SIZE, [part.clone(), wall]);
        assert!(colors.iter().filter(|&&[red, green, _]| red | green != 0).count() > 40);
        assert_shows(&colors, &world, if is_fine::<P>() { Tolerance::FINE } else { Tolerance::FAST });
    }

    /// `part` fills `mesh` if that is streamed.
    pub fn picture<P: Precision>(&self, mesh: Mesh<'_>, material: Material<'_>, part: &Part) -> Colors {
        picture(&renderer::<P>(), &self.scene(vec![Object::new(mesh, material)]), &mut feed(part))
    }
}

fn is_fine<P: Precision>() -> bool {
    std::any::TypeId::of::<P>() == std::any::TypeId::of::<Fine>()
}

fn renderer<P: Precision>() -> Renderer<P> {
    Renderer::new(SIZE[0], SIZE[1], if is_fine::<P>() { Format::Rgb888 } else { Format::Rgb565 })
}

/// Runs each test on `cases` seeds.
pub fn for_seeds(cases: u32, tests: &[fn(&mut Noise)]) {
    check(cases, any::<u32>().no_shrink(), |seed| {
        tests.iter().for_each(|test| test(&mut Noise(seed)));
        Ok(())
    });
}

fn painted_ball(noise: &mut Noise) -> Part {
    let mut part = rounded_cube(noise.pick(&[2, 5]), noise.within(0.5..1.0));
    paint_vertices(&mut part, noise);
    part
}

#[test]
fn live_and_streamed_triangles_are_the_references() {
    fn test<P: Precision>(noise: &mut Noise) {
        let (stage, part, mut words) = (Stage::new(noise), painted_ball(noise), vec![0; 4096]);
        stage.assert_shows::<P>(
            moved_into_place::<P>(&part, RANGE, &mut words).mesh(),
            stage.material,
            &part,
        );
        stage.assert_shows::<P>(
            StreamStorage::new().mesh::<P>(RANGE, Attributes::ALL).unwrap(),
            stage.material,
            &part,
        );
    }
    for_seeds(8, &[test::<Fast>, test::<Wide>, test::<Fine>]);
}

#[test]
fn smooth_and_faceted_height_fields_are_the_references() {
    fn test<P: Precision>(noise: &mut Noise) {
        let (stage, size) = (Stage::new(noise), [noise.pick(&[2, 9, 16]), noise.pick(&[2, 5, 11])]);
        let values = Vec::from_iter((0..size[0] * size[1]).map(|_| fx(noise.within(15.0..45.0))));
        let (scale, mut words) = (ColorRamp::RAINBOW.over(fx(20.0), fx(40.0)), vec![0; 4096]);
        let space = Bounds::around(Vec3::ZERO, Vec3::of(1.25, 0.2, 1.0));
        for is_faceted in [false, true] {
            let build = if is_faceted { HeightField::faceted::<P> } else { HeightField::new::<P> };
            let mut field = build(size[0] as u16, size[1] as u16, space, &mut words).unwrap();
            field.update(&scale, |column, row| values[row * size[0] + column]);
            let part = height_field(size, is_faceted, |column, row| {
                // A third of the values are past the scale's ends.
                let value = values[row * size[0] + column];
                let height = ((value.to_num::<f64>() - 20.0) / 20.0).clamp(0.0, 1.0);
                let place = DVec3::new(
                    column as f64 / (size[0] - 1) as f64,
                    height,
                    row as f64 / (size[1] - 1) as f64,
                );
                (real(space.min) + place * real(space.size()), scale.color(value))
            });
            stage.assert_shows::<P>(field.mesh(), stage.material, &part);
        }
    }
    for_seeds(12, &[test::<Fast>, test::<Fine>]);
}

/// Coloured points, each of which is a face.
fn scan(count: u32, reach: f64, noise: &mut Noise) -> Part {
    let mut part = Part {
        positions: (0..count).map(|_| noise.vector(-reach..reach)).collect(),
        normals: vec![glam::Vec3::Y; count as usize],
        triangles: (0..count).map(|at| [at; 3]).collect(),
        is_lines: true,
        ..Part::default()
    };
    paint_vertices(&mut part, noise);
    part
}

fn points(part: &Part) -> impl Iterator<Item = (Vec3, [u8; 3])> {
    vertices(part).into_iter().map(|vertex| (vertex.position, vertex.color))
}

#[test]
fn clouds_and_streamed_points_and_lines_are_the_references() {
    fn test<P: Precision>(noise: &mut Noise) {
        let (stage, mut part, mut words) =
            (Stage::new(noise), scan(700, 1.2, noise), vec![0; PointCloud::words(1000)]);
        let mut cloud = PointCloud::new::<P>(1000, RANGE, &mut words).unwrap();
        // Nothing is left of a longer scan.
        cloud.set(points(&scan(1000, 1.2, noise))).unwrap();
        cloud.set(points(&part).take(300)).unwrap();
        cloud.overwrite(200, points(&part).skip(200)).unwrap();
        let material = Material { line_width: noise.pick(&[1, 1, 3]), ..cloud.object().material };
        stage.assert_shows::<P>(cloud.mesh(), material, &part);
        // Some pairs of points become lines.
        part.triangles.retain(|face| face[0] % 70 != 1);
        for face in part.triangles.iter_mut().filter(|face| face[0] % 70 == 0) {
            *face = [face[0], face[0] + 1, face[0] + 1];
        }
        stage.assert_shows::<P>(
            StreamStorage::new().mesh::<P>(RANGE, Attributes::COLORS).unwrap(),
            material,
            &part,
        );
    }
    for_seeds(8, &[test::<Fast>, test::<Wide>, test::<Fine>]);
}

#[test]
fn positions_past_the_range_are_clamped_to_it() {
    fn test<P: Precision>(noise: &mut Noise) {
        let (stage, mut wild) = (Stage::new(noise), painted_ball(noise));
        wild.positions.iter_mut().for_each(|at| *at *= noise.pick(&[1.0, 1.0, 2.0, 4.0, 65.0, 1e6]));
        let positions = wild.positions.iter().map(|at| at.clamp(real(RANGE.min), real(RANGE.max))).collect();
        let [found, due] = [wild.clone(), Part { positions, ..wild }].map(|part| {
            let (mut words, mut storage) = (vec![0; 4096], StreamStorage::new());
            let mesh = stage.picture::<P>(
                moved_into_place::<P>(&part, RANGE, &mut words).mesh(),
                stage.material,
                &part,
            );
            let stream =
                stage.picture::<P>(storage.mesh::<P>(RANGE, Attributes::ALL).unwrap(), stage.material, &part);
            let mut cloud = PointCloud::new::<P>(300, RANGE, &mut words).unwrap();
            cloud.set(points(&part)).unwrap();
            [mesh, stream, stage.picture::<P>(cloud.mesh(), cloud.object().material, &part)]
        });
        assert!(found == due && found.iter().all(|colors| coverage(colors) > 0.0));
    }
    for_seeds(5, &[test::<Fast>, test::<Fine>]);
}

/// Overflow checks are on, and `picture` compares bands.
#[test]
fn any_range_values_and_look_give_the_same_pixels_in_every_band() {
    fn test<P: Precision>(noise: &mut Noise) {
        let mut extreme = || fx(noise.pick(&[-1e9, -30_000.0, -1.0, -1e-5, 0.0, 1e-4, 1.3, 200.0, 1e9]));
        let [a, b] = [(); 2].map(|()| Vec3::new(extreme(), extreme(), extreme()));
        let (range, [low, high]) = (Bounds { min: a.min(b), max: a.max(b) }, [extreme(), extreme()]);
        let (mut stage, mut part, mut words) = (Stage::new(noise), painted_ball(noise), vec![0; 8192]);
        part.positions.iter_mut().for_each(|at| *at *= noise.pick(&[1.0, 1.0, 1.0, 1e3, 1e6]));
        stage.material = Material {
            shading: noise.pick(&[Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Toon]),
            specular: noise.pick(&[Color::BLACK, Color::WHITE]),
            opacity: noise.pick(&[Fx::ONE, Fx::ONE, fx(0.5)]),
            wireframe: noise.pick(&[Wireframe::None, Wireframe::None, Wireframe::Visible, Wireframe::All]),
            shadow: noise.pick(&[Shadow::None, Shadow::Open]),
            ..stage.material
        };
        let (mut storage, [first, second, third]) =
            (StreamStorage::new(), words.get_disjoint_mut([0..4096, 4096..6000, 6000..8192]).unwrap());
        let mut field =
            noise.pick(&[HeightField::new::<P>, HeightField::faceted::<P>])(9, 6, range, second).unwrap();
        field.update(&ColorRamp::TERRAIN.over(low, high), |_, _| {
            noise.pick(&[Fx::MIN, Fx::ZERO, Fx::ONE, Fx::MAX])
        });
        let mut cloud = PointCloud::new::<P>(300, range, third).unwrap();
        cloud.set(points(&part)).unwrap();
        let meshes = [
            moved_into_place::<P>(&part, range, first).mesh(),
            storage.mesh::<P>(range, Attributes::ALL).unwrap(),
            field.mesh(),
        ];
        for object in meshes.map(|mesh| Object::new(mesh, stage.material)).into_iter().chain([cloud.object()])
        {
            let mut scene = stage.scene(vec![object]);
            (scene.look.antialias, scene.look.half_resolution) =
                noise.pick(&[(false, false), (false, false), (true, false), (false, true)]);
            (scene.look.background, scene.look.ground) = (Color::gray(fx(0.5)), fx(-1.3));
            picture(&renderer::<P>(), &scene, &mut feed(&part));
        }
    }
    for_seeds(20, &[test::<Fast>, test::<Fine>]);
}

#[test]
fn a_ramp_blends_its_stops_and_holds_its_ends() {
    check(300, (any::<[i32; 3]>(), 0..32u32), |(bits, dropped)| {
        let [low, high, value] = bits.map(|bits| Fx::from_bits(bits >> dropped));
        prop_assume!(low != high);
        let scale = ColorRamp::new(&[[0, 255, 10], [100, 0, 10], [255, 0, 10]]).over(low, high);
        let [low_end, high_end, at] = [low, high, value].map(Fx::to_num::<f64>);
        let share = ((at - low_end) / (high_end - low_end)).clamp(0.0, 1.0);
        let due = [(200.0 * share).max(310.0 * share - 55.0), (255.0 - 510.0 * share).max(0.0), 10.0];
        prop_assert!(
            scale.color(value).into_iter().zip(due).all(|(level, due)| (f64::from(level) - due).abs() < 0.6)
        );
        prop_assert_eq!([low, high].map(|end| scale.fraction(end)), [Fx::ZERO, Fx::ONE]);
        Ok(())
    });
}
