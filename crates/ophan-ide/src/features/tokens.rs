//! Semantic tokens: what each name is. An editor's grammar colours the rest.

use lsp_types::{SemanticToken, SemanticTokenModifier, SemanticTokenType, SemanticTokens, SemanticTokensLegend, Uri};
use ophan_check::analysis::Target;

use super::describe::{self, Kind};
use crate::text::units;
use crate::uri;
use crate::workspace::{Freshness, Workspace};

/// A longer file is coloured only by ranges: the whole of it would hold up completion after each keystroke.
const MAX_LINES: usize = 20_000;

const TYPES: [(Kind, SemanticTokenType); 11] = [
    (Kind::Namespace, SemanticTokenType::NAMESPACE),
    (Kind::Class, SemanticTokenType::CLASS),
    (Kind::Interface, SemanticTokenType::INTERFACE),
    (Kind::Enum, SemanticTokenType::ENUM),
    (Kind::OtherType, SemanticTokenType::TYPE),
    (Kind::EnumValue, SemanticTokenType::ENUM_MEMBER),
    (Kind::Function, SemanticTokenType::FUNCTION),
    (Kind::Method, SemanticTokenType::METHOD),
    (Kind::Property, SemanticTokenType::PROPERTY),
    (Kind::Variable, SemanticTokenType::VARIABLE),
    (Kind::Parameter, SemanticTokenType::PARAMETER),
];

pub fn legend() -> SemanticTokensLegend {
    use SemanticTokenModifier as Modifier;
    SemanticTokensLegend {
        token_types: TYPES.map(|(_, ty)| ty).into(),
        token_modifiers: vec![Modifier::DECLARATION, Modifier::READONLY, Modifier::DEFAULT_LIBRARY],
    }
}

pub fn tokens(workspace: &mut Workspace, uri: &Uri, range: Option<lsp_types::Range>) -> Option<SemanticTokens> {
    let name = uri::to_name(uri);
    let text = workspace.files.load(&name).ok().filter(|text| range.is_some() || text.line_count() <= MAX_LINES)?;
    let (module, file) = workspace.module_of(&name, Freshness::Fresh)?;
    let names = module.names_in(file, range.map_or(0..text.as_str().len(), |range| text.offsets(range)));

    let (registry, host) = (module.analysis.registry(), module.project.host.registry.mark());
    let (mut data, mut last_line, mut last_offset) = (Vec::new(), 0, 0);
    for name in names {
        let kind = describe::kind(registry, &name.target);
        let kind = if kind == Kind::Field { Kind::Property } else { kind };
        let Some(token_type) = TYPES.iter().position(|(each, _)| *each == kind) else { continue };
        let is_read_only = describe::type_of(registry, &name.target).is_some_and(|ty| ty.is_read_only());
        let is_hosts = match name.target {
            Target::Function(id) | Target::Property(id) => registry[id].is_host(),
            Target::Global(id) => id.index() < host.globals,
            Target::Type(id) | Target::Field(id, _) | Target::EnumValue(id, _) => id.index() < host.types,
            _ => false,
        };
        // Counting on from the last name keeps a very long line from costing its square.
        let line = text.line_of(name.range.start) as u32;
        let from = if line == last_line { last_offset } else { text.line_start(line as usize) };
        data.push(SemanticToken {
            delta_line: line - last_line,
            delta_start: units(text.as_str().get(from..name.range.start)?),
            length: units(text.as_str().get(name.range.clone())?),
            token_type: token_type as u32,
            token_modifiers_bitset: u32::from(name.is_declaration)
                | u32::from(is_read_only) << 1
                | u32::from(is_hosts) << 2,
        });
        (last_line, last_offset) = (line, name.range.start);
    }
    Some(SemanticTokens { result_id: None, data })
}
