//! Amounts of memory, as people write them.

/// The bytes in a text such as `500000`, `64M` or `2 GiB`. Each unit is 1,024 of the one before.
pub fn parse_size(text: &str) -> Option<usize> {
    let (digits, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let unit = unit.trim().to_ascii_uppercase();
    let power = ["", "K", "M", "G"].iter().position(|&it| it == unit.trim_end_matches('B').trim_end_matches('I'))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << (10 * power))
}
