// Moves the handlers that outlive a reload over to the new code.
//
// A closure cannot be given other variables, so what it reaches in its own version is made to lead to the latest.
// All versions of an instance share a `lineage` that holds the latest, and so none keeps those between alive.
(host) => {
  const { getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf, keys } = Object;
  const textOf = (callable) => Function.prototype.toString.call(callable);

  /** For each stand-in, what finds the function that it stands for. */
  const finders = new WeakMap();
  /** For each file, the version whose old code has been reported. */
  const reported = new Map();

  host.unwrap = (handler) => finders.get(handler)?.() ?? handler;

  function standIn(original, find, receiver = (given) => given) {
    const apply = (_, given, values) => Reflect.apply(find() ?? original, receiver(given), values);
    const proxy = new Proxy(original, { apply });
    finders.set(proxy, find);
    return proxy;
  }

  /** Runs no getter of the script's. */
  function member(object, name) {
    for (; object; object = getPrototypeOf(object)) {
      const found = getOwnPropertyDescriptor(object, name);
      if (found) return found.value;
    }
  }

  function memberNames(object) {
    if (!object || object === Object.prototype || object === globalThis) return [];
    return [...getOwnPropertyNames(object), ...memberNames(getPrototypeOf(object))];
  }

  function variable(instance, path, name) {
    try {
      return instance.files.get(path).variables()[name];
    } catch {
      // The file is no longer loaded, or the name is that of a function expression.
      return undefined;
    }
  }

  const asFunction = (value) => (typeof value === "function" ? value : undefined);

  /** Makes the members of the old `behavior` or `globals` those of the latest. */
  function forwardMembers(lineage, part, object, successors) {
    const holder = () => lineage.latest[part];
    for (const name of new Set(memberNames(object))) {
      if (name === "constructor" || !(name in holder())) continue;
      const [was, find] = [asFunction(member(object, name)), () => asFunction(member(holder(), name))];
      if (was && find() && !successors.has(was)) successors.set(was, find());
      const method = was && standIn(was, find, holder);
      const [get, set] = [() => method ?? holder()[name], (value) => (holder()[name] = value)];
      Reflect.defineProperty(object, name, { get, set, configurable: true });
    }
  }

  /** Does likewise for a file's top-level functions. Gives the names of the variables that are left out of date. */
  function forwardFunctions(lineage, old, path, successors) {
    const variables = old.files.get(path).variables();
    return keys(variables).filter((name) => {
      const find = () => asFunction(variable(lineage.latest, path, name));
      const [was, now] = [variable(old, path, name), variable(lineage.latest, path, name)];
      if (!asFunction(was) || !asFunction(now)) return was !== old.behavior && !Object.is(was, now);
      successors.set(was, now);
      if (/^class\b/.test(textOf(was))) return true;
      try {
        variables[name] = standIn(was, find);
        return false;
      } catch {
        // It is a constant.
        return true;
      }
    });
  }

  function report(instance, old) {
    for (const [path, { version }] of instance.files) {
      if (!old.files.has(path) || old.files.get(path).version === version || reported.get(path) === version) continue;
      reported.set(path, version);
      host.warn(`${path}: a handler or a wait from before the reload goes on with its old code`);
    }
  }

  /** `ids` are those of the handlers that the instance has from before. */
  host.renewHandlers = (instance, old, ids, handlers) => {
    const lineage = (instance.lineage = old.lineage ?? {});
    lineage.latest = instance;
    if (ids.length === 0) return;
    const successors = new Map();
    const outdated = new Set([...old.files.keys()].flatMap((path) => forwardFunctions(lineage, old, path, successors)));
    for (const part of ["behavior", "globals"]) forwardMembers(lineage, part, old[part], successors);
    const kept = new Set();
    for (const id of ids) {
      const handler = handlers.get(id);
      if (successors.has(handler)) handlers.set(id, successors.get(handler));
      else kept.add(textOf(handler));
    }
    const sources = Array.from(instance.files.values(), (file) => textOf(file.factory));
    const isStale = (text) =>
      !sources.some((source) => source.includes(text)) || text.split(/[^\w$]+/).some((word) => outdated.has(word));
    if ([...kept].some(isStale)) report(instance, old);
  };
}
