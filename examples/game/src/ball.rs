//! A ball: a spawned model that flies in an arc, and then lies still.

use fixel::Error;
use fixel::math::{Fx, Vec3, fx};
use fixel::scene::Handle;

use crate::kit;

const RADIUS: Fx = fx(0.2);
/// The seconds that a throw takes.
const FLIGHT: Fx = fx(0.8);
/// How far the middle of the arc lies above a straight line.
const ARC: Fx = fx(1.5);

pub struct Ball {
    pub handle: Handle,
    /// Where its centre comes to rest.
    pub goal: Vec3,
    start: Vec3,
    /// From 0 at the start to 1 at the goal.
    share: Fx,
}

impl Ball {
    /// From below the camera to a point on the ground.
    pub fn throw(scene: &mut kit::Scene, ground: Vec3) -> Result<Self, Error> {
        let (start, goal) = (scene.camera.position - Vec3::Y, ground + Vec3::Y * RADIUS);
        Ok(Self { handle: scene.spawn(kit::model::BALL)?, goal, start, share: Fx::ZERO })
    }

    pub fn fly(&mut self, scene: &mut kit::Scene, seconds: Fx) {
        self.share = (self.share + seconds / FLIGHT).min(Fx::ONE);
        let height = ARC * 4 * self.share * (Fx::ONE - self.share);
        if let Some(object) = scene.get_mut(self.handle) {
            object.position = self.start.lerp(self.goal, self.share) + Vec3::Y * height;
        }
    }

    pub fn has_landed(&self) -> bool {
        self.share == Fx::ONE
    }
}
