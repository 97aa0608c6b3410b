//! Users' shaders, against the same scene made without them.

use std::sync::Arc;

use fixel::math::{Fx, Vec3, fx};
use fixel::pixel::Color;
use fixel::scene::{Shading, Wireframe};
use fixel::shader::{Fragment, FragmentShader, Point, Shader, VertexHook};
use fixel::{Error, Fast, Fine, Precision, Rect, Wide};
use fixel_host::world::{Camera, World};
use glam::{DVec2, DVec3};
use proptest::prelude::*;

use crate::canvas::{Mode, Picture, unpack};
use crate::random_scene::RandomScene;
use crate::runner::{Bound, check, direction, point};
use crate::shapes::{empty_world, floor, plain_object, unproject};
use crate::whole_scenes::Comparison;

/// Draws `world` with `shader` on every object, and checks that a tile of it has the same pixels.
fn draw(mode: Mode, world: &World, shader: Shader) -> Picture {
    let baked = mode.bake(world);
    let (canvas, mut scene) = unpack(&baked);
    scene.objects.iter_mut().for_each(|object| object.material.shader = Some(shader));
    let (whole, [x, y]) = (canvas.draw(&scene, canvas.area()).unwrap(), canvas.size.map(|side| side / 2));
    for top in [3, y, 2 * y - 8] {
        let tile = canvas.draw(&scene, Rect { left: 5, top, right: x + 9, bottom: top + 7 }).unwrap();
        assert_eq!(tile.first_difference(&whole), None);
    }
    whole
}

/// Does what Phong shading does.
struct Ordinary;

impl FragmentShader for Ordinary {
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color {
        let (texel, tint) = (fragment.sample(fragment.uv()), fragment.vertex_color());
        fragment.lit(Color::new(texel.r * tint.r, fragment.texel().g * tint.g, texel.b * tint.b))
    }
}

#[test]
fn a_shader_can_do_what_phong_shading_does() {
    let comparison = Comparison::new("a shader that does Phong shading", 1.0);
    check(40, RandomScene::any(), |random| {
        let mut world = random.world();
        world.objects.iter_mut().for_each(|object| object.surfaces[0].shading = Shading::Phong);
        let shaders = [
            Shader::fragment::<Fast, Ordinary>(),
            Shader::fragment::<Wide, Ordinary>(),
            Shader::fragment::<Fine, Ordinary>(),
        ];
        comparison.accepts(&world, |mode| {
            Ok(draw(mode, &world, mode.pick(shaders[usize::from(mode.wide)], shaders[2])))
        })
    });
}

/// Shows the input that the first parameter names, from -1 to 1.
struct Probe;

impl FragmentShader for Probe {
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color {
        let [x, y] = fragment.pixel().map(|at| Fx::from_num(at) / 64);
        let inputs =
            [fragment.position(), fragment.normal(), fragment.view_normal(), Vec3::new(x, y, Fx::ZERO)];
        let Vec3 { x, y, z } = (inputs[fragment.params()[0].to_num::<usize>()] + Vec3::ONE) * fx(0.5);
        Color::new(x, y, z)
    }
}

#[test]
fn a_fragment_knows_its_position_normal_and_pixel() {
    let bound = Bound::new("shader: levels that an input is off", 2.0);
    check(20, (direction(), point(0.2)), |(side, offset)| {
        let mut world = empty_world([60, 50], 40.0);
        world.camera =
            Camera::looking_at(side.with_y(1.0).normalize() * 3.0, DVec3::ZERO, DVec3::X + DVec3::Z * 0.01);
        world.objects = vec![plain_object(vec![floor(3)])];
        (world.objects[0].position, world.objects[0].scale) = (offset, DVec3::splat(0.7));
        let (baked, camera) = (Mode::FINE.bake(&world), world.camera);
        // The shader sees the pack's world, which may be a scaled copy of the file's.
        let doubled = 2f64.powi(baked.pack().units().doublings);
        for input in 0..4 {
            let picture = draw(
                Mode::FINE,
                &world,
                Shader::fragment::<Fine, Probe>().with_params([fx(input as f64); 4]),
            );
            prop_assert!(picture.covers([30, 25]));
            for at in picture.pixels().filter(|&at| picture.covers(at)) {
                let pixel = DVec2::from(at.map(f64::from));
                let ray = unproject(&world, pixel + 0.5, 1.0) - camera.position;
                let position = camera.position + ray * (offset.y - camera.position.y) / ray.y;
                let seen = DVec3::new(camera.right.y, camera.up.y, -camera.forward.y);
                let expected = [position * doubled, DVec3::Y, seen, pixel.extend(0.0) / 64.0][input];
                let levels = ((expected + 1.0) / 2.0).clamp(DVec3::ZERO, DVec3::ONE) * 255.0;
                bound.holds(
                    (DVec3::from(picture.color(at).map(f64::from)) - levels).abs().max_element(),
                    (input, at),
                )?;
            }
        }
        Ok(())
    });
}

