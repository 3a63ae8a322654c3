//! Finding a key, an action, a sound or a clip by the name that a script gives.

use ophan::{Call, Exception};
use ophan_syntax::source::to_text;

use super::HEAVY_CALL_FUEL;

/// The message for an unknown name compares it with every known one.
const SUGGESTION_FUEL: usize = 200 * HEAVY_CALL_FUEL;

/// Charges for the search, and makes a failed one an exception.
pub(super) fn look_up<T>(
    call: &Call,
    name: &[u8],
    find: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, Exception> {
    call.spend(HEAVY_CALL_FUEL + name.len())?;
    find(&to_text(name)).or_else(|message| call.spend(SUGGESTION_FUEL).and(Err(Exception::new(message))))
}
