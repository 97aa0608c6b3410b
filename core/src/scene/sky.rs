//! The gradient sky.

use crate::pixel::Color;

/// A background that changes with the height of the line of sight, whichever way the camera turns. Up is +y.
///
/// ```
/// use fixel::pixel::Color;
/// use fixel::scene::{Look, Sky};
///
/// const DUSK: Sky = Sky::new(Color::of(0.1, 0.2, 0.6), Color::of(1.0, 0.7, 0.5), Color::of(0.2, 0.2, 0.2));
/// let look = Look { sky: Some(DUSK), ..Look::DEFAULT };
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sky {
    /// Straight up, as 8-bit levels. None of the three is tone mapped.
    pub zenith: [u8; 3],
    /// Level with the eye.
    pub horizon: [u8; 3],
    /// Straight down.
    pub nadir: [u8; 3],
}

impl Sky {
    /// From colours between 0 and 1.
    pub const fn new(zenith: Color, horizon: Color, nadir: Color) -> Self {
        Self { zenith: zenith.to_rgb888(), horizon: horizon.to_rgb888(), nadir: nadir.to_rgb888() }
    }
}
