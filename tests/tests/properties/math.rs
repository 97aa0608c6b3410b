//! The public maths types. The core's private approximations have unit tests beside their code.

use std::f64::consts::TAU;

use fixel::math::{Angle, Bounds, Fx, Quat, Rotation, Vec3, fx};
use fixel::pack::Units;
use fixel::scene::Camera;
use glam::{DMat3, DQuat, DVec3};
use proptest::prelude::*;

use crate::extreme_scene::bits;
use crate::runner::{Bound, check, magnitude, point};

const STEP: f64 = 1.0 / 65536.0;

pub fn floats(vector: Vec3) -> DVec3 {
    DVec3::from(vector.to_bits().map(f64::from)) * STEP
}

pub fn fixed(vector: DVec3) -> Vec3 {
    Vec3::of(vector.x, vector.y, vector.z)
}

pub fn matrix(rotation: Rotation) -> DMat3 {
    DMat3::from_cols_array_2d(
        &rotation.to_axis_bits().map(|axis| axis.map(|bits| f64::from(bits) / 2f64.powi(30))),
    )
}

fn radians(angle: Angle) -> f64 {
    f64::from(angle.to_bits()) / 2f64.powi(32) * TAU
}

fn distance(rotation: Rotation, exact: DMat3) -> f64 {
    (matrix(rotation) - exact).to_cols_array().into_iter().fold(0.0, |most, entry| entry.abs().max(most))
}

fn vector() -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(bits()).prop_map(Vec3::from_bits)
}

pub fn rotation() -> impl Strategy<Value = Rotation> {
    prop_oneof![any::<[i32; 4]>(), prop::array::uniform4(bits())].prop_map(Rotation::from_quaternion_bits)
}

fn quaternion(rotation: Rotation) -> DQuat {
    DQuat::from_mat3(&matrix(rotation)).normalize()
}

fn angle() -> impl Strategy<Value = Angle> {
    prop_oneof![any::<i32>(), bits()].prop_map(|bits| Angle::from_bits(bits as u32))
}

#[test]
fn literals_sines_and_cosines_round_to_the_nearest_step() {
    let bound = Bound::new("literal, sine and cosine, in steps of Fx", 0.501);
    check(20_000, (-32767.0..32767.0, angle()), |(value, angle)| {
        let ((sin, cos), exact) = (angle.sin_cos(), radians(angle).sin_cos());
        [(fx(value), value), (sin, exact.0), (cos, exact.1)]
            .iter()
            .try_for_each(|(found, exact)| bound.holds((found.to_num::<f64>() - exact).abs() / STEP, exact))
    });
}

#[test]
fn angles_convert_over_the_whole_range() {
    let bound = Bound::new("angle from degrees or radians, in radians", 2e-5);
    check(20_000, bits().prop_map(Fx::from_bits), |value| {
        let exact = value.to_num::<f64>();
        [(Angle::from_degrees(value), exact.to_radians()), (Angle::from_radians(value), exact)]
            .iter()
            .try_for_each(|&(found, exact)| {
                bound.holds(2.0 * ((radians(found) - exact) / 2.0).sin().abs(), value)
            })
    });
}

#[test]
fn vectors_saturate() {
    let bound = Bound::new("vector arithmetic, in steps of Fx", 1.0);
    check(10_000, (vector(), vector(), bits().prop_map(Fx::from_bits)), |(a, b, factor)| {
        let (x, y, ends) = (floats(a), floats(b), [Fx::MIN, Fx::MAX].map(Vec3::splat).map(floats));
        [(a + b, x + y), (a - b, x - y), (-a, -x), (a * factor, x * factor.to_num::<f64>())]
            .iter()
            .try_for_each(|(found, exact)| {
                bound
                    .holds((floats(*found) - exact.clamp(ends[0], ends[1])).abs().max_element() / STEP, exact)
            })
    });
}

#[test]
fn every_way_to_make_a_rotation_is_accurate() {
    let bound = Bound::new("rotation, in any entry of its matrix", 1e-7);
    check(
        10_000,
        ([angle(), angle(), angle()], vector(), prop::array::uniform4(bits())),
        |([x, y, z], axis, parts)| {
            let euler = DMat3::from_euler(glam::EulerRot::ZYX, radians(z), radians(y), radians(x));
            let turned = Rotation::from_angles(x, y, z);
            bound.holds(distance(turned, euler), "angles")?;
            bound.holds(distance(turned.inverse() * turned, DMat3::IDENTITY), "inverse")?;
            let about = floats(axis)
                .try_normalize()
                .map_or(DMat3::IDENTITY, |axis| DMat3::from_axis_angle(axis, radians(x)));
            bound.holds(distance(Rotation::from_axis_angle(axis, x), about), "axis")?;
            let [w, i, j, k] = parts.map(f64::from);
            let exact =
                if parts == [0; 4] { DQuat::IDENTITY } else { DQuat::from_xyzw(i, j, k, w).normalize() };
            bound
                .holds(distance(Rotation::from_quaternion_bits(parts), DMat3::from_quat(exact)), "quaternion")
        },
    );
}

