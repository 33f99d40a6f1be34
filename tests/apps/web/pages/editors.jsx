// Rich text and code editors. `texts` gives what each one's own model holds.
import { EditorView as CodeView, basicSetup } from "codemirror";
import { exampleSetup } from "prosemirror-example-setup";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import Quill from "quill";
import "quill/dist/quill.snow.css";

const at = (id) => document.getElementById(id);
window.quill = new Quill("#quill", { theme: "snow", modules: { toolbar: ["bold", "italic"] } });
window.quill.root.setAttribute("aria-label", "Quill");
const doc = schema.node("doc", null, ["old draft", "second"].map((text) => schema.node("paragraph", null, schema.text(text))));
const state = EditorState.create({ doc, plugins: exampleSetup({ schema, menuBar: false }) });
const prose = new EditorView(at("prose"), { state, attributes: { "aria-label": "ProseMirror" } });
const label = CodeView.contentAttributes.of({ "aria-label": "CodeMirror" });
const code = new CodeView({ doc: "old draft\nsecond", extensions: [basicSetup, label], parent: at("code") });
window.texts = () => ({
  Plain: at("plain").innerText.replace(/\n+/g, "\n").trim(),
  Quill: window.quill.getText().slice(0, -1),
  ProseMirror: prose.state.doc.textBetween(0, prose.state.doc.content.size, "\n", "\n"),
  CodeMirror: code.state.doc.toString(),
});
