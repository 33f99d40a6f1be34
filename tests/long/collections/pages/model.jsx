// What a page's widgets have stored is `model`, by the names of their labels.
import React from "react";
import { createRoot } from "react-dom/client";

export const items = Array.from({ length: 40 }, (_, number) => `Item ${number}`);
export const options = items.map((item) => ({ label: item, value: item }));
export const iso = (day) => day?.toLocaleDateString("sv");
window.model = { Volume: 5 };

export function mount(Form) {
  function Page() {
    const [model, setModel] = React.useState(window.model);
    window.model = model;
    const set = (key) => (value) => setModel((old) => ({ ...old, [key]: value }));
    return <div style={{ width: 450, margin: 12 }}><Form model={model} set={set} /></div>;
  }
  createRoot(document.body.appendChild(document.createElement("div"))).render(<Page />);
}
