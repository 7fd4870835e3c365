//! Numbers as people read them.

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

/// Three significant digits, or all the whole ones.
fn digits(value: f64) -> String {
    let decimals = [99.95, 9.995, 0.095].iter().position(|&least| value >= least).unwrap_or(4);
    format!("{value:.decimals$}")
}

fn trimmed(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

fn scaled(value: f64, units: [&str; 4]) -> String {
    let step = (0..3).take_while(|&step| value >= 999.5 * 1000_f64.powi(step)).count();
    format!("{} {}", trimmed(&digits(value / 1000_f64.powi(step as i32))), units[step])
}

pub fn time(seconds: f64) -> String {
    if seconds == 0.0 { "0 s".to_owned() } else { scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]) }
}

pub fn bytes(count: f64) -> String {
    scaled(count, ["B", "kB", "MB", "GB"])
}

pub fn times(ratio: f64) -> String {
    format!("{}×", digits(ratio))
}

pub fn percent(share: f64) -> String {
    format!("{}%", trimmed(&format!("{:.3}", share * 100.0)))
}
