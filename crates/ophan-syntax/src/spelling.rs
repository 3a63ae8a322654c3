//! Finds what a name that means nothing was meant to be.

/// Comparing two names costs the product of their lengths.
const LONGEST_NAME: usize = 80;

/// The one of `known` that `written` is most likely a slip for, in any letter case, with at most `reach` edits.
pub fn nearest<'a>(written: &str, reach: usize, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = Some(written).filter(|name| name.len() <= LONGEST_NAME)?.to_lowercase();
    let plausible = known.into_iter().filter(|name| name.len().abs_diff(written.len()) <= reach);
    let scored = plausible.map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name));
    scored.filter(|&(distance, name)| distance <= reach && distance < name.len()).min().map(|(_, name)| name)
}

/// The end of a message about an unknown name: the suggestion if there is one, or else nothing.
pub fn did_you_mean(nearest: Option<&str>) -> String {
    nearest.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
