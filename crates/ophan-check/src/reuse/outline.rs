//! Finds the declarations whose meaning an edit has left alone.
//!
//! The *interface* of a declaration is its text without the bodies of its functions. A name is *tainted* if an
//! interface that declares it was added, removed or edited, or itself has a tainted name in it. A body reaches other
//! declarations only through names, so text that is unedited and has no tainted name in it means what it did.
//! Any word counts as a name here, also in a comment or after a dot.

use std::cell::LazyCell;
use std::sync::Arc;

use memchr::memmem::Finder;
use ophan_syntax::ast::{Ast, ClassKind, Ident, Item, ItemKind};
use ophan_syntax::{MAX_DIAGNOSTICS, Parsed, SourceMap, Span};
use ophan_types::FuncId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

const FEW_NAMES: usize = 16;

/// What is kept of a module's syntax, to compare the next build with.
#[derive(Debug, Default)]
pub struct Outline {
    parts: Vec<Part>,
    /// Each `namespace` block: the one that it is in, and its path. They count from one, as zero is the global one.
    namespaces: Vec<(usize, Vec<Arc<str>>)>,
    /// The functions that cannot have heirs: they warn, pick a funcdef by no name, hold a mixin's initialisers, or
    /// mention what only checking them declares, as a lambda or an instance of a template function is.
    pub(crate) irregular: FxHashSet<FuncId>,
    /// The text does not tell all: a global has picked a funcdef by no name, or there were too many warnings to list.
    pub(crate) is_opaque: bool,
}

/// One declaration outside any class.
#[derive(Debug)]
struct Part {
    namespace: usize,
    span: Span,
    names: SmallVec<[Arc<str>; 1]>,
    bodies: SmallVec<[Span; 1]>,
    /// Its text may not be all that it means: it has a directive or a warning in it, or another module may
    /// have declared it.
    is_volatile: bool,
    /// Its bodies mean something else in each class that takes them.
    is_mixin: bool,
}

/// Where the text of a declaration was, and where it is now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    from: Span,
    to: Span,
}

impl Shift {
    pub fn starts_by(&self, span: Span) -> bool {
        (self.to.file, self.to.start) <= (span.file, span.start)
    }

    /// `None` for a span outside the declaration.
    #[inline]
    pub fn apply(self, span: Span) -> Option<Span> {
        let Self { from, to } = self;
        let moved = |offset: u32| offset - from.start + to.start;
        (span.file == from.file && from.start <= span.start && span.end <= from.end)
            .then(|| Span::new(to.file, moved(span.start), moved(span.end)))
    }
}

impl Outline {
    pub(crate) fn describe(&mut self, Parsed { ast, skipped, diagnostics, .. }: &Parsed) {
        let mut oddities: Vec<_> =
            skipped.iter().copied().chain(diagnostics.iter().map(|it| it.primary.span)).collect();
        oddities.sort_unstable();
        self.is_opaque |= diagnostics.len() >= MAX_DIAGNOSTICS;
        self.parts.reserve(ast.items.len());
        self.add(ast, &oddities, &ast.items, 0);
    }

    fn add(&mut self, ast: &Ast, oddities: &[Span], items: &[Item], namespace: usize) {
        let text = |name: &Ident| ast.names.text(name.symbol).clone();
        for item in items {
            if let ItemKind::Namespace { path, items } = &item.kind {
                self.namespaces.push((namespace, path.iter().map(text).collect()));
                self.add(ast, oddities, items, self.namespaces.len());
                continue;
            }
            let (span, mut bodies) = (item.span, SmallVec::new());
            add_bodies(ast, item, &mut bodies);
            let next_oddity = oddities.get(oddities.partition_point(|&oddity| oddity < span));
            let is_odd = next_oddity.is_some_and(|it| it.file == span.file && it.start < span.end);
            self.parts.push(Part {
                namespace,
                span,
                names: declared_names(item).iter().map(text).collect(),
                bodies,
                is_volatile: is_odd || item.modifiers.is_shared || item.modifiers.is_external,
                is_mixin: matches!(&item.kind, ItemKind::Class(class) if class.kind == ClassKind::Mixin),
            });
        }
    }

