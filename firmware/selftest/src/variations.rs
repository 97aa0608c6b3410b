//! Draws a pack many times, with random changes to its looks and extreme values among its numbers. That reaches far
//! more kernels and corner cases than a turntable does. The build script runs this same file on the host.

use fixel::math::{Angle, Fx, Vec3};
use fixel::pack::Pack;
use fixel::pixel::Color;
use fixel::scene::{Cull, Filter, Fog, Light, Material, Outline, SceneOf, Shading, ToneMap, Wireframe, Wrap};
use fixel::{Error, Extent, Precision, Renderer, Scratch};

use crate::frames::{Hash, borrowed};
use crate::poses::pose_at_random;

/// The pixels in a band, with room for the widest outline.
const BAND_PIXELS: usize = 2048;

type PackScene<'a> = SceneOf<'a, 16, 4>;

/// The hash of `count` frames, of which the first is the pack's own picture.
///
/// # Errors
/// The pack or one of the frames is refused.
pub fn variations<P: Precision>(words: &[u32], count: u32) -> Result<Hash, Error> {
    let pack = Pack::new(words)?;
    let renderer = Renderer::<P>::new(pack.width(), pack.height(), pack.format());
    let (mut hash, mut random) = (Hash::EMPTY, Random(words.len() as u32));
    let mut poses = [0; 4096];
    for frame in 0..count {
        let mut scene = PackScene::from_pack(&pack)?;
        pack.turn(&mut scene.objects, Angle::of_turn(frame, count));
        if frame > 0 {
            pose_at_random(&pack, &mut scene.objects, &mut poses, &mut random)?;
            change_looks(&mut scene, &mut random);
            (0..frame % 4).for_each(|_| make_a_value_extreme(&mut scene, &mut random));
        }
        let (scene, mut scratch) = (borrowed(&scene), Scratch::<P, [Extent; 1024]>::new());
        let (mut color, mut depth) = ([0; BAND_PIXELS * 4], [P::Depth::default(); BAND_PIXELS]);
        hash.add_bands(&mut renderer.frame(&scene, &mut scratch)?, &mut color, &mut depth)?;
    }
    Ok(hash)
}

fn change_looks(scene: &mut PackScene<'_>, random: &mut Random) {
    use Shading::{Flat, FlatToon, Gouraud, GouraudToon, Phong, Toon, Unlit};

    let look = &mut scene.look;
    (look.tonemap, look.dither) = (random.pick([ToneMap::None, ToneMap::Aces]), random.one_in(2));
    look.half_resolution ^= random.one_in(16);
    look.antialias |= random.one_in(16);
    if random.one_in(8) {
        look.outline =
            Some(Outline { width: random.pick([1, 2, 5]), creases: random.one_in(2), ..Outline::DEFAULT });
    }
    for object in &mut scene.objects {
        let Material { shading, filter, wrap, cull, wireframe, specular, opacity, cutout, .. } =
            &mut object.material;
        // Smooth shading needs normals, which the bake leaves out of an unlit or a flat mesh.
        if object.mesh.has_normals() {
            *shading = random.pick([Unlit, Flat, Gouraud, Gouraud, Phong, Toon, FlatToon, GouraudToon]);
        }
        *filter = random.pick([Filter::Nearest, Filter::Bilinear]);
        *cull = random.pick([Cull::Back, Cull::None]);
        *specular = random.pick([Color::BLACK, Color::BLACK, *specular, Color::WHITE]);
        match random.next() % 16 {
            0 => *wrap = Wrap::Clamp,
            1 => *wireframe = Wireframe::Visible,
            2 => *opacity = Fx::ONE / 2,
            3 => *cutout = true,
            _ => {}
        }
    }
}

fn make_a_value_extreme(scene: &mut PackScene<'_>, random: &mut Random) {
    let index = random.next() as usize % scene.objects.len();
    let (object, camera) = (&mut scene.objects[index], &mut scene.camera);
    let (number, vector, color) = (random.number(), random.vector(), random.color());
    let positive = number.saturating_abs().max(Fx::DELTA);
    match random.next() % 16 {
        0 => object.position = vector,
        1 => object.scale = vector,
        2 => object.scale.y = number,
        3 => object.material.color = color,
        4 => object.material.emissive = color,
        5 => (object.material.specular, object.material.shininess) = (color, number),
        6 => object.material.opacity = number,
        7 => camera.position = vector,
        8 => camera.near = positive.min(camera.far - Fx::DELTA),
        9 => camera.far = positive.max(camera.near + Fx::DELTA),
        10 => camera.fov = Angle::of_turn(random.pick([1, 30, 10_000, 14_990]), 30_000),
        11 => camera.orthographic = Some(positive),
        12 => scene.look.fog = Some(Fog { color, start: number, end: random.number() }),
        kind => {
            let (direction, distance) = (random.vector(), number);
            let [inner, outer] = [(); 2].map(|()| Angle::from_bits(random.next() >> 2));
            scene.lights.truncate(3);
            scene.lights.extend([match kind {
                13 => Light::Directional { direction, color },
                14 => Light::Point { position: vector, color, distance },
                _ => Light::Spot { position: vector, direction, color, distance, inner, outer },
            }]);
        }
    }
}

/// A small generator that gives the same numbers on every CPU.
pub struct Random(pub u32);

impl Random {
    pub fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let mixed = (self.0 ^ self.0 >> 15).wrapping_mul(277_803_737);
        mixed ^ mixed >> 16
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.next().is_multiple_of(count)
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.next() as usize % N]
    }

    /// Of any bit length, or at an end of the range.
    pub fn number(&mut self) -> Fx {
        let any = Fx::from_bits(self.next() as i32 >> (self.next() % 32));
        self.pick([any, any, any, any, Fx::MIN, Fx::MAX])
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    fn color(&mut self) -> Color {
        Color::new(self.number(), self.number(), self.number())
    }
}
