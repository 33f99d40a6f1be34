// A row that is not drawn has its controls all the same, on an element that no event reaches.
const undrawn = document.body.appendChild(document.createElement("span"));
provide(() => Object.entries(model).flatMap(([list, records]) => records.flatMap((record) => {
  const at = (selector) => () => $(`[data-name="${record.name}"] ${selector}`) ?? undrawn;
  const shared = { near: record.name, row: record.name };
  return [
    { ...shared, id: `Keep ${record.name}`, kind: "toggle", name: "Keep", at: at("input"), value: record.isKept, group: `${list} boxes` },
    { ...shared, id: `Pin ${record.name}`, kind: "button", name: "Pin", at: at("button"), value: record.pins, group: `${list} buttons` },
  ];
})));
walk.held = () => model.virtual.map((record) => record.name);
walk.hasDelayed = () => turning > 0;
