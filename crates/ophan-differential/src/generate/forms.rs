//! The templates that programs are made from.
//!
//! `<type>` is an expression and `<=type>` a place. `T` is the type that is being made and `E` its element. `I` is any
//! integer type, `N` any number type, `V` any type that is assigned with `=`, and `H` any that is assigned with `@`.
//!
//! An expression that starts with `!` has an effect, and a form that starts with `?` meets a difference from C++
//! AngelScript. A portable program has neither.

pub type Type = &'static str;
pub type Forms = &'static [&'static str];

pub const INTEGERS: &[Type] = &["int", "int", "int", "uint", "int64", "uint64", "int8", "uint8", "int16", "uint16"];
pub const VALUES: &[Type] = &[
    "int", "int", "uint", "int64", "uint64", "int8", "uint8", "uint16", "float", "double", "bool", "string", "Vector3",
    "Mood", "Pair",
];
pub const HANDLES: &[Type] = &["Node@", "Node@", "Node@", "Shape@", "Rule@", "dictionary@", "int[]@"];
pub const ARRAYS: &[Type] =
    &["int[]@", "int[]@", "int[]@", "uint8[]@", "double[]@", "string[]@", "Vector3[]@", "Node@[]@"];

pub fn element(ty: Type) -> Option<Type> {
    ty.strip_suffix("[]@")
}

/// The arrays of the prelude, which are objects rather than handles.
pub fn arrays(ty: Type) -> Forms {
    match ty {
        "int[]@" => &["ints", "ints", "h.numbers", "shared.numbers", "alias"],
        "uint8[]@" => &["bytes"],
        "double[]@" => &["reals"],
        "string[]@" => &["words"],
        "Vector3[]@" => &["points"],
        _ => &["nodes"],
    }
}

/// The first of each needs no other expression.
pub fn places(ty: Type) -> Forms {
    match ty {
        "int" => &[
            "gi",
            "<Node@>.n",
            "<int[]@>[<uint> % 3]",
            "ints[<uint> % 5]",
            "<Node@>.counter()",
            "<Node@>[<uint> % 3]",
            "choose(<bool>)",
            "<=Pair>.first",
            "cells[<uint> % 3, <uint> & 1]",
        ],
        "int64" => &["gl"],
        "uint8" => &["h.small", "<Node@>.small", "bytes[<uint> & 3]"],
        "double" => &["gd", "<Node@>.real", "reals[<uint> % 3]"],
        "float" => &["gv.x", "<Node@>.at.z", "points[<uint> % 3].y"],
        "string" => &["gs", "<Node@>.text", "words[<uint> % 2]", "<=Pair>.second"],
        "Vector3" => &["gv", "<Node@>.at", "points[<uint> % 3]"],
        "Mood" => &["gm", "<Node@>.mood"],
        "Pair" => &["gp", "<Node@>.pair"],
        "Node@" => &["shared", "shared", "<Node@>.next", "nodes[<uint> % 3]"],
        "Shape@" => &["shape"],
        "Rule@" => &["rule", "<Node@>.habit"],
        "int[]@" => &["alias"],
        _ => &["spare_T"],
    }
}

pub fn literals(ty: Type) -> Forms {
    match ty {
        "bool" => &["true", "false", "(i > 4)"],
        "string" => &["s", "string()", "string(\"ab\")", "string(\"12,-3.5, a literal of some length\")"],
        "Node@" => &["h"],
        "Shape@" => &["widen(h)", "widen(Square())"],
        "Rule@" => &["handle(twice)", "handle(function(x) { return x - gi; })"],
        "dictionary@" => &["handle(table)"],
        "Vector3" => &["Vector3(1, 0.5f, -2)", "Vector3(0, 0, 0)"],
        "Mood" => &["Calm", "Wary", "Angry"],
        "Pair" => &["Pair()"],
        "float" | "double" => &["T(0)", "T(0.5)", "T(-3.75)", "T(1e10)", "T(-1e30)", "T(1e19)", "T(300.9)", "T(i)"],
        _ if element(ty).is_some() => &["spare_T"],
        _ => &[
            "T(1)",
            "T(0)",
            "T(2)",
            "T(3)",
            "T(i)",
            "T(-1)",
            "T(31)",
            "T(200)",
            "T(40000)",
            "T(2147483647)",
            "T(-2147483648)",
            "T(0x8000000000000000)",
        ],
    }
}

pub fn expressions(ty: Type) -> Forms {
    match ty {
        "float" | "double" => REALS,
        "bool" => BOOLS,
        "string" => STRINGS,
        "Vector3" => VECTORS,
        "Mood" => &["Mood(<int> & 3)"],
        "Pair" => &["Pair(<int>, <string>)", "(<T> + <T>)"],
        "Node@" => NODES,
        "Shape@" => &["widen(<Node@>)", "widen(Square())", "cast<Shape>(<Node@>)"],
        "Rule@" => &["handle(Rule(<Node@>.area))", "handle(Rule(<Shape@>.area))", "handle(deep)"],
        "dictionary@" => &["handle(table)", "handle(dictionary())"],
        _ if element(ty).is_some() => &["handle(array<E>(<uint> % 6 + 2, <E>))"],
        _ => WHOLE_NUMBERS,
    }
}

