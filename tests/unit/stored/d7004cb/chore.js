// 4 recorded steps. Say here what this script does.
const { args, window, step } = replay({
  version: 1,
  args: {
    note: "rent",
  },
});

const chore_app_py_window = window({ app: "Chore_app.py", title: "Chore" });
await step("set_value", chore_app_py_window, { target: { role: "text_field", name: "Note" }, value: args.note }, { outcome: "confirmed" }); // 1
await step("click", chore_app_py_window, { target: { role: "checkbox", name: "Urgent", state: "unchecked" } }, { outcome: "confirmed" }); // 2
await step("click", chore_app_py_window, { target: { role: "button", name: "Pay", row: "Bob" } }, { outcome: "changed" }); // 3
await step("click", chore_app_py_window, { target: { role: "button", name: "Send" } }, { outcome: "changed" }); // 4
