//! The tokens and the syntax tree of a module, as text for people.

use std::fmt::Write;

use crate::ast::*;
use crate::preprocess::preprocess;
use crate::source::to_text;
use crate::token::{self, Kind};
use crate::{Diagnostic, FileId, Loader, Options, SourceMap, Span};

/// Lists the tokens that the preprocessor leaves, a line each, with what it had to report.
pub fn tokens(
    sources: &mut SourceMap,
    roots: &[FileId],
    options: &Options,
    loader: &mut dyn Loader,
) -> (String, Vec<Diagnostic>) {
    let preprocessed = preprocess(sources, roots, options, loader);
    let mut out = String::new();
    for file in &preprocessed.files {
        let source = sources.file(file.file);
        let _ = writeln!(out, "{}", source.name());
        let mut rest = file.tokens.as_slice();
        while rest[0].kind != Kind::End {
            let (kind, length) = token::operator(rest);
            let span = Span::new(file.file, rest[0].start, rest[length - 1].end);
            let start = source.line_column(span.start);
            let text = to_text(sources.text(span)).replace('\n', "\\n");
            let _ = writeln!(out, "{:>5}:{:<4} {:<8} {text}", start.line, start.column, kind.category());
            rest = &rest[length..];
        }
    }
    (out, preprocessed.diagnostics)
}

/// Prints a tree with a declaration or statement on each line, and expressions in prefix form: `(+ a (* b c))`.
pub fn ast(ast: &Ast) -> String {
    crate::with_stack(ast.depth, || {
        let mut printer = Printer { ast, out: String::new(), indent: 0 };
        printer.items(&ast.items);
        printer.out.trim_start().to_owned() + "\n"
    })
}

struct Printer<'a> {
    ast: &'a Ast,
    out: String,
    indent: usize,
}

