//! Line charts against box dimension, on logarithmic axes.

use std::path::Path;

use plotters::prelude::*;

use crate::Result;
use crate::records::{Row, distinct};

/// Okabe and Ito's colours, which stay apart under colour blindness.
pub(super) const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(0, 158, 115),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(0, 0, 0),
    RGBColor(240, 228, 66),
];
pub(super) const FONT: &str = "sans-serif";

/// A name and its points, as box dimension and value.
pub(super) type Line = (String, Vec<(f64, f64)>);

pub(super) fn line<'a>(name: &str, rows: impl IntoIterator<Item = &'a Row>, value: &str) -> Line {
    let points = rows.into_iter().filter_map(|row| row.number("box").zip(row.number(value)));
    let mut points: Vec<_> = points.filter(|&(_, value)| value > 0.0).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    (name.to_owned(), points)
}

/// One line for each different cell of the column `by`.
pub(super) fn lines(rows: &[Row], by: &str, value: &str) -> Vec<Line> {
    let of = |name| line(name, rows.iter().filter(|row| row.text(by) == name), value);
    distinct(rows, by).into_iter().map(of).collect()
}

pub(super) struct Chart<'a> {
    pub(super) file: &'a str,
    pub(super) title: &'a str,
    pub(super) quantity: &'a str,
    pub(super) style: fn(f64) -> String,
}

impl Chart<'_> {
    /// Returns the Markdown that shows the chart.
    pub(super) fn draw(&self, folder: &Path, lines: &[Line]) -> Result<String> {
        let (mut sizes, values): (Vec<f64>, Vec<f64>) = lines.iter().flat_map(|(_, points)| points).copied().unzip();
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        let (Some(&smallest), Some(&largest)) = (sizes.first(), sizes.last()) else { return Ok(String::new()) };
        let decades = values.iter().map(|value| value.log10().floor() as i32);
        let (lowest, highest) = (decades.clone().min().unwrap_or(0), decades.max().unwrap_or(0) + 1);
        let ticks = (lowest..=highest).map(|decade| 10_f64.powi(decade)).collect();

        let path = folder.join(self.file);
        let canvas = SVGBackend::new(&path, (820, 520)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&canvas)
            .caption(self.title, (FONT, 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(84)
            .build_cartesian_2d(
                (smallest / 1.08..largest * 1.08).log_scale().with_key_points(sizes),
                (10_f64.powi(lowest)..10_f64.powi(highest)).log_scale().with_key_points(ticks),
            )?;
        chart
            .configure_mesh()
            .bold_line_style(BLACK.mix(0.1))
            .label_style((FONT, 16))
            .x_desc("Box dimension (log scale)")
            .y_desc(format!("{} (log scale)", self.quantity))
            .x_label_formatter(&|size| format!("{size:.0}"))
            .y_label_formatter(&|&value| (self.style)(value))
            .draw()?;
        for ((name, points), colour) in lines.iter().zip(COLOURS.into_iter().cycle()) {
            let series = LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2)).point_size(3);
            let swatch = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3));
            chart.draw_series(series)?.label(name).legend(swatch);
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperLeft)
            .label_font((FONT, 16))
            .background_style(WHITE.mix(0.8))
            .draw()?;
        canvas.present()?;
        Ok(format!("![{}]({})", self.title, self.file))
    }
}
