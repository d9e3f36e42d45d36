//! Lays out a graph in layers, by distance from the start states.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::problem::{GraphLayout, Walk};

const BOX_HEIGHT: f64 = 30.0;
const LAYER_SPACING: f64 = 120.0;
/// The horizontal gap between boxes. It increases with the longest edge label, up to `MAX_GAP`.
const MIN_GAP: f64 = 48.0;
const MAX_GAP: f64 = 260.0;
const MARGIN: f64 = 40.0;
/// The width of one character in the page's monospace font.
const CHARACTER_WIDTH: f64 = 7.3;

#[derive(Serialize)]
pub struct GraphDrawing {
    /// The SVG view box: left, top, width and height.
    view: [f64; 4],
    box_height: f64,
    states: Vec<StateBox>,
    edges: Vec<EdgeCurve>,
}

#[derive(Serialize, Clone)]
struct StateBox {
    name: String,
    x: f64,
    y: f64,
    width: f64,
    is_start: bool,
}

#[derive(Serialize)]
struct EdgeCurve {
    from: u32,
    to: u32,
    path: String,
    label: String,
    /// The position of the label.
    x: f64,
    y: f64,
    is_taken: bool,
}

type SvgPoint = (f64, f64);

pub fn lay_out_graph(graph: &GraphLayout, starts: &[u32], walks: &[Walk]) -> GraphDrawing {
    let state = |name: String| {
        let width = (name.width() as f64 * CHARACTER_WIDTH + 24.0).round();
        StateBox { name, x: 0.0, y: 0.0, width, is_start: false }
    };
    let mut states = graph.states.iter().map(|name| state(name.text())).collect_vec();
    starts.iter().for_each(|&start| states[start as usize].is_start = true);
    let labels = graph.edges.iter().filter_map(|edge| Some(edge.label.as_ref()?.text().width()));
    let gap = (MIN_GAP + 2.0 * CHARACTER_WIDTH * labels.max().unwrap_or(0) as f64).min(MAX_GAP);
    for (depth, layer) in compute_layers(graph, starts).iter().enumerate() {
        let mut left = -layer.iter().map(|&index| states[index].width + gap).sum::<f64>() / 2.0;
        for &index in layer {
            let state = &mut states[index];
            (state.x, state.y) =
                ((left + (state.width + gap) / 2.0).round(), depth as f64 * LAYER_SPACING);
            left += state.width + gap;
        }
    }

    let mut is_taken = vec![false; graph.edges.len()];
    walks.iter().flat_map(|walk| &walk.edges).for_each(|&edge| is_taken[edge as usize] = true);
    let mut parallel_indices = FxHashMap::<_, f64>::default();
    let arrows = graph.edges.iter().zip(is_taken).map(|(edge, is_taken)| {
        let parallel_index = parallel_indices
            .entry((edge.from, edge.to))
            .and_modify(|count| *count += 1.0)
            .or_default();
        let (from, to) = (&states[edge.from as usize], &states[edge.to as usize]);
        let (path, (x, y)) = if edge.from == edge.to {
            build_self_loop(from, *parallel_index)
        } else {
            build_curve(from, to, *parallel_index)
        };
        let label = edge.label.as_ref().map(|label| label.text()).unwrap_or_default();
        EdgeCurve {
            from: edge.from,
            to: edge.to,
            path,
            label,
            x: x.round(),
            y: y.round(),
            is_taken,
        }
    });
    let edges = arrows.collect_vec();

    let boxes = states.iter().map(|state| (state.x, state.y, state.width));
    let labels =
        edges.iter().map(|edge| (edge.x, edge.y, edge.label.width() as f64 * CHARACTER_WIDTH));
    let [left, top, right, bottom] = boxes.chain(labels).fold(
        [0.0; 4],
        |[left, top, right, bottom]: [f64; 4], (x, y, width)| {
            [left.min(x - width / 2.0), top.min(y), right.max(x + width / 2.0), bottom.max(y)]
        },
    );
    let view =
        [left - MARGIN, top - MARGIN, right - left + 2.0 * MARGIN, bottom - top + 2.0 * MARGIN];
    GraphDrawing { view: view.map(f64::round), box_height: BOX_HEIGHT, states, edges }
}

