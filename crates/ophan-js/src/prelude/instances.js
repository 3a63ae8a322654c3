// Creates instances and runs their code. It completes `api`, and returns what Rust calls.
(host, api) => {
  const { defineProperty, entries, hasOwn, keys } = Object;

  /** `{ globals, modules, files, behavior, callbacks, lastOlderId }`. Its promise jobs run before another's code does. */
  let running;
  /** Functions for events and for the ends of waits, by their ids. */
  const handlers = new Map();
  let lastId = 0;
  const keep = (id, handler) => handlers.set((lastId = id), handler);
  /** The latest version of each file's function. */
  const factories = new Map();
  /** What was last thrown that is not an `Error`, and an error from that place. */
  let thrown;

  function show(value) {
    if (typeof value !== "object" || value === null) return String(value);
    if (value.toString && value.toString !== Object.prototype.toString && !Array.isArray(value)) return String(value);
    try {
      return JSON.stringify(value) ?? String(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  const joined = (values) => values.map(show).join(" ").toWellFormed();
  api.print = (...values) => host.print(joined(values));
  api.warn = (...values) => host.warn(joined(values));
  api.console = { log: api.print, info: api.print, warn: api.warn, error: (...values) => host.error(joined(values)) };
  api.ophan = api.rustic;

  if (api.Game) {
    api.Game.scene = new Proxy(api.Game.scene, {
      get: (scene, name) => (typeof name === "symbol" || hasOwn(scene, name) ? scene[name] : scene.Find(name)),
    });
  }

  const listening = (name, act) => {
    api.Events[name] = (event, handler) => {
      if (typeof event !== "string" || typeof handler !== "function") {
        throw new TypeError(`\`Events.${name}\` takes the name of an event and a function`);
      }
      act(event, host.unwrap(handler));
    };
  };
  listening("on", (event, handler) => keep(host.subscribe(event, false), handler));
  listening("once", (event, handler) => keep(host.subscribe(event, true), handler));
  listening("off", (event, handler) => {
    host.unsubscribe(event, host.ownHandlers().filter((id) => handlers.get(id) === handler));
  });

  /** Set while a coroutine is being started, until it first waits. */
  let starting;
  function wait(ask, amount) {
    if (typeof amount !== "number") throw new TypeError("The length of a wait must be a number");
    const [id, number] = ask(amount, starting !== undefined);
    if (starting) starting.number = number;
    starting = undefined;
    return new Promise((resolve) => keep(id, resolve));
  }
  api.rustic.wait_seconds = (seconds) => wait(host.waitSeconds, seconds);
  api.rustic.wait_frames = (frames = 1) => wait(host.waitFrames, frames);
  api.rustic.start_coroutine = (body, ...values) => {
    const [outer, own] = [starting, { number: 0 }];
    try {
      starting = own;
      body(...values);
      return own.number;
    } finally {
      starting = outer;
    }
  };

  /** What a rewritten file knows as `$module`. */
  class Module {
    #path;
    #exports;
    #imports;
    /** Gives an object whose properties are the variables of the top level. */
    variables;

    constructor(path, exports, imports) {
      [this.#path, this.#exports, this.#imports] = [path, exports, imports];
    }

    export(getters) {
      for (const name of keys(getters)) link(this.#exports, name, getters, name);
    }

    import(specifier, pairs) {
      const source = load(host.locate(this.#path, specifier));
      for (const [name, local] of pairs) link(this.#imports, local, source, name);
    }

    forward(specifier, pairs) {
      const source = load(host.locate(this.#path, specifier));
      for (const [name, exported] of pairs) {
        if (exported !== "*") {
          link(this.#exports, exported, source, name);
        } else {
          const names = keys(source).filter((each) => each !== "default" && !(each in this.#exports));
          names.forEach((each) => link(this.#exports, each, source, each));
        }
      }
    }

    set thrown(value) {
      thrown = value instanceof Error ? undefined : { value, origin: new Error() };
    }
  }
  // For freezing.
  host.Module = Module;

  function link(target, name, source, original) {
    defineProperty(target, name, { get: original === "*" ? () => source : () => source[original], enumerable: true });
  }

  /** The exports of a file, which each instance runs once. */
  function load(path) {
    const { globals, modules, files } = running;
    if (path in modules) {
      if (modules[path] instanceof Error) throw modules[path];
      return modules[path];
    }
    const version = host.version(path);
    if (factories.get(path)?.version !== version) factories.set(path, { version, factory: host.compile(path) });
    const [exports, imports] = [Object.create(null), Object.create(null)];
    const fetch = async (specifier) => load(host.locate(path, `${specifier}`));
    modules[path] = exports;
    let isLoaded = false;
    try {
      const [{ factory }, module] = [factories.get(path), new Module(path, exports, imports)];
      factory.call(imports, globals).call(globals, globals, module, fetch);
      files.set(path, { version, factory, variables: module.variables });
      isLoaded = true;
    } finally {
      if (!isLoaded) modules[path] = new Error(`'${path}' has failed to load`);
    }
    return exports;
  }

  function findCallback(behavior, names) {
    const name = names.find((name) => behavior[name] != null);
    if (name && typeof behavior[name] !== "function") throw new TypeError(`\`${name}\` must be a function`);
    return name && behavior[name];
  }

  const isObject = (value) => typeof value === "object" && value !== null;

  /** What the old state holds wins over the new script's first values. Handlers from before see the same object. */
  function keepState(holder, old) {
    const isPlain = isObject(old.state) && Object.getPrototypeOf(old.state) === Object.prototype;
    if (isPlain && isObject(holder.state)) old.state = Object.assign(holder.state, old.state);
    else if (old.state !== undefined) holder.state = old.state;
  }

  return {
    /** Gives the instance, whether it has each callback, and the names of its functions. */
    instantiate(path) {
      const globals = Object.create(globalThis);
      for (const [name, value] of entries({ globalThis: globals, state: {}, behavior: undefined })) {
        defineProperty(globals, name, { value, writable: true, enumerable: true, configurable: true });
      }
      const instance = (running = { globals, modules: Object.create(null), files: new Map(), lastOlderId: lastId });
      const exports = load(path);
      const behavior = (instance.behavior = globals.behavior ?? exports.default);
      if (!isObject(behavior)) throw new Error("a behaviour must assign an object of callbacks to `globalThis.behavior`");
      instance.callbacks = host.callbackNames.map((names) => findCallback(behavior, names));
      const names = [behavior, Object.getPrototypeOf(behavior) ?? {}].flatMap(Object.getOwnPropertyNames);
      return [instance, instance.callbacks.map(Boolean), names.filter((name) => typeof behavior[name] === "function")];
    },

    call(instance, index, ...values) {
      running = instance;
      instance.callbacks[index].apply(instance.behavior, values);
    },

    handle(instance, id, ...values) {
      running = instance;
      handlers.get(id).apply(instance.behavior, values);
    },

    forget(ids) {
      ids.forEach((id) => handlers.delete(id));
    },

    inherit(instance, old) {
      running = instance;
      keepState(instance.globals, old.globals);
      if (isObject(instance.behavior.state)) keepState(instance.behavior, old.behavior);
      host.renewHandlers(instance, old, host.ownHandlers().filter((id) => id <= instance.lastOlderId), handlers);
    },

    /** The message and the stack of what was thrown. */
    describe(error) {
      if (!(error instanceof Error)) {
        return [show(error).toWellFormed(), thrown && thrown.value === error ? thrown.origin.stack : ""];
      }
      return [(error.name === "Error" ? `${error.message}` : `${error}`).toWellFormed(), `${error.stack}`];
    },

    release() {
      running = thrown = starting = undefined;
    },
  };
}
