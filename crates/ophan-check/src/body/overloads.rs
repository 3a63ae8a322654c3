//! Chooses one function out of an overload set.
//!
//! Candidates are ranked by the total cost of converting the arguments. Among equals, a method that is not `const`
//! wins, then a function that is not variadic; a tie after that is an error.

use ophan_syntax::{Diagnostic, Span};
use ophan_types::{FuncId, FuncRole, Param, Passing, Signature, Type, TypeId};

use super::BodyChecker;
use super::arguments::Arg;
use super::operand::{Form, Operand};
use super::ranking::{Request, Target, cost};
use crate::symbols::Functions;
use crate::type_names::count;

/// How many candidates a diagnostic lists.
const LISTED_CANDIDATES: usize = 12;

/// Something with a signature that can be called.
#[derive(Clone, Copy)]
pub(super) enum Routine {
    Function(FuncId),
    Funcdef(TypeId),
}

/// Why a candidate does not fit. The numbers are positions among the arguments, or among the parameters.
#[derive(Clone, Copy)]
pub(super) enum Mismatch {
    TooMany,
    Missing { param: usize },
    UnknownName { arg: usize },
    GivenTwice { arg: usize },
    Type { arg: usize, param: usize },
    NotConst,
}

impl BodyChecker<'_, '_> {
    pub(super) fn signature(&self, routine: Routine) -> &Signature {
        match routine {
            Routine::Function(id) => &self.cx.registry[id].signature,
            Routine::Funcdef(id) => self.cx.registry.funcdef(id).expect("the caller found it to be a funcdef"),
        }
    }

    /// The last parameter of a variadic function stands for all from there on.
    pub(super) fn param(&self, routine: Routine, index: usize) -> (Type, Passing) {
        let params = &self.signature(routine).params;
        let param = &params[index.min(params.len() - 1)];
        (param.ty, param.passing)
    }

    pub(super) fn is_callable_on(&self, method: FuncId, object: &Operand) -> bool {
        !object.ty.is_const || self.cx.registry[method].traits.is_const
    }

    /// The methods that are `const` just as their object is, if there are any.
    pub(super) fn prefer_constness(&self, mut methods: Functions, is_const: bool) -> Functions {
        prefer(&mut methods, |method| self.cx.registry[method].traits.is_const == is_const);
        methods
    }

    /// The candidates that fit best: none, one, or several that tie.
    pub(super) fn best_overloads(&self, candidates: &[FuncId], object: Option<&Operand>, args: &[Arg]) -> Functions {
        self.best_fitting(candidates, |_| true, object, args)
    }

    /// The same among those that are `wanted`.
    pub(super) fn best_fitting(
        &self,
        candidates: &[FuncId],
        is_wanted: impl Fn(&FuncId) -> bool,
        object: Option<&Operand>,
        args: &[Arg],
    ) -> Functions {
        let shortlist = self.shortlist(candidates, args);
        let (mut best, mut least) = (Functions::new(), u32::MAX);
        for candidate in shortlist.as_deref().unwrap_or(candidates).iter().copied().filter(is_wanted) {
            let Ok(cost) = self.rank(Routine::Function(candidate), object, args) else { continue };
            if cost < least {
                best.clear();
                least = cost;
            }
            if cost == least {
                best.push(candidate);
            }
        }
        prefer(&mut best, |id| !self.cx.registry[id].traits.is_const);
        prefer(&mut best, |id| !self.cx.registry[id].signature.is_variadic);
        best
    }

    /// The one best candidate. If there is none, that has been reported.
    pub(super) fn resolve(
        &mut self,
        candidates: &[FuncId],
        object: Option<&Operand>,
        args: &[Arg],
        span: Span,
    ) -> Option<FuncId> {
        let best = self.best_overloads(candidates, object, args);
        let is_broken =
            |&id: &FuncId| self.cx.registry[id].signature.params.iter().any(|param| param.ty.id == TypeId::ERROR);
        if let [function] = best[..] {
            self.cx.observe_choice(span, function);
            return Some(function);
        } else if args.iter().any(|arg| arg.value.is_error()) || candidates.iter().any(is_broken) {
            return None;
        }
        let name = self.callee_name(Routine::Function(candidates[0]));
        let diagnostic = match (candidates, &best[..]) {
            (&[only], _) => return self.require_match(Routine::Function(only), object, args, span).then_some(only),
            (_, []) => {
                let message = format!("no overload of `{name}` takes {}", self.describe_arguments(args));
                let explain = |&id: &FuncId| {
                    let mismatch = self.rank(Routine::Function(id), object, args).err()?;
                    Some(format!(
                        "`{}`: {}",
                        self.cx.declaration(id),
                        self.explain(mismatch, Routine::Function(id), args)
                    ))
                };
                let notes = candidates.iter().take(LISTED_CANDIDATES).filter_map(explain);
                notes.fold(Diagnostic::error(span, message), Diagnostic::with_note)
            }
            _ => {
                let message = format!("the call of `{name}` with {} is ambiguous", self.describe_arguments(args));
                self.with_candidates(Diagnostic::error(span, message), &best)
            }
        };
        self.cx.report(diagnostic);
        None
    }

    /// Whether the arguments fit a function that has no overloads. If not, that has been reported.
    pub(super) fn require_match(
        &mut self,
        routine: Routine,
        object: Option<&Operand>,
        args: &[Arg],
        span: Span,
    ) -> bool {
        let Err(mismatch) = self.rank(routine, object, args) else { return true };
        let message = format!("cannot call `{}`: {}", self.callee_name(routine), self.explain(mismatch, routine, args));
        let mut diagnostic = Diagnostic::error(span, message);
        if let Mismatch::Type { arg, .. } = mismatch {
            if matches!(args[arg].value.form, Form::Method(..)) {
                diagnostic = diagnostic.with_hint("make a delegate with `Funcdef(object.method)`");
            }
            if self.cx.call_site.is_none() {
                diagnostic = diagnostic
                    .with_secondary(args[arg].value.span, format!("this is {}", self.describe(&args[arg].value)));
            }
        }
        self.cx.report(match routine {
            Routine::Function(id) => self.cx.with_declaration(diagnostic, id, "declared here"),
            Routine::Funcdef(_) => diagnostic,
        });
        false
    }

