//! Single triangles that are hard to draw, and their exact coverage and depth at any pixel.

use std::ops::Range;

use fixel_host::world::{Camera, World};
use glam::{DMat3, DQuat, DVec2, DVec3};
use proptest::prelude::*;

use crate::canvas::{Mode, Picture, Pixel};
use crate::random_scene::{Units, rotation, scale};
use crate::runner::{direction, magnitude, point};
use crate::shapes::{empty_world, focal_length, plain_object, triangle, unproject};

const NEAR: f64 = 1.0;
const FAR: f64 = 64.0;

/// A triangle through a point in view, with the object and the camera in any pose.
#[derive(Clone, Debug)]
pub struct RandomTriangle {
    /// The point's screen position, from 0 to 1, and its distance.
    through: ([f64; 2], f64),
    /// The corners, relative to that point, in units of its distance.
    corners: [DVec3; 3],
    /// Whether the first corner is moved onto the near plane.
    on_near_plane: bool,
    fov: f64,
    camera: (DVec3, DQuat),
    object: (DQuat, DVec3),
    units: Units,
}

impl RandomTriangle {
    /// From a few pixels across to a hundred times its distance.
    pub fn any() -> impl Strategy<Value = Self> {
        Self::sized(0.004..100.0)
    }

    /// `sizes` are in units of its distance.
    pub fn sized(sizes: Range<f64>) -> impl Strategy<Value = Self> {
        let squeeze = prop_oneof![3 => Just(1.0), 1 => magnitude(1e-4..1.0)];
        // Slivers are squeezed along any direction, and grazing floors along the screen's y.
        let squeezed = (prop_oneof![direction(), Just(DVec3::Y)], squeeze);
        let corners = (prop::array::uniform3(point(1.0)), squeezed, magnitude(sizes)).prop_map(
            |(corners, (axis, squeeze), size)| {
                let center = corners.iter().sum::<DVec3>() / 3.0;
                corners
                    .map(|corner| corner - center)
                    .map(|at| (at - axis * axis.dot(at) * (1.0 - squeeze)) * size)
            },
        );
        let distance = prop_oneof![3 => magnitude(NEAR..FAR), 1 => NEAR..1.05 * NEAR, 1 => 0.95 * FAR..FAR];
        let poses = ((point(10.0), rotation()), (rotation(), scale()), Units::any());
        (([0.0..1.0, 0.0..1.0], distance), corners, prop::bool::weighted(0.1), 30.0..100.0, poses).prop_map(
            |(through, corners, on_near_plane, fov, (camera, object, units))| Self {
                through,
                corners,
                on_near_plane,
                fov,
                camera,
                object,
                units,
            },
        )
    }

    /// Its world, at the picture size for which the precision's bounds are stated.
    pub fn world(&self, mode: Mode) -> World {
        let (mut world, (position, look)) = (empty_world(size(mode), self.fov), self.camera);
        let aimed = Camera::looking_at(position, position - look * DVec3::Z, look * DVec3::Y);
        world.camera = Camera { fov: self.fov, near: NEAR, far: FAR, ..aimed };
        let center = unproject(&world, self.screen(mode), self.through.1);
        let mut corners = self.corners.map(|corner| look * corner * self.through.1);
        let forward = world.camera.forward;
        if self.on_near_plane && (corners[0].dot(forward) + self.through.1 - NEAR).abs() < 0.2 {
            corners[0] -= forward * (corners[0].dot(forward) + self.through.1 - NEAR);
        }
        let (axes, scale) = (DMat3::from_quat(self.object.0), self.object.1);
        let mut object =
            plain_object(vec![triangle(corners.map(|corner| axes.transpose() * corner / scale))]);
        (object.position, object.axes, object.scale) = (center, axes, scale);
        world.objects.push(object);
        self.units.apply(world)
    }

    fn screen(&self, mode: Mode) -> DVec2 {
        DVec2::from(self.through.0) * DVec2::from(size(mode).map(f64::from))
    }

    /// Draws windows of `world`: around the point, and around where each edge passes nearest to it.
    pub fn windows(&self, mode: Mode, world: &World) -> Vec<Picture> {
        let (exact, screen, baked) = (ExactTriangle::of(mode, world), self.screen(mode), mode.bake(world));
        let (canvas, scene) = crate::canvas::unpack(&baked);
        let nearest_points =
            exact.borders().map(|line| screen - line.truncate() * line.dot(screen.extend(1.0)));
        let centers = nearest_points.into_iter().chain([screen]);
        centers.map(|center| canvas.draw(&scene, canvas.window(center.into(), 40)).unwrap()).collect()
    }
}

fn size(mode: Mode) -> [u16; 2] {
    mode.pick([320, 240], [1920, 1080])
}

/// How far a vertex may be from its exact place, in pixels.
pub fn vertex_bound(mode: Mode) -> f64 {
    mode.pick(1.0 / 16.0, 1.0 / 64.0)
}

