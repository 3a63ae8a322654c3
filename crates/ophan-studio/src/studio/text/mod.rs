//! Source text: its tokens, its colours and its editor.

mod editor;
mod syntax;

pub use editor::{TextEditor, highlight};
pub use syntax::{Token, tokens};
