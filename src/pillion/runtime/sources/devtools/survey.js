// What the platform's tree can't tell of a page. It runs in the same function as page.js.

const MOST_POINTED = 600, LONGEST_TEXT = 2000, PAGE_OF_ROWS = 0.8;

// The elements in view that show the pointing hand although no role says that they take clicks, the outermost first.
function pointed() {
  const found = [], view = boxOf(document);
  (function add(element, clip, isInPointed) {
    const box = boxOf(element), isEmpty = !box[2] || !box[3];
    const isShown = !isEmpty && clip && overlap(box, clip);
    // What is out of view may still hold something that floats, but a long list's rows are not searched for that.
    if (!isShown && !isEmpty && property(parentOf(element) ?? element, "childElementCount") > 50) return;
    const style = getComputedStyle(element);
    if (style.display == "none" || found.length >= MOST_POINTED) return;
    if (style.position == "fixed") clip = view;
    const drawn = isShown && /^(div|span|label)$/.test(element.localName) && drawnSwitch(element);
    if (drawn) return void found.push({ id: idOf(element), box, name: nameOf(element, "switch"), madeUp: false, text: "", isOn: drawn.isOn });
    if (!(element instanceof HTMLFormElement) && (isControl(element) || element.control)) return;
    const hasHand = style.cursor == "pointer" && !(element instanceof HTMLFormElement);
    const isOwn = hasHand && (!isInPointed || element.hasAttribute("onclick") || isTitledIcon(element));
    if (isOwn && !isEmpty && clip && overlap(box, clip) && style.visibility == "visible" && element != document.body) {
      const { id, name, madeUp } = describe(element, style);
      found.push({ id, box, name, madeUp, text: element.textContent.slice(0, LONGEST_TEXT) });
    }
    const clips = style.overflow != "visible" && element != document.body && style.display != "inline";
    for (const child of childrenOf(element)) {
      if (child instanceof Element) add(child, clips ? clip && overlap(clip, box) : clip, hasHand);
    }
  })(document.body ?? document.documentElement, view, false);
  return found;
}

const isTitledIcon = (element) => element.hasAttribute("title") && !letters(element.textContent);

// A switch that is drawn with plain boxes: a pill with no text, and a round knob at one end. Null for anything else.
function drawnSwitch(element) {
  const width = element.offsetWidth, height = element.offsetHeight;
  const isPill = height >= 12 && height <= 36 && width >= 1.4 * height && width <= 2.6 * height;
  if (!isPill || element.childElementCount > 2 || element.textContent.trim() || element.querySelector("input, svg, img")) return null;
  if (getComputedStyle(element).cursor != "pointer" || element.closest("label")?.control || element.role) return null;
  const parts = [element, ...element.querySelectorAll("*")], [left] = boxOf(element);
  if (!parts.some((part) => part.offsetWidth >= width - 2 && isRounded(getComputedStyle(part), height))) return null;
  const knobs = parts.flatMap(knobsOf).filter(([, size]) => size >= height / 2 && size <= height + 6);
  if (knobs.length != 1) return null;
  const offset = knobs[0][0] + knobs[0][1] / 2 - left - width / 2;
  return { isOn: offset > 0 != (getComputedStyle(element).direction == "rtl") };
}

const isRounded = (style, height) => style.borderTopLeftRadius.endsWith("%") || parseFloat(style.borderTopLeftRadius) >= 0.4 * height;

// The left edge and the size of each circle that the element or its ::before or ::after draws.
function knobsOf(element) {
  const [left] = boxOf(element);
  return [null, "::before", "::after"].flatMap((part) => {
    const style = getComputedStyle(element, part), size = parseFloat(style.width);
    if ((part && style.content == "none") || !(Math.abs(size - parseFloat(style.height)) <= 2) || !isRounded(style, size)) return [];
    return [[part ? left + parseFloat(style.left) + new DOMMatrix(style.transform).e : left, size]].filter(([x]) => !isNaN(x));
  });
}

function survey() {
  return { size: [innerWidth, innerHeight, devicePixelRatio], pointed: pointed() };
}

// Scrolls the box around a row, or around a point, and nothing else.
function scrollRows(place, pages, pixels) {
  const start = typeof place == "string" ? elementOf(find(place)) : elementAt(...place);
  const area = [...ancestry(start)].find((above) => scrolls(above) && above.scrollHeight > above.clientHeight);
  if (!area) throw "unavailable: the list is in no box that scrolls";
  area.scrollBy({ top: pixels || pages * Math.floor(PAGE_OF_ROWS * area.clientHeight), behavior: "instant" });
}

// How many rows a list or a grid says that it has, or -1 if it says that it doesn't know.
function declaredRows(element, role) {
  if (role == "table") return +(element.ariaRowCount ?? 0);
  return /^(list|tree)$/.test(role) ? +(element.querySelector("[aria-setsize]")?.ariaSetSize ?? 0) : 0;
}
