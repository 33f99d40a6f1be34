// Only the first rows are in the DOM. The values are those of the grid's row data.
provide(() => all(".ag-cell").flatMap((cell) => {
  const row = cell.closest("[row-id]").getAttribute("row-id");
  const column = cell.getAttribute("col-id");
  const data = grid.getRowNode(row)?.data;
  if (!data || row > 5) return [];
  const kind = column === "maker" ? "row" : "cell";
  const text = data[column] ?? "";
  return [{ id: `${column} ${row}`, kind: text ? kind : "fact", name: text, at: () => cell, value: text, editor: innerInput, group: "grid", row }];
}));
declare("text", "Heading", "#heading", PLAIN_FIELD);
declare("button", "Erase every draft", "#erase");
walk.held = () => [...Array(60).keys()].flatMap((id) => grid.getRowNode(String(id))?.data.maker ?? []);
