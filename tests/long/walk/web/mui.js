const labelled = (name) => () => withText("label, .MuiFormLabel-root", name)()?.closest(".MuiFormControl-root");
const stored = (key) => ({ value: () => form[key] });
const field = (key) => ({ ...stored(key), editor: innerInput });
const checked = { value: (label) => committed(innerInput(label)) };
const hasOpenList = (control) => isExpanded(control.querySelector("[role=combobox]"));
declare("text", "Name", labelled("Name"), { ...field("name"), point: null });
declare("text", "Code", labelled("Code"), field("code"));
declare("text", "Notes", labelled("Notes"), field("notes"));
declare("choice", "Size", labelled("Size"), {
  ...stored("size"), good: ["Small", "Medium", "Large"], parts: "[role=listbox].MuiMenu-list", open: hasOpenList,
});
declare("choice", "City", labelled("City"), {
  ...field("city"), good: ["Bern", "Paris", "Parisville", "Rome"], bad: ["Par"], parts: ".MuiAutocomplete-popper", open: hasOpenList,
});
declare("slider", "Volume", ".MuiSlider-root", { ...stored("volume"), ...NUMBERS });
for (const name of ["Gift wrap", "Newsletter"]) declare("toggle", name, withText("label", name), checked);
for (const name of ["Post", "Courier"]) declare("radio", name, withText("label", name), { ...checked, group: "ways" });
["Billing", "Shipping"].forEach((name, place) => {
  declare("tab", name, withText("[role=tab]", name), { value: () => form.tab === place, group: "tabs" });
});
for (const name of ["Terms", "Urgent", "Review", "Archive", "Keep"]) declare("button", name, withText("button, [role=button]", name));
declare("button", "More", withText("button", "More"), { parts: "[role=menu]", open: () => Boolean(form.menu) });
declare("command", "Duplicate", withText("[role=menuitem]", "Duplicate"), { path: ["More", "Duplicate"], group: "More" });
modal(() => $("[role=dialog]"));
