// Makes the standard library safe to share between instances: no clock, no work that is not charged for, and nothing
// in it that a script can change.
(host, api) => {
  const { defineProperty, freeze, getOwnPropertyDescriptor, getPrototypeOf } = Object;
  const { apply, construct, ownKeys } = Reflect;
  const { isArray } = Array;

  /** No work on a string or an array of this length takes long. */
  const SHORT = 1024;

  const define = (object, name, value) =>
    defineProperty(object, name, { value, writable: true, enumerable: false, configurable: true });

  /** Replaces a method by what `wrap` makes of it, under the same name. */
  function replace(object, name, wrap) {
    const original = object[name];
    const wrapper = wrap(original);
    for (const key of ["name", "length"]) defineProperty(wrapper, key, { value: original[key] });
    define(object, name, wrapper);
  }

  function removeTheOutsideWorld() {
    delete globalThis.Atomics;
    delete globalThis.SharedArrayBuffer;
    // A finaliser would run in whichever instance happens to be allocating.
    delete globalThis.FinalizationRegistry;
    define(Math, "random", host.random);

    const now = () => Math.floor(host.gameTime() * 1000);
    replace(globalThis, "Date", (RealDate) => {
      function GameDate(...parts) {
        return new.target ? construct(RealDate, parts.length ? parts : [now()], new.target) : `${new RealDate(now())}`;
      }
      GameDate.prototype = define(RealDate.prototype, "constructor", GameDate);
      return define(define(define(GameDate, "now", now), "parse", RealDate.parse), "UTC", RealDate.UTC);
    });

    Error.stackTraceLimit = 64;
    define(Error, "stackTraceLimit", 64);
    define(Error, "prepareStackTrace", undefined);
  }

  /** Runs `before` ahead of these methods. It may give another receiver. */
  function precede(prototype, names, before) {
    for (const name of names) {
      replace(prototype, name, (original) => function (...args) {
        const receiver = before(this);
        const result = apply(original, receiver, args);
        return result === receiver ? this : result;
      });
    }
  }

  /** What a search costs cannot be told beforehand, and thousands fit between two ticks. */
  function watchLongScans() {
    const watch = (receiver) => {
      if (typeof receiver !== "string" || receiver.length > SHORT) host.watchClock();
      return receiver;
    };
    const searches = ["includes", "indexOf", "lastIndexOf", "localeCompare", "replace", "replaceAll", "split"];
    precede(String.prototype, searches, watch);
    const scans = ["copyWithin", "fill", "includes", "indexOf", "lastIndexOf", "reverse", "set", "sort"];
    precede(getPrototypeOf(Int8Array.prototype), scans, watch);
  }

  /** The engine is not interrupted while it walks an array, which can claim any length. */
  function chargeForArrays() {
    const RealProxy = Proxy;
    const proxies = new WeakSet();
    const remember = (proxy) => (proxies.add(proxy), proxy);
    replace(globalThis, "Proxy", () => {
      const revocable = (target, handler) => {
        const made = RealProxy.revocable(target, handler);
        return remember(made.proxy), made;
      };
      const create = function (target, handler) { return remember(new RealProxy(target, handler)); };
      return define(create, "revocable", revocable);
    });

    // Each access to anything but a true array goes through a call, and calls are interrupted.
    const traps = {
      has: (target, key) => key in target,
      get: (target, key) => target[key],
      set: (target, key, value) => Reflect.set(target, key, value),
    };
    const chargingAbove = (free) => (list) => {
      if (!isArray(list) || proxies.has(list)) return list == null ? list : new RealProxy(Object(list), traps);
      if (list.length > free) host.charge(list.length);
      if (list.length > SHORT) host.watchClock();
      return list;
    };
    const walkers = ["includes", "indexOf", "join", "lastIndexOf", "reverse", "sort", "toLocaleString", "toReversed", "toSorted"];
    precede(Array.prototype, walkers, chargingAbove(64));
    // These mostly touch a small part of an array, or move the rest at once.
    const movers = ["copyWithin", "fill", "shift", "slice", "splice", "toSpliced", "unshift", "with"];
    precede(Array.prototype, movers, chargingAbove(1 << 22));

    const charged = chargingAbove(64);
    replace(String, "raw", (original) => (strings, ...values) => original({ raw: charged(strings.raw) }, ...values));
    replace(JSON, "stringify", (original) => (value, keys, gap) => original(value, isArray(keys) ? charged(keys) : keys, gap));

    const spreads = (part) => Object(part) === part && (part[Symbol.isConcatSpreadable] ?? isArray(part));
    replace(Array.prototype, "concat", () => function (...parts) {
      const all = [];
      for (const part of [Object(this), ...parts]) {
        if (spreads(part)) appendElements(all, part, 0);
        else all[all.length] = part;
      }
      return all;
    });
    replace(Array.prototype, "flat", () => function (depth = 1) { return closeGaps(appendElements([], Object(this), depth)); });
    replace(Array.prototype, "flatMap", () => function (map, receiver) {
      return apply(Array.prototype.map, this, [map, receiver]).flat();
    });
    const closeGaps = (list) => list.filter(() => true);
    function appendElements(all, list, depth) {
      for (let index = 0, length = list.length; index < length; index++) {
        if (!(index in list)) all.length++;
        else if (depth >= 1 && isArray(list[index])) appendElements(all, list[index], depth - 1);
        else all[all.length] = list[index];
      }
      return all;
    }
  }

  /** A frozen property cannot be shadowed by assignment, as `this.name = "MyError"` does. An accessor can allow that. */
  function allowShadowing(prototype, names) {
    for (const name of names) {
      const { value, writable } = getOwnPropertyDescriptor(prototype, name) ?? {};
      if (!writable) continue;
      roots.push(value);
      defineProperty(prototype, name, {
        get: () => value,
        set(own) {
          if (this === prototype) throw new TypeError(`'${name}' is read-only`);
          defineProperty(this, name, { value: own, writable: true, enumerable: true, configurable: true });
        },
      });
    }
  }

  function freezeAll() {
    const pending = new Set(roots);
    for (const object of pending) {
      if (Object(object) !== object) continue;
      pending.add(getPrototypeOf(freeze(object)));
      for (const key of ownKeys(object)) {
        const { value, get, set } = getOwnPropertyDescriptor(object, key);
        pending.add(value).add(get).add(set);
      }
    }
  }

  // What only syntax or a call leads to.
  const roots = [
    globalThis,
    host.Module,
    function* () {},
    async function () {},
    async function* () {},
    ...[[], "", new Map(), new Set()].map((it) => it[Symbol.iterator]()),
    "".matchAll(/./g),
    [].values().map(Boolean),
    Iterator.from({ next() {} }),
    Iterator.concat?.(),
    Iterator.zip?.([]),
  ];

  removeTheOutsideWorld();
  watchLongScans();
  chargeForArrays();
  for (const name of ownKeys(api)) define(globalThis, name, api[name]);
  allowShadowing(Object.prototype, ownKeys(Object.prototype));
  allowShadowing(Function.prototype, ["constructor", "toString", "call", "apply", "bind"]);
  for (const name of ownKeys(globalThis)) {
    if (globalThis[name] === Error || globalThis[name]?.prototype instanceof Error) {
      allowShadowing(globalThis[name].prototype, ["constructor", "message", "name", "toString"]);
    }
  }
  freezeAll();
}
