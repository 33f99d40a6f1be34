// The body of a function that runs once for each document, in an isolated world, and returns what `Page` may call.
// A function refuses by throwing "code: reason", and only before it has acted. Boxes are [x, y, width, height] in
// CSS pixels of the viewport.

const TOKEN = crypto.getRandomValues(new Uint32Array(2)).join("-");
const MOST_NODES = 100000, MOST_AREAS = 30, VALUE_LIMIT = 2000;
const HIDDEN_SIZE = 3, WIDGET_HEIGHT = 64, DECORATION_REACH = 24;
const words = (text) => new Set(text.split(" "));
const TAGS = {
  button: "button", summary: "button", select: "combo_box", textarea: "text_area", option: "option", img: "image",
  svg: "image", canvas: "canvas", ul: "list", ol: "list", li: "list_item", table: "table", tr: "row", td: "cell",
  th: "column_header", dialog: "dialog", hr: "separator", progress: "progress_bar", meter: "progress_bar",
};
const INPUTS = {
  checkbox: "checkbox", radio: "radio", range: "slider", number: "spin_button", button: "button", submit: "button",
  reset: "button", image: "button", file: "button", color: "button",
};
const ARIA = {
  alertdialog: "dialog", combobox: "combo_box", listbox: "list", listitem: "list_item", menubar: "menu_bar",
  menu: "list", menuitem: "menu_item", menuitemcheckbox: "menu_item", menuitemradio: "menu_item", img: "image",
  tablist: "tab_list", treeitem: "tree_item", textbox: "text_field", searchbox: "text_field", grid: "table",
  gridcell: "cell", columnheader: "column_header", rowheader: "row_header", spinbutton: "spin_button",
  progressbar: "progress_bar",
};
for (const role of words("alert button cell checkbox dialog heading link list option radio row slider status switch"
  + " tab table toolbar tooltip tree")) ARIA[role] = role;
const NAMED_BY_TEXT = words("button toggle_button link heading checkbox radio switch tab menu_item option");
const FIELDS = words("text_field text_area spin_button combo_box");
const DATES = { date: "2031-12-24", time: "18:05", "datetime-local": "2031-12-24T18:05", month: "2031-12", week: "2031-W52" };

const numbers = new WeakMap(), nodes = new Map();
const forgetting = new FinalizationRegistry((number) => nodes.delete(number));
let lastNumber = 0;

function idOf(node) {
  if (!numbers.has(node)) {
    numbers.set(node, ++lastNumber);
    nodes.set(lastNumber, new WeakRef(node));
    forgetting.register(node, lastNumber);
  }
  return `${TOKEN}/${numbers.get(node)}`;
}

// Takes an id, or the box and name that the platform's tree gives for an element.
function find(id) {
  if (typeof id != "string") return placed(id);
  const [token, number] = id.split("/"), node = token == TOKEN && nodes.get(+number)?.deref();
  if (!node?.isConnected) throw "stale_element: ";
  return node;
}

function placed({ box, name }) {
  const hit = elementAt(box[0] + box[2] / 2, box[1] + box[3] / 2);
  for (const element of ancestry(hit)) if (isSame(element, box, name)) return element;
  throw "unavailable: DevTools can't tell for certain which element that is";
}

function isSame(element, box, name) {
  if (!boxOf(element).every((length, at) => Math.abs(length - box[at]) <= 2)) return false;
  const own = letters(nameOf(element, roleOf(element)));
  // The browser adds words of its own to the name of a file input, such as "No file chosen".
  return element.type == "file" ? letters(name).includes(own) : own == letters(name);
}

const letters = (text) => text.normalize("NFKC").toUpperCase().replace(/[^\p{L}\p{N}]+/gu, "");
// A form's fields hide its properties of the same name.
const property = (node, name) => (node instanceof HTMLFormElement ? Reflect.get(HTMLFormElement.prototype, name, node) : node[name]);
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
const parentOf = (node) => property(node, "assignedSlot") ?? property(node, "parentElement") ?? property(node, "parentNode")?.host;
const elementOf = (node) => (node instanceof Element ? node : (parentOf(node) ?? document.documentElement));
const isFrame = (element) => matches(element, "iframe, frame, embed, object");
const isEditor = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;
const isInvalid = (element) => element.ariaInvalid == "true" || Boolean(element.willValidate && element.value && !element.validity.valid);
const takesText = (element) => element.isContentEditable || typeof element.selectionStart == "number";