#[test]
fn looking_gives_a_rotation_for_any_two_vectors() {
    let bound = Bound::new("look-at, in any entry of its matrix", 1e-6);
    check(10_000, (vector(), vector(), any::<bool>()), |(forward, up, parallel)| {
        let up = if parallel { forward + Vec3::from_bits(up.to_bits().map(|bits| bits % 3)) } else { up };
        let rotation = Rotation::looking(forward, up);
        let (axes, back, up) = (matrix(rotation), (-floats(forward)).normalize_or(DVec3::Z), floats(up));
        bound.holds(distance(rotation, axes.inverse().transpose()), "orthonormal")?;
        bound.holds((axes.determinant() - 1.0).abs(), "right-handed")?;
        bound.holds(axes.z_axis.distance(back), "forward")?;
        let right = up.normalize_or_zero().cross(-floats(forward).normalize_or_zero());
        bound.holds(axes.x_axis.distance(right.normalize_or_zero()) * right.length(), "right")
    });
}

#[test]
fn a_turned_vector_rounds_to_the_nearest_step() {
    let bound = Bound::new("turned vector, in steps of Fx", 0.501);
    check(10_000, (prop::array::uniform4(bits()), vector()), |(parts, vector)| {
        let (rotation, ends) =
            (Rotation::from_quaternion_bits(parts), [Fx::MIN, Fx::MAX].map(Vec3::splat).map(floats));
        let exact = (matrix(rotation) * floats(vector)).clamp(ends[0], ends[1]);
        bound.holds((floats(rotation * vector) - exact).abs().max_element() / STEP, vector)
    });
}

#[test]
fn products_lengths_and_blends_round_to_the_nearest_step() {
    let bound = Bound::new("dot, cross, length, normalize and lerp, in steps of Fx", 0.55);
    check(20_000, (vector(), vector(), bits().prop_map(Fx::from_bits)), |(a, b, t)| {
        let (x, y, ends) = (floats(a), floats(b), [Fx::MIN, Fx::MAX].map(Vec3::splat).map(floats));
        [
            ("dot", Vec3::splat(a.dot(b)), DVec3::splat(x.dot(y))),
            ("cross", a.cross(b), x.cross(y)),
            ("times", a.times(b), x * y),
            ("length", Vec3::splat(a.length()), DVec3::splat(x.length())),
            ("distance", Vec3::splat(a.distance(b)), DVec3::splat(x.distance(y))),
            ("normalize", a.normalize(), x.normalize_or_zero()),
            ("lerp", a.lerp(b, t), x + (y - x) * t.to_num::<f64>()),
        ]
        .iter()
        .try_for_each(|(name, found, exact)| {
            bound.holds((floats(*found) - exact.clamp(ends[0], ends[1])).abs().max_element() / STEP, name)
        })
    });
}

#[test]
fn atan2_finds_any_direction() {
    let bound = Bound::new("atan2, in radians", 1e-7);
    let steps = Bound::new("angle to degrees or radians, in steps of Fx", 0.501);
    let part = || prop_oneof![any::<i32>(), bits()];
    check(20_000, (part(), part()), |(y, x)| {
        let (found, exact) = (Angle::atan2(Fx::from_bits(y), Fx::from_bits(x)), f64::from(y).atan2(x.into()));
        bound.holds(2.0 * ((radians(found) - exact) / 2.0).sin().abs(), (y, x))?;
        let signed = f64::from(found.to_bits() as i32) / 2f64.powi(32) * TAU;
        steps.holds((found.to_radians().to_num::<f64>() - signed).abs() / STEP, found)?;
        steps.holds((found.to_degrees().to_num::<f64>() - signed.to_degrees()).abs() / STEP, found)
    });
    assert_eq!(Angle::atan2(fx(-2.0), fx(0.0)), Angle::degrees(-90.0));
    assert_eq!(Angle::degrees(350.0).lerp(Angle::degrees(30.0), fx(0.5)).to_degrees(), fx(10.0));
}

#[test]
fn slerp_turns_evenly_by_the_shorter_way() {
    let bound = Bound::new("slerp, in any entry of its matrix", 1e-6);
    check(10_000, (rotation(), rotation(), -1.0..2.0), |(a, b, t)| {
        let step = quaternion(a).inverse() * quaternion(b);
        // Half a turn has no shorter way.
        prop_assume!(step.w.abs() > 1e-6);
        let axis = step.xyz() * step.w.signum();
        let angle = 2.0 * axis.length().atan2(step.w.abs()) * fx(t).to_num::<f64>();
        let exact = matrix(a) * DMat3::from_axis_angle(axis.normalize_or(DVec3::X), angle);
        bound.holds(distance(a.slerp(b, fx(t)), exact), t)
    });
}

