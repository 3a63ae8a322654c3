//! JavaScript: its modules, its queued changes, its errors and its sandbox.

use super::{assert_contained, assert_plays, lines, play};

const BYSTANDER: &str = "behavior = { async Update() { await 0; print(new Uint8Array(1 << 20).length && 'alive'); } };";

fn starting(statements: &str) -> String {
    format!("globalThis.behavior = {{ Start() {{ {statements} }} }};")
}

#[test]
fn changes_apply_in_order_when_the_callback_ends() {
    let script = "globalThis.behavior = {
        Start() {
            state.crate = instance.add('parts/crate.toml', rustic.entity_id());
            rustic.edit_attribute('Name', 'First', state.crate);
            state.copy = instance.clone(state.crate);
            rustic.set_name(state.crate, 'Second');
            rustic.set_translation(1, 2, 3);
            print(rustic.is_alive(state.crate), rustic.get_translation());
        },
        Update() {
            print(Game.scene.Find('E1.Second') === state.crate, Game.scene.First === state.copy, rustic.get_translation());
        },
    };";
    let prefab = "version = 1\n[[entity]]\nname = 'Lid'\nparent = 'Crate'\n[[entity]]\nname = 'Crate'\n";
    assert_plays(&[("a.js", script), ("parts/crate.toml", prefab)], 1, &["false [0,0,0]", "true true [1,2,3]"]);
}

#[test]
fn an_error_names_the_line_that_caused_it() {
    let queued = "function move() {\n  rustic.set_translation(NaN, 0, 0);\n}\nbehavior = { Start() {\n  move();\n  print('on');\n} };";
    let files = [
        ("a.js", queued),
        ("b.js", "behavior = { Start() {\n  throw 'text';\n} };"),
        ("c.js", "behavior = { async Start() {\n  await 0;\n  missing();\n} };"),
    ];
    let outcome = play(&files, 2);
    let starts = [
        "on",
        "[error] a.js:2:",
        "    in move at a.js:2:",
        "    in Start at a.js:5:",
        "[error] b.js:2:",
        "    in Start at b.js:2:",
        "[error] c.js:3:",
        "    in Start at c.js:3:",
    ];
    let console = lines(&outcome);
    assert!(console.len() == starts.len() && console.iter().zip(starts).all(|(a, b)| a.starts_with(b)), "{console:#?}");
    assert!(console[4].ends_with(": text") && console[6].ends_with(": ReferenceError: missing is not defined"));
}

#[test]
fn every_form_of_import_gives_each_instance_its_own_module() {
    let script = "import make, { count, bump as more, 'odd name' as odd } from './lib/counter.js'
        import * as all from 'lib/all'; import './lib/counter.js';
        const text = `import ${{ a: /export }`/.source }.a} from` // export nothing
        more();
        print(count, make(), odd, text, Object.keys(all).sort().join(), all.inner.left);
        export default { async Start() { print((await import('./lib/counter.js')).count); } };";
    let counter = "export let count = 0, { left, right: [deep = 3] } = { left: 1 / 1, right: [] }
        export function bump() { count++ }
        const odd = 'odd'; export { odd as 'odd name' };
        export default function () { return 'made' }";
    let all = "export * from './counter.js'; export * as inner from './counter.js'; export class Thing {}";
    let first = "1 made odd import export }` from Thing,bump,count,deep,inner,left,odd name 1";
    let files = [("a.js", script), ("b.js", script), ("lib/counter.js", counter), ("lib/all.js", all)];
    assert_plays(&files, 1, &[first, first, "1", "1"]);
}

#[test]
fn a_mistake_in_a_module_keeps_the_project_from_loading() {
    for (script, error) in [
        ("\u{feff}\r\nlet = = 1;", "[error] a.js:2:"),
        ("import 'std';", "[error] a.js:1:8: cannot import 'std': there is no such file"),
        ("import '../a.js';", "[error] a.js:1:8: cannot import '../a.js': it is outside the project"),
        ("\nimport { b } from './lib/a.js';", "[error] a.js:2:19: 'lib/a.js' does not export 'b'"),
        ("\nawait 1;", "[error] a.js:2:"),
    ] {
        let outcome = play(&[("a.js", script), ("lib/a.js", "export const a = 1;")], 1);
        assert!(outcome.code == Some(65) && outcome.stdout.starts_with(error), "{outcome:?}");
    }
}

