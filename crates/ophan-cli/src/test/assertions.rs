//! What tests have besides `assert`, which shows the values of a comparison by itself.

use ophan::{Binder, Callback, Exception, Vector3};

type Verdict = Result<(), Exception>;

/// They have a namespace so as to take no name that a script may want.
pub fn bind(b: &mut Binder) {
    b.namespace("Test", bind_functions);
}

fn bind_functions(b: &mut Binder) {
    b.function("AssertNear", |actual: f64, expected: f64, tolerance: f64| {
        // Two equal infinities are no distance apart.
        let distance = if actual == expected { 0.0 } else { (actual - expected).abs() };
        near(distance, tolerance, [actual, expected].map(number))
    })
    .params(["actual", "expected", "tolerance = 0.0001"])
    .doc("Fails unless the two are at most that far apart.");
    b.function("AssertNear", |actual: Vector3, expected: Vector3, tolerance: f64| {
        let [from, to] = [actual, expected].map(|vector| [vector.x, vector.y, vector.z].map(f64::from));
        let distance = from.iter().zip(to).map(|(from, to)| (from - to).powi(2)).sum::<f64>().sqrt();
        near(distance, tolerance, [from, to].map(|parts| format!("Vector3({})", parts.map(number).join(", "))))
    })
    .params(["actual", "expected", "tolerance = 0.0001"]);
    b.funcdef::<(), ()>("Code").doc("What `AssertThrows` runs.");
    b.function("AssertThrows", throws)
        .params(["code", "text = \"\""])
        .doc("Fails unless the code raises an exception whose message contains the text.");
}

/// A `float` that was widened is shown as it was written.
fn number(value: f64) -> String {
    if f64::from(value as f32) == value { format!("{:?}", value as f32) } else { format!("{value:?}") }
}

fn near(distance: f64, tolerance: f64, [left, right]: [String; 2]) -> Verdict {
    let apart = || format!("Assertion failed: left is {left}, right is {right}, more than {} apart", number(tolerance));
    (distance <= tolerance).then_some(()).ok_or_else(|| Exception::new(apart()))
}

fn throws(code: Callback<()>, text: &str) -> Verdict {
    let problem = match code.call_within(()) {
        Ok(()) => "nothing was raised".into(),
        Err(exception) if !exception.is_catchable() => return Err(exception),
        Err(exception) if exception.to_string().contains(text) => return Ok(()),
        Err(exception) => format!("{:?} was raised, which does not contain {text:?}", exception.to_string()),
    };
    Err(Exception::new(format!("Assertion failed: {problem}")))
}