impl Printer<'_> {
    fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn line(&mut self, text: &str) -> &mut Self {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent));
        self.text(text)
    }

    fn indented(&mut self, print: impl FnOnce(&mut Self)) -> &mut Self {
        self.indent += 1;
        print(self);
        self.indent -= 1;
        self
    }

    fn each<T>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        between: &str,
        print: fn(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, one) in all.into_iter().enumerate() {
            print(self.text(if index > 0 { between } else { "" }), one);
        }
        self
    }

    /// Prints `prefix` and the value, if there is one.
    fn maybe<T>(&mut self, prefix: &str, value: Option<T>, print: fn(&mut Self, T) -> &mut Self) -> &mut Self {
        match value {
            Some(value) => print(self.text(prefix), value),
            None => self,
        }
    }

    fn flag(&mut self, set: bool, text: &str) -> &mut Self {
        self.text(if set { text } else { "" })
    }

    fn name(&mut self, name: Ident) -> &mut Self {
        self.text(&self.ast[name.symbol])
    }

    fn namespace(&mut self, path: &[Ident]) -> &mut Self {
        self.each(path.iter().copied(), "::", Self::name)
    }

    fn segment(&mut self, name: Ident, args: &[TypeId]) -> &mut Self {
        let any = !args.is_empty();
        self.name(name).flag(any, "<").each(args.iter().copied(), ", ", Self::ty).flag(any, ">")
    }

    fn path(&mut self, path: &Path) -> &mut Self {
        self.flag(path.global, "::");
        for segment in path.scope.iter() {
            self.segment(segment.name, &segment.template_args).text("::");
        }
        self.segment(path.name, &path.template_args)
    }

    fn ty(&mut self, id: TypeId) -> &mut Self {
        let ty = &self.ast[id];
        self.flag(ty.is_const, "const ");
        match &ty.kind {
            TypeKind::Primitive(primitive) => self.text(primitive.as_str()),
            TypeKind::Auto => self.text("auto"),
            TypeKind::Any => self.text("?"),
            TypeKind::Named(path) => self.path(path),
            TypeKind::Array(element) => self.ty(*element).text("[]"),
            TypeKind::Handle { target, read_only } => self.ty(*target).text("@").flag(*read_only, " const"),
            TypeKind::Error => self.text("<error>"),
        }
    }

    fn reference(&mut self, reference: Option<RefKind>) -> &mut Self {
        self.text(match reference {
            None => "",
            Some(RefKind::In) => "&in",
            Some(RefKind::Out) => "&out",
            Some(RefKind::InOut) => "&inout",
        })
    }

    fn items(&mut self, items: &[Item]) {
        for item in items {
            for metadata in &item.metadata {
                self.line("[").text(&metadata.text).text("]");
            }
            self.line("").modifiers(item.modifiers).item(&item.kind);
        }
    }

    fn modifiers(&mut self, modifiers: Modifiers) -> &mut Self {
        self.flag(modifiers.visibility == Visibility::Private, "private ")
            .flag(modifiers.visibility == Visibility::Protected, "protected ")
            .flag(modifiers.is_external, "external ")
            .flag(modifiers.is_shared, "shared ")
            .flag(modifiers.is_abstract, "abstract ")
            .flag(modifiers.is_final, "final ")
            .flag(modifiers.is_const, "const ")
            .flag(modifiers.is_override, "override ")
            .flag(modifiers.is_explicit, "explicit ")
            .flag(modifiers.is_property, "property ")
            .flag(modifiers.is_deleted, "deleted ")
    }

    fn item(&mut self, item: &ItemKind) -> &mut Self {
        match item {
            ItemKind::Namespace { path, items } => self.text("namespace ").namespace(path).indented(|p| p.items(items)),
            ItemKind::Using(path) => self.text("using ").namespace(path),
            ItemKind::Class(class) => self.class(class),
            ItemKind::Enum(Enum { name, underlying, values }) => {
                self.text("enum ").name(*name).maybe(" : ", *underlying, Self::ty).indented(|p| {
                    for value in values.iter().flatten() {
                        p.line("").name(value.name).maybe(" = ", value.value, Self::expr);
                    }
                })
            }
            ItemKind::Typedef { ty, name } => self.text("typedef ").ty(*ty).text(" ").name(*name),
            ItemKind::Funcdef(signature) => self.text("funcdef ").signature(signature),
            ItemKind::Import { signature, module } => {
                self.text("import ").signature(signature).text(" from ").text(module)
            }
            ItemKind::Function(function) => {
                let kind = match function.kind {
                    FunctionKind::Plain => "function ",
                    FunctionKind::Constructor => "constructor ",
                    FunctionKind::Destructor => "destructor ",
                };
                self.text(kind).signature(&function.signature).maybe("", function.body, Self::body)
            }
            ItemKind::Variables(variables) => self.variables(variables),
            ItemKind::Property(Property { ty, is_reference, name, accessors }) => {
                self.text("property ").ty(*ty).flag(*is_reference, "&").text(" ").name(*name).indented(|p| {
                    for accessor in accessors {
                        let word = if accessor.kind == AccessorKind::Get { "get" } else { "set" };
                        p.line("").modifiers(accessor.modifiers).text(word).maybe("", accessor.body, Self::body);
                    }
                })
            }
        }
    }

    fn class(&mut self, class: &Class) -> &mut Self {
        self.text(match class.kind {
            ClassKind::Class => "class",
            ClassKind::Mixin => "mixin class",
            ClassKind::Interface => "interface",
        });
        self.flag(class.implicit_handle, "@").text(" ").name(class.name);
        self.flag(!class.bases.is_empty(), " : ").each(&class.bases, ", ", Self::path);
        self.indented(|p| p.items(class.members.as_deref().unwrap_or_default()))
    }

    fn signature(&mut self, signature: &Signature) -> &mut Self {
        self.name(signature.name).text("(").each(&signature.params, ", ", |p, param| {
            p.ty(param.ty).reference(param.reference);
            p.maybe(" ", param.name, Self::name).maybe(" = ", param.default, Self::expr)
        });
        self.text(")").maybe(" -> ", signature.return_type, Self::ty).flag(signature.returns_reference, "&")
    }

    fn variables(&mut self, variables: &Variables) -> &mut Self {
        self.text("variable ").ty(variables.ty).text(" ").each(&variables.declarators, ", ", |p, declarator| {
            p.name(declarator.name);
            match &declarator.init {
                None => p,
                Some(Initializer::Value(value)) => p.text(" = ").expr(*value),
                Some(Initializer::Arguments(args)) => p.text(" = (construct").arguments(args),
            }
        })
    }

    /// A statement, or the statements of a block, one level further in.
    fn body(&mut self, id: StmtId) -> &mut Self {
        match &self.ast[id].kind {
            StmtKind::Block(statements) => self.statements(statements),
            _ => self.statements(&[id]),
        }
    }

    fn statements(&mut self, statements: &[StmtId]) -> &mut Self {
        self.indented(|p| {
            p.each(statements, "", |p, &statement| p.line("").stmt(statement));
        })
    }

    fn stmt(&mut self, id: StmtId) -> &mut Self {
        match &self.ast[id].kind {
            StmtKind::Empty => self.text("empty"),
            StmtKind::Expr(expr) => self.expr(*expr),
            StmtKind::Variables(variables) => self.variables(variables),
            StmtKind::Using(path) => self.text("using ").namespace(path),
            StmtKind::Block(statements) => self.text("block").statements(statements),
            StmtKind::If { condition, then, otherwise } => {
                self.text("if ").expr(*condition).body(*then).maybe("", *otherwise, |p, otherwise| {
                    let chains = matches!(p.ast[otherwise].kind, StmtKind::If { .. });
                    if chains { p.line("else ").stmt(otherwise) } else { p.line("else").body(otherwise) }
                })
            }
            StmtKind::For { init, condition, steps, body } => {
                self.text("for ").stmt(*init).text(";").maybe(" ", *condition, Self::expr).text(";");
                self.operands(steps).body(*body)
            }
            StmtKind::Foreach { variables, range, body } => {
                self.text("foreach ")
                    .each(variables, ", ", |p, variable| p.ty(variable.ty).text(" ").name(variable.name));
                self.text(" : ").expr(*range).body(*body)
            }
            StmtKind::While { condition, body } => self.text("while ").expr(*condition).body(*body),
            StmtKind::DoWhile { body, condition } => self.text("do").body(*body).line("while ").expr(*condition),
            StmtKind::Switch { value, cases } => self.text("switch ").expr(*value).each(cases, "", |p, case| {
                let word = if case.value.is_some() { "case" } else { "default" };
                p.line(word).maybe(" ", case.value, Self::expr).statements(&case.body)
            }),
            StmtKind::Try { body, handler } => self.text("try").body(*body).line("catch").body(*handler),
            StmtKind::Return(value) => self.text("return").maybe(" ", *value, Self::expr),
            StmtKind::Break => self.text("break"),
            StmtKind::Continue => self.text("continue"),
            StmtKind::Error => self.text("<error>"),
        }
    }

    fn operands(&mut self, operands: &[ExprId]) -> &mut Self {
        self.each(operands, "", |p, &operand| p.text(" ").expr(operand))
    }

    fn form(&mut self, head: &str, operands: &[ExprId]) -> &mut Self {
        self.text("(").text(head).operands(operands).text(")")
    }

    /// The arguments that end a form, and its `)`.
    fn arguments(&mut self, args: &[Argument]) -> &mut Self {
        self.each(args, "", |p, arg| p.text(" ").maybe("", arg.name, |p, name| p.name(name).text(":")).expr(arg.value));
        self.text(")")
    }

    fn expr(&mut self, id: ExprId) -> &mut Self {
        match &self.ast[id].kind {
            ExprKind::Literal(literal) => self.text(&literal_text(literal)),
            ExprKind::Void => self.text("void"),
            ExprKind::Name(path) => self.path(path),
            ExprKind::Paren(inner) => self.expr(*inner),
            ExprKind::Member { object, name, template_args } => {
                self.expr(*object).text(".").segment(*name, template_args)
            }
            ExprKind::Call { callee, args } => self.text("(call ").expr(*callee).arguments(args),
            ExprKind::Construct { ty, args } => self.text("(construct ").ty(*ty).arguments(args),
            ExprKind::Index { object, args } => self.text("(index ").expr(*object).arguments(args),
            ExprKind::Cast { ty, operand } => self.text("(cast ").ty(*ty).text(" ").expr(*operand).text(")"),
            ExprKind::Unary { op: op @ (UnaryOp::PostIncrement | UnaryOp::PostDecrement), operand, .. } => {
                self.form(&format!("post{}", op.as_str()), &[*operand])
            }
            ExprKind::Unary { op, operand, .. } => self.form(op.as_str(), &[*operand]),
            ExprKind::Binary { op, left, right, .. } => self.form(op.as_str(), &[*left, *right]),
            ExprKind::Assign { op, target, value, .. } => {
                self.form(&format!("{}=", op.map_or("", BinaryOp::as_str)), &[*target, *value])
            }
            ExprKind::Conditional { condition, then, otherwise } => self.form("?", &[*condition, *then, *otherwise]),
            ExprKind::InitList { ty, items } => {
                self.maybe("", *ty, Self::ty).text("{");
                self.each(items, " ", |p, item| p.maybe("", *item, Self::expr).flag(item.is_none(), "_")).text("}")
            }
            ExprKind::Lambda { params, body } => {
                self.text("(lambda (").each(params, ", ", |p, param| {
                    p.maybe("", param.ty, Self::ty).reference(param.reference);
                    p.maybe(if param.ty.is_some() { " " } else { "" }, param.name, Self::name)
                });
                self.text(")").body(*body).text(")")
            }
            ExprKind::Error => self.text("<error>"),
        }
    }
}

fn literal_text(literal: &Literal) -> String {
    match literal {
        Literal::Null => "null".into(),
        Literal::Bool(value) => value.to_string(),
        Literal::Int(value) => value.to_string(),
        Literal::Bits(value) => format!("{value:#x}"),
        Literal::Float(value) => format!("{value:?}f"),
        Literal::Double(value) => format!("{value:?}"),
        Literal::String(bytes) => format!("\"{}\"", bytes.escape_ascii()),
        Literal::Char(code) => format!("U+{code:04X}"),
    }
}
