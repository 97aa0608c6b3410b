//! What a scene file's missing keys mean, where that takes more than a constant. The host and the
//! device both ask here.

use super::{Alpha, Axis, LightEntry, LightKind, ObjectEntry, SceneStyle, Triple};
use crate::math::each;
use crate::scene::{Cull, Filter, Shading, Toon, Wireframe};

impl<Path, Name, Names> ObjectEntry<Path, Name, Names> {
    /// Its own choices, else the scene's, else the defaults.
    #[doc(hidden)]
    pub fn style(&self, scene: &SceneStyle) -> (Shading, Filter, Cull) {
        let own = self.render.unwrap_or_default();
        (
            own.shading.or(scene.shading).unwrap_or_default(),
            own.filter.or(scene.filter).unwrap_or_default(),
            own.cull.or(scene.cull).unwrap_or_default(),
        )
    }

    /// Its own choice, else the scene's, else off.
    #[doc(hidden)]
    pub fn mipmaps(&self, scene: &SceneStyle) -> bool {
        self.render.and_then(|own| own.mipmaps).or(scene.mipmaps).unwrap_or_default()
    }

    /// The error of its levels of detail in pixels: its own choice, else the scene's, else none.
    #[doc(hidden)]
    pub fn lod(&self, scene: &SceneStyle) -> Option<f64> {
        self.render.and_then(|own| own.lod).or(scene.lod)?.pixels()
    }

    /// The steps and the shadow tint: each its own, else the scene's, else the default.
    #[doc(hidden)]
    pub fn toon(&self, scene: &SceneStyle) -> (u8, Triple) {
        let [own, shared] = [self.render.and_then(|own| own.toon), scene.toon].map(Option::unwrap_or_default);
        let steps = own.steps.or(shared.steps).map_or(Toon::DEFAULT.steps, |steps| steps.0 as u8);
        (steps, own.shadow.or(shared.shadow).unwrap_or_default())
    }

    /// Its own choice, else the scene's, else none.
    #[doc(hidden)]
    pub fn wireframe(&self, scene: &SceneStyle) -> Wireframe {
        self.render.and_then(|own| own.wireframe).or(scene.wireframe).unwrap_or_default()
    }

    /// What `alpha` or `cutout` asks for, if either is given.
    #[doc(hidden)]
    pub fn alpha(&self) -> Option<Alpha> {
        self.alpha.or(self.cutout.map(|cutout| if cutout { Alpha::Mask } else { Alpha::Opaque }))
    }
}

impl Axis {
    /// Where x, y and z point after the exact quarter turn that brings this axis onto y.
    #[doc(hidden)]
    pub const fn upright(self) -> [[f64; 3]; 3] {
        match self {
            Self::X => [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
            Self::Y => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            Self::Z => [[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]],
        }
    }
}

impl LightEntry {
    /// A spot light's inner and outer angle, in degrees.
    #[doc(hidden)]
    pub fn cone(&self) -> [f64; 2] {
        let outer = self.angle.unwrap_or(30.0);
        [self.inner_angle.unwrap_or(0.75 * outer), outer]
    }

    /// The way that the default light travels, for a camera with these unit axes.
    #[doc(hidden)]
    pub fn default_travel(right: [f64; 3], up: [f64; 3], forward: [f64; 3]) -> [f64; 3] {
        each!(|i| forward[i] + 0.35 * right[i] - 0.3 * up[i])
    }

    /// White light that sums to 1: the cheapest kind on a chip, and it needs no tone map.
    #[doc(hidden)]
    pub fn defaults(travel: [f64; 3]) -> [Self; 2] {
        let light = |kind, direction, level| Self {
            kind,
            direction,
            position: None,
            angle: None,
            inner_angle: None,
            color: Some(Triple([level; 3])),
        };
        [light(LightKind::Ambient, None, 0.3), light(LightKind::Directional, Some(travel), 0.7)]
    }
}