const WHOLE_NUMBERS: Forms = &[
    "T(<T> + <T>)",
    "T(<T> - <T>)",
    "T(<T> * <T>)",
    "T(<T> + 1)",
    "T(<T> - 200)",
    "T(<T> * 8)",
    "T(<T> / (<=T> | 1))",
    "T(<T> % <=T>)",
    "T(<T> / 7)",
    "T(<T> / 4)",
    "T(<T> % 8)",
    "T(<T> % 1000)",
    "T(<T> & <T>)",
    "T(<T> ^ <T>)",
    "T(<T> | 64)",
    "T(<T> << <uint>)",
    "T(<T> >> <uint>)",
    "T(<T> >>> <uint>)",
    "T(<T> >> 3)",
    "T(~<T>)",
    "T(<N>)",
    "T(<N>)",
    "T(<I> + <T>)",
    "!(<=T>++)",
    "!(--<=T>)",
    "!(<=T> += <T>)",
    "!(<=T> = <T>)",
    "?T(<=T> ** 2)",
    "T((<int> % 100) ** (i & 3))",
    "T(<string>.length())",
    "T(<int[]@>.length())",
];

/// What only `int` has, beside those of all whole numbers.
pub const INTS: Forms = &[
    "<Node@>.size",
    "!<Node@>.area(<int>)",
    "!<Shape@>.area(2)",
    "!<Rule@>(<int> & 15)",
    "!forget()",
    "!shrink(<int[]@>)",
    "!grow(<int[]@>)",
    "sum(<int[]@>)",
    "<int[]@>.find(<int>)",
    "deep(<int> & 15)",
    "?deep(<int> & 63)",
    "int(<string>[<uint> % 3])",
    "<string>.findFirst(key(<int>), <uint> % 5)",
    "int(parseInt(<string>))",
    "twice(<int>)",
    "int(<Mood>)",
    "int(<dictionary@>.getSize())",
    "!int(<dictionary@>[key(<int>)])",
    "(-<int>)",
];
const REALS: Forms = &[
    "(<T> + <T>)",
    "(<T> - <T>)",
    "(<T> * <T>)",
    "(<T> * <T> + <T>)",
    "(<T> / <=T>)",
    "(<T> % <=T>)",
    "(-<T>)",
    "T(<N>)",
    "T(<Vector3>.length())",
    "T(<Vector3>.dot(<Vector3>))",
    "T(f64::sqrt(<double>))",
    "T(f64::abs(<double>))",
    "T(floor(<float>))",
    "T(ceil(<float>))",
    "?T(sin(<float>))",
    "?T(f64::pow(<double>, 3))",
    "?T((complex(<float>, 2) * complex(1, <float>)).r)",
    "!(<=T> *= <T>)",
];
const BOOLS: Forms = &[
    "(<int> < 3)",
    "(<N> < <N>)",
    "(<N> <= <N>)",
    "(<N> > <N>)",
    "(<N> >= <N>)",
    "(<N> == <N>)",
    "(<N> != <N>)",
    "(<I> < <int>)",
    "((<int> & 1) == 0)",
    "(<bool> && <bool>)",
    "(<bool> || <bool>)",
    "(<bool> ^^ <bool>)",
    "(!<bool>)",
    "(<H> is null)",
    "(<Node@> !is <Node@>)",
    "(cast<Square>(<Shape@>) is null)",
    "(<string> == <string>)",
    "(<string> < <string>)",
    "<string>.isEmpty()",
    "<int[]@>.isEmpty()",
    "(<Pair> == <Pair>)",
    "(<Mood> == Wary)",
    "<dictionary@>.exists(key(<int>))",
    "!<dictionary@>.get(key(<int>), <=N>)",
    "!box.retrieve(<=N>)",
    "!divide(<int>, <=int>, <=string>, @<=Node@>)",
];
const STRINGS: Forms = &[
    "(<string> + <I>)",
    "(<string> + <string>).substr(0, 40)",
    "(<string> + <I> + <string> + <bool>).substr(0, 40)",
    "(<N> + \"\")",
    "<string>.substr(<uint> % 4, <int> % 20)",
    "key(<int>)",
    "formatInt(<int64>, \"0\", 4)",
    "join(<string[]@>, \",\").substr(0, 40)",
    "<string>.split(\",\")[0]",
    "!string(<dictionary@>[key(<int>)])",
    "!(<=string> += \"+\")",
    "!(<=string> = <string>)",
];
const NODES: Forms = &[
    "pick(Node(<int>), null)",
    "pick(Leaf(<int>), <Node@>)",
    "pick(<Node@>, <Node@>)",
    "<Node@>.follow()",
    "pick(cast<Leaf>(<Node@>), shared)",
    "pick(cast<Node>(<Shape@>), h)",
    "pick(cast<Node>(anything), h)",
    "?pick(weak.get(), h)",
    "!pick(cast<Node>(<dictionary@>[key(<int>)]), h)",
    "!(@<=Node@> = <Node@>)",
];
const VECTORS: Forms = &[
    "Vector3(<float>, <float>, 1)",
    "(<T> + <T>)",
    "(<T> - <T>)",
    "(<T> * <float>)",
    "(<T> / <float>)",
    "(-<T>)",
    "<T>.cross(<T>)",
    "!(<=T> += <T>)",
];

