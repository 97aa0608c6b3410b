//! The puppy: a spawned model that plays clips, keeps to the ground and slides along walls.

use fixel::Error;
use fixel::animation::Actor;
use fixel::math::{Angle, Bounds, Fx, Rotation, Vec3, fx};
use fixel::scene::{Handle, Ray};

use crate::{hit_town, kit};

/// It climbs a kerb, and anything higher is a wall.
pub const HIGHEST_STEP: Fx = fx(0.4);
/// In units a second.
const SPEED: Fx = fx(4.0);
/// From its middle to its nose.
const RADIUS: Fx = fx(0.6);
/// The seconds in which one clip fades into the next.
const FADE: Fx = fx(0.2);

pub struct Pup {
    pub handle: Handle,
    pub actor: Actor<'static>,
    /// On the ground, between its paws.
    pub position: Vec3,
    /// About y, from +z.
    pub heading: Angle,
}

impl Pup {
    pub(crate) fn spawn(scene: &mut kit::Scene) -> Result<Self, Error> {
        let handle = scene.spawn(kit::model::PUP)?;
        let (position, heading) = (Vec3::of(1.0, 0.0, 12.0), Angle::degrees(180.0));
        let pup = Self { handle, actor: scene.actor(handle)?, position, heading };
        pup.place(scene);
        Ok(pup)
    }

    /// Runs towards `goal` for `seconds`. Without one, it wags its tail.
    pub(crate) fn run_to(
        &mut self,
        goal: Option<Vec3>,
        scene: &mut kit::Scene,
        seconds: Fx,
    ) -> Result<(), Error> {
        let way = goal.map(|goal| goal - self.position).filter(|way| way.length() > RADIUS);
        if let Some(way) = way {
            self.heading = self.heading.lerp(Angle::atan2(way.x, way.z), seconds * 4);
            self.step(scene, Vec3 { y: Fx::ZERO, ..way }.normalize() * (SPEED * seconds));
            self.place(scene);
        }
        let clip = if way.is_some() { kit::clip::RUN } else { kit::clip::WAG };
        if self.actor.clip() != Some(clip) {
            self.actor.cross_fade(clip, FADE)?;
        }
        self.actor.advance(seconds);
        Ok(())
    }

    pub fn is_running(&self) -> bool {
        self.actor.clip() == Some(kit::clip::RUN)
    }

    /// The box in which it catches balls.
    pub(crate) fn reach(&self) -> Bounds {
        Bounds::around(self.position, Vec3::splat(RADIUS))
    }

    fn step(&mut self, scene: &kit::Scene, mut step: Vec3) {
        let chest = self.position + Vec3::Y * HIGHEST_STEP;
        let wall_ahead = |step: Vec3| hit_town(scene, Ray::new(chest, step).within(step.length() + RADIUS));
        if let Some(wall) = wall_ahead(step) {
            step -= wall.normal * step.dot(wall.normal);
            if wall_ahead(step).is_some() {
                return;
            }
        }
        // Past the town's edge there is no ground, and it stays where it is.
        if let Some(ground) = hit_town(scene, Ray::down(chest + step)) {
            self.position = ground.point;
        }
    }

    fn place(&self, scene: &mut kit::Scene) {
        if let Some(object) = scene.get_mut(self.handle) {
            (object.position, object.rotation) = (self.position, Rotation::about_y(self.heading));
        }
        // Shadows fall on one level plane, so that follows the pup up and down kerbs.
        scene.look.ground = self.position.y;
    }
}
