import "@vaadin/date-picker";

const picker = Object.assign(document.createElement("vaadin-date-picker"), { label: "Day" });
document.body.append(picker);
window.model = { get Day() { return picker.value; } };
