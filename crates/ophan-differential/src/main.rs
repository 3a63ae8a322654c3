//! `ophan-differential FIRST COUNT` tries the generated programs of that many seeds in every mode, and prints the first
//! on which they differ. `ophan-differential FILE` prints the program that a fuzzer's input stands for.

use std::process::ExitCode;

use ophan_differential::{noise, programs};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let numbers: Result<Vec<u64>, _> = arguments.iter().map(|argument| argument.parse()).collect();
    if let Ok(&[first, count]) = numbers.as_deref() {
        (first..).take(count as usize).for_each(|seed| programs::check(&noise(seed, 2048)));
    } else if let [file] = &arguments[..]
        && let Ok(bytes) = std::fs::read(file)
    {
        print!("{}", programs::Case::new(&bytes).text);
    } else {
        eprintln!("usage: ophan-differential FIRST COUNT, or ophan-differential FILE");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}
