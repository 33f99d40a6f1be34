// An AG Grid to search and edit. It drops a price that is no positive number, without a word.
import { ClientSideRowModelModule, QuickFilterModule, TextEditorModule, createGrid } from "ag-grid-community";

const parts = ["Anvil", "Bolt", "Chisel", "Drill", "File", "Gimlet"];
const sizes = ["small", "medium", "large", "huge"];
const rowData = parts.flatMap((part) => sizes.map((size) => `${part}, ${size}`)).map((part, id) => ({
  code: `P${id + 100}`, part, price: String(id + 1),
}));
const [search, save, status] = ["search", "save", "status"].map((id) => document.getElementById(id));

function setPrice({ data, newValue }) {
  return Number(newValue) > 0 && Boolean((data.price = newValue));
}

const grid = createGrid(
  document.getElementById("prices"),
  { rowData, columnDefs: [{ field: "code" }, { field: "part" }, { field: "price", editable: true, valueSetter: setPrice }] },
  { modules: [ClientSideRowModelModule, QuickFilterModule, TextEditorModule] },
);
search.oninput = () => {
  status.textContent = "";
  grid.setGridOption("quickFilterText", search.value);
};
save.onclick = () => {
  window.saved = Object.fromEntries(rowData.map(({ part, price }) => [part, price]));
  status.textContent = "Saved";
};
window.saved = {};
