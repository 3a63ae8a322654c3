//! Statements as a tree, and their layout as lines. Each knows the index of the node that it comes from.

use crate::literal::is_invisible;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Code {
    Blank,
    Line(String, Option<usize>),
    /// A heading, and a body in braces.
    Block(String, Vec<Code>, Option<usize>),
    /// A chain of `if` and `else`. An empty condition always holds.
    If(Vec<(String, Vec<Code>)>, Option<usize>),
    /// The flow goes on at a place that `structure` has yet to write.
    Jump(usize),
}

impl Code {
    pub fn line(text: impl Into<String>, node: Option<usize>) -> Self {
        Self::Line(text.into(), node)
    }

    pub fn lines(text: &str, node: usize) -> impl Iterator<Item = Self> {
        text.lines().map(move |line| Self::line(line, Some(node)))
    }

    pub fn when(condition: impl Into<String>, body: Vec<Self>, node: Option<usize>) -> Self {
        Self::If(vec![(condition.into(), body)], node)
    }

    /// Any text as comments, of which no part can be taken for code.
    pub fn comment(text: &str, node: Option<usize>) -> Vec<Self> {
        let lines = text.lines().map(|line| format!("// {}", line.replace(is_invisible, " ")));
        lines.map(|line| Self::line(line.trim_end(), node)).collect()
    }

    pub fn is(&self, statement: &str) -> bool {
        matches!(self, Self::Line(text, _) if text == statement)
    }
}

#[derive(Default)]
pub(super) struct Listing {
    pub text: String,
    /// One for each line.
    pub origins: Vec<Option<usize>>,
    first_origin: usize,
    depth: usize,
}

impl Listing {
    /// `first_origin` is added to the index of each node.
    pub fn write(&mut self, code: &[Code], first_origin: usize) {
        self.first_origin = first_origin;
        self.all(code);
    }

    fn all(&mut self, code: &[Code]) {
        for statement in code {
            match statement {
                Code::Blank if self.text.ends_with("{\n") || self.text.ends_with("\n\n") => {}
                Code::Blank => self.line("", None),
                Code::Line(text, node) => self.line(text, *node),
                Code::Block(heading, body, node) => {
                    self.open(&format!("{heading} {{"), body, *node);
                    self.line("}", *node);
                }
                Code::If(arms, node) => self.chain(arms, *node),
                Code::Jump(_) => unreachable!("structuring settles each jump"),
            }
        }
    }

    fn chain(&mut self, arms: &[(String, Vec<Code>)], node: Option<usize>) {
        // What only leaves needs no line of its own.
        if let [(condition, body)] = arms
            && let [Code::Line(text, None)] = &body[..]
        {
            return self.line(&format!("if ({condition}) {text}"), node);
        }
        for (index, (condition, body)) in arms.iter().enumerate() {
            let test = if condition.is_empty() { String::new() } else { format!("if ({condition}) ") };
            self.open(&format!("{}{test}{{", if index == 0 { "" } else { "} else " }), body, node);
        }
        self.line("}", node);
    }

    fn open(&mut self, heading: &str, body: &[Code], node: Option<usize>) {
        self.line(heading, node);
        self.depth += 1;
        self.all(body);
        self.depth -= 1;
    }

    fn line(&mut self, text: &str, node: Option<usize>) {
        self.text.extend(std::iter::repeat_n("    ", if text.is_empty() { 0 } else { self.depth }));
        self.text.extend([text, "\n"]);
        self.origins.push(node.map(|node| self.first_origin + node));
    }
}
