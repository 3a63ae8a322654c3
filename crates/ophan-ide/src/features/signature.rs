//! The parameters of the call that the cursor is in.

use lsp_types::{
    Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};
use ophan_check::analysis::Target;
use ophan_syntax::{Options, fragment};
use ophan_types::{FuncId, Registry, Signature, Type, TypeId};

use super::cursor::{Lead, Probe};
use super::{Site, describe, docs, markdown};
use crate::text::units;
use crate::workspace::{Freshness, Workspace};

/// A call whose `)` is still to come.
struct Call {
    /// The token that names what is called.
    callee: usize,
    argument: usize,
    argument_name: Option<String>,
}

pub fn help(workspace: &mut Workspace, params: SignatureHelpParams) -> Option<SignatureHelp> {
    let Site { module, file, offset } =
        Site::new(workspace, &params.text_document_position_params, Freshness::Touched)?;
    let mut lead = Lead::new(module, file, offset, "");
    let call = open_call(&lead, &module.analysis.options().syntax)?;
    lead.truncate(call.callee);
    let Probe { mention, candidates } = lead.probe(module);

    let (registry, name) = (module.analysis.registry(), lead.back(0));
    let target = match (mention, lead.place.class) {
        (Some(mention), _) => mention.target,
        (None, Some(class)) if name == "super" => Target::Type(registry[class].base?),
        _ => return None,
    };
    let describe = |id: FuncId| (registry.declaration(id), &registry[id].signature, Target::Function(id));
    let overloads: Vec<_> = if let Target::Function(_) = target {
        let named = candidates.iter().filter(|candidate| &*candidate.name == name);
        let mut ids: Vec<_> =
            named.filter_map(|it| if let Target::Function(id) = it.target { Some(id) } else { None }).collect();
        // A method hides the global functions of its name.
        let is_method = registry[*ids.first()?].owner.is_some();
        ids.retain(|&id| registry[id].owner.is_some() == is_method);
        ids.into_iter().map(describe).collect()
    } else {
        let ty = if let Target::Type(id) = target { id } else { describe::type_of(registry, &target)?.id };
        match registry.funcdef(ty) {
            Some(funcdef) => {
                vec![(registry.signature_text(&registry.type_name(Type::of(ty)), funcdef), funcdef, Target::Type(ty))]
            }
            None => constructors(registry, ty).map(describe).collect(),
        }
    };

    let active = overloads.iter().position(|(_, signature, _)| call.parameter(signature).is_some()).unwrap_or(0);
    let signatures: Vec<_> = overloads
        .into_iter()
        .map(|(label, signature, target)| SignatureInformation {
            parameters: Some(parameters(registry, &label, signature)),
            documentation: docs::doc(module, &target, None).map(markdown).map(Documentation::MarkupContent),
            active_parameter: Some(call.parameter(signature).unwrap_or(call.argument) as u32),
            label,
        })
        .collect();
    let active_parameter = signatures.get(active)?.active_parameter;
    Some(SignatureHelp { signatures, active_signature: Some(active as u32), active_parameter })
}

impl Call {
    /// The parameter that the current argument is for, if the signature has one.
    fn parameter(&self, Signature { params, is_variadic, .. }: &Signature) -> Option<usize> {
        match &self.argument_name {
            Some(name) => params.iter().position(|param| param.name == *name),
            None if *is_variadic => Some(self.argument.min(params.len().saturating_sub(1))),
            None => (self.argument < params.len()).then_some(self.argument),
        }
    }
}

/// The innermost one.
fn open_call(lead: &Lead, options: &Options) -> Option<Call> {
    let (mut depth, mut argument, mut argument_name) = (0usize, 0, None);
    for index in (1..lead.len()).rev() {
        match (lead.token(index), depth) {
            (")" | "]" | "}", _) => depth += 1,
            ("(" | "[" | "{", 1..) => depth -= 1,
            (",", 0) => argument += 1,
            (":", 0) if argument == 0 && index > 1 && matches!(lead.token(index - 2), "(" | ",") => {
                argument_name = Some(lead.token(index - 1).to_owned());
            }
            (";", 0) => return None,
            ("{", 0) if lead.token(index - 1) == ")" => return None,
            (open @ ("(" | "[" | "{"), 0) => {
                let is_template = lead.token(index - 1) == ">";
                let after_name = if is_template { lead.opening(index - 1, ["<", ">"]) } else { Some(index) };
                let callee = after_name.and_then(|after| after.checked_sub(1));
                if let Some(callee) = callee.filter(|&it| open == "(" && fragment::is_name(lead.token(it), options)) {
                    return Some(Call { callee, argument, argument_name });
                }
                (argument, argument_name) = (0, None);
            }
            _ => {}
        }
    }
    None
}

/// Those that are written come before those that the compiler adds.
fn constructors(registry: &Registry, ty: TypeId) -> impl Iterator<Item = FuncId> {
    let mut all = registry[ty].constructors.clone();
    all.sort_by_key(|&id| registry[id].traits.is_generated);
    all.into_iter().filter(|&id| !registry[id].name.starts_with('$'))
}

/// Each parameter by its place in `label`, since two may read alike.
fn parameters(registry: &Registry, label: &str, signature: &Signature) -> Vec<ParameterInformation> {
    let mut next = label.find('(').map_or(0, |open| units(&label[..=open]));
    let place = |param| {
        let (start, end) = (next, next + units(&registry.parameter_text(param)));
        next = end + units(", ");
        ParameterInformation { label: ParameterLabel::LabelOffsets([start, end]), documentation: None }
    };
    signature.params.iter().map(place).collect()
}
