// The reference scripts of MiniWoB++. A line `//# NAME NAME…` starts the script of those tasks.
// This first part is put before each script. A script may use only the instruction and what the tools give.
const page = { window_id: task.window_id };
const told = (pattern) => task.instruction.match(pattern)?.slice(1) ?? [];
const quoted = [...task.instruction.matchAll(/"(.*?)"/g)].map((match) => match[1]);
const nth = (text) => parseInt(text) - 1;
const sleep = (ms) => new Promise((then) => setTimeout(then, ms));
const below = (elements, top) => {
  const start = elements.indexOf(top), end = elements.findIndex((own, at) => at > start && own.depth <= top.depth);
  return elements.slice(start + 1, end < 0 ? undefined : end);
};
let pageIndex;
// The page's elements, off screen too, without the instruction and the scores.
const read = async () => {
  const state = (more) => sky.get_app_state({ ...page, disableDiff: true, screenshot: false, ...more });
  pageIndex ??= (await state()).elements.find((own) => own.role === "document").index;
  let elements = [];
  for (let offset = 0, part; offset !== null; offset = part.next_offset) {
    elements.push(...(part = await state({ element_index: pageIndex, offset })).elements);
  }
  return elements.slice(2).filter((own) => !/^(Last reward|Last 10|Time left|Episodes done)/.test(own.name));
};
const all = async (role) => (await read()).filter((own) => own.role === role);
const named = async (name) => (await read()).filter((own) => own.name === name);
const clickable = async () => (await read()).filter((own) => own.states.includes("clickable"));
const on = (element) => ({ element_index: element.index });
const click = (element, how) => sky.click({ ...on(element), ...how });
const set = (element, value) => sky.set_value({ ...on(element), value });
const key = (element, key) => sky.press_key({ ...on(element), key });
const press = (name) => sky.click({ ...page, role: "button", name });
const submit = () => press("Submit");
const answer = async (value) => (await set((await all("text_field")).at(-1), value), submit());
const place = async (element) => {
  const { text } = await sky.get_app_state({ ...on(element), screenshot: false });
  const [x, y, width, height] = text.match(/^at (-?\d+),(-?\d+) (\d+)x(\d+)/m).slice(1).map(Number);
  return { x: x + (width >> 1), y: y + (height >> 1), left: x, top: y, width, height };
};
const drag = (from, to, path) => sky.drag({ ...page, from_x: from.x, from_y: from.y, to_x: to.x, to_y: to.y, path });
const pickDate = async (field, month, day, year) => {
  const months = "January February March April May June July August September October November December".split(" ");
  await click(field);
  for (;;) {
    const [name, shown] = (await read()).find((own) => /^[A-Z][a-z]+ 20\d\d$/.test(own.name)).name.split(" ");
    const away = (year - shown) * 12 + month - 1 - months.indexOf(name);
    if (!away) return sky.click({ ...page, role: "link", name: String(+day) });
    await sky.click({ ...page, name: away < 0 ? "Prev" : "Next" });
  }
};
const minutes = (text) => text.match(/(\d+)h (\d+)m/).slice(1).reduce((hours, rest) => hours * 60 + +rest);
const bookBest = async (wish) => {
  const elements = await read(), times = elements.filter((own) => /\d+h \d+m/.test(own.name));
  const offers = elements.filter((own) => own.role === "button" && own.name.startsWith("Book"));
  const cost = (at) => (/shortest|longest/.test(wish) ? minutes(times[at].name) : +offers[at].name.match(/\d+/)[0]);
  const order = offers.map((_, at) => at).sort((one, other) => cost(one) - cost(other));
  await click(offers[order.at(/longest|expensive/.test(wish) ? -1 : 0)]);
};

//# click-test click-test-2 click-test-transfer
await press(told(/button (ONE|TWO)/)[0] ?? "Click Me!");

//# click-button unicode-test
await click((await all("button")).find((own) => own.name === quoted[0]));

//# click-button-sequence
await press("ONE");
await press("TWO");

