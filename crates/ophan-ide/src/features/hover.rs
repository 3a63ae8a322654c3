//! What a name is, and where it is declared.

use lsp_types::{GotoDefinitionParams, GotoDefinitionResponse, Hover, HoverContents, HoverParams};
use ophan_check::analysis::Target;
use ophan_types::FuncKind;

use super::{Site, describe, docs, markdown, references};
use crate::workspace::{Found, Freshness, Workspace};

pub fn hover(workspace: &mut Workspace, params: HoverParams) -> Option<Hover> {
    let mut site = Site::new(workspace, &params.text_document_position_params, Freshness::Fresh)?;
    let Found { range, target, unit, .. } = site.name()?;
    let text = site.module.text(site.file);
    let declaration =
        describe::declaration(site.module.analysis.registry(), &target, text.as_str().get(range.clone())?);
    // A default argument may hold any text, so the fence is longer than any in it.
    let fence = "`".repeat(declaration.split(|letter| letter != '`').map(str::len).fold(2, usize::max) + 1);
    let doc = docs::doc(site.module, &target, unit).map(|doc| format!("\n\n{doc}")).unwrap_or_default();
    let contents = HoverContents::Markup(markdown(format!("{fence}angelscript\n{declaration}\n{fence}{doc}")));
    Some(Hover { contents, range: Some(text.range(&range)) })
}

pub fn definition(workspace: &mut Workspace, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let at = &params.text_document_position_params;
    let mut site = Site::new(workspace, at, Freshness::Fresh)?;
    let Found { target, unit, .. } = site.name()?;
    let (registry, declared) = (site.module.analysis.registry(), docs::definition(site.module, &target, unit)?);
    let is_import = matches!(target, Target::Function(id) if matches!(registry[id].kind, FuncKind::Import { .. }));
    let location = is_import.then(|| references::imported_function(workspace, at)).flatten().unwrap_or(declared);
    Some(vec![workspace.to_lsp(&location)].into())
}
