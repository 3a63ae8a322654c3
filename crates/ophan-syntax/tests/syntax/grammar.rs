//! The tree for each construct.

use ophan_syntax::ast::{Ast, ExprKind};
use ophan_syntax::{NamedArguments, NoIncludes, Options, SourceMap, dump, parse_expression};

use crate::Outcome;

#[track_caller]
fn assert_expressions(options: &Options, cases: &[(&str, &str)]) {
    for (source, tree) in cases {
        assert_eq!(Outcome::with(format!("T x = {source};"), options).tree(), format!("variable T x = {tree}"));
    }
}

#[test]
fn operators_group_by_precedence() {
    let cases = [
        ("a + b * c ** d ** e", "(+ a (* b (** (** c d) e)))"),
        ("a & 1 == b | c ^ d", "(== (& a 1) (| b (^ c d)))"),
        ("a or b and not c xor d", "(|| a (&& b (^^ (! c) d)))"),
        ("a >> b >>> c >= d > e", "(> (>= (>>> (>> a b) c) d) e)"),
        ("a >>>= b >>= c **= d", "(>>>= a (>>= b (**= c d)))"),
        ("a ? b : c ? d = 1 : e = 2", "(? a b (? c (= d 1) (= e 2)))"),
        ("-a.b[1]++ ** 2", "(** (- (post++ (index a.b 1))) 2)"),
        ("a !is null && !isOpen", "(&& (!is a null) (! isOpen))"),
        ("@a = @cast<const B@>(c)", "(= (@ a) (@ (cast const B@ c)))"),
    ];
    assert_expressions(&Options::default(), &cases);
}

#[test]
fn templates_need_no_table_of_types() {
    let cases = [
        ("find<Door>(id)", "(call find<Door> id)"),
        ("world.get<array<Node@>>()", "(call world.get<array<Node@>>)"),
        ("Pair<A, B>(a, b)", "(call Pair<A, B> a b)"),
        ("Pair < int, B > (a)", "(call Pair<int, B> a)"),
        ("array<int>::less(f)", "(call array<int>::less f)"),
        ("f(a < b, c > (d))", "(call f (< a b) (> c d))"),
        ("f(a<b, c>d)", "(call f (< a b) (> c d))"),
        ("a < b >> (c)", "(< a (>> b c))"),
        ("::ns::Door@[](3)", "(construct ::ns::Door@[] 3)"),
        ("a == array<int>={1,,2,}", "(== a (= array<int> {1 _ 2 _}))"),
        ("int[] = {{}, {1}}", "int[]{{} {1}}"),
        ("function(1)", "(call function 1)"),
        ("f(void, size: 2)[key: 1]", "(index (call f void size:2) key:1)"),
    ];
    assert_expressions(&Options::default(), &cases);
}