#[test]
fn instances_share_nothing_that_they_can_change() {
    let script = "print(typeof mark, state.mark, Date.now(), typeof performance, typeof std);
        globalThis.mark = state.mark = 1;
        const reached = new Set([Object.getPrototypeOf(globalThis), Function('return this')(), Object.getPrototypeOf($module)]);
        [function* () {}, async function* () {}, async () => {}].forEach((it) => reached.add(Object.getPrototypeOf(it)));
        [[].keys(), ''.matchAll(/a/g), [].keys().take(1), new Error(), Error.prototype.toString, Object.prototype.valueOf]
            .forEach((it) => reached.add(Object.getPrototypeOf(it)));
        reached.add(Object.prototype.valueOf);
        for (const object of reached) {
            if (Object(object) !== object) continue;
            if (!Object.isFrozen(object)) print('not frozen', Reflect.ownKeys(object));
            reached.add(Object.getPrototypeOf(object));
            for (const key of Reflect.ownKeys(object)) reached.add(Object.getOwnPropertyDescriptor(object, key).value);
        }
        class Own extends Error { constructor() { super(); this.name = 'Own'; this.toString = () => this.name; } }
        print(mark, `${new Own()}`, [1, [2, [3]]].flat(2).concat([4], 5).reverse(), [].indexOf.call('abc', 'c'));
        behavior = {};";
    let expected = ["undefined undefined 0 undefined undefined", "1 Own [5,4,3,2,1] 2"].repeat(2);
    assert_plays(&[("a.js", script), ("b.js", script)], 1, &expected);
}

#[test]
fn no_loop_outlasts_its_budget() {
    let loops = [
        "for (;;) {}",
        "for (;;) try { for (;;) {} } catch {} finally { continue; }",
        "for (;;) new Promise(() => { for (;;) {} });",
        "const again = () => Promise.resolve().then(again).catch(again); again();",
        "const chain = () => Promise.resolve().then(chain); chain();",
        "const fork = () => { Promise.resolve().then(fork); Promise.resolve().then(fork); }; fork();",
        "const queue = () => queueMicrotask(queue); queue();",
        "(async () => { for (;;) await 0; })();",
        "/(a*)*b/.test('a'.repeat(60));",
        "[].reverse.call({ length: 2 ** 50 });",
        "[].sort.call(new Proxy([], { get: (_, key) => (key === 'length' ? 2 ** 50 : undefined) }));",
        "[].concat({ length: 2 ** 50, [Symbol.isConcatSpreadable]: true });",
        "new Array(2 ** 32 - 1).join('');",
        "[new Array(2 ** 32 - 1)].flat();",
        "String.raw({ raw: { length: 2 ** 50 } });",
        "JSON.stringify({}, new Array(2 ** 32 - 1));",
        "rustic.print(new Array(2 ** 32 - 1));",
        "for (;;) rustic.set_translation(0, 0, 0);",
        "throw { toString() { for (;;) {} } };",
    ];
    assert_contained("js", &loops.map(starting), BYSTANDER, &["Instruction budget exhausted"]);
}

#[test]
fn runaways_stop_their_own_instance() {
    let runaways = [
        "const deep = () => 1 + deep(); deep();",
        "state.all = []; for (;;) state.all.push(new Uint8Array(1 << 20));",
        "state.all = []; for (;;) try { state.all.push(new Uint8Array(1 << 20)); } catch {}",
        "new ArrayBuffer(1 << 30);",
        "new FinalizationRegistry(() => { for (;;) {} });",
    ];
    let causes = ["Out of memory", "call stack size", "FinalizationRegistry is not defined"];
    assert_contained("js", &runaways.map(starting), BYSTANDER, &causes);
}
