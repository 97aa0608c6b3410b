//! Fetch: throw balls into a town, and a puppy runs after them. `docs/game.md` walks through it.
//!
//! This library is the whole game. A platform gives it the time, the player's input and a display.
#![no_std]

mod ball;
mod particles;
mod pup;

use ball::Ball;
use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_9X15_BOLD;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle};
use embedded_graphics::text::{Alignment, Text};
use fixel::display::DrawError;
use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use fixel::scene::{Hit, Ray};
use fixel::{Error, SpriteSlot};
use particles::Particles;
use pup::Pup;

// The pup takes an object for each of its four materials, and each ball takes one.
fixel::include_pack!(pub mod kit, spare_objects = 8);
// Lengths here are in the scene file's units. If the bake had to change those, `PACK.units()` would convert.
const _: () = assert!(kit::PACK.units().is_identity());

/// The picture's width and height.
pub const SIZE: [usize; 2] = [kit::PACK.width() as usize, kit::PACK.height() as usize];
/// A longer frame slows the game down, so that nothing jumps through a wall.
const LONGEST_STEP: Fx = fx(0.25);
const MOST_BALLS: usize = 4;

/// What the player does in one frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    /// The pixel that is aimed at.
    pub cursor: [i32; 2],
    /// Whether the button is down.
    pub button: bool,
}

/// What drawing works in. It holds nothing from one frame to the next.
pub struct Memory {
    frame: kit::Memory,
    poses: [u32; kit::POSE_WORDS],
}

impl Memory {
    /// All zeros, so as a `static` it takes no flash.
    #[expect(clippy::new_without_default, reason = "it is large, and belongs in a static")]
    pub const fn new() -> Self {
        Self { frame: kit::Memory::new(), poses: [0; _] }
    }
}

pub struct Game {
    pub scene: kit::Scene,
    pub pup: Pup,
    /// The number of balls that the pup has caught.
    pub score: u32,
    /// From the oldest to the newest.
    balls: heapless::Vec<Ball, MOST_BALLS>,
    particles: Particles,
    /// The way that the camera looks, which trails the pup's heading.
    view: Angle,
    input: Input,
    message: &'static str,
}

impl Game {
    pub fn new() -> Result<Self, Error> {
        let mut scene = kit::scene()?;
        let pup = Pup::spawn(&mut scene)?;
        let mut game = Self {
            scene,
            view: pup.heading,
            pup,
            score: 0,
            balls: heapless::Vec::new(),
            particles: Particles::new()?,
            input: Input { cursor: SIZE.map(|side| side as i32 / 2), button: false },
            message: "Throw a ball!",
        };
        game.chase(Fx::ZERO);
        Ok(game)
    }

    /// Lets `seconds` pass.
    pub fn update(&mut self, seconds: Fx, input: Input) -> Result<(), Error> {
        let seconds = seconds.clamp(Fx::ZERO, LONGEST_STEP);
        if input.button && !self.input.button {
            self.throw(input.cursor)?;
        }
        self.input = input;
        for ball in &mut self.balls {
            ball.fly(&mut self.scene, seconds);
        }
        // The newest ball comes first, so another throw frees a pup that is stuck.
        self.pup.run_to(self.balls.last().map(|ball| ball.goal), &mut self.scene, seconds)?;
        if self.pup.is_running() {
            self.particles.trail(self.pup.position, seconds);
        }
        self.catch();
        self.particles.update(seconds);
        self.chase(seconds);
        Ok(())
    }

    /// Throws a ball at what shows in a pixel, if the pup can stand there.
    fn throw(&mut self, pixel: [i32; 2]) -> Result<(), Error> {
        let is_ground = |hit: &Hit| hit.normal.y > fx(0.7) && hit.point.y < pup::HIGHEST_STEP;
        self.message = match kit::RENDERER.pick(&self.scene, pixel) {
            Some(hit) if self.scene.handle_of(hit.object) == Some(self.pup.handle) => "Woof!",
            Some(hit) if is_ground(&hit) => {
                if self.balls.is_full() {
                    self.scene.remove(self.balls.remove(0).handle);
                }
                _ = self.balls.push(Ball::throw(&mut self.scene, hit.point)?);
                ""
            }
            _ => "Aim at the ground",
        };
        Ok(())
    }

    /// Removes a ball that the pup touches.
    fn catch(&mut self) {
        let caught = self.scene.overlapping(self.pup.reach()).find_map(|near| {
            let handle = self.scene.handle_of(near.object)?;
            self.balls.iter().position(|ball| ball.handle == handle && ball.has_landed())
        });
        if let Some(ball) = caught.map(|index| self.balls.remove(index)) {
            self.scene.remove(ball.handle);
            self.particles.burst(ball.goal);
            self.score += 1;
        }
    }

    /// Puts the camera behind the pup, and in front of any wall that would hide it.
    fn chase(&mut self, seconds: Fx) {
        self.view = self.view.lerp(self.pup.heading, seconds * 2);
        let target = self.pup.position + Vec3::of(0.0, 1.3, 0.0);
        let ray = Ray::between(target, target + Rotation::about_y(self.view) * Vec3::of(0.0, 1.2, -4.0));
        let room = hit_town(&self.scene, ray).map_or(ray.length, |wall| wall.distance * fx(0.8));
        self.scene.camera.position = ray.at(room);
        self.scene.camera.look_at(target, Vec3::Y);
    }

    pub fn draw<D: DrawTarget<Color = Rgb565>>(
        &self,
        Memory { frame: memory, poses }: &mut Memory,
        display: &mut D,
    ) -> Result<(), DrawError<D::Error>> {
        let posed = self.scene.posed([&self.pup.actor], poses)?;
        let mut slots = [SpriteSlot::EMPTY; particles::MOST];
        let mut frame = kit::RENDERER.frame(&posed, &mut memory.scratch)?;
        frame.set_sprites(&mut slots, self.particles.sprites())?;

        let score: heapless::String<20> = heapless::format!("Fetched {}", self.score).unwrap_or_default();
        let font = MonoTextStyle::new(&FONT_9X15_BOLD, Rgb565::WHITE);
        let bottom = Point::new(SIZE[0] as i32 / 2, SIZE[1] as i32 - 8);
        let cursor = Circle::with_center(self.input.cursor.into(), 9);
        frame.draw_to(&mut memory.color, &mut memory.depth, display, |band| {
            Text::new(&score, Point::new(6, 16), font).draw(band)?;
            Text::with_alignment(self.message, bottom, font, Alignment::Center).draw(band)?;
            cursor.into_styled(PrimitiveStyle::with_stroke(Rgb565::YELLOW, 2)).draw(band)
        })
    }
}

/// What `ray` meets first, if it passes through all that has been spawned.
fn hit_town(scene: &kit::Scene, ray: Ray) -> Option<Hit> {
    scene.raycast_ignoring(ray, |object| scene.handle_of(object).is_some())
}
