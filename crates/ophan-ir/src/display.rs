//! The text of `ophan dump ir`.

use std::fmt::Write;

use ophan_runtime::Symbol;
use ophan_runtime::layout::Scalar;
use ophan_types::{Primitive, Registry, Type, numeric};

use crate::{BlockId, End, Function, Inst, Op, Target, Ty, Value};

impl Function {
    pub fn to_text(&self, registry: &Registry) -> String {
        let mut text = String::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let typed = |value: &Value| format!("v{}: {}", value.0, lower_case(self.ty(*value)));
            let params: Vec<_> = block.params.iter().map(typed).collect();
            let params = if params.is_empty() { String::new() } else { format!("({})", params.join(", ")) };
            let _ = writeln!(text, "b{index}{params}:");
            for inst in &block.insts {
                let results = if inst.results.is_empty() { String::new() } else { list(&inst.results) + " = " };
                let line = format!("{results}{} {}", self.op_text(inst, registry), list(&inst.args));
                let _ = writeln!(text, "    {}", line.trim_end());
            }
            let _ = writeln!(text, "    {}", end_text(&block.end).trim_end());
        }
        text
    }

    fn op_text(&self, inst: &Inst, registry: &Registry) -> String {
        match &inst.op {
            Op::Const(bits) => match self.ty(inst.results[0]) {
                Ty::F32 => format!("const {:?}f", numeric::to_real(Primitive::Float, *bits) as f32),
                Ty::F64 => format!("const {:?}", f64::from_bits(*bits)),
                Ty::I32 => format!("const {}", *bits as i32),
                Ty::I64 => format!("const {}", *bits as i64),
                Ty::Object | Ty::Address => "null".to_owned(),
            },
            Op::Symbol(symbol) => symbol_text(symbol, registry),
            Op::Unary(op, ty) => format!("{}.{}", lower_case(op), ty.name()),
            Op::Binary(op, ty) => format!("{}.{}", lower_case(op), ty.name()),
            Op::Divide(op, ty) => format!("checked_{}.{}", lower_case(op), ty.name()),
            Op::Compare(comparison, ty) => format!("{}.{}", lower_case(comparison), ty.name()),
            Op::Convert(from, to) => format!("{}_to_{}", from.name(), to.name()),
            Op::Load(scalar, offset) => format!("load.{} +{offset}", scalar_name(*scalar)),
            Op::Store(scalar, offset) => format!("store.{} +{offset}", scalar_name(*scalar)),
            Op::Offset(bytes) => format!("offset {bytes:+}"),
            Op::Element { stride, may_be_null } => format!("element{} *{stride}", if *may_be_null { "?" } else { "" }),
            Op::Append { stride } => format!("append *{stride}"),
            Op::StringEquals => "string_equals".to_owned(),
            Op::ExactCast => "exact_cast".to_owned(),
            Op::StringLength => "string_length".to_owned(),
            Op::StringByte => "string_byte".to_owned(),
            Op::Require(_) => "require".to_owned(),
            Op::Release { .. } => "release".to_owned(),
            Op::Method { interface: None, slot } => format!("method #{slot}"),
            Op::Method { interface: Some(id), slot } => format!("method {}#{slot}", registry.type_name(Type::of(*id))),
            Op::Call(call) => match call.target {
                Target::Script(id) => format!("call {}", registry.function_name(id)),
                Target::Host(id) => format!("call_host {}", registry.function_name(id)),
                Target::Indirect => "call_indirect".to_owned(),
                Target::Helper(helper) => format!("call_runtime {helper:?}"),
            },
            Op::Enter { depth } => format!("enter +{depth}"),
            Op::Bound | Op::Retain | Op::New | Op::Downcast | Op::Charge => lower_case(&inst.op),
        }
    }
}

pub fn symbol_text(symbol: &Symbol, registry: &Registry) -> String {
    match symbol {
        Symbol::Class(id) => format!("class {}", registry.type_name(Type::of(*id))),
        Symbol::Cell(ty) => format!("cell_class {}", registry.type_name(*ty)),
        Symbol::Type(ty) => format!("type {}", registry.type_name(*ty)),
        Symbol::Function(id) => format!("function {}", registry.function_name(*id)),
        Symbol::Handle(id) => format!("handle {}", registry.function_name(*id)),
        Symbol::Global(id) => format!("global {}", registry[*id].name),
        Symbol::String(bytes) => format!("string \"{}\"", bytes.escape_ascii()),
        Symbol::InnermostSandbox => "innermost_sandbox".to_owned(),
    }
}

fn end_text(end: &End) -> String {
    let name = |block: &BlockId| format!("b{}", block.0);
    match end {
        End::Jump(target, args) if args.is_empty() => format!("jump {}", name(target)),
        End::Jump(target, args) => format!("jump {}({})", name(target), list(args)),
        End::Branch { condition, then, otherwise } => {
            format!("if v{} then {} else {}", condition.0, name(then), name(otherwise))
        }
        End::Switch { value, cases, default } => {
            let cases: Vec<_> = cases.iter().map(|(bits, block)| format!("{bits}: {}", name(block))).collect();
            format!("switch v{} [{}] else {}", value.0, cases.join(", "), name(default))
        }
        End::Try { ok, failed } => format!("then {} or unwind to {}", name(ok), name(failed)),
        End::Return(values) => format!("return {}", list(values)),
        End::Unwind => "unwind".to_owned(),
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Number(primitive) => primitive.name(),
        Scalar::Counted => "object",
        Scalar::Address => "address",
    }
}

fn list(values: &[Value]) -> String {
    values.iter().map(|value| format!("v{}", value.0)).collect::<Vec<_>>().join(", ")
}

fn lower_case(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}
