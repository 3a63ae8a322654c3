//! `complex`, in single precision.

use ophan_types::Intrinsic;

use super::vector::assign;
use crate::{Binder, ListForm, TypeBinder, plain_type};

#[derive(Clone, Copy, PartialEq)]
struct Complex {
    r: f32,
    i: f32,
}

plain_type!(Complex { r: f32, i: f32 });

impl Complex {
    fn new(r: f32, i: f32) -> Self {
        Self { r, i }
    }

    fn norm(self) -> f32 {
        self.r * self.r + self.i * self.i
    }

    /// Dividing by zero gives zero.
    fn divide(self, by: Self) -> Self {
        match by.norm() {
            0.0 => Self::new(0.0, 0.0),
            norm => Self::new((self.r * by.r + self.i * by.i) / norm, (self.i * by.r - self.r * by.i) / norm),
        }
    }
}

pub fn bind(b: &mut Binder) {
    type C = Complex;
    let mut t = b.plain::<C>("complex");
    t.list(ListForm::Arguments).doc("A complex number. `{r, i}` makes one. Dividing by zero gives zero.");
    t.constructor(|r: f32| C::new(r, 0.0)).params(["r"]);
    t.constructor(C::new).params(["r", "i"]).intrinsic(Intrinsic::FromLanes);
    t.constructor(C::new).builds_lists().intrinsic(Intrinsic::FromLanes);
    bind_operator(&mut t, "opAdd", |a, b| C::new(a.r + b.r, a.i + b.i));
    bind_operator(&mut t, "opSub", |a, b| C::new(a.r - b.r, a.i - b.i));
    bind_operator(&mut t, "opMul", |a, b| C::new(a.r * b.r - a.i * b.i, a.r * b.i + a.i * b.r));
    bind_operator(&mut t, "opDiv", C::divide);
    t.method("opEquals", C::eq).params(["other"]);
    t.method("abs", |c: C| c.norm().sqrt()).doc("The distance from zero.");
    t.getter("ri", |c: C| c);
    t.setter("ri", |c: &mut C, value: &C| *c = *value).params(["value"]);
    t.getter("ir", |c: C| C::new(c.i, c.r)).doc("With its parts swapped.");
    t.setter("ir", |c: &mut C, value: &C| *c = C::new(value.i, value.r)).params(["value"]);
}

fn bind_operator(
    t: &mut TypeBinder<Complex>,
    name: &str,
    operator: impl Fn(Complex, Complex) -> Complex + Copy + 'static,
) {
    t.method(name, move |a: Complex, b: &Complex| operator(a, *b)).params(["other"]);
    t.method(&format!("{name}Assign"), move |a: &mut Complex, b: &Complex| assign(a, operator(*a, *b)))
        .params(["other"]);
}
