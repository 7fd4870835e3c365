//! Line charts with a logarithmic value axis.

use super::svg::{Point, Svg, text_width};

/// Okabe and Ito's colours, which stay apart under colour blindness, with grey for their faint yellow.
const COLOURS: [&str; 8] = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#888888"];
const GRID_COLOUR: &str = "#e4e4e4";
const LEFT: f64 = 92.0;
const RIGHT: f64 = 680.0;
const TOP: f64 = 56.0;
const BOTTOM: f64 = 440.0;
const KEY_STEP: f64 = 22.0;

/// A place on the horizontal axis, and its label.
pub type Tick = (f64, String);

/// Sets boxes out by the logarithm of their size, so that a power law is a straight line.
pub fn box_tick(rows: usize, cols: usize) -> Tick {
    (((rows * cols) as f64).ln(), if rows == cols { rows.to_string() } else { format!("{rows}x{cols}") })
}

/// Values must be above zero.
#[derive(Default)]
pub struct Series {
    pub name: String,
    pub points: Vec<(Tick, f64)>,
    /// Work that was not finished, at what it had cost by then.
    pub crosses: Vec<(Tick, f64)>,
}

pub struct Chart<'a> {
    pub title: &'a str,
    pub x_title: &'a str,
    pub y_title: &'a str,
    pub y_label: fn(f64) -> String,
    /// What a cross means.
    pub cross: &'a str,
}

impl Chart<'_> {
    /// `None` if there is nothing to draw.
    pub fn svg(&self, series: &[Series]) -> Option<String> {
        let marks = series.iter().flat_map(|each| each.points.iter().chain(&each.crosses));
        let mut ticks: Vec<&Tick> = marks.clone().map(|(tick, _)| tick).collect();
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (first, last) = (ticks.first()?.0, ticks.last()?.0);
        let decades = marks.map(|(_, value)| value.log10().floor() as i32);
        let (lowest, highest) = (decades.clone().min()?, decades.max()? + 1);
        let share = |place: f64| if last > first { (place - first) / (last - first) } else { 0.5 };
        let x = |place: f64| LEFT + (RIGHT - LEFT) * (0.04 + 0.92 * share(place));
        let y = |value: f64| BOTTOM - (BOTTOM - TOP) * (value.log10() - lowest as f64) / (highest - lowest) as f64;

        let has_crosses = series.iter().any(|each| !each.crosses.is_empty());
        let key: Vec<&str> = series.iter().map(|each| &*each.name).chain(has_crosses.then_some(self.cross)).collect();
        let width = RIGHT + 64.0 + key.iter().map(|name| text_width(name)).fold(0.0, f64::max);
        let height = (BOTTOM + 60.0).max(TOP + KEY_STEP * (key.len() + 1) as f64);
        let mut svg = Svg::new((width.max(32.0 + 1.3 * text_width(self.title)), height), self.title);

        for value in (lowest..=highest).map(|decade| 10_f64.powi(decade)) {
            svg.line(&[(LEFT, y(value)), (RIGHT, y(value))], GRID_COLOUR, 1.0);
            svg.text((LEFT - 8.0, y(value)), "end", &(self.y_label)(value));
        }
        // From the right, so that the largest is labelled wherever labels would collide.
        let mut free_up_to = f64::INFINITY;
        for (place, label) in ticks.into_iter().rev() {
            let (x, half) = (x(*place), text_width(label) / 2.0 + 2.0);
            if x + half <= free_up_to {
                svg.line(&[(x, TOP), (x, BOTTOM)], GRID_COLOUR, 1.0);
                svg.text((x, BOTTOM + 16.0), "middle", label);
                free_up_to = x - half;
            }
        }
        svg.line(&[(LEFT, TOP), (LEFT, BOTTOM), (RIGHT, BOTTOM)], "black", 1.0);
        svg.text(((LEFT + RIGHT) / 2.0, BOTTOM + 42.0), "middle", self.x_title);
        svg.upright_text((18.0, (TOP + BOTTOM) / 2.0), &format!("{} (log scale)", self.y_title));

        let placed = |marks: &[(Tick, f64)]| {
            let mut points: Vec<Point> = marks.iter().map(|((place, _), value)| (x(*place), y(*value))).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            points
        };
        let in_key = |index: usize| (RIGHT + 32.0, TOP + 8.0 + KEY_STEP * index as f64);
        for (index, each) in series.iter().enumerate() {
            let (colour, points, (x, y)) = (COLOURS[index % COLOURS.len()], placed(&each.points), in_key(index));
            // Once the colours are used up, squares take over from dots.
            let (size, radius) = if index < COLOURS.len() { (7.0, 3.5) } else { (9.0, 0.0) };
            svg.line(&points, colour, 2.0);
            svg.line(&[(x - 12.0, y), (x + 12.0, y)], colour, 2.0);
            points.into_iter().chain([(x, y)]).for_each(|point| svg.patch(point, (size, size), radius, colour));
            // Crosses tend to coincide at a time limit, so each series has them in a size of its own.
            placed(&each.crosses).into_iter().for_each(|at| cross(&mut svg, at, 8.0 - (index % 3 * 2) as f64, colour));
        }
        if has_crosses {
            cross(&mut svg, in_key(series.len()), 6.0, "#555555");
        }
        for (index, name) in key.into_iter().enumerate() {
            svg.text((in_key(index).0 + 20.0, in_key(index).1), "start", name);
        }
        Some(svg.finish())
    }
}

fn cross(svg: &mut Svg, (x, y): Point, arm: f64, colour: &str) {
    svg.line(&[(x - arm, y - arm), (x + arm, y + arm), (x, y), (x - arm, y + arm), (x + arm, y - arm)], colour, 2.0);
}
