//! Finds the mods of a project, and decides what each may do.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::manifest::{Listed, ModManifest, ModPolicy};
use super::{Found, Mod, ModStatus, order};
use crate::assets::snapshot::MODS;
use crate::names::did_you_mean;
use crate::project::Document;
use crate::scheduler::{Host, ModRights, Owner};
use crate::{Entry, Level, LoadError, Snapshot};

const MANIFEST: &str = "mod.toml";
const MAX_MODS: usize = 1000;

struct Candidate {
    folder: Rc<str>,
    document: Document,
    manifest: ModManifest,
}

/// Every mod in its order, those that cannot be read first. None is loaded yet.
pub(super) fn discover(host: &Host, policy: &ModPolicy, manifest: &Document) -> Result<Vec<Mod>, LoadError> {
    let files = host.files(&host.0.game);
    let names = files.paths_under(MODS).filter_map(|path| Some(path[MODS.len()..].split_once('/')?.0));
    let names: BTreeSet<_> = names.collect();
    if names.is_empty() && policy.allow.is_none() {
        return Ok(Vec::new());
    }
    let groups = api_groups(host);
    let allowed = policy.allow.as_ref().map(|names| permissions(names, &groups, manifest)).transpose()?;

    let (mut mods, mut candidates) = (Vec::new(), Vec::<Candidate>::new());
    for name in names {
        match read(&files, name, &candidates) {
            Ok(candidate) => candidates.push(candidate),
            Err((id, cause)) => mods.push(Mod { id, status: ModStatus::Skipped(cause), found: None }),
        }
    }
    let ordered = order::order(&candidates.iter().map(|it| &it.manifest).collect::<Vec<_>>());
    let mut candidates: Vec<_> = candidates.into_iter().map(Some).collect();
    for (index, cycle) in ordered {
        let Some(Candidate { folder, document, manifest }) = candidates[index].take() else { continue };
        let granted = match cycle {
            Some(cycle) => Err(LoadError::new(format!("its dependencies form a cycle: {cycle}"))),
            None => permissions(&manifest.permissions, &groups, &document),
        };
        let owner = granted.and_then(|mut granted| {
            granted.retain(|it| allowed.as_ref().is_none_or(|allowed| allowed.contains(it)));
            make_owner(host, policy, &manifest, folder, granted, &mods)
        });
        let (id, is_wanted) = (manifest.id.clone(), !policy.disabled.iter().any(|it| it.name == manifest.id));
        mods.push(match owner {
            Ok(owner) => {
                Mod { id, status: ModStatus::Disabled, found: Some(Found { document, manifest, owner, is_wanted }) }
            }
            Err(cause) => Mod { id, status: ModStatus::Skipped(cause.to_string()), found: None },
        });
    }
    warn_of_unknown(&policy.disabled, &mods, host, manifest);
    Ok(mods)
}

/// A mod that is named but absent may only have been removed, so this is no error.
fn warn_of_unknown(names: &[Listed], mods: &[Mod], host: &Host, manifest: &Document) {
    for Listed { name, offset } in names.iter().filter(|it| mods.iter().all(|known| known.id != it.name)) {
        let advice = did_you_mean(name, mods.iter().map(Mod::id));
        let text = format!("{}: there is no mod `{name}` to disable{advice}", manifest.place(*offset));
        host.say(&Entry::new(Level::Warning, text));
    }
}

/// Fails with the best name that there is for the mod, and the cause.
fn read(files: &Snapshot, name: &str, others: &[Candidate]) -> Result<Candidate, (String, String)> {
    let folder: Rc<str> = format!("{MODS}{name}/").into();
    let path = format!("{folder}{MANIFEST}");
    let document = files.seen_from(&folder).document(&path).map_err(|reason| {
        let is_manifest = |path: &&str| path.rsplit('/').next().is_some_and(|it| it.starts_with(MANIFEST));
        let found = files.paths_under(&folder).find(is_manifest).filter(|&found| found != path);
        let advice = found.map(|found| format!(", though there is `{found}`")).unwrap_or_default();
        (name.to_owned(), format!("cannot read `{path}`: {reason}{advice}"))
    })?;
    let fail = |cause: String| (ModManifest::read_id(&document).unwrap_or_else(|_| name.into()), cause);
    let manifest = ModManifest::read(&document).map_err(|error| fail(error.to_string()))?;
    match others.iter().find(|other| other.manifest.id == manifest.id) {
        Some(other) => Err(fail(format!("`{folder}` has the same id as `{}`", other.folder))),
        None if others.len() >= MAX_MODS => Err(fail(format!("a game cannot have more than {MAX_MODS} mods"))),
        None => Ok(Candidate { folder, document, manifest }),
    }
}

fn api_groups(host: &Host) -> BTreeSet<String> {
    let Ok(bindings) = host.engine().map(|engine| engine.bindings()) else { return BTreeSet::new() };
    bindings.functions().iter().map(|function| function.group()).filter(|it| !it.is_empty()).map(String::from).collect()
}

fn permissions(names: &[Listed], groups: &BTreeSet<String>, document: &Document) -> Result<Vec<String>, LoadError> {
    let find = |Listed { name, offset }: &Listed| {
        groups.iter().find(|group| group.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
            let all = || format!("; the permissions are {}", Vec::from_iter(groups.iter().cloned()).join(", "));
            let advice = Some(did_you_mean(name, groups.iter().map(String::as_str))).filter(|it| !it.is_empty());
            document.error(*offset, format_args!("unknown permission `{name}`{}", advice.unwrap_or_else(all)))
        })
    };
    names.iter().map(find).collect()
}

fn make_owner(
    host: &Host,
    policy: &ModPolicy,
    manifest: &ModManifest,
    folder: Rc<str>,
    permissions: Vec<String>,
    earlier: &[Mod],
) -> Result<Rc<Owner>, LoadError> {
    let is_needed = |found: &&Found| manifest.dependencies.iter().any(|(id, _)| *id == found.manifest.id);
    let direct = earlier.iter().filter_map(|it| it.found.as_ref()).filter(is_needed).map(|found| &found.owner);
    let mut needs: Vec<_> = direct.flat_map(|owner| owner.needs().iter().chain([owner])).cloned().collect();
    needs.sort_by_key(|owner| owner.rank());
    needs.dedup_by_key(|owner| owner.rank());

    let engine = host.engine().map_err(|gone| LoadError::new(gone.to_string()))?;
    let sandbox = engine.sandbox(&permissions.iter().map(String::as_str).collect::<Vec<_>>(), policy.limits.memory)?;
    let (id, rank, (is_stopped, breach, spent, lent)) =
        (manifest.id.clone(), earlier.len() as u32 + 1, Default::default());
    let rights = ModRights { id, folder, rank, permissions, needs, sandbox, is_stopped, breach, spent, lent };
    let owner = Rc::new(Owner { limits: policy.limits, of_mod: Some(rights) });
    host.appoint_warden(&owner);
    Ok(owner)
}
