// Runs in every page that the tests serve. It logs input events, reads the DOM, and evaluates what a test asks.
(() => {
  if (window !== top) return;
  const squeezed = (text) => (text || "").replace(/[\u200b\ufeff]/g, "").replace(/\s+/g, " ").trim();
  const ids = new Map();
  const id = (element) => ids.get(element) ?? ids.set(element, ids.size + 1).size;
  const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable=true], [contenteditable=""],
    [role=button], [role=tab], [role=menuitem], [role=option], [role=combobox], [role=checkbox], [role=radio]`;

  const TYPED = "input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=range], [type=number], [type=color], [role])";
  const ROLES = {
    button: "button:not([role]), [role=button], input[type=button], input[type=submit], input[type=color]",
    link: "a[href]:not([role])", tab: "[role=tab]", menu_item: "[role=menuitem]:not([aria-haspopup])",
    checkbox: "input[type=checkbox]:not([role])", radio: "input[type=radio]", toggle_button: "[role=switch]", switch: "[role=switch]",
    text_field: TYPED, text_area: "textarea, [contenteditable=true], [contenteditable='']", combo_box: "select, [role=combobox]",
    spin_button: "input[type=number], [role=spinbutton]", slider: "input[type=range]",
  };

  const referenced = (element) =>
    (element.getAttribute("aria-labelledby") || "").split(" ").map((own) => document.getElementById(own)?.textContent);
  const texts = (element) => [
    element.textContent, element.innerText, element.value, referenced(element).join(" "),
    ...["aria-label", "title", "alt", "placeholder"].map((name) => element.getAttribute(name)),
    ...[...(element.labels || [])].map((label) => label.textContent),
    ...[...element.querySelectorAll("[alt], [aria-label]")].slice(0, 3).map((own) => own.alt || own.ariaLabel),
  ].map((text) => squeezed(String(text ?? "")).slice(0, 3000)).filter(Boolean);
  const describe = (element) => ({
    id: id(element), tag: element.localName, type: element.type || "", url: String(element.href ?? ""), texts: texts(element),
    control: element.matches(CONTROLS), page: element.matches("html, body"),
    named: Boolean(element.labels?.length || element.ariaLabel || referenced(element)[0]),
    labels: [...(element.labels || [])].map(id),
  });
  const valueOf = (element) =>
    element.isContentEditable ? element.innerText
    : /checkbox|radio/.test(element.type) ? String(element.checked)
    : element.localName === "select" ? squeezed(element.selectedOptions[0]?.text)
    : element.value ?? squeezed(element.textContent);

  let events = [], mutations = 0;
  for (const type of ["mousedown", "click", "keydown", "beforeinput", "input"]) {
    addEventListener(type, (event) => {
      const path = event.composedPath().filter((own) => own instanceof Element);
      if (!event.isTrusted || !path.length) return;
      // From the target up to the control that it is a part of, if any.
      const reached = path.slice(0, path.findIndex((own) => own.matches(CONTROLS)) + 1 || 1);
      // A press on a label is a press on its control.
      if (!reached.at(-1).matches(CONTROLS) && path[0].closest("label")?.control) reached.push(path[0].closest("label").control);
      events.push({ type, key: event.key, reached: reached.map(describe), above: path.map(id) });
    }, true);
  }
  const ticking = (node) => (node.parentElement && node.nodeType === 3 ? node.parentElement : node).closest?.("#timer-countdown");
  new MutationObserver((records) => (mutations += records.filter((record) => !ticking(record.target)).length))
    .observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

  const hasGeneratedText = (node) =>
    node?.nodeType === 1 && ["::before", "::after"].some((part) => /^".+"/.test(getComputedStyle(node, part).content));

  function onTop(element, box) {
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    const inside = box.width > 1 && box.height > 3 && box.top >= 0 && box.bottom <= innerHeight;
    return inside && document.elementFromPoint(x, y) === element;
  }

  window.witness = {
    // The events since the last time, and the state that an action could change.
    take() {
      const fields = [...document.querySelectorAll("input, select, textarea, [contenteditable=true], [contenteditable='']")];
      const taken = { events, mutations, values: Object.fromEntries(fields.map((own) => [id(own), valueOf(own)])) };
      [events, mutations] = [[], 0];
      return taken;
    },
    value(wanted) {
      const element = [...ids].find(([, own]) => own === wanted)[0];
      // A number field shows text that is no number, but hides it from scripts.
      return element.isConnected && !element.validity?.badInput ? valueOf(element) : null;
    },
    // The controls in the viewport that have one of Pillion's roles, in the document's order.
    controls(role) {
      const boxes = (own) => [...own.getClientRects()];
      const inView = (own) => boxes(own).some((box) => box.bottom > 0 && box.top < innerHeight && box.left < innerWidth);
      const shown = (own) => inView(own) && own.checkVisibility({ visibilityProperty: true }) && !own.closest("[aria-hidden=true]");
      return [...document.querySelectorAll(ROLES[role] || "none")].filter(shown).map(describe);
    },
    // Waits until nothing changes or moves for a moment, and says whether that came about.
    async still() {
      const moving = () => document.getAnimations().some((own) => own.playState === "running" && own.effect.getTiming().iterations < 9);
      for (let tries = 0, seen = mutations, top = scrollY; tries < 12; tries++, seen = mutations, top = scrollY) {
        await new Promise((then) => setTimeout(then, 60));
        if (seen === mutations && top === scrollY && !moving()) return true;
      }
      return false;
    },
    // What a person can read, as runs of words that follow each other within one block.
    phrases() {
      const runs = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ALL);
      const blockOf = (element) => (getComputedStyle(element).display === "inline" ? blockOf(element.parentElement) : element);
      let block = null;
      const range = new Range(), cut = () => (block = null);
      for (let node; (node = walker.nextNode()); ) {
        if (node.nodeType === 1 && (getComputedStyle(node).display !== "inline" || node.matches("br, img, svg, text"))) cut();
        if ([node, node.previousSibling].some(hasGeneratedText)) cut();
        if (node.nodeType !== 3) continue;
        const parent = node.parentElement, outer = parent.getBoundingClientRect();
        const unread = "script, style, textarea, option, [aria-hidden=true], [inert], #timer-countdown";
        const seen = outer.bottom > 0 && outer.top < innerHeight && !parent.closest(unread);
        if (!seen || !parent.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
          if (node.data.trim()) cut();
          continue;
        }
        for (const piece of node.data.matchAll(/\s+|\S+/g)) {
          range.setStart(node, piece.index);
          range.setEnd(node, piece.index + piece[0].length);
          if (piece[0].trim() && !onTop(parent, range.getBoundingClientRect())) {
            cut();
            continue;
          }
          if (block !== blockOf(parent)) runs.push("");
          block = blockOf(parent);
          runs[runs.length - 1] += piece[0];
        }
      }
      return runs.map(squeezed).filter(Boolean);
    },
    // Keeps a walk on its page.
    stay() {
      addEventListener("submit", (event) => event.preventDefault());
      addEventListener("click", (event) => {
        const link = event.target.closest?.("a[href]");
        if (link && (!link.getAttribute("href").startsWith("#") || event.shiftKey || event.ctrlKey)) event.preventDefault();
      });
      window.alert = window.confirm = () => true;
    },
  };

  addEventListener("load", async () => {
    const page = Math.random().toString(36).slice(2);
    for (let answer = { page }; ; ) {
      const code = await (await fetch("/witness", { method: "POST", body: JSON.stringify(answer) })).text();
      try {
        answer = { page, value: (await (0, eval)(code)) ?? null };
      } catch (error) {
        answer = { page, error: String(error) };
      }
    }
  });
})();
