//! Rotations, cameras, parents and projected points, against glam.

use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use fixel::pack::Units;
use fixel::pixel::Format;
use fixel::scene::{Camera, Light, Object, Scene};
use fixel::{Fast, Fine, Precision, Renderer};
use glam::{DMat3, DMat4, DQuat, DVec3, EulerRot};
use micromath::Quaternion;
use micromath::vector::F32x3;

use crate::{Panel, fixture, scene};

fn fixed(vector: DVec3) -> Vec3 {
    Vec3::of(vector.x, vector.y, vector.z)
}

#[track_caller]
fn assert_turns_as(rotation: Rotation, due: DQuat) {
    let axes = rotation.to_axis_bits().map(|axis| axis.map(|bits| f64::from(bits) / f64::from(1 << 30)));
    assert!(DMat3::from_cols_array_2d(&axes).abs_diff_eq(DMat3::from_quat(due), 1e-4), "{axes:?}");
}

#[test]
fn angles_axes_and_quaternions_name_the_same_turn() {
    for degrees in [[10.0, 20.0, 30.0], [-170.0, 90.0, 5.0], [0.0, 0.0, 180.0], [400.0, -89.0, -100.0_f64]] {
        let ([x, y, z], [about_x, about_y, about_z]) =
            (degrees.map(f64::to_radians), degrees.map(Angle::degrees));
        let due = DQuat::from_euler(EulerRot::ZYX, z, y, x);
        let (axis, angle) = due.to_axis_angle();
        assert_turns_as(Rotation::from_angles(about_x, about_y, about_z), due);
        assert_turns_as(Rotation::from_axis_angle(fixed(axis * 7.0), Angle::from_radians(fx(angle))), due);
        assert_turns_as(
            Rotation::from_quaternion(fx(due.w * 9.0), fx(due.x * 9.0), fx(due.y * 9.0), fx(due.z * 9.0)),
            due,
        );
        for length in [1.0, 0.966, -3.0, 1e-30, 3e38] {
            let parts = [due.w, due.x, due.y, due.z].map(|part| (part * length) as f32);
            assert_turns_as(Quaternion::from(parts).into(), due);
        }
    }
}

