const stored = (key) => ({ value: () => model[key] });
const field = (key) => ({ ...stored(key), editor: itself });

declare("button", "Don't Publish", "#withhold");
declare("button", "Erase every draft", "#erase");
declare("button", "Ping", "#ping");
declare("button", "Send order", "#send", { default: true });
declare("number", "Budget", "#budget", { ...field("budget"), ...NUMBERS });
declare("number", "Copies", "#copies", { ...field("copies"), ...NUMBERS });
declare("text", "Customer", "#customer", field("customer"));
declare("text", "Voucher", "#voucher", field("voucher"));
declare("text", "Postcode", "#postcode", { ...field("postcode"), good: ["8001", "10115"], bad: ["1234567"] });
declare("text", "Contact", "#contact", { ...field("contact"), stubborn: true, good: ["frontdesk@example.org"] });
declare("text", "Balance", "#balance", { ...field("balance"), stubborn: true, good: ["750"] });
declare("text", "Distance", "#distance", { ...field("distance"), good: ["12", "640"], bad: ["4321"] });
declare("text", "Remarks", "#remarks", field("remarks"));
declare("date", "Deadline", "#deadline", { ...stored("deadline"), ...DATES });
declare("slider", "Pressure", "#pressure", { ...stored("pressure"), ...NUMBERS });
declare("number", "Seats", "#seats", { ...stored("seats"), good: ["2", "5", "8"], bad: ["40"] });
declare("choice", "Finish", "#finish", nativeSelect(["Matt", "Gloss", "Gloss varnish"]));
declare("file", "Artwork", "#artwork", { ...stored("artwork"), good: FILES });
declare("toggle", "Locked plan", "#locked", { value: (box) => box.checked, stubborn: true });
declare("toggle", "Rush delivery", "#rush", stored("rush"));
declare("text", "Town", "#town", { ...field("town"), bad: ["Lisbon"] });
declare("row", "Lisbon", "#journey", { value: "Lisbon", group: "journeys" });
declare("choice", "Tags", "#tags", {
  ...field("tags"), parts: "#tag-list", open: isExpanded, good: ["Starter (red, amber)", "Urgent"], bad: ["Starter", "Urg"],
});
declare("choice", "Crew", "#crew", { ...stored("crew"), parts: "#crew-popup", open: isExpanded, good: ["Joiners", "Masons", "Roofers"] });
declare("button", "Outreach", "#outreach");
declare("button", "Actions", "#actions", { parts: "#action-menu", open: isExpanded });
declare("command", "Duplicate", "#duplicate", { path: ["Actions", "Duplicate"], group: "Actions" });
for (const name of ["Summary", "Timeline"]) {
  declare("tab", name, withText("[role=tab]", name), { value: isSelected, group: "tabs" });
}
provide(() => all("[role=gridcell]").map((cell) => ({
  kind: "row", name: cell.textContent, at: () => cell, value: cell.textContent, group: "parts", row: cell.parentNode.id,
})));
declare("branch", "Highlands", "#highlands", { value: "Highlands", expanded: isExpanded, group: "regions" });
declare("row", "Inverness", "#inverness", { value: "Inverness", group: "regions" });
declare("button", "Review", "#review");
declare("button", "Understood", "#understood");
declare("button", "Refund", "#refund", { covered: true });
declare("fact", "the sheet over Refund", "#sheet");
// Their captions are plain text, and are what their names name.
declare("toggle", "Digest", "#digest-switch", { ...stored("digest"), parts: "#digest-caption" });
declare("toggle", "Mirroring", "#mirroring-switch", { ...stored("mirroring"), parts: "#mirroring-caption" });
declare("choice", "Carrier", "#carrier", nativeSelect(["Barge", "Lorry", "Rail"]));
modal(() => $("#question"));