    pub(super) fn with_candidates(&self, diagnostic: Diagnostic, candidates: &[FuncId]) -> Diagnostic {
        let notes =
            candidates.iter().take(LISTED_CANDIDATES).map(|&id| format!("it could mean `{}`", self.cx.declaration(id)));
        notes.fold(diagnostic, Diagnostic::with_note)
    }

    fn rank(&self, routine: Routine, object: Option<&Operand>, args: &[Arg]) -> Result<u32, Mismatch> {
        let signature = self.signature(routine);
        let fixed = signature.params.len() - usize::from(signature.is_variadic);
        let positional = args.iter().take_while(|arg| arg.name.is_none()).count();
        if positional > fixed && !signature.is_variadic {
            return Err(Mismatch::TooMany);
        }
        let mut total = 0u32;
        for (arg, Arg { name, value }) in args.iter().enumerate() {
            let param = match name {
                None => arg,
                Some(name) => match signature.params[..fixed].iter().position(|param| param.name == *name) {
                    Some(param) if param < positional => return Err(Mismatch::GivenTwice { arg }),
                    found => found.ok_or(Mismatch::UnknownName { arg })?,
                },
            };
            let Param { ty, passing, .. } = signature.params[param.min(signature.params.len() - 1)];
            let cost = self.argument_cost(value, (ty, passing)).ok_or(Mismatch::Type { arg, param })?;
            total = total.saturating_add(cost);
        }
        let is_given = |param: &Param| {
            param.default.is_some() || args[positional..].iter().any(|arg| arg.name == Some(&param.name))
        };
        match ((positional..fixed).find(|&param| !is_given(&signature.params[param])), routine, object) {
            (Some(param), ..) => Err(Mismatch::Missing { param }),
            (None, Routine::Function(method), Some(object)) if !self.is_callable_on(method, object) => {
                Err(Mismatch::NotConst)
            }
            _ => Ok(total),
        }
    }

    /// An output must convert in both directions, and an `&inout` to a value in neither.
    pub(super) fn argument_cost(&self, arg: &Operand, (ty, passing): (Type, Passing)) -> Option<u32> {
        if matches!(passing, Passing::Value | Passing::In) && arg.primitive().is_some() && ty.id.primitive().is_some() {
            return self.number_cost(arg.ty.id, ty.id, Request::Implicit);
        }
        let is_open = ty.id == TypeId::ANY || ty.id == TypeId::ERROR || arg.is_error() || arg.is_null();
        match (passing, &arg.form) {
            (Passing::Out, Form::Discard) => return Some(cost::NONE),
            (Passing::Out, Form::List(_)) => return None,
            (Passing::Out, _) if !is_open => {
                self.plan(&Operand::new(Form::Error, ty, arg.span), Target::parameter(arg.ty, passing))?;
            }
            (Passing::InOut, _) if !is_open && !self.cx.supports_handles(ty.id) && arg.ty.id != ty.id => return None,
            (Passing::InOut, _) if !is_open && ty.is_handle && !arg.ty.is_handle => return None,
            _ => {}
        }
        Some(self.plan(arg, Target::parameter(ty, passing))?.cost)
    }

    fn explain(&self, mismatch: Mismatch, routine: Routine, args: &[Arg]) -> String {
        let params = &self.signature(routine).params;
        let name = |arg: usize| args[arg].name.unwrap_or_default();
        match mismatch {
            Mismatch::TooMany => format!("it takes {}, not {}", count(params.len(), "argument"), args.len()),
            Mismatch::Missing { param } if params[param].name.is_empty() => {
                format!("argument {} is missing", param + 1)
            }
            Mismatch::Missing { param } => format!("the argument for `{}` is missing", params[param].name),
            Mismatch::UnknownName { arg } => format!("it has no parameter named `{}`", name(arg)),
            Mismatch::GivenTwice { arg } => format!("`{}` is given twice", name(arg)),
            Mismatch::Type { arg, param } => {
                let wanted = self.cx.registry.parameter_type(&params[param.min(params.len() - 1)]);
                format!("argument {} must be `{wanted}`, not {}", arg + 1, self.describe(&args[arg].value))
            }
            Mismatch::NotConst => "it is not a `const` method, and the object is `const`".into(),
        }
    }

    fn describe_arguments(&self, args: &[Arg]) -> String {
        let listed: Vec<_> = args.iter().take(LISTED_CANDIDATES).map(|arg| self.describe(&arg.value)).collect();
        if listed.is_empty() { "no arguments".into() } else { format!("({})", listed.join(", ")) }
    }

    fn callee_name(&self, routine: Routine) -> String {
        match routine {
            Routine::Funcdef(id) => self.cx.type_name(Type::of(id)),
            Routine::Function(id) => match (self.cx.registry[id].role, self.cx.registry[id].owner) {
                (FuncRole::Constructor, Some(owner)) => self.cx.type_name(Type::of(owner)),
                _ => self.cx.registry.function_name(id),
            },
        }
    }
}

/// Keeps the functions that pass the test, unless none does.
fn prefer(functions: &mut Functions, test: impl Fn(FuncId) -> bool) {
    if functions.len() > 1 && functions.iter().any(|&id| test(id)) {
        functions.retain(|id| test(*id));
    }
}
