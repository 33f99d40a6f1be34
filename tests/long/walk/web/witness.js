// Logs which control each input event reaches, and reports the controls that the script after this one declares.
//
// A declaration has a kind, a name, and `at`: a selector, or a function that gives the element. Its other fields are
// those of `Control` in sight.py, where a function is called with the element at each look. Besides:
//   parts   a selector for what else belongs to the control, such as its list
//   editor  gives the input element that holds its text
//   open    tells whether its list is open
const providers = [];
let events = [];
let findModal = () => null;
// How many answers to input the page has put off with a timer.
let delayed = 0;

const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const withText = (selector, text) => () => all(selector).find((element) => element.textContent.trim() === text);
const isShown = (element) => Boolean(element?.checkVisibility({ visibilityProperty: true }));
const provide = (provider) => providers.push(provider);
const declare = (kind, name, at, fields = {}) => provide(() => [{ kind, name, at, ...fields }]);
const modal = (finder) => (findModal = finder);

function declared() {
  const found = providers.flatMap((provider) => provider());
  for (const control of found) {
    control.id ??= control.name;
    control.element = typeof control.at === "string" ? $(control.at) : control.at();
  }
  return found.filter((control) => control.element || control.kind === "command");
}

// A field with no model of its own has committed what it held at its last `change`.
const commits = new Map();
const contentOf = (field) => (/checkbox|radio/.test(field.type) ? field.checked : field.value);
const committed = (field) => commits.get(field);
function rememberFields() {
  // The browser's own list of earlier entries would cover controls, and no page can see it.
  for (const field of all("input")) field.autocomplete = "off";
  for (const field of all("input, select, textarea")) commits.set(field, contentOf(field));
}
addEventListener("change", ({ target }) => {
  const fields = target.type === "radio" ? all(`input[name="${target.name}"]`) : [target];
  for (const field of fields) commits.set(field, contentOf(field));
}, true);
rememberFields();

function belongsTo(control, element) {
  if (control.element === element) return true;
  if (element.localName === "label" && element.control && control.element?.contains(element.control)) return true;
  return Boolean(control.parts) && element.matches(control.parts);
}

function ownerOf(path) {
  const controls = declared();
  for (const element of path.filter((part) => part instanceof Element)) {
    const owner = controls.find((control) => belongsTo(control, element));
    if (owner) return owner.id;
  }
  return null;
}

// A view that has the focus itself takes keys for its active item, or else for the only one that is selected.
function currentItemOf(view) {
  if (!view.matches?.("[role=tree], [role=listbox], [role=grid]")) return [];
  const selected = [...view.querySelectorAll("[aria-selected=true]")];
  const active = document.getElementById(view.getAttribute("aria-activedescendant"));
  return active ? [active] : selected.length === 1 ? selected : [];
}

const KEY_NAMES = { Enter: "Return", Backspace: "BackSpace", " ": "space" };
for (const [heard, type] of Object.entries({ pointerdown: "press", click: "click", keydown: "key", input: "input" })) {
  addEventListener(heard, (event) => {
    const key = type === "key" ? KEY_NAMES[event.key] ?? event.key ?? "" : "";
    const path = event.composedPath();
    const owner = ownerOf(path) ?? (type === "key" ? ownerOf(currentItemOf(path[0])) : null);
    events.push([type, owner, key]);
  }, true);
}
// A page of the walk's own tells what its handlers have done, as an event on the element concerned.
for (const type of ["deleted", "activated"]) {
  addEventListener(type, (event) => events.push([type, ownerOf(event.composedPath()), ""]), true);
}
// The browser's own menu is a window that this witness can't see.
addEventListener("contextmenu", (event) => event.preventDefault());
witness.stay();

function pointOf(element) {
  const box = element.getBoundingClientRect();
  const x = box.left + box.width / 2;
  const y = box.top + box.height / 2;
  const isOnTop = [-3, 3].every((margin) => element.contains(document.elementFromPoint(x + margin, y + margin)));
  if (!isOnTop) return null;
  const border = (outerWidth - innerWidth) / 2;
  const left = window.mozInnerScreenX ?? screenX + border;
  const top = window.mozInnerScreenY ?? screenY + outerHeight - innerHeight - border;
  return [Math.round(left + x), Math.round(top + y)];
}

function editorState(editor) {
  if (!editor) return {};
  const selection = editor.selectionStart === null ? null : editor.value.slice(editor.selectionStart, editor.selectionEnd);
  // A number field shows text that is no number, but hides it from scripts.
  const hidden = editor.validity.badInput;
  return { shown: hidden ? null : editor.value, has_hidden_draft: hidden, selection };
}

function describe({ element, at, parts, editor, open, ...fields }, dialog) {
  // A command is there even while its menu is closed.
  if (fields.kind === "command") return { ...fields, covered: Boolean(dialog) };
  for (const [name, field] of Object.entries(fields)) {
    if (typeof field === "function") fields[name] = field(element);
  }
  const value = fields.value === undefined ? null : String(fields.value ?? "");
  const covered = Boolean(dialog) && !dialog.contains(element);
  return { covered, enabled: !element.disabled, point: pointOf(element), ...editorState(editor?.(element)), ...fields, value };
}

let hasChanged = false;
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };
new MutationObserver(() => (hasChanged = true)).observe(document, EVERYTHING);

window.walk = {
  // The texts of rows that a list has, drawn or not.
  held: () => [],
  hasDelayed: () => delayed > 0,
  // Whether the page has changed since this was last asked, or is being animated.
  hasMoved() {
    const hasMoved = hasChanged || document.getAnimations().some((animation) => animation.playState === "running");
    hasChanged = false;
    return hasMoved;
  },
  look() {
    const controls = declared().filter((control) => control.kind === "command" || isShown(control.element));
    const dialog = findModal();
    const report = {
      controls: controls.map((control) => describe(control, isShown(dialog) || dialog?.open === true ? dialog : null)),
      lists: controls.filter((control) => control.open?.(control.element)).map((control) => control.id),
      address: location.href.replace(/#.*/, ""),
      events,
    };
    events = [];
    return report;
  },
};

// What many declarations share.
const itself = (element) => element;
const innerInput = (element) => element.querySelector("input, textarea");
const isExpanded = (element) => element.ariaExpanded === "true";
const isSelected = (element) => element.ariaSelected === "true";
const PLAIN_FIELD = { value: committed, editor: itself };
const NUMBERS = { good: ["7", "42", "85"], bad: ["many"] };
const DATES = { good: ["2031-12-24", "2029-03-04"], bad: ["2031-02-30"] };
const nativeSelect = (options) => ({ value: committed, good: options, open: (select) => select.matches(":open") });
