//! The outline of a file, and the search for a declaration by name. Both need only the parser.

use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, OneOf, SymbolKind, Uri, WorkspaceSymbol,
    WorkspaceSymbolParams, WorkspaceSymbolResponse,
};
use ophan_syntax::ast::{Ast, ClassKind, FunctionKind, Ident, Item, ItemKind, Signature, TypeId};
use ophan_syntax::{Form, NoIncludes, Options, SourceMap, Span};

use super::completion::closeness;
use crate::text::Text;
use crate::uri;
use crate::workspace::{Workspace, is_predefined};

const MAX_MATCHES: usize = 1000;

pub fn in_document(workspace: &mut Workspace, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    outline(workspace, &uri::to_name(&params.text_document.uri)).map(DocumentSymbolResponse::Nested)
}

pub fn in_workspace(workspace: &mut Workspace, params: WorkspaceSymbolParams) -> Option<WorkspaceSymbolResponse> {
    workspace.rescan();
    let mut matches = Vec::new();
    for name in workspace.files.scripts().map(|(name, _)| name.clone()).collect::<Vec<_>>() {
        let symbols = outline(workspace, &name).unwrap_or_default();
        flatten(symbols, None, &workspace.files.uri(&name), &params.query, &mut matches);
    }
    matches.sort_by_cached_key(|symbol| (closeness(&symbol.name, &params.query), symbol.name.len()));
    matches.truncate(MAX_MATCHES);
    Some(WorkspaceSymbolResponse::Nested(matches))
}

fn flatten(
    symbols: Vec<DocumentSymbol>,
    parent: Option<&str>,
    uri: &Uri,
    query: &str,
    matches: &mut Vec<WorkspaceSymbol>,
) {
    for DocumentSymbol { name, kind, selection_range, children, .. } in symbols {
        flatten(children.unwrap_or_default(), Some(&name), uri, query, matches);
        if closeness(&name, query).is_some() {
            let (location, container_name) =
                (OneOf::Left(Location::new(uri.clone(), selection_range)), parent.map(String::from));
            matches.push(WorkspaceSymbol { name, kind, location, container_name, tags: None, data: None });
        }
    }
}

fn outline(workspace: &mut Workspace, name: &str) -> Option<Vec<DocumentSymbol>> {
    let text = workspace.files.load(name).ok()?;
    let form = if is_predefined(name) { Form::Predefined } else { Form::Outline };
    let options = Options { form, ..workspace.project(name).host.options.syntax.clone() };
    let mut sources = SourceMap::new();
    let file = sources.add(name, text.to_source());
    let ast = &ophan_syntax::parse(&mut sources, &[file], &options, &mut NoIncludes).ast;
    Some(Outliner { ast, text: &text }.items(&ast.items, false))
}

struct Outliner<'a> {
    ast: &'a Ast,
    text: &'a Text,
}

impl Outliner<'_> {
    fn items(&self, items: &[Item], is_in_class: bool) -> Vec<DocumentSymbol> {
        items.iter().flat_map(|item| self.item(item, is_in_class)).collect()
    }

    fn item(&self, item: &Item, is_in_class: bool) -> Vec<DocumentSymbol> {
        let plain = |name: Ident, kind| self.symbol(name, kind, item.span);
        let parent = |name, kind, children| DocumentSymbol { children: Some(children), ..plain(name, kind) };
        let typed = |name, kind, ty: TypeId| DocumentSymbol {
            detail: Some(self.source(self.ast[ty].span).into()),
            ..plain(name, kind)
        };
        let function = |signature: &Signature, kind| {
            let params: Vec<_> = signature.params.iter().map(|param| self.source(param.span)).collect();
            let result = signature.return_type.map_or("", |ty| self.source(self.ast[ty].span));
            DocumentSymbol { detail: Some(format!("{result}({})", params.join(", "))), ..plain(signature.name, kind) }
        };
        vec![match &item.kind {
            ItemKind::Namespace { path, items } => {
                let name = path.iter().map(|name| &self.ast[name.symbol]).collect::<Vec<_>>().join("::");
                DocumentSymbol { name, ..parent(path[0], SymbolKind::NAMESPACE, self.items(items, false)) }
            }
            ItemKind::Using(_) => return Vec::new(),
            ItemKind::Class(class) => {
                let kind = if class.kind == ClassKind::Interface { SymbolKind::INTERFACE } else { SymbolKind::CLASS };
                parent(class.name, kind, self.items(class.members.as_deref().unwrap_or_default(), true))
            }
            ItemKind::Enum(syntax) => {
                let values = syntax
                    .values
                    .iter()
                    .flatten()
                    .map(|it| self.symbol(it.name, SymbolKind::ENUM_MEMBER, it.name.span));
                parent(syntax.name, SymbolKind::ENUM, values.collect())
            }
            ItemKind::Typedef { ty, name } => typed(*name, SymbolKind::TYPE_PARAMETER, *ty),
            ItemKind::Funcdef(signature) => function(signature, SymbolKind::INTERFACE),
            ItemKind::Import { signature, .. } => function(signature, SymbolKind::FUNCTION),
            ItemKind::Function(syntax) => match syntax.kind {
                FunctionKind::Plain if is_in_class => function(&syntax.signature, SymbolKind::METHOD),
                FunctionKind::Plain => function(&syntax.signature, SymbolKind::FUNCTION),
                FunctionKind::Constructor => function(&syntax.signature, SymbolKind::CONSTRUCTOR),
                FunctionKind::Destructor => {
                    let symbol = function(&syntax.signature, SymbolKind::METHOD);
                    DocumentSymbol { name: format!("~{}", symbol.name), ..symbol }
                }
            },
            ItemKind::Variables(variables) => {
                let kind = if is_in_class { SymbolKind::FIELD } else { SymbolKind::VARIABLE };
                return variables.declarators.iter().map(|it| typed(it.name, kind, variables.ty)).collect();
            }
            ItemKind::Property(property) => typed(property.name, SymbolKind::PROPERTY, property.ty),
        }]
    }

    fn symbol(&self, name: Ident, kind: SymbolKind, whole: Span) -> DocumentSymbol {
        #[expect(deprecated, reason = "the protocol's type has no other way to be made")]
        DocumentSymbol {
            name: self.ast[name.symbol].into(),
            kind,
            range: self.text.range(&whole.range()),
            selection_range: self.text.range(&name.span.range()),
            detail: None,
            children: None,
            tags: None,
            deprecated: None,
        }
    }

    fn source(&self, span: Span) -> &str {
        self.text.as_str().get(span.range()).unwrap_or_default()
    }
}
