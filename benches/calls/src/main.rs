//! Times calls between Rust and scripts. Run it with `--features lua54`, then with `--features luau`.
//!
//! Each engine is used through its ordinary, safe API. Only Ophan has a budget on.

mod with_lua;
mod with_ophan;
mod with_rhai;

use std::hint::black_box;
use std::time::Instant;

const CALLS: i32 = 1_000_000;
const ROUNDS: usize = 7;
const CASES: [&str; 4] = [
    "script to host, two numbers",
    "script to host, handle and string",
    "host to script, two numbers",
    "host to script, handle and string",
];
const SOURCE: &str = "fireball";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Makes `CALLS` calls, and gives a sum that all engines must agree on.
type Case = Box<dyn FnMut() -> Result<i64>>;

#[derive(Clone, Default)]
struct Player {
    hits: i64,
}

fn add(a: i64, b: i64) -> i64 {
    a + b
}

fn hit(player: &mut Player, source: &str) -> i64 {
    player.hits += 1;
    source.len() as i64
}

fn sum_of(mut call: impl FnMut(i64) -> Result<i64>) -> Result<i64> {
    (0..CALLS).map(|turn| call(black_box(turn.into()))).sum()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn main() -> Result<()> {
    let mut engines = [with_ophan::cases()?, with_lua::cases()?, with_rhai::cases()?];
    println!("| Nanoseconds a call | Ophan | {} | rhai | Over the better |\n|---|--:|--:|--:|--:|", with_lua::NAME);
    for (index, name) in CASES.iter().enumerate() {
        let (mut samples, mut expected) = ([const { Vec::new() }; 3], None);
        for _ in 0..ROUNDS {
            for (cases, samples) in engines.iter_mut().zip(&mut samples) {
                let start = Instant::now();
                let sum = cases[index]()?;
                samples.push(start.elapsed().as_secs_f64() * 1e9 / f64::from(CALLS));
                assert_eq!(sum, *expected.get_or_insert(sum), "the engines disagree on {name}");
            }
        }
        let [ophan, lua, rhai] = samples.map(median);
        println!("| {name} | {ophan:.1} | {lua:.1} | {rhai:.1} | {:.1}x |", lua.min(rhai) / ophan);
    }
    let new_engine = |_| {
        let start = Instant::now();
        drop(black_box(ophan::Engine::new()));
        start.elapsed().as_secs_f64() * 1e3
    };
    println!(
        "\nA new engine with the standard library, and its end: {:.2} ms",
        median((0..101).map(new_engine).collect())
    );
    Ok(())
}
