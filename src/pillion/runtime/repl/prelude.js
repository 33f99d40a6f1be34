// The globals that scripts see. Its value is the function through which engine.py drives them.
(() => {
  "use strict";
  // A script's own names are globals, and may be any of these.
  const { Array, ArrayBuffer, Error, Map, Math, Number, Object, Promise, RegExp, Set, String, Symbol } = globalThis;
  const { stringify, parse } = JSON;
  const MAX_OUTPUT = 1_000_000;
  const MAX_IMAGE = 8_000_000;
  const MAX_WAITING = 1000;
  const waiting = new Map();
  let outbox = [];
  let unheard = [];
  let lastId = 0;
  let written = 0;
  let finish = null;
  Error.stackTraceLimit = 50;

  function fail(code, message) {
    return Object.assign(new Error(message), { code });
  }

  function ask(request, then) {
    if (waiting.size >= MAX_WAITING) {
      throw fail("too_large", `more than ${MAX_WAITING} calls and timers are waiting; await them`);
    }
    const id = lastId + 1;
    outbox.push(stringify({ ...request, id }));
    waiting.set(id, then);
    return (lastId = id);
  }

  function host(request) {
    // Made here, so that its stack has the line that asked.
    const refusal = new Error();
    return new Promise((resolve, reject) =>
      ask(request, ({ value, error }) => (error ? reject(Object.assign(refusal, error)) : resolve(value))),
    );
  }

  // What an action gave. It prints as its text, though not inside another value.
  const results = new WeakSet();

  function printable(value) {
    if (!["confirmed", "changed", "unconfirmed"].includes(value?.outcome)) return value;
    results.add(value);
    return Object.defineProperty(value, "toString", { value: () => value.text });
  }

  function show(value) {
    if (typeof value !== "object" || value === null || value instanceof Error || value instanceof RegExp) {
      return typeof value === "function" ? `[function ${value.name}]` : String(value);
    }
    if (results.has(value)) return value.text;
    const parents = [];
    return stringify(value, function (_, part) {
      if (typeof part === "bigint" || part instanceof Error) return String(part);
      if (typeof part !== "object" || part === null) return part;
      if (ArrayBuffer.isView(part)) return `[${part.byteLength} bytes]`;
      while (parents.length && parents.at(-1).shown !== this) parents.pop();
      if (parents.some((parent) => parent.part === part)) return "[circular]";
      const shown = part instanceof Map || part instanceof Set ? [...part] : part;
      parents.push({ part, shown });
      return shown;
    }) ?? "undefined";
  }

  function counted(text) {
    if ((written += text.length) > MAX_OUTPUT) {
      throw fail("too_large", `the output is past ${MAX_OUTPUT} characters; write only what you need`);
    }
    return text.toWellFormed();
  }

  function write(text) {
    outbox.push(stringify({ kind: "write", text: counted(text + "\n").slice(0, -1) }));
  }

  function threw(error) {
    const refusal = error instanceof Error && typeof error.code === "string";
    const message = (refusal ? error.message : show(error)).slice(0, 3000).toWellFormed();
    // With no memory left for an error, QuickJS throws null.
    const kind = error === null || message === "InternalError: out of memory" ? "memory" : "threw";
    outbox.push(stringify({ kind, message, code: refusal ? error.code : null, stack: String(error?.stack) }));
  }

  class Bytes extends Uint8Array {
    toString(encoding) {
      return encoding === "base64" ? this.toBase64() : encoding === "hex" ? this.toHex() : super.toString();
    }
  }

  const modules = {
    "fs/promises": {
      async readFile(path, options) {
        const bytes = new Bytes(Uint8Array.fromBase64(await host({ kind: "read", path: String(path) })).buffer);
        const encoding = options?.encoding ?? options;
        return typeof encoding === "string" ? bytes.toString(encoding) : bytes;
      },
    },
    url: {
      fileURLToPath(url) {
        if (!String(url).startsWith("file://")) throw new TypeError("the URL must be of scheme file");
        return decodeURIComponent(String(url).slice("file://".length));
      },
    },
  };

  // Clients import it to look for files of their own. A script can see none.
  modules.fs = {
    promises: modules["fs/promises"],
    existsSync: () => false,
    readFileSync() {
      throw fail("unsupported", "there are no files; await fs.promises.readFile reads a screenshot");
    },
  };

  async function load(name) {
    const known = String(name).replace(/^node:/, "");
    if (!Object.hasOwn(modules, known)) {
      throw new Error(`there is no module ${name}; only node:fs, node:fs/promises and node:url can be imported`);
    }
    return { ...modules[known], default: modules[known] };
  }

  const log = (...values) => write(values.map(show).join(" "));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  globalThis.nodeRepl = {
    write: (text) => write(show(text)),
    async emitImage(image) {
      const bytes = image?.bytes ?? image;
      if (typeof (image?.url ?? image) === "string") return void (await host({ kind: "image", path: image.url ?? image }));
      if (!(bytes instanceof ArrayBuffer || ArrayBuffer.isView(bytes) || Array.isArray(bytes))) {
        throw new TypeError("emitImage takes {bytes, mimeType}, or a screenshot's {url}");
      }
      if ((bytes.byteLength ?? bytes.length) > MAX_IMAGE) throw fail("too_large", `an image is past ${MAX_IMAGE} bytes`);
      await host({ kind: "image", data: new Uint8Array(bytes).toBase64() });
    },
  };

  globalThis.setTimeout = (callback, delay, ...values) =>
    ask({ kind: "timer", ms: Math.min(Math.max(Number(delay) || 0, 0), 1e9) }, () =>
      Promise.resolve()
        .then(() => callback(...values))
        .catch(threw),
    );
  globalThis.clearTimeout = (id) => {
    if (waiting.delete(id)) outbox.push(stringify({ kind: "clear", id }));
  };

  // QuickJS tells nobody of a rejection that goes unhandled, so a call notes whether it is listened to.
  class Call extends Promise {
    static [Symbol.species] = Promise;
    then(...handlers) {
      this.heard = true;
      return super.then(...handlers);
    }
  }

  function call(tool, given = {}) {
    const fits = typeof given === "object" && given !== null && !Array.isArray(given);
    const answer = fits
      ? host({ kind: "call", tool, arguments: given }).then(printable)
      : Promise.reject(fail("invalid_argument", `sky.${tool} takes one object, such as {app: "Files"}`));
    const made = new Call((resolve, reject) => answer.then(resolve, reject));
    answer.catch((error) => made.heard || unheard.push({ made, error }));
    return made;
  }

  // Any name is a method, so that the runtime can answer a misspelt one with its nearest match.
  globalThis.sky = new Proxy({}, {
    get: (own, tool) =>
      typeof tool !== "string" || tool in own || tool === "then" || tool === "toJSON"
        ? own[tool]
        : (given) => call(tool, given),
  });

  // Recorded scripts. `given` holds the caller's arguments, and `ids` the windows that earlier steps found.
  const AsyncFunction = (async () => {}).constructor;
  const windowIds = new Map();
  let prepared = null;

  function argumentsOf(defaults, { given, variables }) {
    const known = Object.keys(defaults);
    const unknown = Object.keys(given).find((name) => !known.includes(name));
    if (unknown !== undefined) {
      throw fail("invalid_argument", `the script has no argument ${stringify(unknown)}; it has ${known.join(", ") || "none"}`);
    }
    return Object.fromEntries(known.map((name) => {
      const own = (values, key) => (Object.hasOwn(values, key) ? values[key] : null);
      const variable = own(variables, name.toLowerCase());
      const value = own(given, name) ?? variable ?? defaults[name];
      if (value === null) {
        const how = `pillion run takes it as --arg ${name}=VALUE, or from PILLION_ARG_${name.toUpperCase()}`;
        throw fail("invalid_argument", `the argument ${name} is required; ${how}`);
      }
      if (defaults[name] === null || value === variable) outbox.push(stringify({ kind: "secret", text: String(value) }));
      return [name, String(value)];
    }));
  }

  function runOf(name, given, options) {
    const from = Number(options?.from ?? 1);
    if (!Number.isInteger(from) || from < 1) throw fail("invalid_argument", "from is a step's number, 1 or more");
    if (from === 1 || !windowIds.has(name)) windowIds.set(name, []);
    const { variables = {}, timed = true, asks = false } = options ?? {};
    return { given: given ?? {}, variables, timed, asks, from, ids: windowIds.get(name), count: 0 };
  }

  const like = (parts, ...values) => ({ parts: [...parts], values: values.map(String) });

  function begin(run, { version = 1, args = {}, wait_ms = 10_000 } = {}) {
    if (![1, 2].includes(version)) {
      throw fail("unsupported", `the script is of version ${version}, and this Pillion runs versions 1 and 2`);
    }
    if (run.asks) {
      // The caller only wants to know the arguments, so the script ends before its first step.
      globalThis.replay.declared = args;
      throw fail("user_stopped", "only its arguments were asked for");
    }
    const places = new Map();
    const bound = (window) => window && { ...window, id: run.ids[places.get(window)] };
    const bind = (window, id) => places.has(window) && (run.ids[places.get(window)] = id);
    return {
      args: argumentsOf(args, run),
      like,
      window: (description) => (places.set(description, places.size), description),
      async step(tool, window = null, { target, from, to, ...given } = {}, expected = {}) {
        const number = ++run.count;
        if (number < run.from) return { step: number, outcome: "skipped" };
        const aim = { window: bound(window), targets: { target, from, to } };
        const step = { version, number, tool, ...aim, arguments: given, expected, wait_ms, is_timed: run.timed };
        const done = await host({ kind: "step", step }).catch((error) => {
          throw Object.assign(error, { step: number });
        });
        bind(window, done.window_id);
        done.opened.forEach((id, at) => bind(expected.opens[at], id));
        return { step: number, outcome: done.outcome };
      },
    };
  }

  globalThis.replay = (header) => {
    const run = prepared ?? runOf("");
    prepared = null;
    return begin(run, header);
  };
  globalThis.replay.prepare = (given, options) => void (prepared = runOf("", given, options));

  globalThis.scripts = {
    list: () => host({ kind: "scripts" }),
    async run(name, given, options) {
      const script = new AsyncFunction("replay", await host({ kind: "source", name: String(name) }));
      const run = runOf(String(name), given, options);
      return (await script((header) => begin(run, header))) ?? { steps: run.count };
    },
  };

  const steps = {
    start(script) {
      waiting.clear();
      outbox = [];
      unheard = [];
      written = 0;
      const done = (value) => {
        for (const { made, error } of unheard) made.heard || write(`a call that was not awaited threw: ${error.message}`);
        outbox.push(stringify({ kind: "done", value: value === undefined ? null : counted(show(value)) }));
      };
      const own = (finish = {});
      // A script that ran out of time may be woken by a later one; its result is then ignored.
      script(load)
        .then((value) => own === finish && done(value))
        .catch((error) => own === finish && threw(error));
    },
    settle(json) {
      const answer = parse(json);
      const then = waiting.get(answer.id);
      waiting.delete(answer.id);
      then?.(answer);
    },
    // Concatenating long strings gives a rope, which the Python binding can't convert. `join` gives a flat string.
    collect: () => ["[", outbox.splice(0).join(","), "]"].join(""),
  };
  return (step, argument) => steps[step](argument);
})();