    /// The declarations that mean what they did in `earlier`, in the order of their places. Any body may use
    /// the `unseen_names` without its text showing that.
    pub(super) fn unaffected_since<'n>(
        &self,
        earlier: &Self,
        sources @ [old_text, new_text]: [&SourceMap; 2],
        mut unseen_names: impl Iterator<Item = &'n str>,
    ) -> Vec<Shift> {
        let pairs = self.pair_with(earlier, sources);
        let tainted = self.tainted_names(earlier, &pairs, new_text);
        // `words` would not find a name that is not ASCII.
        let is_untraceable = tainted.iter().any(|name| !name.is_ascii())
            || unseen_names.any(|name| tainted.contains(stem(name.as_bytes())));
        if is_untraceable || self.is_opaque || earlier.is_opaque || self.namespaces != earlier.namespaces {
            return Vec::new();
        }
        // A search for each of a few names is much quicker than splitting the text into words.
        let finders = (tainted.len() <= FEW_NAMES).then(|| Vec::from_iter(tainted.iter().map(Finder::new)));
        let is_tainted = |text: &[u8]| {
            finders.as_ref().is_none_or(|finders| finders.iter().any(|finder| finder.find(text).is_some()))
                && words(text).any(|word| tainted.contains(word))
        };
        let unaffected =
            pairs.iter().map(|&[old, new]| [&earlier.parts[old], &self.parts[new]]).filter(|[old, new]| {
                let text = new_text.text(new.span);
                !new.is_mixin && text == old_text.text(old.span) && !is_tainted(text)
            });
        let mut shifts: Vec<_> = unaffected.map(|[old, new]| Shift { from: old.span, to: new.span }).collect();
        shifts.sort_unstable_by_key(|shift| shift.to);
        shifts
    }

    /// The old and the new index of each part that has kept its interface. One that has overtaken another counts as
    /// edited, since order can matter.
    fn pair_with(&self, earlier: &Self, [old_text, new_text]: [&SourceMap; 2]) -> Vec<[usize; 2]> {
        let by_name = LazyCell::new(|| {
            let mut by_name = FxHashMap::<_, SmallVec<[usize; 1]>>::default();
            earlier.parts.iter().enumerate().for_each(|(at, part)| by_name.entry(part.key()).or_default().push(at));
            by_name
        });
        let (mut pairs, mut next) = (Vec::with_capacity(self.parts.len()), 0);
        for (index, new) in self.parts.iter().enumerate().filter(|(_, new)| !new.is_volatile) {
            let is_same = |&at: &usize| {
                let is_same_text = |(a, b)| old_text.text(a) == new_text.text(b);
                earlier.parts.get(at).is_some_and(|old| {
                    (old.key(), old.bodies.len(), old.is_volatile) == (new.key(), new.bodies.len(), false)
                        && old.interface().zip(new.interface()).all(is_same_text)
                })
            };
            let namesake = || {
                let namesakes = by_name.get(&new.key())?;
                namesakes.get(namesakes.partition_point(|&at| at < next)).copied().filter(is_same)
            };
            if let Some(at) = Some(next).filter(is_same).or_else(namesake) {
                pairs.push([at, index]);
                next = at + 1;
            }
        }
        pairs
    }

    fn tainted_names<'a>(&'a self, earlier: &'a Self, pairs: &[[usize; 2]], text: &SourceMap) -> FxHashSet<&'a [u8]> {
        let unpaired = |(side, outline): (usize, &'a Self)| {
            let is_unpaired = move |at: &usize| pairs.binary_search_by_key(at, |pair| pair[side]).is_err();
            (0..outline.parts.len()).filter(is_unpaired).map(|at| &outline.parts[at])
        };
        let mut pending: Vec<_> = [(0, earlier), (1, self)].into_iter().flat_map(unpaired).collect();
        let mut users = FxHashMap::<_, SmallVec<[&Part; 2]>>::default();
        for part in self.parts.iter().filter(|_| !pending.is_empty()) {
            for word in part.interface().flat_map(|span| words(text.text(span))) {
                let known = users.entry(word).or_default();
                if known.last().is_none_or(|&last| !std::ptr::eq(last, part)) {
                    known.push(part);
                }
            }
        }
        let mut tainted = FxHashSet::default();
        while let Some(part) = pending.pop() {
            for name in part.names.iter().map(|name| stem(name.as_bytes())) {
                tainted.insert(name);
                pending.extend(users.remove(name).unwrap_or_default());
            }
        }
        tainted
    }
}

impl Part {
    fn key(&self) -> (usize, Option<&str>) {
        (self.namespace, self.names.first().map(|name| &**name))
    }

    fn interface(&self) -> impl Iterator<Item = Span> {
        let starts = [self.span.start].into_iter().chain(self.bodies.iter().map(|body| body.end));
        let ends = self.bodies.iter().map(|body| body.start).chain([self.span.end]);
        starts.zip(ends).map(|(start, end)| Span::new(self.span.file, start, end))
    }
}

fn declared_names(item: &Item) -> SmallVec<[Ident; 1]> {
    match &item.kind {
        ItemKind::Namespace { .. } | ItemKind::Using(_) => SmallVec::new(),
        ItemKind::Class(class) => [class.name].into(),
        ItemKind::Enum(it) => [it.name].into_iter().chain(it.values.iter().flatten().map(|value| value.name)).collect(),
        ItemKind::Typedef { name, .. } => [*name].into(),
        ItemKind::Funcdef(signature) | ItemKind::Import { signature, .. } => [signature.name].into(),
        ItemKind::Function(function) => [function.signature.name].into(),
        ItemKind::Variables(variables) => variables.declarators.iter().map(|it| it.name).collect(),
        ItemKind::Property(property) => [property.name].into(),
    }
}

fn add_bodies(ast: &Ast, item: &Item, bodies: &mut SmallVec<[Span; 1]>) {
    match &item.kind {
        ItemKind::Class(class) => class.members.iter().flatten().for_each(|member| add_bodies(ast, member, bodies)),
        ItemKind::Function(function) => bodies.extend(function.body.map(|body| ast[body].span)),
        ItemKind::Property(it) => bodies.extend(it.accessors.iter().filter_map(|it| Some(ast[it.body?].span))),
        _ => {}
    }
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').filter(|word| !word.is_empty()).map(stem)
}

/// A property and its accessors count as one name.
fn stem(mut name: &[u8]) -> &[u8] {
    while let [b'g' | b's', b'e', b't', b'_', rest @ ..] = name {
        name = rest;
    }
    name
}
