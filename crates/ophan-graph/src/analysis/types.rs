//! Decides what each node's `Any` is, and checks each data input's wire or value.

use rustc_hash::FxHashSet;

use super::{End, Unit};
use crate::node_type::Fallback;
use crate::{Library, NodeId, PinType, Problem, ProblemKind, literal, walk};

impl Unit<'_> {
    pub(super) fn resolve_types(&mut self, library: &Library) {
        let nodes = &self.nodes;
        let mut generic: Vec<_> = (0..nodes.len()).filter(|&node| nodes[node].ty.is_generic()).collect();
        // Around a cycle the result depends on the start, which the order of the file must not choose.
        generic.sort_by_key(|&node| self.graph.nodes[node].id);
        let generic_sources = |node: usize| nodes[node].upstream().filter(|&source| nodes[source].ty.is_generic());
        for node in walk::reach(generic, generic_sources) {
            self.nodes[node].any = self.infer(node);
        }
        let wired: FxHashSet<_> = self.graph.links.iter().map(|link| (link.to.node, link.to.pin.as_str())).collect();
        for node in 0..self.nodes.len() {
            self.check_inputs(library, node, &wired);
        }
    }

    pub fn output_type(&self, output: End) -> PinType {
        let node = &self.nodes[output.node];
        node.type_of(&node.ty.outputs[output.pin])
    }

    /// The widest type among the wires and the values. An array has the last word, as its items cannot convert.
    fn infer(&self, index: usize) -> Option<PinType> {
        let (node, values) = (&self.nodes[index], &self.graph.nodes[index].values);
        let family = node.ty.family;
        let (mut wired, mut written, mut fits_float) = (Vec::new(), Vec::new(), true);
        for (pin, source) in node.ty.inputs.iter().zip(&node.sources) {
            let member = |ty: &PinType| pin.ty.any_in(ty).and_then(|ty| family.admit(ty));
            if let Some(source) = *source {
                match member(&self.output_type(source)) {
                    Some(ty) if pin.ty != PinType::Any => return Some(ty),
                    ty => wired.extend(ty),
                }
            } else if let Some(value) = values.get(&pin.name)
                && let Some(ty) = literal::type_of(value, &pin.ty).as_ref().and_then(member)
            {
                fits_float &= literal::fits_float(value);
                written.push((ty, value, &pin.ty));
            }
        }
        let widest = |so_far: PinType, ty: PinType| so_far.widest(&ty).unwrap_or(so_far);
        let Some(wired) = wired.into_iter().reduce(widest) else {
            // A file may have `1` for `1.0`, so values alone make whole numbers only where a float would lose digits.
            let ty = written.into_iter().map(|(ty, ..)| ty).reduce(widest)?;
            let least = if fits_float { PinType::Float } else { PinType::Int64 };
            return Some(ty.widest(&least).unwrap_or(ty));
        };
        let constants = literal::Constants::new();
        Some(written.into_iter().fold(wired, |so_far, (ty, value, declared)| {
            if literal::code(value, &declared.with_any(&so_far), &constants).is_ok() {
                so_far
            } else {
                widest(so_far, ty)
            }
        }))
    }

    fn check_inputs(&mut self, library: &Library, index: usize, wired: &FxHashSet<(NodeId, &str)>) {
        let (node, ty) = (&self.graph.nodes[index], self.nodes[index].ty.clone());
        for name in node.values.keys().filter(|_| self.nodes[index].is_known) {
            if !ty.inputs.iter().any(|pin| pin.name == *name && !pin.is_flow()) {
                let problem = self.unknown_pin(index, name, false);
                self.problems.push(problem);
            }
        }
        for (input, pin) in ty.inputs.iter().enumerate().filter(|(_, pin)| !pin.is_flow()) {
            let wanted = self.nodes[index].type_of(pin);
            let mismatch = |cause| Problem::new(ProblemKind::TypeMismatch, format!("type mismatch: {cause}"));
            let code = |value| literal::code(value, &wanted, &library.constants).map(Some).map_err(mismatch);
            let constant = match (self.nodes[index].sources[input], node.values.get(&pin.name), &pin.fallback) {
                (Some(source), ..) => {
                    self.check_wire(library, source, End { node: index, pin: input }).map(|()| None).map_err(mismatch)
                }
                // Its wire has an error of its own.
                _ if wired.contains(&(node.id, &pin.name)) => Ok(None),
                (None, Some(value), _) | (None, None, Fallback::Value(value)) => code(value),
                (None, None, Fallback::Code(code)) => Ok(Some(code.clone())),
                (None, None, Fallback::Untouched) => Ok(None),
                (None, None, Fallback::Missing) => {
                    Err(Problem::new(ProblemKind::MissingInput, "missing input: it needs a wire or a value"))
                }
            };
            match constant {
                Ok(constant) => self.nodes[index].constants[input] = constant,
                Err(problem) => self.problems.push(problem.at_pin(node, &pin.name)),
            }
        }
    }

    fn check_wire(&self, library: &Library, from: End, to: End) -> Result<(), String> {
        let (node, given) = (&self.nodes[to.node], self.output_type(from));
        let (pin, family) = (&node.ty.inputs[to.pin], node.ty.family);
        let wanted = node.type_of(pin);
        if library.converts(&given, &wanted) {
            return Ok(());
        }
        let takes = match pin.ty {
            PinType::Any if family.admit(&given).is_none() => family.describe().into(),
            _ if *pin.ty.innermost() == PinType::Any && node.any.is_none() => {
                format!("an array of {}", family.describe())
            }
            _ => format!("`{wanted}`"),
        };
        let (id, output) = (self.graph.nodes[from.node].id, &self.nodes[from.node].ty.outputs[from.pin].name);
        Err(format!("it takes {takes}, but `{id}.{output}` gives `{given}`"))
    }
}
