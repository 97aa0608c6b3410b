//! The public maths types. The core's private approximations have unit tests beside their code.

use std::f64::consts::TAU;

use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use glam::{DMat3, DQuat, DVec3};
use proptest::prelude::*;

use crate::extreme_scene::bits;
use crate::runner::{Bound, check};

const STEP: f64 = 1.0 / 65536.0;

fn floats(vector: Vec3) -> DVec3 {
    DVec3::from(vector.to_bits().map(f64::from)) * STEP
}

fn matrix(rotation: Rotation) -> DMat3 {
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