function* ancestry(node) {
  for (; node; node = parentOf(node)) yield node;
}

function childrenOf(element) {
  const slotted = element instanceof HTMLSlotElement && element.assignedNodes();
  return slotted?.length ? slotted : property(property(element, "shadowRoot") ?? element, "childNodes");
}

function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner != hit;) hit = inner;
  return hit;
}

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

function boxOf(node) {
  if (node == document) return [0, 0, innerWidth, innerHeight];
  const range = node instanceof Text && new Range();
  if (range) range.selectNodeContents(node);
  const { x, y, width, height } = property(range || node, "getBoundingClientRect").call(range || node);
  return [x, y, width, height];
}

function overlap(a, b) {
  const x = Math.max(a[0], b[0]), y = Math.max(a[1], b[1]);
  const width = Math.min(a[0] + a[2], b[0] + b[2]) - x, height = Math.min(a[1] + a[3], b[1] + b[3]) - y;
  return width >= 0 && height >= 0 ? [x, y, width, height] : null;
}

const scrolls = (element, style = getComputedStyle(element)) =>
  /auto|scroll/.test(style.overflow) && element != document.body && element != document.documentElement
  && (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth);

function roleOf(element) {
  if (element instanceof HTMLFormElement) return "group";
  const tag = element.localName;
  if ((isEditor(element) && element.role != "spinbutton") || element.editContext) return "text_area";
  if (Object.hasOwn(ARIA, element.role)) return ARIA[element.role];
  if (tag == "svg" && element.querySelector("text")) return "group";
  if (tag == "input") return INPUTS[element.type] ?? "text_field";
  if (/^(div|span|label)$/.test(tag) && drawnSwitch(element)) return "switch";
  if (tag == "a" && element.hasAttribute("href")) return "link";
  if (tag == "select" && (element.multiple || element.size > 1)) return "list";
  return /^h[1-6]$/.test(tag) ? "heading" : Object.hasOwn(TAGS, tag) ? TAGS[tag] : "group";
}

const isMasked = (node) => getComputedStyle(elementOf(node)).webkitTextSecurity != "none";
const shownText = (text) => (isMasked(text) ? text.data.replace(/\S/g, "•") : text.data);

function textOf(node, without) {
  if (node instanceof Text) return shownText(node);
  if (!(node instanceof Element) || node == without || node.ariaHidden == "true") return "";
  const { display, visibility } = getComputedStyle(node);
  if (display == "none" || visibility != "visible" || matches(node, "textarea, select")) return "";
  const text = property(node, "ariaLabel") || property(node, "alt") || textWithin(node, without);
  return display == "inline" && node.localName != "br" ? text : ` ${text} `;
}

const textWithin = (element, without) => [...childrenOf(element)].map((child) => textOf(child, without)).join("");

function nameOf(element, role) {
  const labels = element.ariaLabelledByElements ?? (element.ariaLabel ? [] : [...(element.labels ?? [])]);
  const isButton = element.localName == "input" && /button|submit|reset/.test(element.type);
  const names = [
    labels.map((label) => textOf(label, element)).join(" "), element.ariaLabel, element.getAttribute("alt"),
    isButton && (element.value || element.type), NAMED_BY_TEXT.has(role) && textOf(element),
    element.getAttribute("title"), element.getAttribute("placeholder"),
  ];
  return (names.find((name) => name && name.trim()) || "").replace(/\s+/g, " ").trim();
}

