//! The few shapes that charts are made of. Lengths are in pixels.

use super::printable;

pub(crate) type Point = (f64, f64);

/// Room for a character of ordinary text, in the widest of the usual sans-serif fonts.
const CHARACTER_WIDTH: f64 = 8.2;

pub(crate) fn text_width(text: &str) -> f64 {
    // From U+1100 on, most scripts are twice as wide.
    text.chars().map(|mark| if mark < '\u{1100}' { CHARACTER_WIDTH } else { 2.0 * CHARACTER_WIDTH }).sum()
}

pub(crate) struct Svg(String);

impl Svg {
    pub(crate) fn new((width, height): Point, title: &str) -> Self {
        let title = escaped(title);
        Self(format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\" font-family=\"sans-serif\" font-size=\"13\">\n\
             <title>{title}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <text x=\"16\" y=\"28\" font-size=\"17\">{title}</text>\n"
        ))
    }

    /// The `anchor` is the part of the text that stands at the point: its `start`, `middle` or `end`.
    pub(crate) fn text(&mut self, (x, y): Point, anchor: &str, text: &str) {
        let text = escaped(text);
        self.0 += &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" dy=\"0.35em\" text-anchor=\"{anchor}\">{text}</text>\n");
    }

    pub(crate) fn upright_text(&mut self, (x, y): Point, text: &str) {
        self.0 += "<g transform=\"rotate(-90)\">\n";
        self.text((-y, x), "middle", text);
        self.0 += "</g>\n";
    }

    pub(crate) fn line(&mut self, points: &[Point], colour: &str, width: f64) {
        let points = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ");
        self.0 +=
            &format!("<polyline points=\"{points}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\"/>\n");
    }

    /// A rectangle about a centre. With a `radius` of half its size, it is a dot.
    pub(crate) fn patch(&mut self, (x, y): Point, (width, height): Point, radius: f64, colour: &str) {
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        self.0 += &format!(
            "<rect x=\"{left:.1}\" y=\"{top:.1}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" \
             fill=\"{colour}\"/>\n"
        );
    }

    pub(crate) fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
