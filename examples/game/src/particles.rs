//! Dust and sparks. They are no objects of the scene: each frame makes sprites of them.

use fixel::Error;
use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use fixel::pixel::Color;
use fixel::scene::{Sheet, Sprite};

use crate::kit;

pub const MOST: usize = 12;
/// The seconds that each one lasts.
const LIFE: Fx = fx(0.6);
/// The seconds from one puff of dust to the next.
const TRAIL_GAP: Fx = fx(0.15);
const SPARKS: u32 = 7;

struct Particle {
    position: Vec3,
    velocity: Vec3,
    /// From 0 to 1.
    age: Fx,
    is_spark: bool,
}

pub struct Particles {
    sheet: Sheet<'static>,
    live: heapless::Vec<Particle, MOST>,
    until_puff: Fx,
}

impl Particles {
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            sheet: kit::PACK.sheet(kit::model::PUFF)?,
            live: heapless::Vec::new(),
            until_puff: Fx::ZERO,
        })
    }

    /// Raises dust for `seconds`.
    pub fn trail(&mut self, ground: Vec3, seconds: Fx) {
        self.until_puff -= seconds;
        if self.until_puff <= 0 {
            self.until_puff = TRAIL_GAP;
            self.add(ground + Vec3::of(0.0, 0.15, 0.0), Vec3::of(0.0, 0.5, 0.0), false);
        }
    }

    /// Throws a ring of sparks.
    pub fn burst(&mut self, position: Vec3) {
        for spark in 0..SPARKS {
            self.add(
                position,
                Rotation::about_y(Angle::of_turn(spark, SPARKS)) * Vec3::of(2.0, 2.5, 0.0),
                true,
            );
        }
    }

    fn add(&mut self, position: Vec3, velocity: Vec3, is_spark: bool) {
        // When the list is full, nobody misses one more.
        _ = self.live.push(Particle { position, velocity, age: Fx::ZERO, is_spark });
    }

    pub fn update(&mut self, seconds: Fx) {
        self.live.retain_mut(|particle| {
            particle.position += particle.velocity * seconds;
            particle.age += seconds / LIFE;
            particle.age < 1
        });
    }

    /// Each grows, fades and runs through the sheet's frames.
    pub fn sprites(&self) -> impl Iterator<Item = Sprite<'static>> {
        self.live.iter().map(|&Particle { position, age, is_spark, .. }| Sprite {
            color: if is_spark { Color::of(1.0, 0.75, 0.2) } else { Color::of(0.85, 0.8, 0.7) },
            opacity: Fx::ONE - age,
            frame: (age * i32::from(self.sheet.frames())).to_num(),
            additive: is_spark,
            ..Sprite::new(self.sheet, position, fx(0.35) + age / 3)
        })
    }
}