#[test]
fn a_rotation_that_chases_another_for_ever_stays_a_rotation() {
    let chaser = (0..20_000).fold(Rotation::IDENTITY, |chaser, frame| {
        let [x, y] = [700, 311].map(|steps| Angle::of_turn(frame, steps));
        chaser.slerp(Rotation::from_angles(x, y, Angle::ZERO), fx(0.1))
    });
    assert!(distance(chaser, matrix(chaser).inverse().transpose()) < 1e-7);
}

#[test]
fn small_quaternions_convert_multiply_and_blend() {
    let bound = Bound::new("Quat, in any entry of its matrix", 6e-4);
    check(20_000, (rotation(), rotation(), 0.0..1.0), |(a, b, t)| {
        let (p, q) = (Quat::from(a), Quat::from(b));
        bound.holds(distance(p.into(), matrix(a)), "there and back")?;
        bound.holds(distance((p * q.inverse()).into(), matrix(a) * matrix(b).transpose()), "product")?;
        prop_assume!(quaternion(a).dot(quaternion(b)).abs() > 1e-3);
        let exact = DMat3::from_quat(quaternion(a).lerp(quaternion(b), t));
        bound.holds(distance(p.nlerp(q, fx(t)).into(), exact), "nlerp")
    });
}

#[test]
fn any_bits_blend_to_a_unit_quaternion() {
    let bound = Bound::new("length of a Quat", 1e-4);
    let quat = || {
        prop::array::uniform4(prop_oneof![any::<i16>(), Just(i16::MIN), Just(0)]).prop_map(Quat::from_bits)
    };
    check(20_000, (quat(), quat(), prop::array::uniform4(bits())), |(p, q, parts)| {
        std::hint::black_box(Rotation::from(p));
        [p.nlerp(q, Fx::from_bits(parts[0])), p * q.inverse(), Quat::normalized(parts)].iter().try_for_each(
            |quat| {
                let length = glam::DVec4::from(quat.to_bits().map(f64::from)).length() / 16384.0;
                bound.holds((length - 1.0).abs(), quat)
            },
        )
    });
}

#[test]
fn a_fitted_box_or_sphere_touches_the_edge_of_the_picture() {
    let bound = Bound::new("fitted camera, as a share of the picture", 2e-3);
    let boxes = (point(1000.0), [magnitude(0.2..100.0), magnitude(0.2..100.0), magnitude(0.2..100.0)]);
    let lens = (10.0..100.0, any::<bool>(), [64..640u16, 64..640]);
    check(5_000, (boxes, rotation(), lens), |((center, half), rotation, (fov, is_parallel, size))| {
        let bounds = Bounds::around(fixed(center), fixed(half.into()));
        let orthographic = is_parallel.then_some(Fx::ONE);
        let mut camera = Camera { rotation, fov: Angle::degrees(fov), orthographic, ..Camera::DEFAULT };
        camera.fit(bounds, size);
        let (slope, aspect) = ((fov / 2.0).to_radians().tan(), f64::from(size[0]) / f64::from(size[1]));
        // How far the worst corner lies outside the picture.
        let mut outside = f64::MIN;
        for corner in bounds.corners() {
            let seen = matrix(rotation).transpose() * floats(corner - camera.position);
            prop_assert!(seen.z < 2.0 * STEP);
            let half_height =
                camera.orthographic.map_or(-seen.z * slope, |height| height.to_num::<f64>() / 2.0);
            outside = outside.max(seen.y.abs().max(seen.x.abs() / aspect) - half_height);
        }
        let radius = bounds.radius();
        bound.holds(outside.abs() / radius.to_num::<f64>(), "box")?;
        let exact = DVec3::from(half).length() / (slope * aspect.min(1.0)).atan().sin();
        bound.holds((camera.fitting_distance(radius, size).to_num::<f64>() / exact - 1.0).abs(), "sphere")
    });
}

#[test]
fn units_convert_there_and_back() {
    let bound = Bound::new("units, in steps of Fx", 0.501);
    check(2_000, (point(1e6), -20..10, point(30_000.0)), |(origin, doublings, packed)| {
        let (units, factor) = (Units { origin: origin.into(), doublings }, 2f64.powi(doublings));
        let in_file = origin + packed / factor;
        // Far from the origin, that sum rounds by thousandths of a step. The point to expect is the rounded one.
        let (offset, packed) = (in_file - origin, (in_file - origin) * factor);
        let point = units.point(in_file.x, in_file.y, in_file.z);
        [
            floats(point) - packed,
            floats(units.offset(offset.x, offset.y, offset.z)) - packed,
            (DVec3::from(units.file_point(point)) - in_file) * factor,
            DVec3::splat((units.file_length(units.length(offset.x)) - offset.x) * factor),
        ]
        .iter()
        .try_for_each(|error| bound.holds(error.abs().max_element() / STEP, packed))
    });
}
