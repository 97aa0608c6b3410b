//! A material's handle to a user's code. Its constructors are in [`crate::shader`].

use core::any::Any;
use core::fmt::{self, Debug};

use crate::math::Fx;

/// Your code for one [`Material`](crate::scene::Material), compiled for the precision that draws it.
#[derive(Clone, Copy)]
pub struct Shader {
    /// Anything that the code needs, such as the time.
    pub params: [Fx; 4],
    /// The most that a hook moves a vertex along each of the model's axes. Culling allows for this
    /// much, and a longer move is clamped.
    pub reach: Fx,
    /// The pipeline's `Route` for one precision.
    pub(crate) route: &'static (dyn Any + Sync),
    pub(crate) colors: bool,
}

impl Shader {
    /// The same code, with these [`Shader::params`].
    #[must_use]
    pub const fn with_params(self, params: [Fx; 4]) -> Self {
        Self { params, ..self }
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
