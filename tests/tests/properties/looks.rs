//! Every look against the reference, and proof that the comparison would notice if the look were missing.

use fixel::scene::{Filter, Form, Shading, ToneMap, Wireframe, Wrap};
use fixel_host::world::{Alpha, Light, World};
use glam::DVec3;
use proptest::prelude::*;

use crate::canvas::Mode;
use crate::edits::*;
use crate::random_scene::RandomScene;
use crate::runner::{Noise, check, samples};
use crate::scenery::*;
use crate::whole_scenes::Comparison;

macro_rules! looks {
    ($($name:ident: $edits:expr, $roundings:expr, $remove:expr;)*) => {$(
        mod $name {
            use super::*;

            const LOOK: Look = Look { name: stringify!($name), edits: &$edits, roundings: $roundings, remove: $remove };

            #[test]
            fn matches_the_reference() {
                LOOK.matches_the_reference();
            }

            #[test]
            fn is_missed_when_left_out() {
                LOOK.is_missed_when_left_out();
            }
        }
    )*};
}

// Each line is a `Look`: its name, the edits that add it, its roundings, and how to take it out again.
looks! {
    outline: [outline], 1.0, |w| w.outline = None;
    creases: [cube, outline, creases], 1.0, |w| w.outline.as_mut().unwrap().creases = false;
    wide_outline: [outline, wide_outline], 1.0, |w| w.outline.as_mut().unwrap().width = 1;
    antialiasing: [antialiasing], 1.0, |w| w.antialias = false;
    wireframe: [wireframe], 1.0, |w| drop(w.objects.remove(0));
    visible_wireframe: [wireframe, hidden_lines], 1.0, erase_edges;
    hidden_lines: [wireframe, hidden_lines], 1.0, |w| w.objects[0].surfaces[0].wireframe = Wireframe::All;
    lines: [lines], 1.0, |w| drop(w.objects.pop());
    points: [points], 1.0, |w| drop(w.objects.pop());
    orthographic: [orthographic], 1.0, |w| w.camera.orthographic = None;
    orthographic_effects: [orthographic, any_effects], 1.0, |w| w.outline = None;
    orthographic_fog: [orthographic, any_effects, fog], 2.0, |w| w.fog = None;
    fog: [fog], 2.0, |w| w.fog = None;
    translucency: [translucency], 2.0, |w| w.objects[0].surfaces[0].opacity = 1.0;
    translucency_in_fog: [translucency, fog], 2.0, |w| w.fog = None;
    textures: [textures], 1.0, |w| surfaces(w).for_each(|s| s.texture = None);
    panel_lighting: [panel_lighting], 1.0, |w| _ = w.lights.pop();
    panel_textures: [panel_lighting, textures], 1.0, |w| surfaces(w).for_each(|s| s.texture = None);
    bilinear: [textures, bilinear], 1.0, |w| surfaces(w).for_each(|s| s.filter = Filter::Nearest);
    clamp: [textures, clamp], 1.0, |w| surfaces(w).for_each(|s| s.wrap = [Wrap::Repeat; 2]);
    mirror: [textures, mirror], 1.0, |w| surfaces(w).for_each(|s| s.wrap = [Wrap::Repeat; 2]);
    wrap_by_axis: [textures, mixed_wraps], 1.0, |w| surfaces(w).for_each(|s| s.wrap[1] = s.wrap[0]);
    mipmapped_wraps: [textures, mipmaps, mixed_wraps], 1.5, |w| surfaces(w).for_each(|s| s.wrap = [Wrap::Repeat; 2]);
    soft_alpha: [textures, soft_alpha], 2.0, |w| surfaces(w).for_each(|s| s.alpha = Alpha::Mask);
    mipmapped_soft_alpha: [textures, mipmaps, soft_alpha], 2.5, |w| surfaces(w).for_each(|s| s.alpha = Alpha::Opaque);
    soft_alpha_in_fog: [textures, soft_alpha, translucency, fog], 2.0, |w| surfaces(w).for_each(|s| s.alpha = Alpha::Opaque);
    vertex_alpha: [vertex_alpha], 2.0, |w| parts(w).for_each(|part| part.alphas.clear());
    textured_vertex_alpha: [textures, soft_alpha, vertex_alpha], 2.0, |w| parts(w).for_each(|part| part.alphas.clear());
    cutouts: [textures, cutouts], 1.0, |w| surfaces(w).for_each(|s| s.alpha = Alpha::Opaque);
    mipmaps: [textures, mipmaps], 1.5, |w| surfaces(w).for_each(|s| s.mipmaps = false);
    mipmapped_cutouts: [textures, mipmaps, cutouts], 1.5, |w| surfaces(w).for_each(|s| s.mipmaps = false);
    vertex_colors: [vertex_colors], 1.0, |w| parts(w).for_each(|part| part.colors.clear());
    emission: [emission], 1.0, |w| surfaces(w).for_each(|s| s.emissive = DVec3::ZERO);
    highlights: [sun, highlights], 1.0, |w| surfaces(w).for_each(|s| s.specular = DVec3::ZERO);
    gouraud: [sun, gouraud], 1.0, |w| surfaces(w).for_each(|s| s.shading = Shading::Flat);
    phong: [sun, highlights, phong], 1.0, |w| surfaces(w).for_each(|s| s.shading = Shading::Gouraud);
    toon: [sun, toon], 1.0, |w| surfaces(w).for_each(|s| s.shading = Shading::Phong);
    toon_steps: [sun, toon, toon_steps], 1.0, |w| surfaces(w).for_each(|s| s.toon_steps = 3);
    toon_tint: [toon, toon_steps, toon_tint], 1.0, |w| surfaces(w).for_each(|s| s.toon_shadow = DVec3::ZERO);
    point_lights: [point_light], 1.0, |w| _ = w.lights.pop();
    spot_lights: [spot_light], 1.0, remove_cone;
    aces: [aces], 1.0, |w| w.tonemap = ToneMap::None;
    dither: [dither], 1.0, |w| w.dither = Some(false);
    dithered_textures: [panel_lighting, textures, dither], 1.0, |w| w.dither = Some(false);
    panel_dither: [panel_lighting, dither], 1.0, |w| w.dither = Some(false);
    flat_toon: [sun, flat_toon, toon_steps], 1.0, |w| surfaces(w).for_each(|s| s.shading = Shading::Flat);
    wide_lines: [lines, points, wide_lines], 1.0, |w| surfaces(w).for_each(|s| s.line_width = 1);
    half_resolution: [half_resolution], 1.0, |w| w.half_resolution = false;
    shadows: [shadows], 2.0, |w| surfaces(w).for_each(|s| s.shadow = false);
    orthographic_shadows: [shadows, orthographic, point_light], 2.0, |w| surfaces(w).for_each(|s| s.shadow = false);
    sprites: [sprites], 2.0, |w| w.objects.retain(|object| object.form() == Form::Mesh);
    additive_sprites_in_fog: [sprites, additive, fog], 3.0, |w| set_additive(w, false);
    sky: [sky], 1.0, |w| w.sky = None;
    panorama: [panorama], 1.0, |w| drop(w.objects.pop());
}

