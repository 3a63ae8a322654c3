//! Writes a random, well-typed program. It is free to raise exceptions, and to run out of fuel or depth.

use std::fmt::Write;

use fastrand::Rng;

const INTEGERS: &[&str] = &["int", "int", "int", "uint", "int64", "uint64", "int8", "uint8", "int16", "uint16"];
const TYPES: &[&str] = &[
    "int", "int", "uint", "int64", "uint64", "int8", "uint16", "float", "double", "bool", "string", "Node@", "Node@",
    "Vector3",
];
const FUNCTIONS: usize = 6;

/// In a template, `<type>` is an expression and `<=type>` a place. `T` is the type that is being made, `I` is any
/// integer type, and `N` any number type.
const INTEGER_FORMS: &[&str] = &[
    "T(<T> + <T>)",
    "T(<T> - <T>)",
    "T(<T> * <T>)",
    "T(<T> / (<=T> | 1))",
    "T(<T> % <=T>)",
    "T(<T> / 7)",
    "T(<T> % 8)",
    "T(<T> & <T>)",
    "T(<T> ^ <T>)",
    "T(<T> << <uint>)",
    "T(<T> >> <uint>)",
    "T(<T> >>> <uint>)",
    "T(~<T>)",
    "T(<N>)",
    "T(<N>)",
    "(<=T>++)",
    "(--<=T>)",
    "(<=T> += <T>)",
    "(<=T> = <T>)",
    "T(<=T> ** 2)",
    "T(<string>.length())",
];
const INT_FORMS: &[&str] = &[
    "<Node@>.area(<int>)",
    "cast<Shape>(<Node@>).area(2)",
    "rule(<int>)",
    "forget()",
    "deep(<int> & 63)",
    "<Node@>.size",
    "int(<string>[<uint> % 3])",
    "twice(<int>)",
    "Rule(<Node@>.area)(<int>)",
    "(-<int>)",
];
const REAL_FORMS: &[&str] = &[
    "(<T> + <T>)",
    "(<T> - <T>)",
    "(<T> * <T>)",
    "(<T> / <=T>)",
    "(<T> % <=T>)",
    "(-<T>)",
    "T(<N>)",
    "T(<Vector3>.length())",
    "T(<Vector3>.dot(<Vector3>))",
    "T(f64::sqrt(<double>))",
    "T(floor(<float>))",
    "(<=T> *= <T>)",
];
const BOOL_FORMS: &[&str] = &[
    "(<N> < <N>)",
    "(<N> <= <N>)",
    "(<N> > <N>)",
    "(<N> >= <N>)",
    "(<N> == <N>)",
    "(<N> != <N>)",
    "(<int> < 3)",
    "(<bool> && <bool>)",
    "(<bool> || <bool>)",
    "(<bool> ^^ <bool>)",
    "(!<bool>)",
    "(<Node@> is null)",
    "(<Node@> !is <Node@>)",
    "(<string> == <string>)",
    "divide(<int>, <=int>, <=string>, @<=Node@>)",
];
const STRING_FORMS: &[&str] = &[
    "(<string> + <string>).substr(0, 40)",
    "(<string> + <I>)",
    "<string>.substr(1, 20)",
    "(<=string> += \"+\")",
    "(<=string> = <string>)",
];
const NODE_FORMS: &[&str] = &[
    "pick(Node(<int>), null)",
    "pick(Leaf(<int>), <Node@>)",
    "pick(<Node@>, <Node@>)",
    "<Node@>.follow()",
    "pick(cast<Leaf>(<Node@>), shared)",
    "(@<=Node@> = <Node@>)",
];
const VECTOR_FORMS: &[&str] =
    &["Vector3(<float>, <float>, 1)", "(<T> + <T>)", "(<T> * <float>)", "(-<T>)", "<T>.cross(<T>)", "(<=T> += <T>)"];
