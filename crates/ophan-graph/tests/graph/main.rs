//! Graphs on their own: in an engine that has a console and a clock, and no world.

mod compiler;
mod editing;
mod files;
mod harness;
mod notation;
mod random;
mod reference;
mod script_nodes;
mod validation;