function valueOf(element, role) {
  if (element.localName == "select") return role == "list" ? null : (element.selectedOptions[0]?.label ?? "");
  // An editor that draws its own text tells the DOM only of a part of it.
  if (element.editContext) return null;
  if (isEditor(element)) return editorText(element).text;
  if (element.type == "file") return [...element.files].map((file) => file.name).join(", ") || null;
  const hasValue = FIELDS.has(role) || role == "slider" || role == "progress_bar" || element.type == "color";
  // A button's own value is what a form sends for it, and not what it shows.
  const own = element.localName == "button" ? null : element.value;
  return hasValue ? String(own ?? element.ariaValueNow ?? drawnValueOf(element)) : null;
}

// A drop-down may hold its label, and a tag with a button for each chosen option.
function drawnValueOf(element) {
  const tags = [...element.querySelectorAll("li:not([role=option])")];
  if (!tags.length) return textWithin(element, element.querySelector("label")).trim();
  return tags.map((tag) => textOf(tag, tag.querySelector("button")).trim()).join(", ");
}

const isTiny = (element) => Math.min(...boxOf(element).slice(2)) <= HIDDEN_SIZE;

// A code editor may take keys through an invisible field, which holds at most a part of its text. Gives what draws it.
function drawnEditorOf(field) {
  if (field.localName != "textarea" || !field.getClientRects().length) return null;
  const [holder, ...above] = [...ancestry(parentOf(field))].slice(0, 4);
  const isClipped = isTiny(holder) && getComputedStyle(holder).overflow == "hidden";
  return ((isTiny(field) || isClipped) && [holder, ...above].find((element) => !isTiny(element))) || null;
}

// A check box with no size of its own is where its label is.
const labelDrawnFor = (input) => (input.type == "checkbox" && isTiny(input) ? input.closest("label") : null);

// An editor's text with one line for each block, and the offset at which each text node and block starts.
function editorText(editor) {
  let text = "", pending = false;
  const starts = new Map();
  (function add(node) {
    const isBlock = node instanceof Element && !getComputedStyle(node).display.startsWith("inline");
    if (node instanceof Text && !node.data.trim() && node.data.includes("\n") && node.parentNode == editor) return;
    const isContent = node instanceof Text || node.localName == "br";
    if (isBlock && text) pending = true;
    starts.set(node, text.length + pending);
    if (isContent) {
      text += (pending ? "\n" : "") + (node instanceof Text ? shownText(node) : "");
      pending = node.localName == "br";
    }
    node.childNodes.forEach(add);
    if (isBlock && text) pending = true;
  })(editor);
  return { text, starts };
}

function selectionOf(element, value) {
  let span = typeof element.selectionStart == "number" && [element.selectionStart, element.selectionEnd];
  const range = isEditor(element) && getSelection().rangeCount && getSelection().getRangeAt(0);
  if (range && element.contains(range.commonAncestorContainer)) {
    const { starts } = editorText(element);
    const ends = [[range.startContainer, range.startOffset], [range.endContainer, range.endOffset]];
    span = ends.every(([node]) => node instanceof Text) && ends.map(([node, at]) => starts.get(node) + at);
  }
  return span ? span.map((at) => [...value.slice(0, at)].length) : null;
}