const STATEMENTS: &[&str] = &[
    "print(<I> + \" \");",
    "print(<int> + \" \");",
    "show(<double>);",
    "show(<float>);",
    "print(<string> + \" \");",
    "print(<bool> + \" \");",
    "<=int> = <int>;",
    "<=N> = <N>;",
    "<=N> += <N>;",
    "<=string> = <string>;",
    "<=string> += <I>;",
    "<=string>[<uint> % 4] = 66;",
    "<=string>.erase(<uint> % 9, 1);",
    "@<=Node@> = <Node@>;",
    "@<=Node@> = Node(<int>);",
    "@<=Node@> = null;",
    "<=Vector3> = <Vector3>;",
    "<=Vector3>.y -= <float>;",
    "(<bool> ? <=int> : <=int>) += <int>;",
    "<Node@>.size = <int>;",
    "ints.insertLast(<int>);",
    "words.insertLast(<string>);",
    "nodes.insertLast(<Node@>);",
    "@rule = Rule(<Node@>.area);",
    "@rule = twice;",
    "if (<bool>) throw(\"thrown\");",
];

struct Generator {
    random: Rng,
    text: String,
    locals: Vec<(String, &'static str)>,
    name_count: usize,
    /// The functions that may be called, each by the type that it returns.
    callable: Vec<&'static str>,
    loop_depth: usize,
}

pub fn program(seed: u64) -> String {
    let text = include_str!("prelude.as").to_owned();
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        text,
        locals: vec![],
        name_count: 0,
        callable: vec![],
        loop_depth: 0,
    };
    (0..FUNCTIONS).for_each(|index| generator.function(index));
    generator.text +=
        "void main() {\nfor (int round = 0; round < 12; round++) {\nif (shared is null) @shared = Node();\n";
    for index in 0..FUNCTIONS {
        let call = format!("f{index}(round, \"text\", Node(round));");
        let _ = writeln!(generator.text, "try {{ {call} }} catch {{ println(getExceptionInfo()); }}");
    }
    generator.text + "}\nf5(1, gs, shared);\n}\n"
}

impl Generator {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn function(&mut self, index: usize) {
        let result = self.one_of(TYPES);
        self.locals = [("i", "int"), ("s", "string"), ("h", "Node@")].map(|(name, ty)| (name.to_owned(), ty)).into();
        let _ = writeln!(self.text, "{result} f{index}(int i, string s, Node@ h) {{");
        // Small ones get inlined.
        for _ in 0..self.one_of(&[0, 1, 2, 6, 10]) {
            self.statement(result, 3);
        }
        let value = self.expression(result, 2);
        let _ = writeln!(self.text, "return {value};\n}}");
        self.callable.push(result);
    }

    fn block(&mut self, result: &'static str, depth: usize) {
        let scope = self.locals.len();
        self.text += "{\n";
        (0..self.random.usize(1..4)).for_each(|_| self.statement(result, depth));
        self.text += "}\n";
        self.locals.truncate(scope);
    }

    fn write(&mut self, template: &str, ty: &'static str) {
        let line = self.fill(template, ty, 2);
        let _ = writeln!(self.text, "{line}");
    }

    fn statement(&mut self, result: &'static str, depth: usize) {
        self.name_count += 1;
        let name = format!("v{}", self.name_count);
        match self.random.usize(..if depth == 0 { 12 } else { 19 }) {
            0..3 => {
                let ty = self.one_of(TYPES);
                self.write(&format!("T {name} = <T>;"), ty);
                self.locals.push((name, ty));
            }
            3 if self.loop_depth > 0 => {
                let jump = self.one_of(&["if (<bool>) break;", "if (<bool>) continue;"]);
                self.write(jump, result);
            }
            4 if self.random.bool() => self.write("if (<bool>) return <T>;", result),
            3..12 => {
                let statement = self.one_of(STATEMENTS);
                self.write(statement, result);
            }
            12 | 13 => {
                self.write("if (<bool>)", result);
                self.block(result, depth - 1);
                self.text += "else ";
                self.block(result, depth - 1);
            }
            14 | 15 => {
                // A long loop leaves the VM in the middle.
                let turns = if self.loop_depth == 0 && self.random.usize(..12) == 0 { 20_000 } else { 3 };
                let _ = write!(self.text, "for (int {name} = 0; {name} < {turns}; {name}++) if ({name} % 5000 < 3) ");
                self.loop_depth += 1;
                self.block(result, depth - 1);
                self.loop_depth -= 1;
            }
            16 => {
                self.write("switch (<int> & 3) {", result);
                for label in ["case 0:", "case 1:", "default:"] {
                    self.text += label;
                    self.block(result, depth - 1);
                    let end = self.one_of(&["break;\n", ""]);
                    self.text += end;
                }
                self.text += "}\n";
            }
            _ => {
                self.text += "try ";
                self.block(result, depth - 1);
                self.text += "catch ";
                self.block(result, depth - 1);
            }
        }
    }

