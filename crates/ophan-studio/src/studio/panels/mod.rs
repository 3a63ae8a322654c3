//! The panels that edit no document.

mod console;
mod costs;
mod explorer;

pub use console::Console;
pub use costs::Costs;
pub use explorer::Explorer;
