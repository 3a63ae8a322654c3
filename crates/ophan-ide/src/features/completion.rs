//! The names that could stand at the cursor.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionParams, CompletionResponse, Documentation,
};
use ophan_check::analysis::{Candidate, Target};
use ophan_types::{Primitive, Registry};
use rustc_hash::FxHashSet;

use super::cursor::Lead;
use super::describe::{self, Kind};
use super::{Site, docs, markdown, overrides, property_name};
use crate::text::is_word;
use crate::workspace::{Freshness, Module, Workspace};

/// A longer list is narrowed to what has been typed, and the editor asks again at the next letter.
const MAX_ITEMS: usize = 1000;

const IN_BODIES: &str = "auto break case cast catch const continue default do else false for foreach function if is null \
    return super switch true try while";
const IN_DECLARATIONS: &str = "abstract auto class const enum external final funcdef import interface mixin namespace \
    override private property protected shared typedef using void";
/// The words after which a declaration still needs its type.
const BEFORE_TYPES: [&str; 9] =
    ["const", "private", "protected", "shared", "external", "funcdef", "import", "typedef", "namespace"];

pub fn complete(workspace: &mut Workspace, params: CompletionParams, has_snippets: bool) -> Option<CompletionResponse> {
    let Site { module, file, offset } = Site::new(workspace, &params.text_document_position, Freshness::Touched)?;
    let text = module.text(file).clone();
    let word = text.word_at(offset).start..offset;
    let typed = &text.as_str()[word.clone()];
    // What is typed so far may be nothing, or a keyword.
    let lead = Lead::new(module, file, word.start, "_");
    let is_lone_colon = lead.back(1) == ":" && params.context.is_some_and(|it| it.trigger_character.is_some());
    if !lead.ends_in_word() || typed.starts_with(|first: char| first.is_ascii_digit()) || is_lone_colon {
        return Some(Vec::new().into());
    }

    let statement: Vec<_> = (lead.statement_start()..lead.len() - 1).map(|index| lead.token(index)).collect();
    let wants_value = lead.unit.is_some() || statement.iter().any(|&token| matches!(token, "=" | "("));
    let is_qualified = matches!(lead.back(1), "." | "::");
    let follows_type = !wants_value
        && !lead.starts_line(lead.len() - 1)
        && !BEFORE_TYPES.contains(&lead.back(1))
        && lead.back(1).ends_with(|last| is_word(last) || matches!(last, '@' | '&' | '>'));
    let mut items = match lead.place.class.filter(|_| !wants_value && !is_qualified) {
        Some(class) => overrides::items(module, class, follows_type, has_snippets),
        None => Vec::new(),
    };
    if follows_type {
        return Some(items.into());
    }

    let probe = lead.probe(module);
    if probe.mention.is_some_and(|mention| mention.is_declaration) {
        return Some(items.into());
    }
    let registry = module.analysis.registry();
    let mut candidates = distinct(registry, probe.candidates, wants_value);
    let is_incomplete = candidates.len() > MAX_ITEMS;
    if is_incomplete {
        candidates.retain(|candidate| closeness(&candidate.name, typed).is_some());
    }
    let closeness = |name: &str| closeness(name, typed).filter(|_| is_incomplete);
    candidates.sort_by_cached_key(|it| (closeness(&it.name), distance(registry, &it.target), it.name.clone()));
    items.extend(candidates.iter().take(MAX_ITEMS).map(|candidate| item(module, candidate, lead.unit)));
    if !is_qualified {
        let keywords = if lead.unit.is_some() { IN_BODIES } else { IN_DECLARATIONS };
        let keyword = |word: &str| CompletionItem {
            label: word.into(),
            kind: Some(CompletionItemKind::KEYWORD),
            ..Default::default()
        };
        items.extend(keywords.split(' ').chain(Primitive::ALL.map(Primitive::name)).map(keyword));
    }
    Some(CompletionList { is_incomplete, items }.into())
}

/// The first meaning of each name that is worth offering.
fn distinct(registry: &Registry, mut candidates: Vec<Candidate>, wants_value: bool) -> Vec<Candidate> {
    let mut seen = FxHashSet::default();
    candidates.retain(|Candidate { name, target }| {
        let is_wanted = match *target {
            Target::Type(_) | Target::Alias(..) | Target::Mixin(_) | Target::Namespace(_) => true,
            Target::Function(id) => {
                let def = &registry[id];
                let is_operator =
                    def.owner.is_some() && name.strip_prefix("op").is_some_and(|it| it.starts_with(char::is_uppercase));
                let is_accessor = def.traits.is_property && property_name(name).is_some();
                wants_value && !is_operator && !is_accessor && !name.starts_with('$')
            }
            _ => wants_value && &**name != "opIndex",
        };
        is_wanted && seen.insert(name.clone())
    });
    candidates
}

/// 0 if `name` starts with `typed`, and 1 if it only has those letters in that order. Case does not count.
pub(super) fn closeness(name: &str, typed: &str) -> Option<u8> {
    let mut letters = name.chars();
    let has_letters = typed.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)));
    has_letters.then(|| u8::from(!name.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))))
}

/// Locals come first, then members, then the rest.
fn distance(registry: &Registry, target: &Target) -> u8 {
    match describe::kind(registry, target) {
        _ if matches!(target, Target::Local(_)) => 0,
        Kind::Field | Kind::Property | Kind::Method | Kind::This => 1,
        _ => 2,
    }
}

fn item(module: &Module, Candidate { name, target }: &Candidate, unit: Option<usize>) -> CompletionItem {
    let registry = module.analysis.registry();
    let kind = match describe::kind(registry, target) {
        Kind::Namespace => CompletionItemKind::MODULE,
        Kind::Class => CompletionItemKind::CLASS,
        Kind::Interface | Kind::OtherType => CompletionItemKind::INTERFACE,
        Kind::Enum => CompletionItemKind::ENUM,
        Kind::EnumValue => CompletionItemKind::ENUM_MEMBER,
        Kind::Function => CompletionItemKind::FUNCTION,
        Kind::Method => CompletionItemKind::METHOD,
        Kind::Field => CompletionItemKind::FIELD,
        Kind::Property => CompletionItemKind::PROPERTY,
        Kind::Variable | Kind::Parameter => CompletionItemKind::VARIABLE,
        Kind::This => CompletionItemKind::KEYWORD,
    };
    CompletionItem {
        label: name.to_string(),
        kind: Some(kind),
        detail: Some(describe::declaration(registry, target, name)),
        documentation: docs::doc(module, target, unit).map(markdown).map(Documentation::MarkupContent),
        sort_text: Some(format!("{}{name}", distance(registry, target))),
        ..Default::default()
    }
}
