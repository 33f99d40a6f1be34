const stored = (key) => ({ value: () => model[key] });
const field = (key) => ({ ...stored(key), editor: (host) => innerInput(host.shadowRoot) });

declare("text", "Customer", "[name=customer]", field("customer"));
declare("text", "Remarks", "[name=remarks]", field("remarks"));
declare("number", "Copies", "[name=copies]", { ...field("copies"), ...NUMBERS });
declare("choice", "Crew", "[name=crew]", { ...stored("crew"), good: ["Joiners", "Masons", "Roofers"], open: (select) => select.open });
declare("slider", "Pressure", "[name=pressure]", { ...stored("pressure"), ...NUMBERS, point: null });
declare("toggle", "Night shift", "[name=night]", stored("night"));
declare("toggle", "Rush delivery", "[name=rush]", stored("rush"));
for (const name of ["Single", "Duplex"]) {
  declare("radio", name, withText("sl-radio", name), { value: () => model.sides === name, group: "sides" });
}
declare("fact", "sides", "sl-radio-group");
for (const name of ["Summary", "Timeline"]) {
  declare("tab", name, withText("sl-tab", name), { value: (tab) => tab.active, group: "tabs" });
}
declare("branch", "Highlands", "#highlands", { value: "Highlands", expanded: (item) => item.expanded, group: "regions", point: null });
for (const name of ["Inverness", "Lerwick"]) {
  declare("row", name, withText("sl-tree-item", name), { value: name, selected: (item) => item.selected, group: "regions" });
}
for (const name of ["Don't Publish", "Erase every draft", "Review", "Understood"]) {
  declare("button", name, withText("sl-button", name));
}
declare("button", "Actions", "[slot=trigger]", { parts: "sl-dropdown", open: () => $("sl-dropdown").open });
declare("command", "Duplicate", withText("sl-menu-item", "Duplicate"), { path: ["Actions", "Duplicate"], group: "Actions" });
modal(() => $("sl-dialog[open]"));