#[test]
fn wild_sensor_values_are_harmless() {
    let wild = [0.0, -0.0, 1e-45, 1.0, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    for number in 0..wild.len().pow(4) {
        let parts = [0, 1, 2, 3].map(|digit| wild[number / wild.len().pow(digit) % wild.len()]);
        let [w, x, y, z] = parts.map(f64::from);
        let due = glam::DVec4::new(x, y, z, w).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        assert_turns_as(Quaternion::from(parts).into(), due);
    }
    let vector = Vec3::from(F32x3 { x: f32::NAN, y: f32::INFINITY, z: -1e9 });
    assert_eq!(vector, Vec3::new(Fx::ZERO, Fx::MAX, Fx::MIN));
    assert_eq!(Vec3::from(F32x3::from(Vec3::of(1.5, -2.25, 100.0))), Vec3::of(1.5, -2.25, 100.0));
}

fn project<P: Precision>(renderer: Renderer<P>, camera: Camera, point: DVec3) -> Option<[i32; 2]> {
    let scene = Scene::new(camera, [] as [Object; 0], [] as [Light; 0]);
    renderer.plan(&scene, &mut []).unwrap().project(fixed(point))
}

#[test]
fn a_point_is_projected_to_its_pixel() {
    let (eye, target) = (DVec3::new(3.0, 2.0, 5.0), DVec3::new(0.5, 0.0, -1.0));
    let camera = Camera::looking_at(fixed(eye), fixed(target));
    let lens = DMat4::perspective_rh(45f64.to_radians(), 320.0 / 240.0, 0.1, 1000.0);
    let to_screen = lens * DMat4::look_at_rh(eye, target, DVec3::Y);
    let (fast, fine) =
        (Renderer::<Fast>::new(320, 240, Format::Rgb565), Renderer::<Fine>::new(320, 240, Format::Rgb888));
    for step in 0..300 {
        let point = target + DVec3::from([1.3, 0.7, 2.9].map(|rate| 2.5 * (rate * f64::from(step)).sin()));
        let seen = to_screen.project_point3(point);
        let due = [160.0 + 160.0 * seen.x, 120.0 - 120.0 * seen.y];
        let turned = project(Renderer::<Fast>::new(240, 320, Format::Rgb565).turned(1), camera, point);
        for found in
            [project(fast, camera, point), project(fine, camera, point), turned.map(|[x, y]| [y, 239 - x])]
        {
            let errors = [0, 1].map(|axis| (f64::from(found.unwrap()[axis]) + 0.5 - due[axis]).abs());
            assert!(errors.iter().all(|&error| error < 0.55), "{found:?} for {due:?}");
        }
    }
    let ahead = (target - eye).normalize();
    let aside = ahead.cross(DVec3::Y) * 30_000.0;
    assert!([0.05, 1001.0].iter().all(|&distance| project(fast, camera, eye + ahead * distance).is_some()));
    let camera = Camera { near: fx(0.1), far: fx(1000.0), ..camera };
    for offset in [DVec3::ZERO, -ahead, ahead * 0.05, ahead * 1001.0, ahead + aside] {
        assert_eq!(project(fast, camera, eye + offset), None);
    }
}

#[test]
fn an_orbiting_camera_faces_its_target() {
    let (mut camera, target) = (Camera::DEFAULT, DVec3::new(1.0, 2.0, 3.0));
    camera.orbit(fixed(target), fx(4.0), Angle::degrees(90.0), Angle::degrees(30.0));
    let eye = DVec3::from(camera.position.to_bits().map(|bits| f64::from(bits) / 65536.0));
    assert!(eye.abs_diff_eq(target + DVec3::new(12f64.sqrt(), 2.0, 0.0), 1e-3));
    assert_turns_as(camera.rotation, DQuat::from_mat4(&DMat4::look_at_rh(eye, target, DVec3::Y)).inverse());
    assert_eq!(project(Renderer::<Fast>::new(101, 51, Format::Rgb565), camera, target), Some([50, 25]));
}

#[test]
fn a_child_is_placed_in_its_parent() {
    let (baked, renderer) = (fixture("tiny/scene"), Renderer::new(64, 64, Format::Rgb888));
    let (mut nested, mut flat) = (scene(&baked), scene(&baked));
    let (cube, quarter) = (flat.objects[0], Rotation::about_z(Angle::degrees(90.0)));
    let carrier = Object::new(fixel::asset::Mesh::EMPTY, cube.material);
    nested.objects = vec![
        Object {
            position: Vec3::of(0.25, 0.0, 0.0),
            rotation: quarter,
            scale: Vec3::splat(fx(0.5)),
            ..carrier
        },
        Object { position: Vec3::X, parent: Some(0), ..cube },
    ];
    let (position, scale) = (Vec3::of(0.25, 0.5, 0.0), cube.scale * fx(0.5));
    flat.objects = vec![Object { position, rotation: quarter * cube.rotation, scale, ..cube }];
    let [nested, flat] = [nested, flat].map(|scene| Panel::showing(&renderer, &scene).pixels);
    assert!(flat.iter().filter(|&&pixel| pixel != flat[0]).count() > 100);
    assert!(nested.iter().zip(&flat).filter(|(a, b)| a != b).count() < 5);
}

#[test]
fn units_take_a_scene_files_point_into_the_pack() {
    const POINT: Vec3 = Units { origin: [1e6, 0.0, -2.0], doublings: -2 }.point(1e6 + 8.0, 1.0, 0.0);
    assert_eq!(POINT, Vec3::of(2.0, 0.25, 0.5));
}
