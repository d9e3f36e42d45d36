//! Converts a typed cell, such as a number or a date, to the text that the user entered.

use calamine::{DataRef, ExcelDateTime};
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// The first cell of a test whose cells are all empty. Such a row would otherwise not be stored.
pub const EMPTY_ROW_MARKER: &str = " ";
const CURRENCY_SYMBOLS: [char; 4] = ['$', '€', '£', '¥'];
const SECONDS_PER_DAY: f64 = 86_400.0;

/// Returns the text of `value`, which has the number format `format_code`. Of several spellings,
/// returns the first that is in `model_names`, or else the first.
pub fn format_cell(value: &DataRef, format_code: &str, model_names: &FxHashSet<&str>) -> String {
    let mut spellings = match value {
        DataRef::Empty => return String::new(),
        DataRef::SharedString(text) => return (*text).to_owned(),
        DataRef::String(text) | DataRef::DurationIso(text) => return text.clone(),
        DataRef::Error(error) => return error.to_string(),
        DataRef::Int(number) => return number.to_string(),
        DataRef::DateTimeIso(text) => {
            let short = text.trim_end_matches("T00:00:00");
            vec![short.to_owned(), short.replace('T', " "), text.clone()]
        }
        DataRef::Bool(true) => ["TRUE", "true", "True"].map(String::from).into(),
        DataRef::Bool(false) => ["FALSE", "false", "False"].map(String::from).into(),
        DataRef::Float(number) => list_number_spellings(*number, format_code),
        DataRef::DateTime(time) => list_time_spellings(time),
    };
    let index = spellings.iter().position(|text| model_names.contains(text.as_str()));
    spellings.swap_remove(index.unwrap_or(0))
}

fn list_number_spellings(number: f64, format_code: &str) -> Vec<String> {
    let plain = format_number(number);
    if format_code.ends_with('%') {
        return vec![format_number(number * 100.0) + "%", plain];
    }
    // A format such as `0.00` or `000` pads with zeros. It applies only if it rounds nothing.
    let (integer_digits, fraction_digits) =
        format_code.split_once('.').unwrap_or((format_code, ""));
    let is_zeros = |digits: &str| digits.len() < 30 && digits.bytes().all(|byte| byte == b'0');
    if is_zeros(integer_digits) && is_zeros(fraction_digits) {
        let padded =
            format!("{number:0width$.0$}", fraction_digits.len(), width = format_code.len());
        if padded.parse() == Ok(number) {
            return vec![padded, plain];
        }
    }
    // Typing `$5` gives the number 5 with a currency format.
    let symbols = CURRENCY_SYMBOLS.iter().filter(|&&symbol| format_code.contains(symbol));
    let amounts = [plain.clone(), format!("{number:.2}")];
    let amounts = amounts.iter().filter(|amount| amount.parse() == Ok(number));
    let prices =
        symbols.cartesian_product(amounts).map(|(symbol, amount)| format!("{symbol}{amount}"));
    [plain].into_iter().chain(prices).collect()
}

/// Rounds a fraction to the 15 significant digits that Excel shows, so that 0.1 + 0.2 is `0.3`.
fn format_number(number: f64) -> String {
    let rounded = format!("{number:.14e}").parse().unwrap_or(number);
    (if number.fract() == 0.0 { number } else { rounded }).to_string()
}

/// Dates are in ISO 8601 only, because the order of day and month depends on the locale.
fn list_time_spellings(time: &ExcelDateTime) -> Vec<String> {
    let (year, month, day, ..) = time.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let has_date = !time.is_duration() && time.as_f64() >= 1.0;
    let day_count = if has_date { time.as_f64().fract() } else { time.as_f64() };
    let milliseconds = (day_count.abs() * SECONDS_PER_DAY * 1000.0).round() as u64;
    let (hour, minute, second) =
        (milliseconds / 3_600_000, milliseconds / 60_000 % 60, milliseconds / 1000 % 60);
    let sign = if day_count < 0.0 { "-" } else { "" };
    let suffixes = match (second, milliseconds % 1000) {
        (0, 0) => vec![String::new(), ":00".to_owned()],
        (_, 0) => vec![format!(":{second:02}")],
        (_, fraction) => vec![format!(":{second:02}.{fraction:03}")],
    };
    let prefixes = match has_date {
        true => [format!("{date} {hour:02}"), format!("{date}T{hour:02}")],
        false => [format!("{sign}{hour:02}"), format!("{sign}{hour}")],
    };
    let times = prefixes.iter().flat_map(|prefix| {
        suffixes.iter().map(move |suffix| format!("{prefix}:{minute:02}{suffix}"))
    });
    (has_date && milliseconds == 0).then_some(date).into_iter().chain(times).collect()
}
