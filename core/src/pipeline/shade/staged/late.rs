//! Coverage for surfaces whose depth is tested after shading: cut-outs and translucent ones.

use super::store::Canvas;
use crate::Precision;
use crate::math::hint::keep_rolled;
use crate::pipeline::raster::{Gradients, ROWS_AT_ONCE, Run, Runs, Triangle};
use crate::pipeline::target::{Rows, Target};

type Shade<'a, 'c, P> = &'a mut dyn FnMut(&Gradients<'c, P>, &mut Runs<'_>, &mut Canvas<'_, P>);

/// Hands `shade` all that the triangle covers of the target, hidden or not.
#[inline(never)]
pub(super) fn covered_runs<'c, P: Precision>(
    triangle: &Triangle<'c, P>,
    target: &mut Target<'_, P>,
    shade: Shade<'_, 'c, P>,
) {
    let rows = triangle.rows(target.height);
    if rows.is_empty() {
        return;
    }
    let gradients = Gradients::new(triangle, triangle.area());
    let Rows { spans, runs, room, .. } = &mut *target.rows;
    let step = ROWS_AT_ONCE.min(runs.len());
    for first_row in rows.clone().step_by(step) {
        let count = ((rows.end - first_row) as usize).min(step);
        triangle.walk(first_row, &mut spans[..count]);
        for (row, (run, span)) in runs.iter_mut().zip(&spans[..count]).enumerate() {
            keep_rolled();
            let [start, end] = span.map(|column| column.min(target.width).max(0) as u16);
            *run = Run { row: row as u16, start, end };
        }
        shade(
            &gradients,
            &mut Runs { list: &runs[..count], first_row, spans, room },
            &mut Canvas { color: target.color, depth: target.depth },
        );
    }
}
