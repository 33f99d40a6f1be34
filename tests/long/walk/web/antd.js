const stored = (key) => ({ value: () => model[key] });
const field = (key) => ({ ...stored(key), editor: itself });
const around = (id, selector) => () => $(id)?.closest(selector);
const dropDown = (key, good) => ({ ...stored(key), good, parts: `.${key}-popup`, open: (box) => isExpanded(innerInput(box)) });

declare("text", "Customer", "#customer", field("customer"));
declare("text", "Remarks", "#remarks", field("remarks"));
declare("number", "Copies", "#copies", { ...field("copies"), ...NUMBERS, parts: ".ant-input-number", bad: ["400"] });
declare("choice", "Crew", around("#crew", ".ant-select"), dropDown("crew", ["Joiners", "Masons", "Roofers", "Glaziers"]));
declare("choice", "Stock", around("#stock", ".ant-select"), { ...dropDown("stock", ["Paper 11", "Paper 47", "Paper 88"]), bad: ["Paper"] });
declare("date", "Deadline", around("#deadline", ".ant-picker"), {
  ...stored("deadline"), ...DATES, editor: innerInput, parts: ".ant-picker-dropdown",
});
declare("slider", "Pressure", ".ant-slider-handle", { ...stored("pressure"), ...NUMBERS, parts: ".ant-slider" });
declare("toggle", "Night shift", "#night", stored("night"));
declare("toggle", "Rush delivery", withText("label", "Rush delivery"), stored("rush"));
for (const name of ["One sided", "Duplex"]) {
  declare("radio", name, withText("label", name), { value: () => model.sides === name, group: "sides" });
}
for (const name of ["Summary", "Timeline"]) {
  declare("tab", name, `[data-node-key=${name}]`, { value: () => model.tab === name, group: "tabs" });
}
for (const name of ["Highlands", "Lowlands"]) {
  const expanded = () => model.expanded.includes(name);
  declare("branch", name, withText(".ant-tree-treenode", name), { value: name, expanded, group: "regions" });
}
for (const name of ["Inverness", "Kelso"]) {
  declare("row", name, withText(".ant-tree-treenode", name), { value: name, selected: () => model.region === name, group: "regions" });
}
for (const name of ["Don't Publish", "Erase every draft", "Review", "Understood"]) {
  declare("button", name, withText("button", name));
}
declare("button", "Actions", withText("button", "Actions"), { parts: ".ant-dropdown", open: () => model.menu });
declare("command", "Duplicate", withText("[role=menuitem]", "Duplicate"), { path: ["Actions", "Duplicate"], group: "Actions" });
modal(() => $(".ant-modal"));