function describe(node, style) {
  const own = { id: idOf(node), box: boxOf(node), states: [], children: [] };
  if (node == document) {
    const states = document.readyState == "loading" ? ["busy"] : [];
    if (!focused() || focused() == document.body) states.push("focused");
    return { ...own, role: "document", name: document.title, url: location.href, states, actions: ["scroll"] };
  }
  if (node instanceof Text) return { ...own, role: "text", name: shownText(node).replace(/\s+/g, " "), inline: true };
  if (node instanceof HTMLFormElement) return { ...own, role: "group", name: property(node, "ariaLabel") ?? "" };
  style ??= getComputedStyle(node);
  const role = roleOf(node), isNative = matches(node, "input, textarea");
  const secure = node.type == "password" || (FIELDS.has(role) && style.webkitTextSecurity != "none");
  const states = {
    secure,
    focused: node == focused() && node != document.body,
    checked: (isNative && node.checked) || node.ariaChecked == "true" || node.ariaPressed == "true"
      || (role == "switch" && drawnSwitch(node)?.isOn),
    mixed: (isNative && node.indeterminate) || node.ariaChecked == "mixed",
    selected: node.selected === true || node.ariaSelected == "true",
    expanded: node.ariaExpanded == "true",
    collapsed: node.ariaExpanded == "false",
    disabled: matches(node, ":disabled") || node.ariaDisabled == "true",
    readonly: isNative && node.readOnly,
    required: node.required === true,
    invalid: isInvalid(node),
    editable: FIELDS.has(role) && (isNative ? !node.readOnly : node.isContentEditable || node.editContext),
    // An isolated world sees no listeners, so only the markup and the cursor tell.
    clickable: !matches(node, "label, body, html") && /^(group|image|list_item|cell|row)$/.test(role)
      && (node.hasAttribute("onclick")
        || (style.cursor == "pointer" && getComputedStyle(parentOf(node)).cursor != "pointer")),
  };
  const unnamed = (states.clickable || role == "button") && !node.textContent.trim();
  const markup = node.getAttribute("id") ? `#${node.getAttribute("id")}` : ["", ...node.classList].slice(0, 3).join(".");
  const name = nameOf(node, role), madeUp = !name && unnamed && markup.slice(0, 40), drawn = drawnEditorOf(node);
  return {
    ...own, role,
    box: boxOf(drawn ?? labelDrawnFor(node) ?? node),
    name: name || madeUp || "",
    madeUp: Boolean(madeUp),
    looksLikeSwitch: role == "checkbox" && !name && Boolean(pillIn(node.closest("label"))),
    popup: Boolean(node.ariaHasPopup && node.ariaHasPopup != "false") || (role == "combo_box" && node.ariaHasPopup != "false"),
    value: secure || drawn ? null : valueOf(node, role),
    states: Object.keys(states).filter((state) => states[state]),
    url: role == "link" && typeof node.href == "string" ? node.href : "",
    level: role == "heading" ? +(node.ariaLevel ?? node.localName[1]) || 0 : 0,
    inline: style.display == "inline" && /^(group|link|image)$/.test(role) && !matches(node, "br, label, text"),
    actions: scrolls(node, style) ? ["scroll"] : [],
    colour: node.type == "color",
    partial: isFrame(node) || Boolean(node.editContext || drawn) || mayHideContent(node),
    rows: declaredRows(node, role),
  };
}

// A closed shadow root can't be seen. A custom element that takes up room with nothing in it probably has one.
const mayHideContent = (element) => element.localName.includes("-") && !element.shadowRoot && !element.children.length
  && !element.textContent.trim() && Math.min(...boxOf(element).slice(2)) > 0 && boxOf(element)[2] > WIDGET_HEIGHT;

function read(whole) {
  const root = describe(document), view = root.box, onTop = new Set();
  // These show although an ancestor may be out of view, as a banner with a fixed position does.
  for (let x = 5; x < innerWidth; x += 60) {
    for (let y = 5; y < innerHeight; y += innerHeight / 6 - 2) for (const own of ancestry(elementAt(x, y))) onTop.add(own);
  }
  let count = 0;
  root.unread = 0;
  (function add(node, parent, clip) {
    const isText = node instanceof Text;
    if (!isText && !(node instanceof Element)) return;
    if (count > MOST_NODES) return void (root.partial = true);
    const box = boxOf(node), isEmpty = !box[2] || !box[3];
    const isShown = onTop.has(node) || (clip && overlap(box, clip));
    if (!isShown && !whole && !isEmpty) return void root.unread++;
    const style = getComputedStyle(elementOf(node)), isHidden = style.visibility != "visible";
    if (isText ? isHidden || (isEmpty && node.data.trim()) : style.display == "none" || node.ariaHidden == "true") return;
    if (style.position == "fixed") clip = view;
    if (node instanceof SVGElement && matches(node, "title, desc, style, defs")) return;
    const own = isHidden ? { role: "group", states: [], children: [] } : describe(node, style);
    if (!isShown && !(clip && overlap(box, clip))) own.states.push("offscreen");
    if (own.value?.length > VALUE_LIMIT && !whole) Object.assign(own, { value: own.value.slice(0, VALUE_LIMIT), partial: true });
    parent.children.push(own), count++;
    const isLeaf = FIELDS.has(own.role) || /^(image|button|heading|tab|option|checkbox|radio|switch)$/.test(own.role);
    if (isText || isFrame(node) || (isLeaf && !(own.role == "heading" && node.querySelector("a")))) {
      if (own.role == "button" && !letters(own.name).includes(letters(node.innerText ?? ""))) {
        own.children.push({ id: `${own.id}/text`, role: "text", name: node.innerText, states: own.states.filter((state) => state == "offscreen") });
      }
      return;
    }
    const clips = style.overflow != "visible" && !matches(node, "html, body") && style.display != "inline";
    if (style.contentVisibility == "hidden") return;
    const isClosed = node.localName == "details" && !node.open;
    for (const child of childrenOf(node)) {
      if (!isClosed || child.localName == "summary") add(child, own, clips ? clip && overlap(clip, box) : clip);
    }
  })(document.documentElement, root, view);
  return root;
}

