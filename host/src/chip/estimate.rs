//! Estimates a frame's cycles from the work in it, with no emulator.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use fixel::pack::Pack;

use super::survey::rows_in_one_buffer;
use super::work::{Term, terms};
use super::{Cause, Chip, Layout};
use crate::Result;

/// For each term, three columns for each chip: cycles of work, of waiting for code in flash, and of waiting for data
/// in flash. `tools/fit-costs` writes it.
const COSTS: &str = include_str!("costs.tsv");

/// How fast a chip would draw a pack's turntable on one core. Its `Display` is for people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The chip.
    pub chip: Chip,
    /// In one frame, with the waits for flash. Sending the picture is not counted.
    pub cycles: f64,
    /// What takes most of them, their share, and what to do about it.
    pub costliest: String,
    /// The amount of each kind of work in a frame.
    pub work: BTreeMap<&'static str, f64>,
}

impl Estimate {
    /// For `pack` on `chip`, with its RAM spent as in `layout`.
    ///
    /// # Errors
    /// The pack is damaged.
    pub fn of(pack: &Pack<'_>, chip: Chip, layout: &Layout) -> Result<Self> {
        let (mut work, mut spent) = (BTreeMap::new(), BTreeMap::<Cause, BTreeMap<_, f64>>::new());
        let rows =
            if layout.one_buffer { rows_in_one_buffer(pack, layout.rows)? } else { layout.rows.into() };
        for Term { name, amount, cause, object } in terms(pack, rows)? {
            *work.entry(name).or_default() += amount;
            let [working, code, data] = costs(name, chip).map(|cycles| cycles * amount);
            // Where nothing can be moved to RAM, waiting is a part of the work.
            let [code_cause, data_cause] =
                if chip.has_serial_flash() { [Cause::CodeInFlash, Cause::PackInFlash] } else { [cause; 2] };
            let code = code * layout.share_of_code_stalls();
            let reads_texture = matches!(cause, Cause::Texture | Cause::Filter | Cause::Mipmaps);
            let in_ram = if reads_texture { layout.pack_in_ram.into() } else { layout.meshes_in_ram };
            // The table is for code in flash. Without that, data has the whole cache and misses about half as often.
            let data = data * (1.0 - in_ram) * layout.share_of_code_stalls().midpoint(1.0);
            for (cause, cycles) in [(cause, working), (code_cause, code), (data_cause, data)] {
                *spent.entry(cause).or_default().entry(object).or_default() += cycles;
            }
        }
        let total = |by_object: &BTreeMap<_, f64>| by_object.values().sum::<f64>();
        let cycles = spent.values().map(total).sum::<f64>().max(1.0);
        let costliest =
            spent.iter().max_by(|a, b| total(a.1).total_cmp(&total(b.1))).map(|(cause, by_object)| {
                let [what, advice] = cause.words();
                let mostly = by_object
                    .iter()
                    .find(|&(_, &own)| own > total(by_object) / 2.0)
                    .and_then(|(object, _)| *object);
                let place = mostly.map(|object| format!(", mostly for object {object}")).unwrap_or_default();
                format!("{what}{place} ({:.0}%): {advice}", 100.0 * total(by_object) / cycles)
            });
        Ok(Self { chip, cycles, costliest: costliest.unwrap_or_default(), work })
    }

    /// The frame rate, if sending the picture overlaps drawing it.
    pub fn frames_per_second(&self) -> f64 {
        1e6 * f64::from(self.chip.megahertz()) / self.cycles
    }
}

/// The chip's three columns for one unit of a term.
fn costs(term: &str, chip: Chip) -> [f64; 3] {
    let row = |name: &str| {
        COSTS.lines().map(|line| line.split('\t')).find(|cells| cells.clone().next() == Some(name))
    };
    ["work", "code", "data"]
        .map(|kind| {
            let column = row("term")?.position(|heading| heading == format!("{} {kind}", chip.name()))?;
            row(term)?.nth(column)?.parse().ok()
        })
        .map(Option::unwrap_or_default)
}

impl Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rate = self.frames_per_second();
        writeln!(
            f,
            "{}: about {rate:.decimals$} frames a second ({:.1} M cycles at {} MHz on one core, estimated, without sending)",
            self.chip.name(),
            self.cycles / 1e6,
            self.chip.megahertz(),
            decimals = usize::from(rate < 10.0),
        )?;
        writeln!(f, "costliest: {}", self.costliest)
    }
}