//# button-delay
const [one, two] = await all("button"), started = Date.now();
await click(one);
await sleep(told(/wait (\d+)/)[0] * 1000 - (Date.now() - started));
await click(two);

//# click-checkboxes click-checkboxes-large click-checkboxes-transfer click-option
const wanted = told(/^Select (.*) and click Submit/)[0].split(", ");
for (const box of await read()) if (/checkbox|radio/.test(box.role) && wanted.includes(box.name)) await click(box);
await submit();

//# click-collapsible click-collapsible-nodelay
await click((await all("tab"))[0]);
await sleep(500);
await submit();

//# click-link click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard click-collapsible-2 click-collapsible-2-nodelay
const tabs = await all("tab");
for (let link; ; await click(tabs.shift()), await sleep(450)) {
  if ((link = (await clickable()).find((own) => own.name === quoted[0]))) return click(link);
}

//# click-tab
await sky.click({ ...page, role: "link", name: told(/(Tab #\d)/)[0] });

//# click-dialog click-dialog-2
await press(quoted[0] === "x" ? "Close" : quoted[0]).catch(async () => click((await named("Close"))[0]));

//# click-menu
const path = told(/Select (.*)/)[0].split(">");
for (const name of path.slice(0, -1)) await sky.move_cursor({ ...page, name }), await sleep(400);
await sky.click({ ...page, name: path.at(-1) });

//# click-pie click-pie-nodelay
await click((await named("+"))[0]);
await sleep(1500);
await click((await named(quoted[0]))[0]);

//# click-scroll-list
const wanted = told(/^Select (.*) from/)[0].split(", ");
for (const item of await all("list_item")) if (wanted.includes(item.name)) await click(item, { modifiers: ["ctrl"] });
await submit();

//# click-widget
const roles = { radio: "radio", checkbox: "checkbox", text: "text_field", textarea: "text_area", button: "button" };
await click((await all(roles[quoted[0]]))[0]);

//# choose-list
await set((await all("combo_box"))[0], told(/Select (.*) from/)[0]);
await submit();

//# choose-date choose-date-easy choose-date-medium choose-date-nodelay
await pickDate((await all("text_field"))[0], ...told(/(\d+)\/(\d+)\/(\d+)/));
await submit();

//# book-flight book-flight-nodelay
const [wish, from, to, ...date] = told(/the (\w+) one-way flight from: (.*) to: (.*) on (\d+)\/(\d+)\/(\d+)/);
const fields = await all("text_field");
for (const [at, town] of [from, to].entries()) {
  await sky.type_text({ ...on(fields[at]), text: town });
  await sleep(400);
  await click((await read()).find((own) => own.role !== "text_field" && own.name.includes(town) && own.name.endsWith(")")));
}
await pickDate(fields[2], ...date);
await press("Search");
await bookBest(wish);

//# buy-ticket
await bookBest(task.instruction);

//# enter-text enter-text-dynamic
await answer(quoted[0]);

//# enter-text-2
await answer(task.instruction.includes("upper") ? quoted[0].toUpperCase() : quoted[0].toLowerCase());

//# enter-date
const [month, day, year] = told(/(\d+)\/(\d+)\/(\d+)/);
await answer(`${year}-${month}-${day}`);

//# enter-time
const [hour, minute, half] = told(/(\d+):(\d+) (\w)M/);
await answer(`${(hour % 12) + (half === "P" ? 12 : 0)}:${minute}`);

//# enter-password
for (const field of await all("text_field")) await set(field, quoted[0]);
await submit();

//# login-user login-user-popup
for (const at of [0, 1]) {
  const field = (await all("text_field"))[at];
  await click(field);
  if ((await named("Cancel")).length) await press("Cancel");
  await set(field, quoted[at]);
}
await click((await all("button")).at(-1));

//# focus-text focus-text-2
await click((await all("text_field"))[nth(told(/(\d)/)[0] ?? 1)]);

//# copy-paste copy-paste-2
await answer((await all("text_area"))[nth(told(/(\d)/)[0] ?? 1)].value);

//# find-word
const words = (await read())[0].name.split(" "), [position] = told(/the (\w+) word/);
await answer((position === "last" ? words.at(-1) : words[nth(position)]).replace(/\W/g, ""));

//# scroll-text
await answer((await sky.read_text(on((await all("text_area"))[0]))).value.trim().split(/\s+/).at(-1).replace(/\W/g, ""));

//# scroll-text-2
await sky.scroll({ ...on((await all("text_area"))[0]), direction: /top/.test(task.instruction) ? "up" : "down", pages: 20 });
await submit();

//# sign-agreement
if (quoted.length) {
  const [area] = await all("text_area"), { x, y } = await place(area);
  while ((await all("text_field"))[0].states.includes("disabled")) await sky.scroll({ ...page, x, y, direction: "down" });
  await set((await all("text_field"))[0], quoted[0]);
}
await press(quoted[1] ?? "Cancel");

//# text-transform
const parts = await read(), field = parts.findIndex((own) => own.role === "text_field");
await answer(parts.slice(0, field).map((own) => own.name).join("").replaceAll(" ", ""));

//# simple-arithmetic
const [left, sign, right] = (await read())[0].name.split(" ");
await answer({ "+": +left + +right, "-": left - right, x: left * right }[sign]);

//# simple-algebra
const [left, sign, right, , sum] = (await read())[0].name.split(" ");
await answer(sign === "+" ? sum - (left === "x" ? right : left) : left === "x" ? +sum + +right : left - sum);

//# read-table read-table-2
const cells = (await all("cell")).map((own) => own.name), lookUp = (label) => cells[cells.indexOf(label) + 1];
for (const field of await all("text_field")) await set(field, lookUp(told(/value of (.*) into/)[0] ?? field.name));
await submit();

//# ascending-numbers
// The numbers are hidden after the first click.
const places = [];
for (const name of "12345") places.push(await place((await named(name))[0]));
for (const { x, y } of places) await sky.click({ ...page, x, y });

//# find-greatest
const numbers = [], cards = [];
for (const card of await clickable()) cards.push(await place(card));
const turn = async ({ x, y }) => (await sky.click({ ...page, x, y }), await sleep(500));
for (const [at, card] of cards.entries()) await turn(card), numbers.push(+(await clickable())[at].name);
await turn(cards[numbers.indexOf(Math.max(...numbers))]);
await submit();

//# odd-or-even
const elements = await read();
for (const [at, own] of elements.entries()) if (/^-?\d+$/.test(own.name)) await click(elements[at + (own.name % 2 ? -1 : 1)]);
await submit();

//# generate-number
const [kind, limit] = told(/(less|greater|odd|even)(?: than (\d+))?/);
const fits = { less: (n) => n < limit, greater: (n) => n > limit, odd: (n) => n % 2 === 1, even: (n) => n % 2 === 0 }[kind];
do await press("Generate");
while (!fits(+(await read())[0].name));
await submit();

//# guess-number
for (let low = 0, high = 9; ; ) {
  const guess = (low + high) >> 1;
  await set((await all("spin_button"))[0], guess);
  if ((await submit()).text.includes("START")) break;
  /higher/.test((await read())[0].name) ? (low = guess + 1) : (high = guess - 1);
}

//# grid-coordinate
await click((await named(`#${told(/(\(.*\))/)[0]}`))[0]);

//# form-sequence use-slider use-slider-2
const goals = told(/\[(.*)\]/)[0]?.split(",") ?? told(/(-?\d+) with/);
for (const [at, goal] of goals.entries()) {
  // Twin handles are known by the numbers beside them, so each key needs a new read.
  for (;;) {
    const elements = await read(), handle = elements.filter((own) => own.name.includes("slider-handle"))[at];
    const away = goal - elements[elements.indexOf(handle) + 1].name;
    if (!away) break;
    await key(handle, away > 0 ? "Right" : "Left");
  }
}
for (const box of told(/the (\d)\w+ checkbox/)) await click((await all("checkbox"))[nth(box)]);
await submit();

//# form-sequence-2
await click((await all("radio"))[nth(told(/the (\d)\w+ radio/)[0])]);
await set((await all("text_field"))[nth(told(/the (\d)\w+ textbox/)[0])], quoted[0]);
await submit();

//# form-sequence-3
await click((await clickable())[0]);
await sky.click({ ...page, name: told(/Choose (.*) from/)[0] });
await press(quoted[0]);

//# use-spinner
const [goal] = told(/(-?\d+)/);
for (let step = 0; step < Math.abs(goal); step++) await key((await all("spin_button"))[0], goal > 0 ? "Up" : "Down");
await submit();

//# use-autocomplete use-autocomplete-nodelay
await sky.type_text({ ...on((await all("text_field"))[0]), text: quoted[0] });
await sleep(400);
await click((await read()).find((own) => own.role !== "text_field" && own.name.startsWith(quoted[0]) && own.name.endsWith(quoted[1] ?? "")));
await submit();

//# use-colorwheel
const colours = {
  black: "000000", white: "FFFFFF", aqua: "00FFFF", blue: "0000FF", gray: "808080", green: "008000", lime: "00FF00",
  maroon: "800000", navy: "000080", olive: "808000", purple: "800080", red: "FF0000", silver: "C0C0C0", teal: "008080",
  yellow: "FFFF00", pink: "FFC0CB", magenta: "FF00FF", gold: "FFD700", orange: "FFA500",
};
await answer(colours[told(/Select (\w+)/)[0]]);

//# multi-layouts multi-orderings
const [genre, director, year] = told(/for (.*) movies directed by (.*) from year (\d+)/), elements = await read();
const labels = elements.filter((own) => own.role !== "text_field" && /genre|director|year|date/i.test(own.name));
for (const [at, field] of elements.filter((own) => own.role === "text_field").entries()) {
  const label = field.name || labels.shift().name;
  await set(field, /genre/i.test(label) ? genre : /director/i.test(label) ? director : year);
}
await click(elements.findLast((own) => /^(Submit|Search|Go!?)$/.test(own.name)));

//# navigate-tree
for (let found; ; await click((await clickable()).find((own) => own.name.includes("expandable")))) {
  if ((found = (await named(quoted[0])).at(-1))) return sky.click({ ...on(found), name: quoted[0] });
}

//# phone-book
const [person, what] = told(/Find (.*) in the contact book and click on their (\w+)/);
while (!(await named(person)).length) await sky.click({ ...page, role: "link", name: ">" });
await click((await all("link"))[["phone", "email", "address"].indexOf(what)]);

//# search-engine
const wanted = nth(told(/the (\d+)\w\w search result/)[0]);
await set((await all("text_field"))[0], quoted[0]);
await press("Search");
if (wanted > 2) await sky.click({ ...page, role: "link", name: String(1 + Math.floor(wanted / 3)) });
await click((await all("link"))[wanted % 3]);

//# order-food
const elements = await read(), plus = (at) => elements.slice(at).find((own) => own.name === "+");
const [count, kind] = told(/Order (\d+) items that are (.*)/);
const dishes = count ? Array(+count).fill(kind) : told(/item: (.*)/)[0].split(", ");
for (const dish of dishes) await click(plus(elements.findIndex((own) => own.name === dish)));
await click((await all("button")).at(-1));

//# social-media social-media-all social-media-some
const [user] = told(/(@\w+)/), [count] = told(/on (\d+) posts?/), elements = await read();
const icon = { Reply: ".reply", Retweet: ".retweet", Like: ".like", Share: ".share" }[quoted[0]];
const posts = elements.filter((own) => own.name.split(" ").includes(user)).slice(0, /Submit/.test(task.instruction) ? count : 1);
for (const post of posts) await click(elements.slice(elements.indexOf(post)).find((own) => own.name === (icon ?? ".more")));
if (!icon) await click((await read()).find((own) => own.name.startsWith(quoted[0])));
if (/Submit/.test(task.instruction)) await submit();

//# email-inbox email-inbox-delete email-inbox-forward email-inbox-important email-inbox-noscroll email-inbox-reply email-inbox-star-reply email-inbox-forward-nl email-inbox-forward-nl-turk email-inbox-nl-turk
const elements = await read(), words = task.instruction.replace(/".*"/, "");
const rows = elements.filter((own) => own.role === "group" && own.states.includes("clickable")).map((own) => below(elements, own));
const people = words.match(/(?<!^)\b[A-Z][a-z]+/g) ?? [], senders = rows.map((row) => row[0].name);
const marked = words.match(/(?:from|by|of) ([A-Z]\w+)/) ?? words.match(/([A-Z]\w+)(?:'s| sent| wrote| emailed)/);
const sender = marked?.[1] ?? words.match(/[A-Z][a-z]+/g).find((word) => senders.includes(word));
const row = rows[senders.indexOf(sender)], other = people.findLast((name) => name !== sender && !/^(Find|Please|Then|Forward|Send)$/.test(name));
if (!quoted.length && /delet|trash|remov|erase|rid of/i.test(words)) return click(row.find((own) => own.name === ".trash"));
if (!quoted.length && /star|important/i.test(words)) return click(row.find((own) => own.name === ".star"));
await click(row[0]);
await click((await named(quoted.length ? "Reply" : "Forward")).at(-1));
await set((await all(quoted.length ? "text_area" : "text_field"))[0], quoted[0] ?? other ?? sender);
await click((await clickable()).find((own) => own.name.startsWith("#send")));

//# stock-market
const [limit] = told(/\$([\d.]+\d)/), [buy] = await all("button");
const price = async () => +(await read()).map((own) => own.name).join(" ").match(/\$([\d.]+)/)?.[1];
// The price moves by up to 1.50 every 100 ms, so it may rise again before the click.
for (let now, started = Date.now(); !((now = await price()) <= limit - (Date.now() - started < 5000 ? 2 : 0)); ) await sleep(60);
await click(buy);

//# click-menu-2
if (!quoted[1]) throw Error("the item is given as a picture");
await press("Menu");
if (!/Save|Zoom/.test(quoted[1])) await sky.move_cursor({ ...page, name: "Playback" }), await sleep(400);
await sky.click({ ...page, name: quoted[1] });

//# hot-cold
const { left, top } = await place((await clickable())[0]);
const probe = async ([x, y]) => {
  await sky.move_cursor({ ...page, x: left + x, y: top + y, screenshot: false });
  return (await all("text")).find((own) => /HOT|WARM|COLD/.test(own.name)).name;
};
const warmth = ([x, y], [u, v]) => ["HOT", "WARM", "COLD", "ICE COLD"][[5, 10, 40, 999].findIndex((most) => Math.hypot(x - u, y - v) < most)];
let spots = Array.from({ length: 150 * 115 }, (_, at) => [5 + (at % 150), 5 + Math.floor(at / 150)]);
for (let turn = 1; ; turn++) {
  const at = spots[(turn * 7919) % spots.length], felt = await probe(at);
  if (felt === "HOT") return sky.click({ ...page, x: left + at[0], y: top + at[1] });
  spots = spots.filter((spot) => warmth(spot, at) === felt);
}

//# daily-calendar
const [amount, unit] = told(/a ([\d.]+) (min|hour)/), halves = unit === "min" ? amount / 30 : amount * 2;
const slots = (await clickable()).filter((own) => own.name.startsWith("#hh-"));
for (let at = { "8AM": 16, "12PM": 24, "4PM": 32 }[told(/between (\w+)/)[0]]; ; at++) {
  const ends = [slots[at], slots[at + halves - 1]];
  // Hovering scrolls to a slot, and is refused if an event covers it.
  for (const slot of ends) await sky.move_cursor(on(slot)).catch(() => {});
  const from = await place(ends[0]), to = await place(ends[1]), busy = [];
  for (const own of await all("text")) if (/^[A-Z]/.test(own.name) && !own.states.includes("offscreen")) busy.push(await place(own));
  if (busy.some((own) => own.top < to.y && own.top + own.height > from.y)) continue;
  await drag({ x: from.x, y: from.y - 4 }, { x: to.x, y: to.y + 4 });
  break;
}
// With a wide font, the page draws the event above the pointer, and waits for a release on it.
if (!(await all("text_field")).length) await click((await named("New event"))[0]);
await set((await all("text_field"))[0], quoted[0]);
await press("Create");

//# terminal
const say = (text) => sky.type_text({ ...page, text: `${text}\n` }), [ending] = told(/extension (\.\w+)/);
await click((await named("terminal"))[0]);
await say("ls");
const lines = (await read()).map((own) => own.name), files = lines[lines.findIndex((line) => line.endsWith("ls")) + 1].split(" ");
await say(`rm ${files.find((file) => (ending ? file.endsWith(ending) : !file.includes(".")))}`);

//# text-editor
const [word] = told(/the text (\S+) the/), [style] = told(/style (\w+)/), [colour] = told(/color (\w+)/);
const [editor] = await all("text_area");
await sky.select_text({ ...on(editor), text: word ?? editor.value.trim() });
if (style) await click((await named(`.ql-${style.replace(/s$|d$(?<!bold)/, "")}`))[0]);
else {
  await click((await clickable())[0]);
  await click((await clickable()).filter((own) => own.name.includes("picker-item"))[["red", "orange", "yellow", "green", "blue", "purple"].indexOf(colour) + 1]);
}
await submit();

//# highlight-text highlight-text-2
const paragraph = (await all("text"))[nth(told(/the (\d)/)[0] ?? 1)];
await click(paragraph, { click_count: 3 });
await submit();

//# drag-box
await sky.drag({ from_element_index: (await named("s"))[0].index, to_element_index: (await named("L"))[0].index });
await submit();

//# drag-circle drag-single-shape
const from = await place((await all("image"))[0]);
const [dx, dy] = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] }[told(/(left|right|up|down)/)[0]];
await drag(from, { x: from.x + 15 * dx, y: from.y + 15 * dy });
await submit();

//# drag-items drag-items-grid
const items = await all("list_item"), at = items.findIndex((own) => task.instruction.startsWith(`Drag ${own.name} `));
const [where] = told(/^Drag \S+ (.*)\./), row = items.length === 9 ? 3 : 1;
const places = row > 1 ? "top left,top center,top right,center left,center,center right,bottom left,bottom center,bottom right".split(",") : ["top", , , , "bottom"];
const step = { up: -row, down: row, left: -1, right: 1 }[where.split(" ")[0]];
const goal = step ? at + step : /\d/.test(where) ? nth(where.match(/\d/)[0]) : places.indexOf(where.slice("to the ".length));
const [from, to] = [await place(items[at]), await place(items[goal])], beyond = Math.sign(goal - at) * 4;
await drag(from, { x: to.x + (row > 1 ? beyond : 0), y: to.y + (row > 1 ? 0 : beyond) });

//# drag-sort-numbers
for (let at = 0; at < 3; at++) {
  const items = await all("list_item"), least = items.slice(at).sort((one, other) => one.name - other.name)[0];
  const to = await place(items[at]);
  if (least !== items[at]) await drag(await place(least), { x: to.x, y: to.y - 4 });
}
await submit();

//# resize-textarea
const { left, top, width, height } = await place((await all("text_area"))[0]), by = /larger/.test(task.instruction) ? 15 : -15;
const corner = { x: left + width - 5, y: top + height - 5 };
await drag(corner, /height/.test(task.instruction) ? { ...corner, y: corner.y + by } : { ...corner, x: corner.x + by });
await submit();
