// What a page's widgets have stored is `model`, by the names of their labels.
const items = Array.from({ length: 40 }, (_, number) => `Item ${number}`);

// Mounts the page's template, with a collection of Vue components.
function mount(install) {
  window.model = Vue.reactive({
    Part: null, Find: null, Tags: [], Count: 1, Day: null, Night: false, Rush: false, Volume: 5, Size: "Small", Command: "",
  });
  const options = items.map((item) => ({ label: item, value: item }));
  const app = Vue.createApp({ data: () => ({ model, items, options }) });
  install(app);
  app.mount("#app");
}

// Adds three selects, and hands each to a library that draws it anew.
function enhance(draw) {
  const selects = ["Part", "Find", "Tags"].map((name) => {
    const line = document.body.appendChild(document.createElement("p"));
    line.innerHTML = `<label id=${name}-label for=${name}>${name}</label><select id=${name} style="width: 300px"></select>`;
    line.lastChild.multiple = name === "Tags";
    line.lastChild.append(...items.map((item) => new Option(item)));
    return line.lastChild;
  });
  selects.forEach((select) => draw(select, select.id !== "Part"));
  const [part, find, tags] = selects;
  window.model = {
    get Part() { return part.value; },
    get Find() { return find.value; },
    get Tags() { return [...tags.selectedOptions].map((option) => option.value); },
  };
}
