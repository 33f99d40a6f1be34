// The body of a function that tells what a page's own DOM has in view. It shares no code with Pillion.

const boxOf = (element) => (({ x, y, width, height }) => [x, y, width, height].map(Math.round))(element.getBoundingClientRect());
const hasHand = (element) => element && getComputedStyle(element).cursor == "pointer";
const keyOf = (element) => `${element.localName}.${element.getAttribute("class")} ${element.id} ${element.textContent.trim().slice(0, 40)}`;

function isOnTop(element) {
  const [x, y, width, height] = boxOf(element);
  return width > 3 && height > 3 && element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

// A listener on a large box serves what is in it.
const listens = (element) => (element.onclick || listeners.has(element)) && boxOf(element)[3] < 200;

// The lines of the nearest box around a switch that has text. Its name must be the first that has words.
function titlesOf(drawn) {
  let row = drawn;
  while (!/\p{L}{2}/u.test(row.innerText)) row = row.parentElement;
  const lines = row.innerText.split(/[\n\t]/).map((line) => line.trim().replace(/:$/, "")).filter((line) => /\p{L}{2}/u.test(line));
  return [lines[0], lines.join(" "), drawn.querySelector("input")?.ariaLabel ?? drawn.ariaLabel].filter(Boolean);
}

// The box of the label whose click toggles this very switch, if there is one.
function labelOf(drawn) {
  const label = drawn.closest("label");
  return label && drawn.contains(label.control) ? boxOf(label) : null;
}

function facts() {
  const all = [...document.body.querySelectorAll("*")];
  const clickable = all.filter((element) => (listens(element) || (hasHand(element) && !hasHand(element.parentElement))) && isOnTop(element));
  const isSwitch = (element) => matches(element) && !matches(element.parentElement);
  const matches = (element) => {
    const [, , width, height] = boxOf(element);
    return element.role == "switch" || (/toggle|switch/.test(element.getAttribute("class")) && width < 80 && width > 1.3 * height && !element.innerText?.trim());
  };
  const switches = all.filter(isSwitch).filter(isOnTop);
  return {
    clickable: clickable.map((element) => ({ key: keyOf(element), box: boxOf(element) })),
    switches: switches.map((element) => ({ key: `switch ${titlesOf(element)[0]}`, box: boxOf(element), label: labelOf(element), titles: titlesOf(element) })),
  };
}

return { facts, lines: () => document.body.innerText.split("\n").filter((line) => line.trim()) };