function inspect(id) {
  const node = find(id), own = describe(node);
  const clips = [...ancestry(parentOf(node))].filter((above) => scrolls(above)).map(boxOf);
  if (![boxOf(document), ...clips].every((clip) => overlap(own.box, clip))) own.states.push("offscreen");
  const selection = typeof own.value == "string" ? selectionOf(node, own.value) : null;
  return { ...own, selection, ...(node instanceof Element && identity(node)) };
}

function identity(element) {
  const ids = ["aria-controls", "aria-owns"].flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? []);
  const controlled = [...(element.ariaControlsElements ?? []), ...ids.map((id) => element.getRootNode().getElementById(id))];
  return {
    markupId: element.getAttribute("id") ?? "",
    kind: element.localName == "input" ? `input:${element.type}` : element.localName,
    controls: [...new Set(controlled)].filter(Boolean).map(idOf),
    limits: limitsOf(element),
    placeholder: element.getAttribute("placeholder") ?? "",
  };
}

function limitsOf(element) {
  const role = roleOf(element);
  if (role != "slider" && role != "spin_button") return null;
  const given = [element.min || element.ariaValueMin, element.max || element.ariaValueMax];
  const [least, most] = given.map((limit, at) => parseFloat(limit ?? (role == "slider" ? [0, 100][at] : NaN)));
  return least < most ? [least, most] : null;
}

// The boxes of all that may hold the text. Null where positions would not lead to all of it.
function areasOf(text) {
  const sought = letters(text), found = new Set(), pieces = [], owners = [];
  if (!sought || !document.body) return null;
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node; (node = walker.nextNode());) {
    if (node.nodeType == Node.TEXT_NODE) {
      pieces.push(node.data), owners.push(node);
    } else if (node.shadowRoot || node.localName.includes("-") || /^(iframe|input|select|textarea)$/.test(node.localName)) {
      found.add(node);
    } else if (node.hasAttributes()) {
      const facts = node.getAttributeNames().map((name) => (name == "href" ? node.href : node.getAttribute(name)));
      if (node.hasAttribute("aria-labelledby") || letters(facts.join("")).includes(sought)) found.add(node);
    }
  }
  // One pass over all the text is much faster than one for each node.
  const parts = pieces.join("\0").normalize("NFKC").toUpperCase().replace(/[^\p{L}\p{N}\0]+/gu, "").split("\0");
  if (parts.length != pieces.length) return null;
  const whole = parts.join("");
  for (let at = -1, index = 0, end = 0; (at = whole.indexOf(sought, at + 1)) >= 0 && found.size <= MOST_AREAS;) {
    while (end <= at) end += parts[index++].length;
    found.add(owners[index - 1].parentElement);
  }
  const shown = [...found].filter((element) => element.checkVisibility() || getComputedStyle(element).display == "contents");
  const isInFlow = (element) => {
    const style = getComputedStyle(element);
    return /static|relative/.test(style.position) && style.transform == "none" && style.display != "contents" && !scrolls(element, style);
  };
  return found.size <= MOST_AREAS && shown.every((own) => [...ancestry(own)].every(isInFlow)) ? shown.map(boxOf) : null;
}