/// Leaves the first object's faces, in the background's colour, as a wireframe with hidden lines draws them.
fn erase_edges(world: &mut World) {
    parts(world).next().unwrap().colors.clear();
    let surface = &mut world.objects[0].surfaces[0];
    (surface.wireframe, surface.shading) = (Wireframe::None, Shading::Unlit);
    (surface.color, surface.texture) = (world.background, None);
}

/// Turns each spot light into a point light.
fn remove_cone(world: &mut World) {
    for light in &mut world.lights {
        if let Light::Spot { position, color, .. } = *light {
            *light = Light::Point { position, color };
        }
    }
}

/// The random scenes that each look is tested on.
const CASES: u32 = 40;
/// How many of them must fail the comparison when they are drawn without the look.
const REJECTIONS: usize = 2;

/// A random scene, and the seed of the edits to it.
fn scenes() -> impl Strategy<Value = (RandomScene, u32)> {
    (RandomScene::any(), any::<u32>().no_shrink())
}

struct Look {
    name: &'static str,
    /// They turn a random scene into one with the look.
    edits: &'static [Edit],
    /// How many times a pixel is rounded to its format: 2 if it is drawn and then blended.
    roundings: f64,
    /// Takes the look out again, as a renderer that ignored it would.
    remove: fn(&mut World),
}

impl Look {
    fn unscaled_world(&self, random: &RandomScene, seed: u32) -> World {
        let (mut world, mut noise) = (random.unscaled_world(), Noise(seed));
        self.edits.iter().for_each(|edit| edit(&mut world, &mut noise));
        world
    }

    fn matches_the_reference(&self) {
        let comparison = Comparison::new(self.name, self.roundings);
        check(CASES, scenes(), |(random, seed)| {
            comparison.holds(&random.units.apply(self.unscaled_world(&random, seed)))
        });
    }

    /// Not every random scene shows its look, but in each precision several must.
    fn is_missed_when_left_out(&self) {
        for mode in [Mode::FAST, Mode::FINE] {
            let is_rejected = |(random, seed): &(RandomScene, u32)| {
                let with = self.unscaled_world(random, *seed);
                let mut without = with.clone();
                (self.remove)(&mut without);
                let [with, without] = [with, without].map(|world| random.units.apply(world));
                // RGB888 has no dither to leave out.
                (mode.format.is_deep() && with.dither != without.dither)
                    || Comparison::rejects(mode, &mode.draw(&without), &with, self.roundings)
            };
            let rejected = samples(CASES, scenes()).filter(is_rejected).take(REJECTIONS).count();
            assert_eq!(rejected, REJECTIONS, "{}: too few scenes fail without {}", mode.name(), self.name);
        }
    }
}
