// An AG Grid with two columns that can be edited. In the third, Delete removes the row and Return opens it.
import { ClientSideRowModelApiModule, ClientSideRowModelModule, RowApiModule, TextEditorModule, createGrid } from "ag-grid-community";

const rowData = Array.from({ length: 60 }, (_, id) => ({
  id, part: `Hinge ${id + 100}`, shelf: `aisle ${id + 200}`, maker: `Forge ${id + 300}`,
}));

function onKey({ event, data, api }) {
  if (event.type !== "keydown") return false;
  if (event.key === "Enter") event.target.dispatchEvent(new Event("activated"));
  if (event.key === "Delete") {
    event.target.dispatchEvent(new Event("deleted"));
    api.applyTransaction({ remove: [data] });
  }
  return false;
}

const columnDefs = [
  { field: "part", editable: true },
  { field: "shelf", editable: true },
  { field: "maker", suppressKeyboardEvent: onKey },
];
window.grid = createGrid(
  document.getElementById("stock"),
  { rowData, columnDefs, getRowId: ({ data }) => String(data.id), animateRows: false },
  { modules: [ClientSideRowModelModule, ClientSideRowModelApiModule, RowApiModule, TextEditorModule] },
);