const isControl = (element) => NAMED_BY_TEXT.has(roleOf(element)) && roleOf(element) != "heading" || FIELDS.has(roleOf(element));

const isChoice = (element) => /^(checkbox|radio|switch)$/.test(roleOf(element));
const isInput = (element) => isChoice(element) || FIELDS.has(roleOf(element)) || roleOf(element) == "slider";

// Without `exact`, leaves out the covers that only a pointer need care about.
function cover(id, x, y, exact = true) {
  const found = elementOf(find(id)), element = drawnEditorOf(found) ?? found;
  const above = [...ancestry(elementAt(x, y))];
  if (above.includes(element)) {
    const inner = above.slice(0, above.indexOf(element)).find((other) => other != found && isControl(other));
    return inner ? { node: describe(inner), inside: true } : null;
  }
  if (!above.length || above.some((other) => other.control == element)) return null;
  const ancestors = new Set(ancestry(element)), holder = above.find((other) => ancestors.has(other));
  const branch = above.slice(0, above.indexOf(holder));
  if (isInput(element) && isDecoration(element, branch, holder)) return null;
  if (!exact && isOnlyOutOfReach(element, branch)) return null;
  return { node: describe(branch.find(isControl) ?? above[0]), inside: false };
}

// Whether the branch is a placeholder, a value or an ornament that the input's own widget draws over it.
function isDecoration(input, branch, holder) {
  const isWidget = boxOf(holder)[3] <= Math.max(WIDGET_HEIGHT, boxOf(input)[3] + 2 * DECORATION_REACH);
  if (!branch.length) return isWidget;
  const [x, y, width, height] = boxOf(isWidget ? holder : input), reach = DECORATION_REACH;
  const isWithin = ([left, top, wide, high]) =>
    left >= x - reach && top >= y - reach && left + wide <= x + width + reach && top + high <= y + height + reach;
  return !branch.some(isControl) && branch.map(boxOf).every(isWithin);
}

// Whether the pointer misses it for a reason of its own: it has a gap, takes no pointer, or hides among other choices.
function isOnlyOutOfReach(element, branch) {
  if (branch.length) return isChoice(element) && (branch.at(-1).localName == "label" || isChoice(branch.at(-1)));
  const style = getComputedStyle(element);
  const isHidden = isTiny(element) || style.clip != "auto" || style.clipPath != "none" || style.zIndex < 0;
  return isHidden || style.pointerEvents == "none" || style.display == "inline";
}

function textBounds(id, phrase) {
  const node = find(id), walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const pattern = new RegExp(phrase.trim().replace(/[^\p{L}\p{N}\s]/gu, (own) => `\\u{${own.codePointAt().toString(16)}}`).replace(/\s+/g, "\\s+"), "iu");
  for (let text = node instanceof Text ? node : walker.nextNode(); text; text = walker.nextNode()) {
    const match = pattern.exec(shownText(text)), range = new Range();
    if (!match) continue;
    range.setStart(text, match.index), range.setEnd(text, match.index + match[0].length);
    const [line] = range.getClientRects();
    if (line) return [line.x, line.y, line.width, line.height];
  }
  return null;
}

function textFormat(id) {
  const editor = find(id);
  if (!isEditor(editor)) return [];
  const { text, starts } = editorText(editor), texts = [...starts].filter(([node]) => node instanceof Text);
  return texts.map(([node, start], at) => {
    const style = getComputedStyle(node.parentElement);
    const traits = { bold: style.fontWeight >= 600, italic: style.fontStyle != "normal", underlined: /underline/.test(style.textDecorationLine) };
    const font = `${style.fontFamily.split(",")[0].replaceAll('"', "")} ${+(parseFloat(style.fontSize) * 0.75).toFixed(1)}pt`;
    return [text.slice(at && start, texts[at + 1]?.[1]), [font, ...Object.keys(traits).filter((own) => traits[own])].join(" ")];
  });
}

function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

