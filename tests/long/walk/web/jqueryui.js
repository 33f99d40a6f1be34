const widget = (selector, name, ...request) => jQuery(selector)[name](...request);
const TYPED = { value: (input) => input.value, editor: itself };

declare("text", "Language", "#tags", { ...TYPED, good: ["Java", "Perl"], parts: ".ui-autocomplete", open: () => isShown($(".ui-autocomplete")) });
declare("text", "Arrival", "#date", { ...TYPED, good: ["12/24/2031", "03/04/2029"], parts: "#ui-datepicker-div" });
declare("number", "Guests", "#spin", { ...TYPED, ...NUMBERS, parts: ".ui-spinner" });
declare("choice", "Speed", "#speed-button", {
  value: () => $("#speed").value, good: ["Slow", "Medium", "Fast"], parts: "#speed-menu, [for^=speed]", open: isExpanded,
});
declare("toggle", "Return trip", ".ui-checkboxradio-label", { value: () => committed($("#back")) });
["Route", "Fares"].forEach((name, place) => {
  declare("tab", name, withText("[role=tab]", name), { value: () => widget("#tabs", "tabs", "option", "active") === place, group: "tabs" });
});
["Luggage", "Pets"].forEach((name, place) => {
  declare("tab", name, withText("h3", name), { value: () => widget("#fold", "accordion", "option", "active") === place, group: "fold" });
});
declare("button", "Summary", "#open");
declare("button", "Fine", withText(".ui-dialog button", "Fine"));
declare("fact", "the slider", "#slider", { value: () => widget("#slider", "slider", "value") });
declare("fact", "the menu's choice", "#chosen", { value: (text) => text.textContent });
modal(() => $(".ui-dialog"));

// Its tabs follow a key only after a delay, and that change belongs to the call that sent the key.
const { _delay } = jQuery.ui.tabs.prototype;
jQuery.ui.tabs.prototype._delay = function (handler, delay) {
  delayed++;
  setTimeout(() => delayed--, delay + 1);
  return _delay.call(this, handler, delay);
};