pub const STATEMENTS: Forms = &[
    "print(<int> + \" \");",
    "print(<I> + \" \");",
    "show(<double>);",
    "show(<float>);",
    "print(<string> + \" \");",
    "print(<bool> + \" \");",
    "<=int> = <int>;",
    "<=V> = <V>;",
    "<=V> = <V>;",
    "<=N> += <N>;",
    "<=N> -= <N>;",
    "<=I> ^= <I>;",
    "<=I>++;",
    "<=string> += <I>;",
    "<=string> += key(<int>);",
    "<=string>[<uint> % 4] = 66;",
    "?<=string>.erase(<uint> % 9, 1);",
    "@<=H> = <H>;",
    "@<=Node@> = <Node@>;",
    "@<=Node@> = Node(<int>);",
    "@<=Node@> = null;",
    "<=Vector3>.y -= <float>;",
    "<=Vector3> += <Vector3> * <float>;",
    "?(<bool> ? <=int> : <=int>) += <int>;",
    "<Node@>.size = <int>;",
    "gi += <Shape@>.area(<int>);",
    "gl ^= <Rule@>(<int> & 15);",
    "shrink(<int[]@>);",
    "grow(<int[]@>);",
    "<int[]@>.sortDesc();",
    "?<int[]@>.sort(function(a, b) { return a + shrink(alias) < b; });",
    "{ int half = 0; string name; print(divide(<int>, half, name, @shared) + name + half); }",
    "<dictionary@>.set(key(<int>), <int64>);",
    "<dictionary@>.set(key(<int>), <string>);",
    "{ H held = <H>; <dictionary@>.set(key(<int>), @held); }",
    "?<dictionary@>[key(<int>)] = <V>;",
    "<dictionary@>.delete(key(<int>));",
    "{ int64 found = 0; if (<dictionary@>.get(key(<int>), found)) gl += found; }",
    "?foreach (auto value, string name : <dictionary@>) print(name + int(value));",
    "box.store(<int64>);",
    "{ Node@ held = <Node@>; box.store(@held); }",
    "@anything = <Node@>;",
    "@weak = <Node@>;",
    "if (<bool>) throw(\"thrown\");",
];

/// In these, `$a` is an array of type `T`, and `$k` the counter of a loop over it.
pub const LOOPS: Forms = &[
    "for (uint $k = 0; $k < $a.length(); $k++)",
    "for (uint $k = 0; $k < $a.length(); $k++)",
    "for (int $k = 0; $k < int($a.length()); ++$k)",
    "for (uint $k = 0; $k <= $a.length(); $k++)",
    "for (uint $k = 0; $k != $a.length() && $k < 50; $k++)",
    "for (uint $k = 1; $k + 1 < $a.length(); $k++)",
    "for (uint $k = 0; $k < $a.length() - 1 && $k < 50; $k++)",
    "for (uint $k = 0, $k_end = $a.length(); $k < $k_end; $k++)",
    "for (int $k = 0, $k_end = $a.length(); $k < $k_end; $k += 2)",
    "for (int $k = <int> % 3; $k < int($a.length()); $k++)",
    "for (int $k = $a.length() - 1; $k >= 0; $k -= 2)",
    "for (uint $k = $a.length() - 1; $k < $a.length(); $k -= 2)",
    "for (uint $k = 0; $k < $a.length(); $k += 0x7FFFFFFF)",
    "for (int $k = 1, $k_turn = 0; $k < int($a.length()) && $k_turn < 4; $k += 0x7FFFFFFF, $k_turn++)",
    "for (int64 $k = <int> % 2 * 0x100000000; int($k) < int($a.length()); $k++)",
    "for (uint8 $k = 0; $k < $a.length(); $k++)",
    "for (int $k = 0; $k < 4; $k++)",
    "for (uint $k = 0; $k < <T>.length(); $k++)",
];
pub const INDICES: Forms = &["$k", "$k", "$k", "$k + 1", "$k - 1", "$k / 2", "$k & 1", "$a.length() - 1 - $k", "0"];
pub const ARRAY_CHANGES: Forms = &[
    "if ($a.length() > 2) $a.removeLast();",
    "if (<T>.length() > 2) $a.removeAt(0);",
    "<T>.resize(<uint> % 5 + 2);",
    "$a.reserve(<uint> % 300);",
    "$a.reverse();",
    "if ($a.length() < 12) { E added = <E>; $a.insertLast(added); }",
    "?if ($a.length() < 12) <T>.insertLast(<E>);",
    "?$a = <T>;",
    "@<=T> = <T>;",
];
