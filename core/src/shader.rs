//! Your own shaders: a hook that moves vertices, and a shader that colours pixels.
//!
//! Each is a type without state, compiled into its own copy of the pipeline's loops. What changes
//! between frames goes in [`Shader::params`], so every band agrees and [`Changes`](crate::Changes)
//! sees it. `docs/shaders.md` is the manual.
//!
//! ```
//! use fixel::math::{Vec3, fx};
//! use fixel::pixel::Color;
//! use fixel::scene::Material;
//! use fixel::shader::{Fragment, FragmentShader, Shader};
//! use fixel::{Fast, Precision};
//!
//! struct Normals;
//!
//! impl FragmentShader for Normals {
//!     fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color {
//!         let Vec3 { x, y, z } = (fragment.normal() + Vec3::ONE) * fx(0.5);
//!         Color::new(x, y, z)
//!     }
//! }
//!
//! let material = Material { shader: Some(Shader::fragment::<Fast, Normals>()), ..Material::default() };
//! ```

use core::any::Any;
use core::fmt::{self, Debug};

use crate::Precision;
use crate::math::Fx;
use crate::pipeline::hooks::Route;
pub use crate::pipeline::hooks::{Fragment, Point};
use crate::pixel::Color;

/// Moves a mesh's vertices as it is drawn.
pub trait VertexHook: 'static {
    /// Changes the position and the normal of `point`. It runs once in each band that the vertex can
    /// reach, and must give the same answer each time.
    fn vertex<P: Precision>(point: &mut Point<'_, P>);
}

/// Colours the pixels of a surface.
pub trait FragmentShader: 'static {
    /// The light that leaves a pixel. Tone map, fog, opacity and dither follow as usual.
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color;
}

/// Your code for one [`Material`](crate::scene::Material), compiled for the precision that draws it.
#[derive(Clone, Copy)]
pub struct Shader {
    /// Anything that the code needs, such as the time.
    pub params: [Fx; 4],
    /// The most that a hook moves a vertex along each of the model's axes. Culling allows for this
    /// much, and a longer move is cut short.
    pub reach: Fx,
    /// A [`Route`].
    route: &'static (dyn Any + Sync),
    pub(crate) colors: bool,
}

impl Shader {
    /// Moves vertices by up to `reach`, and leaves shading to the material.
    pub const fn vertex<P: Precision, H: VertexHook>(reach: Fx) -> Self {
        Self { params: [Fx::ZERO; 4], reach, route: &const { Route::<P>::vertex::<H>() }, colors: false }
    }

    /// Colours pixels.
    pub const fn fragment<P: Precision, S: FragmentShader>() -> Self {
        Self {
            params: [Fx::ZERO; 4],
            reach: Fx::ZERO,
            route: &const { Route::<P>::fragment::<S>() },
            colors: true,
        }
    }

    /// Moves vertices by up to `reach`, and colours pixels.
    pub const fn both<P: Precision, H: VertexHook, S: FragmentShader>(reach: Fx) -> Self {
        Self { params: [Fx::ZERO; 4], reach, route: &const { Route::<P>::both::<H, S>() }, colors: true }
    }

    /// The same code, with these [`Shader::params`].
    #[must_use]
    pub const fn with_params(self, params: [Fx; 4]) -> Self {
        Self { params, ..self }
    }

    /// `None` if it was compiled for the other precision.
    pub(crate) fn route<P: Precision>(&self) -> Option<&'static Route<P>> {
        (self.route as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        let Self { params, reach, route, colors: _ } = *self;
        params == other.params && reach == other.reach && core::ptr::addr_eq(route, other.route)
    }
}

impl Eq for Shader {}

impl Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader")
            .field("params", &self.params)
            .field("reach", &self.reach)
            .finish_non_exhaustive()
    }
}