pub fn center(pixel: Pixel) -> DVec2 {
    DVec2::from(pixel.map(f64::from)) + 0.5
}

/// A world's first triangle, in `f64`.
pub struct ExactTriangle {
    /// Takes a screen position to the barycentric coordinates, divided by depth.
    weights: DMat3,
    range: [f64; 2],
    focal_length: f64,
    /// The least distance at which the bounds hold in full.
    safe_distance: f64,
    /// 1 / distance at its nearest point that can show.
    most_inverse_depth: f64,
}

impl ExactTriangle {
    pub fn of(mode: Mode, world: &World) -> Self {
        let (object, camera, focal_length) = (&world.objects[0], &world.camera, focal_length(world));
        let project = |index: usize| {
            let from_pivot = object.to_world(0.0).transform_vector3(object.model.parts[0].positions[index]);
            let from_eye = from_pivot + (object.position - camera.position);
            let [x, y, z] = [camera.right, camera.up, camera.forward].map(|axis| axis.dot(from_eye));
            let middle = DVec2::new(world.width as f64, world.height as f64) / 2.0;
            (middle * z + DVec2::new(x, -y) * focal_length).extend(z)
        };
        let [low, high] = object.model.bounds();
        let extent = (high - low).max_element() * object.scale.abs().max_element();
        let pack_unit = 0.5f64.powi(mode.bake(world).pack().units().doublings);
        Self {
            weights: DMat3::from_cols(project(0), project(1), project(2)).inverse(),
            range: [camera.near, camera.far],
            focal_length,
            safe_distance: mode.pick(extent.max(pack_unit / 2.0), extent / 64.0),
            most_inverse_depth: 1.0 / project(0).z.min(project(1).z).min(project(2).z).max(camera.near),
        }
    }

    /// The factor by which error bounds grow where the eye comes close. Positions are quantised relative to the
    /// meshlet's size and to the pack's unit, so their error on the screen grows as depth shrinks.
    pub fn bound_factor(&self, screen: DVec2) -> f64 {
        let inverse_depth =
            Self::spread(screen, 1.0, |at| self.inverse_depth(at))[1].min(self.most_inverse_depth);
        (self.safe_distance * inverse_depth).max(1.0)
    }

    /// Whether the eye is so nearly in its plane that rounding could show its other side.
    pub fn is_edge_on(&self) -> bool {
        let steepness = (self.weights.transpose() * DVec3::ONE).truncate().length() * self.focal_length;
        steepness * self.safe_distance > 4096.0
    }

    /// 1 / distance.
    pub fn inverse_depth(&self, screen: DVec2) -> f64 {
        (self.weights * screen.extend(1.0)).element_sum()
    }

    /// Perspective-correct barycentric coordinates.
    pub fn weights(&self, screen: DVec2) -> DVec3 {
        self.weights * screen.extend(1.0) / self.inverse_depth(screen)
    }

    /// Line equations for the three edges and the near and far cuts. Each gives the distance inwards, in pixels.
    fn borders(&self) -> [DVec3; 5] {
        let ([a, b, c], [near, far]) = ([0, 1, 2].map(|corner| self.weights.row(corner)), self.range);
        [a, b, c, DVec3::Z / near - (a + b + c), a + b + c - DVec3::Z / far]
            .map(|line| line / line.truncate().length())
    }

    /// How far inside each of its borders a point is, in pixels.
    pub fn insets(&self, screen: DVec2) -> [f64; 5] {
        self.borders().map(|line| line.dot(screen.extend(1.0)))
    }

    /// Whether a point is on it, by more than `margin` pixels.
    pub fn holds(&self, screen: DVec2, margin: f64) -> bool {
        self.insets(screen).iter().all(|&inset| inset > margin)
    }

    /// The covered pixels that are well inside it, each with the bound on its screen position, in pixels.
    pub fn inner_pixels(&self, mode: Mode, picture: &Picture) -> impl Iterator<Item = (Pixel, f64)> {
        let covered = picture.pixels().filter(|&at| picture.covers(at));
        let reaches = covered.map(move |at| (at, vertex_bound(mode) * self.bound_factor(center(at))));
        reaches.filter(|&(at, reach)| self.holds(center(at), 2.0 * reach))
    }

    /// The least and the most of `value` within `reach` pixels of a point.
    pub fn spread(screen: DVec2, reach: f64, value: impl Fn(DVec2) -> f64) -> [f64; 2] {
        let slope =
            DVec2::from(DVec2::AXES.map(|axis| value(screen + axis * reach) - value(screen - axis * reach)));
        let [a, b] = [-reach, reach].map(|along| value(screen + slope.normalize_or_zero() * along));
        [a.min(b), a.max(b)]
    }
}

/// The gap between two ranges, or 0 if they meet.
pub fn gap([low, high]: [f64; 2], [other_low, other_high]: [f64; 2]) -> f64 {
    (low - other_high).max(other_low - high).max(0.0)
}