// For the inputs that a person sets with a picker or by dragging. All others take keys.
function setValue(id, value) {
  const element = find(id), type = element.localName == "input" && element.type;
  if (!DATES[type] && type != "range" && type != "color") throw "unavailable: the element takes its value only as keys";
  const trial = Object.assign(element.cloneNode(), { value });
  if (DATES[type] && value && !trial.value) throw `invalid_argument: it takes a value of the form ${DATES[type]}`;
  const [least, most] = [+(element.min || 0), +(element.max || 100)];
  if (type == "range" && !(value >= least && value <= most)) throw `invalid_argument: the value must be from ${least} to ${most}`;
  element.value = value;
  announce(element);
}

function select(id, start, end) {
  const element = find(id);
  if (!takesText(element)) throw "unavailable: that text can't be selected";
  const { text, starts } = isEditor(element) ? editorText(element) : { text: element.value };
  const span = [start, end].map((at) => [...text].slice(0, at).join("").length);
  if (!starts) return element.setSelectionRange(...span);
  const texts = [...starts].filter(([node]) => node instanceof Text);
  const ends = span.map((at) => texts.map(([node, from]) => [node, at - from]).findLast(([node, own]) => own >= 0 && own <= node.length));
  if (!ends.every(Boolean)) throw "unavailable: that text can't be selected";
  getSelection().setBaseAndExtent(...ends.flat());
}

function press(id) {
  const element = elementOf(find(id)), [x, y, width, height] = boxOf(element);
  const facts = { bubbles: true, cancelable: true, composed: true, clientX: x + width / 2, clientY: y + height / 2 };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    if (element.dispatchEvent(new PointerEvent(type, facts)) && type == "mousedown") element.focus?.();
  }
}

function inputOf(id, type) {
  const element = find(id), input = element.control ?? element;
  if (input.localName != "input" || input.type != type) throw `unavailable: it is no ${type} input`;
  return input;
}

return {
  read, inspect, survey, filled, scrollRows, leave, areasOf, cover, textBounds, textFormat, setValue, select, press,
  isVisible: () => document.visibilityState == "visible",
  size: () => [innerWidth, innerHeight, devicePixelRatio],
  focusTakesText: () => Boolean(focused() && takesText(focused())),
  isOnTop(id, x, y) {
    const element = find(id);
    return cover(idOf(element), x, y) == null;
  },
  entries: (id) => [...(find(id).options ?? [])].map((option) => ({ ...describe(option), name: option.label })),
  choose(id) {
    const option = find(id);
    if (option.localName != "option") throw "unavailable: the option takes only a click";
    option.closest("select").selectedIndex = option.index;
    announce(option.closest("select"));
  },
  focus(id) {
    const element = elementOf(find(id));
    if (element.tabIndex < 0 && !element.hasAttribute("tabindex") && !element.isContentEditable) throw "unavailable: it takes no focus";
    element.focus();
  },
  reveal: (id) => void elementOf(find(id)).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" }),
  scroll(id, dx, dy) {
    const area = [...ancestry(elementOf(find(id)))].find((own) => scrolls(own));
    const [, , width, height] = boxOf(area ?? document);
    (area ?? window).scrollBy({ left: 0.9 * dx * width, top: 0.9 * dy * height, behavior: "instant" });
  },
  // Gives the field's id, and whether its text is selected now. That is left undone in a page that is not active.
  selectAllIn(id, evenIfInactive) {
    const field = find(id);
    // A code editor takes keys through a tiny field that holds only a part of its text.
    const isPlain = typeof field.selectionStart == "number" && !isTiny(field) && !drawnEditorOf(field);
    if (!isPlain || field.readOnly) throw "unavailable: it is no plain text field";
    if (!evenIfInactive && !document.hasFocus()) return [idOf(field), false];
    noteFilling(field);
    field.focus();
    if (focused() == field) field.select();
    return [idOf(field), true];
  },
  isFocused: (id) => focused() == find(id),
  colour: (id) => inputOf(id, "color").value,
  setColour: (id, colour) => setValue(idOf(inputOf(id, "color")), colour),
  fileInput(id, count) {
    const input = inputOf(id, "file");
    if (input.webkitdirectory) throw "unavailable: it takes a folder";
    if (count > 1 && !input.multiple) throw "invalid_argument: it takes one file";
    return input;
  },
};
