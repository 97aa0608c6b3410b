//! The lighting equation at one pixel in [`Fast`] precision, where every lamp is directional. Diffuse light
//! then needs no position, and few pixels need more than that.

use core::hint::cold_path;

use super::glints::Gloss;
use super::units::unit;
use super::{Lighting, cosine, highlight, highlight_gap};
use crate::Fast;
use crate::math::hint::{for_each, keep_branch, keep_rolled, park, parked, settled, together};
use crate::math::{Ints, each};

impl Lighting<'_> {
    /// The diffuse light for a unit normal. With `FULL` off, it leaves out toon steps.
    #[inline(always)]
    pub fn distant<const FULL: bool>(&self, normal: Ints) -> Ints {
        // The normal and the sums take most of the registers, so the rest waits in memory.
        let (mut most_direct, mut toon) = (0, None);
        if FULL {
            park(&mut toon, self.toon);
        }
        let mut diffuse = each!(|c| parked(&self.ambient[c]));
        for_each(
            self.lamps,
            #[inline(always)]
            |lamp| {
                let mut toward = each!(|axis| parked(&lamp.toward[axis]));
                together!(toward[0], toward[1], toward[2]);
                let mut cosine = settled(cosine(normal, toward));
                if FULL && let Some(toon) = parked(&toon) {
                    cold_path();
                    cosine = toon.rounded_up(cosine);
                    let most = parked(&most_direct);
                    park(&mut most_direct, cosine.max(most));
                }
                let tint = lamp.diffuse.parked();
                each!(|c| diffuse[c] = settled(diffuse[c] + tint.steady_term(c, cosine)));
            },
        );
        if FULL && let Some(toon) = parked(&toon).filter(|toon| toon.tints) {
            cold_path();
            each!(|c| diffuse[c] += toon.shadow(c, parked(&most_direct)));
        }
        diffuse
    }

    /// The highlights at `offset` from a meshlet's centre.
    #[inline(never)]
    pub fn glints(&self, gloss: &Gloss, [normal, offset]: &[Ints; 2]) -> Ints {
        let (mut from_eye, mut sum) = ([0; 3], [0; 3]);
        let found = unit::<Fast>(gloss.seen_from_eye(*offset));
        each!(|axis| park(&mut from_eye[axis], found[axis]));
        for lamp in self.lamps {
            keep_rolled();
            let (toward, normal) =
                (each!(|axis| parked(&lamp.toward[axis])), || each!(|i| parked(&normal[i])));
            if cosine(normal(), toward) == 0 {
                continue;
            }
            let halfway = unit::<Fast>(each!(|axis| settled(toward[axis] - parked(&from_eye[axis]))));
            let gap = highlight_gap(normal(), halfway);
            if gap < parked(&lamp.glint_chord).pow(2) as u32 {
                keep_branch();
                let highlight = settled(highlight(self.toon, gap, self.shininess.unwrap_or(0)));
                each!(|c| sum[c] += lamp.specular.term(c, highlight, 0));
            }
        }
        sum
    }
}
