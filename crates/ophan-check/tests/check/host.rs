//! What only a host can declare: templates, `?`, variadics and API groups.

use ophan_types::{
    BindingId, FuncDef, FuncKind, FuncRole, FuncTraits, Param, Passing, Signature, Template, Type, TypeDef, TypeId,
    TypeKind,
};

use crate::Session;

fn binding(name: &str, result: Type, params: &[(Type, Passing)]) -> FuncDef {
    let params = params.iter().map(|&(ty, passing)| Param::new(ty, passing)).collect();
    FuncDef::new(name, FuncKind::Host(BindingId(0)), Signature::new(result, params))
}

impl Session {
    fn parameter(&mut self) -> TypeId {
        self.registry.add_type(TypeDef::new("T", TypeKind::Parameter(0)))
    }

    /// `box<T>`, which refuses `bool`.
    fn bind_box(&mut self) -> (TypeId, TypeId) {
        let parameter = self.parameter();
        let check =
            |_: &_, arguments: &[Type]| if arguments == [Type::BOOL] { Err("too small".into()) } else { Ok(()) };
        let template = Some(Template { parameters: vec![parameter], check: Some(std::sync::Arc::new(check)) });
        (self.registry.add_type(TypeDef { template, ..TypeDef::new("box", TypeKind::Host) }), parameter)
    }

    fn bind_method(&mut self, owner: TypeId, def: FuncDef) {
        let method = self.registry.add_function(FuncDef { owner: Some(owner), role: FuncRole::Method, ..def });
        self.registry[owner].methods.push(method);
        self.registry.finish_bindings();
    }
}

#[test]
fn a_template_function_takes_its_types() {
    let mut session = Session::default();
    let parameter = session.parameter();
    session
        .registry
        .add_function(FuncDef { type_parameters: vec![parameter], ..binding("find", Type::handle(parameter), &[]) });
    session.accept("class Door { int n; } int main() { return find<Door>().n; }");
    session.reject("void main() { find(); }", "`find` takes 1 type");
}

#[test]
fn an_instance_gets_members_that_are_bound_later() {
    let mut session = Session::default();
    let (template, parameter) = session.bind_box();
    session.accept("box<int>@ early;");
    session.bind_method(template, binding("get", Type::of(parameter), &[]));
    session.accept("int open(box<int>@ b) { return b.get(); }");
    session.reject("int open(box<string>@ b) { return b.get(); }", "cannot convert `string` to `int`");
    session.reject("box<bool>@ flags;", "too small");
}

#[test]
fn a_template_may_mention_a_larger_instance_of_itself() {
    let mut session = Session::default();
    let (template, _) = session.bind_box();
    let nested = session.registry.instantiate(template, &[Type::handle(template)]);
    session.bind_method(template, binding("wrap", Type::handle(nested), &[]));
    session.accept(
        "void test(box<int>@ b) { box<box<int>@>@ once = b.wrap(); once.wrap().wrap().wrap().wrap().wrap().wrap(); }",
    );
}

#[test]
fn a_fixed_overload_wins_over_a_variadic_one() {
    let mut session = Session::default();
    let anything = (Type::of(TypeId::ANY).with_const(true), Passing::In);
    let mut variadic = binding("log", Type::STRING, &[anything]);
    variadic.signature.is_variadic = true;
    session.registry.add_function(variadic);
    session.registry.add_function(binding("log", Type::BOOL, &[anything]));
    session.accept("bool one = log(1); string none = log(); string many = log(1, null, 'x');");
}

#[test]
fn a_module_sees_only_its_api_groups() {
    let mut session = Session::default();
    session.registry.add_function(FuncDef { group: "files".into(), ..binding("erase", Type::VOID, &[]) });
    session.options.api_groups = Some(vec!["files".into()]);
    session.accept("void main() { erase(); }");
    session.options.api_groups = Some(Vec::new());
    session.reject("void main() { erase(); }", "API group `files`");
    session.reject("funcdef void F(); F@ sneaky = erase;", "API group `files`");
}

#[test]
fn accessors_that_stand_for_a_field_can_be_stepped() {
    let mut session = Session::default();
    let bag = session.registry.add_type(TypeDef::new("Bag", TypeKind::Host));
    for (name, is_field) in [("coins", true), ("weight", false)] {
        let traits = FuncTraits { is_property: true, is_field, ..FuncTraits::default() };
        let setter = binding(&format!("set_{name}"), Type::VOID, &[(Type::INT, Passing::Value)]);
        session.bind_method(bag, FuncDef { traits, ..binding(&format!("get_{name}"), Type::INT, &[]) });
        session.bind_method(bag, FuncDef { traits, ..setter });
    }
    session.accept("int spend(Bag@ bag) { return bag.coins-- + ++bag.coins; }");
    session.reject("void grow(Bag@ bag) { bag.weight++; }", "cannot be used on a property");
}