    fn fill(&mut self, template: &str, ty: &'static str, depth: usize) -> String {
        let integer = self.one_of(INTEGERS);
        let number = self.one_of(&[integer, integer, "float", "double"]);
        let mut text = String::new();
        let mut rest = template;
        'text: while let Some(next) = rest.chars().next() {
            let named = TYPES.iter().map(|&ty| (ty, ty)).chain([("T", ty), ("I", integer), ("N", number)]);
            for (name, ty) in named.filter(|_| next == '<') {
                for (opening, is_place) in [("<", false), ("<=", true)] {
                    if let Some(after) = rest.strip_prefix(&format!("{opening}{name}>")) {
                        text += &if is_place { self.place(ty, depth) } else { self.expression(ty, depth) };
                        rest = after;
                        continue 'text;
                    }
                }
            }
            if next == 'T' {
                text += ty
            } else {
                text.push(next)
            }
            rest = &rest[1..];
        }
        text
    }

    fn place(&mut self, ty: &'static str, depth: usize) -> String {
        let locals: Vec<_> = self.locals.iter().filter(|local| local.1 == ty).map(|local| local.0.clone()).collect();
        if !locals.is_empty() && self.random.usize(..3) > 0 {
            return locals[self.random.usize(..locals.len())].clone();
        }
        let forms: &[&str] = match ty {
            "int" => {
                &["gi", "<Node@>.n", "ints[<uint> % 5]", "<Node@>.counter()", "<Node@>[<uint> % 4]", "choose(<bool>)"]
            }
            "int64" => &["gl"],
            "uint8" => &["shared.small", "<Node@>.small"],
            "double" => &["shared.real", "<Node@>.real"],
            "float" => &["gv.x", "<Node@>.at.z"],
            "string" => &["gs", "<Node@>.text", "words[<uint> % 2]"],
            "Vector3" => &["gv", "<Node@>.at"],
            "Node@" => &["shared", "shared", "<Node@>.next", "nodes[<uint> % 3]"],
            _ => &["array<T>(2, T(0))[1]"],
        };
        let form = if depth == 0 { forms[0] } else { self.one_of(forms) };
        self.fill(&form.replace("array<T>", &format!("array< {ty} >")), ty, depth.saturating_sub(1))
    }

    fn expression(&mut self, ty: &'static str, depth: usize) -> String {
        if depth == 0 || self.random.usize(..4) == 0 {
            return if ty != "bool" && self.random.usize(..3) > 0 { self.place(ty, depth) } else { self.literal(ty) };
        }
        let callee = self.random.usize(..FUNCTIONS);
        if self.callable.get(callee) == Some(&ty) {
            return self.fill(&format!("f{callee}(<int>, <string>, <Node@>)"), ty, depth - 1);
        }
        let forms = match ty {
            _ if self.random.usize(..10) == 0 => &["(<bool> ? <T> : <T>)"],
            "int" if self.random.bool() => INT_FORMS,
            "float" | "double" => REAL_FORMS,
            "bool" => BOOL_FORMS,
            "string" => STRING_FORMS,
            "Node@" => NODE_FORMS,
            "Vector3" => VECTOR_FORMS,
            _ => INTEGER_FORMS,
        };
        let form = self.one_of(forms);
        self.fill(form, ty, depth - 1)
    }

    fn literal(&mut self, ty: &'static str) -> String {
        let integers =
            ["0", "1", "2", "3", "-1", "31", "200", "40000", "2147483647", "-2147483648", "0x8000000000000000"];
        match ty {
            "bool" => self.one_of(&["true", "false", "(i > 4)"]).to_owned(),
            "string" => self.one_of(&["string()", "string(\"ab\")", "string(\"a literal of some length\")"]).to_owned(),
            "Node@" => "h".to_owned(),
            "Vector3" => "Vector3(1, 0.5f, -2)".to_owned(),
            "float" | "double" => {
                format!("{ty}({})", self.one_of(&["0", "0.5", "-3.75", "1e10", "-1e30", "1e19", "300.9"]))
            }
            _ => format!("{ty}({})", self.one_of(&integers)),
        }
    }
}
