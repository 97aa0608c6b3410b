//! What a game calls besides drawing.

use core::hint::black_box;

use fixel::asset::Mesh;
use fixel::math::{Angle, Bounds, Quat, Rotation, Vec3};
use fixel::pack::Pack;
use fixel::scene::{Camera, Light, Object, Pool, PoolScene, Ray, Scene, Slot};
use fixel::{Fast, Plan, Renderer};

use crate::any;

fn calculate() {
    let vector = any::<Vec3>;
    black_box((vector().dot(any()), vector().cross(any()), vector().distance(any()), vector().normalize()));
    black_box((vector().lerp(any(), any()), vector().times(any())));
    black_box((Angle::atan2(any(), any()).lerp(any(), any()).to_degrees(), any::<Angle>().to_radians()));
    black_box(any::<Rotation>().slerp(any(), any()));
    black_box(Rotation::from(Quat::from(any::<Rotation>()).nlerp(any(), any()).inverse() * any()));
    black_box((any::<Bounds>().union(any()).radius(), any::<Bounds>().overlaps(any())));
    any::<&mut Camera>().fit(any(), any());
    black_box(any::<Camera>().fitting_distance(any(), any()));
}

fn query() {
    let scene: Scene<&[Object<'_>], &[Light]> = any();
    black_box((any::<Mesh<'_>>().bounds(), scene.bounds(), scene.bounds_of(any())));
    black_box((scene.raycast(any()), scene.ground_height(any()), scene.overlapping(any()).next()));
    black_box((Ray::between(any(), any()).direction(), scene.is_part_of(any(), any())));
    black_box((any::<Renderer<Fast>>().pick(&scene, any()), any::<&Plan<'_, Fast>>().pick(any())));
}

fn spawn() -> Option<()> {
    let mut scene = PoolScene::<4, 2>::with_room(&any(), any()).ok()?;
    let scene = black_box(&mut scene);
    black_box((scene.spawn(any()).ok(), scene.spawn_on(any(), any()).ok(), scene.remove(any())));
    black_box(any::<Pack<'_>>().sheet(any()).ok());
    black_box(scene.get_mut(any()));
    black_box(scene.part_mut(any(), any()));
    black_box((scene.spawned().last(), scene.get(any()), any::<Pack<'_>>().find_model(any())));
    black_box(scene.posed([&scene.actor(any()).ok()?], any()).ok());
    black_box(Pool::new(&any(), any::<&mut [Object<'_>]>(), any::<&mut [Slot]>(), any()).ok());
    None
}

pub fn run() {
    spawn();
    calculate();
    query();
}
