// Makes the standard library safe to share between instances: no clock, no work that is not charged for, and nothing
// in it that a script can change.
(host, api) => {
  const { defineProperty, freeze, getOwnPropertyDescriptor, getPrototypeOf } = Object;
  const { apply, construct, ownKeys } = Reflect;
  const { isArray } = Array;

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

  /** The engine is not interrupted while it walks an array, which can claim any length. */
  function chargeForArrays() {
    /** Work on fewer elements than this costs no more than the call. */
    const FREE = 64;
    const RealProxy = Proxy;
    const proxies = new WeakSet();
    const remember = (proxy) => (proxies.add(proxy), proxy);
    replace(globalThis, "Proxy", () => {
      const revocable = (target, handler) => {
        const made = RealProxy.revocable(target, handler);
        return remember(made.proxy), made;
      };
      return define(function (target, handler) { return remember(new RealProxy(target, handler)); }, "revocable", revocable);
    });

    // Each access to anything but a true array goes through a call, and calls are interrupted.
    const traps = {
      has: (target, key) => key in target,
      get: (target, key) => target[key],
      set: (target, key, value) => Reflect.set(target, key, value),
    };
    function metered(list) {
      if (!isArray(list) || proxies.has(list)) return list == null ? list : new RealProxy(Object(list), traps);
      if (list.length > FREE) host.charge(list.length / 2);
      return list;
    }

    const walkers = ["copyWithin", "fill", "includes", "indexOf", "join", "lastIndexOf", "reverse", "sort", "toLocaleString",
      "toReversed", "toSorted", "toSpliced", "unshift", "with"];
    const meter = (original, list, args) => {
      const seen = metered(list);
      const result = apply(original, seen, args);
      return result === seen ? list : result;
    };
    for (const name of walkers) {
      replace(Array.prototype, name, (original) => function (...args) { return meter(original, this, args); });
    }
    // These are quick on a dense array of any size that fits in memory, and are used as if they were free.
    for (const name of ["shift", "slice", "splice"]) {
      replace(Array.prototype, name, (original) => function (...args) {
        return isArray(this) && !proxies.has(this) && this.length < 1 << 16 ? apply(original, this, args) : meter(original, this, args);
      });
    }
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