#[test]
fn literals_have_their_values() {
    let cases = [
        ("{1'000, 0xFF'FF, 0b101, 0o17, 0d9, 18446744073709551615}", "{1000 0xffff 0x5 0xf 0x9 18446744073709551615}"),
        ("{1., .5f, 1e3, 2.5E-1F}", "{1.0 0.5f 1000.0 0.25f}"),
        (r#""a\n\x41\0" 'b"\u00e9'"#, r#""a\nA\x00b\"\xc3\xa9""#),
        ("\"\"\"  \n one\\n\n two\n  \"\"\"", r#"" one\\n\n two\n""#),
        ("\"\"\"  \"\"\"", r#""  ""#),
    ];
    assert_expressions(&Options::default(), &cases);
}

#[test]
fn dialects_change_the_syntax() {
    let options = Options {
        character_literals: true,
        multiline_strings: true,
        unicode_identifiers: true,
        implicit_handles: true,
        named_arguments: NamedArguments::Equals,
        ..Options::default()
    };
    let cases = [
        ("{'a', 'é', '\\n'}", "{U+0061 U+00E9 U+000A}"),
        ("\"a\nb\"", r#""a\nb""#),
        ("größe(a = 1)", "(call größe a:1)"),
    ];
    assert_expressions(&options, &cases);
    assert_expressions(&Options::default(), &[("f(a = 'a')", "(call f (= a \"a\"))")]);
    assert_eq!(Outcome::with("class@ Node {}", &options).tree(), "class@ Node");

    let options = Options { named_arguments: NamedArguments::WarnOnEquals, ..Options::default() };
    assert_eq!(Outcome::with("T x(a = 1);", &options).messages(), ["1: this argument is named with `=`"]);
}

#[test]
fn declarations() {
    let source = r#"
        namespace a::b { using namespace c; typedef double real; }
        external shared enum Kind;
        enum Small : uint8 { One = 1, Two, }
        shared funcdef const T@& Make(void);
        import void log(const string &in) from "tools";
        [Setting hidden name="Speed]" range=[0, 9]] [b] float speed(2), other;
        shared shared_;
        int level { get { return 1; } }
        interface Shape : a::Base { float area() const; int sides { get const; set; } }
        mixin class Named { string name; }
        shared abstract class Box : Shape, ::Named {
            funcdef void Done();
            [Input] private Array<Node@>@ const nodes = {};
            Box(int side = 1 + 2) explicit {}
            Box(const Box &inout) delete;
            ~Box() {}
            protected int &at(uint, T &out t) const final override property { return x; }
        }"#;
    let tree = r#"namespace a::b
  using c
  typedef double real
external shared enum Kind
enum Small : uint8
  One = 1
  Two
shared funcdef Make() -> const T@&
import log(const string&in) -> void from tools
[Setting hidden name="Speed]" range=[0, 9]]
[b]
variable float speed = (construct 2), other
variable shared shared_
property int level
  get
    return 1
interface Shape : a::Base
  const function area() -> float
  property int sides
    const get
    set
mixin class Named
  variable string name
shared abstract class Box : Shape, ::Named
  funcdef Done() -> void
  [Input]
  private variable Array<Node@>@ const nodes = {}
  explicit constructor Box(int side = (+ 1 2))
  deleted constructor Box(const Box&inout)
  destructor Box()
  protected final const override property function at(uint, T&out t) -> int&
    return x"#;
    assert_eq!(Outcome::of(source).tree(), tree);
}

#[test]
fn marks_that_mean_nothing_are_dropped() {
    let tree = "function f(a::T@ t) -> T@\n  variable uint n";
    assert_eq!(Outcome::of("T@+ f(a::T@+ t) { ::uint n; }").tree(), tree);
}

#[test]
fn statements() {
    let source = "void f() {
        using namespace a;
        auto@ g = function(x, const T &in y, int) { return; };
        if (a) ; else if (b) { int(c); } else d--;
        for (uint i = 0, n = 2; ; i++, n--) continue;
        foreach (auto v, string k : table) { do break; while (true); }
        switch (x) { case A::B: case 2: f(); break; default: { T t; } }
        try { while (a) b(); } catch {}
    }";
    let tree = "function f() -> void
  using a
  variable auto@ g = (lambda (x, const T&in y, int)
    return)
  if a
    empty
  else if b
    (construct int c)
  else
    (post-- d)
  for variable uint i = 0, n = 2;; (post++ i) (post-- n)
    continue
  foreach auto v, string k : table
    do
      break
    while true
  switch x
  case A::B
  case 2
    (call f)
    break
  default
    block
      variable T t
  try
    while a
      (call b)
  catch";
    assert_eq!(Outcome::of(source).tree(), tree);
}

#[test]
fn a_lone_expression_joins_an_existing_tree() {
    let (mut ast, mut sources, options) = (Ast::default(), SourceMap::new(), Options::default());
    let (good, bad) = (sources.add("default", "-1"), sources.add("default", "1 2"));
    let expr = parse_expression(&mut ast, &sources, good, &options).unwrap();
    assert!(matches!(ast[expr].kind, ExprKind::Unary { .. }));
    let errors = parse_expression(&mut ast, &sources, bad, &options).unwrap_err();
    assert_eq!(errors[0].message, "expected the end of the expression, found `2`");
}

#[test]
fn tokens_are_listed_with_their_places() {
    let mut sources = SourceMap::new();
    let root = sources.add("main.as", "/* é */ x >>= 1;\nint");
    let (text, _) = dump::tokens(&mut sources, &[root], &Options::default(), &mut NoIncludes);
    let words: Vec<_> = text.split_whitespace().collect();
    assert_eq!(words.join(" "), "main.as 1:9 name x 1:11 sign >>= 1:15 integer 1 1:16 sign ; 2:1 keyword int");
}
