//! The section with the settings of a [`Look`] that most scenes leave alone.

use super::{Pack, Section};
use crate::Error;
use crate::error::attempt;
use crate::math::Fx;
use crate::scene::{Look, Sky};

const HAS_SKY: u32 = 1;
const HALF_RESOLUTION: u32 = 2;

/// The words of the section for `look`. `None` if it needs none.
#[doc(hidden)]
pub fn look_section(look: &Look) -> Option<[u32; 5]> {
    let flags =
        (u32::from(look.sky.is_some()) * HAS_SKY) | (u32::from(look.half_resolution) * HALF_RESOLUTION);
    let Sky { zenith, horizon, nadir } = look.sky.unwrap_or_default();
    let word = |[red, green, blue]: [u8; 3]| u32::from_le_bytes([red, green, blue, 0]);
    let words = [look.ground.to_bits() as u32, flags, word(zenith), word(horizon), word(nadir)];
    (words != [0; 5]).then_some(words)
}

impl Pack<'_> {
    /// `look`, with what the section says.
    pub(super) const fn complete(&self, look: Look) -> Result<Look, Error> {
        const fn levels(word: u32) -> [u8; 3] {
            [word as u8, (word >> 8) as u8, (word >> 16) as u8]
        }
        match *attempt!(self.section(Section::Look)) {
            [] => Ok(look),
            [ground, flags @ 0..4, zenith, horizon, nadir] => {
                let sky = Sky { zenith: levels(zenith), horizon: levels(horizon), nadir: levels(nadir) };
                Ok(Look {
                    ground: Fx::from_bits(ground as i32),
                    sky: if flags & HAS_SKY != 0 { Some(sky) } else { None },
                    half_resolution: flags & HALF_RESOLUTION != 0,
                    ..look
                })
            }
            _ => Err(Error::Damaged),
        }
    }
}