/// Assigns states to layers breadth-first, which keeps the successors of a state adjacent.
/// Unreachable states come last.
fn compute_layers(graph: &GraphLayout, starts: &[u32]) -> Vec<Vec<usize>> {
    let mut targets = vec![Vec::new(); graph.states.len()];
    graph.edges.iter().for_each(|edge| targets[edge.from as usize].push(edge.to as usize));
    let mut is_visited = vec![false; graph.states.len()];
    let mut layers = Vec::new();
    let starts = starts.iter().map(|&start| start as usize).collect_vec();
    for mut layer in std::iter::once(starts).chain((0..graph.states.len()).map(|state| vec![state]))
    {
        loop {
            layer.retain(|&state| !std::mem::replace(&mut is_visited[state], true));
            if layer.is_empty() {
                break;
            }
            let next = layer.iter().flat_map(|&state| &targets[state]).copied().collect();
            layers.push(std::mem::replace(&mut layer, next));
        }
    }
    layers
}

/// Returns the SVG path and label position of an edge. Each curve bends to its right, so that
/// opposite edges do not overlap.
fn build_curve(from: &StateBox, to: &StateBox, parallel_index: f64) -> (String, SvgPoint) {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let length = dx.hypot(dy);
    let bend = match (dy.abs() / LAYER_SPACING) as usize {
        0 => 36.0 + (length - 400.0).max(0.0) * 0.1,
        1 => 36.0,
        _ => 60.0 + length * 0.4,
    };
    let bend = bend + parallel_index * 90.0;
    let control = (from.x + dx / 2.0 - dy / length * bend, from.y + dy / 2.0 + dx / length * bend);
    let (start, end) = (find_border_point(from, control), find_border_point(to, control));
    let path = format!(
        "M{:.0} {:.0}Q{:.0} {:.0} {:.0} {:.0}",
        start.0, start.1, control.0, control.1, end.0, end.1
    );
    // The curve parameter of the label alternates, so that labels of opposite and parallel edges do
    // not overlap.
    let curve_parameter: f64 = if parallel_index % 2.0 == 0.0 { 0.62 } else { 0.5 };
    let interpolate = |start: f64, control: f64, end: f64| {
        (1.0 - curve_parameter).powi(2) * start
            + 2.0 * (1.0 - curve_parameter) * curve_parameter * control
            + curve_parameter.powi(2) * end
    };
    (path, (interpolate(start.0, control.0, end.0), interpolate(start.1, control.1, end.1)))
}

fn build_self_loop(state: &StateBox, parallel_index: f64) -> (String, SvgPoint) {
    let (x, y, loop_width) = (state.x + state.width / 2.0, state.y, 40.0 + parallel_index * 18.0);
    let loop_height = 26.0 + parallel_index * 22.0;
    let path = format!(
        "M{x} {}C{} {} {1} {} {x} {}",
        y - 7.0,
        x + loop_width,
        y - loop_height,
        y + loop_height,
        y + 7.0
    );
    (path, (x + loop_width * 0.75, y - 22.0 - parallel_index * 13.0))
}

/// Returns the point where the line from the centre of `state` to `towards` crosses the box border.
fn find_border_point(state: &StateBox, towards: SvgPoint) -> SvgPoint {
    let (dx, dy) = (towards.0 - state.x, towards.1 - state.y);
    let scale = (state.width / 2.0 / dx.abs()).min(BOX_HEIGHT / 2.0 / dy.abs()).min(1.0);
    (state.x + dx * scale, state.y + dy * scale)
}
