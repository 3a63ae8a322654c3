use std::rc::Rc;

use rhai::{AST, CallFnOptions, Dynamic, Engine, FuncArgs, Scope};

use crate::{CALLS, Case, Player, Result, SOURCE, add, hit, sum_of};

const SCRIPT: &str = "
    fn add_all(calls) { let sum = 0; for i in 0..calls { sum = add(sum, i); } sum }
    fn hit_all(calls, player, source) { let sum = 0; for i in 0..calls { sum += hit(player, source); } sum }
    fn plus(a, b) { a + b }
    fn measure(player, source) { source.len }";

struct Program(Engine, AST);

impl Program {
    fn call(&self, name: &str, args: impl FuncArgs) -> Result<i64> {
        let options = CallFnOptions::new().eval_ast(false);
        Ok(self.0.call_fn_with_options(options, &mut Scope::new(), &self.1, name, args)?)
    }
}

pub fn cases() -> Result<[Case; 4]> {
    let mut engine = Engine::new();
    engine.register_type::<Player>().register_fn("add", add).register_fn("hit", hit);
    let script = engine.compile(SCRIPT)?;
    let program = Rc::new(Program(engine, script));
    let player = Dynamic::from(Player::default()).into_shared();
    let ([a, b, c, d], target) = ([(); 4].map(|()| program.clone()), player.clone());
    Ok([
        Box::new(move || a.call("add_all", (i64::from(CALLS),))),
        Box::new(move || b.call("hit_all", (i64::from(CALLS), target.clone(), SOURCE))),
        Box::new(move || sum_of(|turn| c.call("plus", (turn, 1i64)))),
        Box::new(move || sum_of(|_| d.call("measure", (player.clone(), SOURCE)))),
    ])
}
