use std::rc::Rc;

use ophan::{Engine, Handle, HostType};

use crate::{CALLS, Case, Player, Result, SOURCE, add, hit, sum_of};

const SCRIPT: &str = "
    int64 addAll(int calls) { int64 sum; for (int i = 0; i < calls; i++) sum = add(sum, i); return sum; }
    int64 hitAll(int calls, Player@ player, const string &in source) {
        int64 sum;
        for (int i = 0; i < calls; i++) sum += hit(player, source);
        return sum;
    }
    int64 plus(int64 a, int64 b) { return a + b; }
    int64 measure(Player@ player, const string &in source) { return player is null ? 0 : source.length(); }";

impl HostType for Player {}

pub fn cases() -> Result<[Case; 4]> {
    let engine = Rc::new(Engine::new());
    engine.bind(|b| {
        b.reference_type::<Player>("Player");
        b.function("add", add);
        b.function("hit", hit);
    })?;
    let module = engine.load(SCRIPT)?;
    let player = engine.create(Player::default())?;
    let add_all = module.function::<(i32,), i64>("addAll")?;
    let hit_all = module.function::<(i32, &Handle<Player>, &str), i64>("hitAll")?;
    let plus = module.function::<(i64, i64), i64>("plus")?;
    let measure = module.function::<(&Handle<Player>, &str), i64>("measure")?;
    let target = player.clone();
    let cases: [Case; 4] = [
        Box::new(move || Ok(add_all.call((CALLS,))?)),
        Box::new(move || Ok(hit_all.call((CALLS, &target, SOURCE))?)),
        Box::new(move || sum_of(|turn| Ok(plus.call((turn, 1))?))),
        Box::new(move || sum_of(|_| Ok(measure.call((&player, SOURCE))?))),
    ];
    Ok(cases.map(|mut case| -> Case {
        let engine = engine.clone();
        Box::new(move || {
            engine.set_budget(100_000_000);
            case()
        })
    }))
}