/// Turns the model over about z, and lifts it by the first parameter.
struct Overturn;

impl VertexHook for Overturn {
    fn vertex<P: Precision>(point: &mut Point<'_, P>) {
        let turn = |Vec3 { x, y, z }| Vec3::new(-x, -y, z);
        (point.position, point.normal) =
            (turn(point.position) + Vec3::Y * point.params[0], turn(point.normal));
    }
}

/// Every face turns round and every meshlet changes place, so no stored bound still holds.
#[test]
fn a_hooked_mesh_is_drawn_like_one_that_was_moved() {
    let comparison = Comparison::new("a vertex hook", 1.0);
    check(60, (RandomScene::any(), 0.0..2.0), |(random, lift)| {
        let mut world = random.world();
        world.objects.truncate(1);
        // A hook's positions have a fixed number of bits across its reach, so the geometry bounds hold only from that
        // distance on. The camera steps back by that much, and its near plane stays where it was.
        let (camera, distance) =
            (&mut world.camera, (2.0 + lift) * world.objects[0].scale.abs().max_element());
        camera.position -= camera.forward * distance;
        (camera.near, camera.far) = (camera.near + distance, camera.far + distance);
        let mut moved = world.clone();
        let part = &mut Arc::make_mut(&mut moved.objects[0].model).parts[0];
        part.positions.iter_mut().for_each(|at| *at = DVec3::new(-at.x, lift - at.y, at.z));
        part.normals.iter_mut().for_each(|normal| *normal *= glam::Vec3::new(-1.0, -1.0, 1.0));
        comparison.accepts(&moved, |mode| {
            // A bake may move powers of two from an object's scale into its mesh.
            let baked = mode.bake(&world);
            let own = unpack(&baked).1.objects[0].scale.x.to_num::<f64>();
            let unit = world.objects[0].scale.x * 2f64.powi(baked.pack().units().doublings) / own;
            prop_assume!((0.25..4000.0).contains(&unit));
            let reach = fx((2.0 + lift) * unit);
            let short =
                if mode.wide { Shader::vertex::<Wide, Overturn> } else { Shader::vertex::<Fast, Overturn> };
            let shader = mode.pick(short(reach), Shader::vertex::<Fine, Overturn>(reach));
            Ok(draw(mode, &world, shader.with_params([fx(lift * unit); 4])))
        })
    });
}

/// Moves each vertex as far as the type allows.
pub struct Runaway;

impl VertexHook for Runaway {
    fn vertex<P: Precision>(point: &mut Point<'_, P>) {
        let far = |part: Fx| if part > 0 { Fx::MAX } else { Fx::MIN };
        point.position = Vec3::new(far(point.position.x), far(point.position.z), far(point.position.y));
        point.normal = point.position;
    }
}

#[test]
fn any_move_with_any_reach_gives_the_same_pixels_in_every_band() {
    let reach = prop_oneof![Just(Fx::MAX), Just(Fx::MIN), (0..31).prop_map(|bit| Fx::from_bits(1 << bit))];
    check(60, (RandomScene::any(), reach), |(random, reach)| {
        draw(Mode::FAST, &random.world(), Shader::both::<Fast, Runaway, Ordinary>(reach));
        draw(Mode::FINE, &random.world(), Shader::vertex::<Fine, Runaway>(reach));
        Ok(())
    });
}

#[test]
fn a_shader_for_the_other_precision_is_an_error_unless_it_is_ignored() {
    let baked =
        Mode::FAST.bake(&World { objects: vec![plain_object(vec![floor(1)])], ..empty_world([8, 8], 40.0) });
    let (canvas, mut scene) = unpack(&baked);
    scene.objects[0].material.shader = Some(Shader::fragment::<Fine, Probe>());
    assert_eq!(canvas.draw(&scene, canvas.area()).err(), Some(Error::WrongPrecision { object: 0 }));
    scene.objects[0].material.wireframe = Wireframe::All;
    assert!(canvas.draw(&scene, canvas.area()).is_ok());
}
