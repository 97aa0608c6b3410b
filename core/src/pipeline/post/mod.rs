//! Passes over a band's finished colour and depth.

pub(crate) mod antialias;
pub(crate) mod double;
pub(crate) mod fog;
pub(crate) mod mask;
pub(crate) mod outline;
pub(crate) mod shadow;
