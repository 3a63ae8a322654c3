use mlua::{BorrowedStr, Function, Lua, UserData, UserDataRefMut};

use crate::{CALLS, Case, Player, Result, SOURCE, add, hit, sum_of};

pub const NAME: &str = if cfg!(feature = "luau") { "mlua, Luau" } else { "mlua, Lua 5.4" };

const SCRIPT: &str = "
    local add, hit = add, hit
    function addAll(calls) local sum = 0 for i = 0, calls - 1 do sum = add(sum, i) end return sum end
    function hitAll(calls, player, source)
        local sum = 0
        for i = 1, calls do sum = sum + hit(player, source) end
        return sum
    end
    function plus(a, b) return a + b end
    function measure(player, source) return player == nil and 0 or #source end";

impl UserData for Player {}

pub fn cases() -> Result<[Case; 4]> {
    // Its functions do not keep it alive.
    let lua = Box::leak(Box::new(Lua::new()));
    let globals = lua.globals();
    globals.set("add", lua.create_function(|_, (a, b)| Ok(add(a, b)))?)?;
    let hit = |_: &Lua, (mut player, source): (UserDataRefMut<Player>, BorrowedStr)| Ok(hit(&mut player, &source));
    globals.set("hit", lua.create_function(hit)?)?;
    lua.load(SCRIPT).exec()?;
    let player = lua.create_userdata(Player::default())?;
    let target = player.clone();
    let function = |name: &str| globals.get::<Function>(name);
    let (add_all, hit_all, plus, measure) =
        (function("addAll")?, function("hitAll")?, function("plus")?, function("measure")?);
    Ok([
        Box::new(move || Ok(add_all.call(CALLS)?)),
        Box::new(move || Ok(hit_all.call((CALLS, &target, SOURCE))?)),
        Box::new(move || sum_of(|turn| Ok(plus.call((turn, 1))?))),
        Box::new(move || sum_of(|_| Ok(measure.call((&player, SOURCE))?))),
    ])
}
