import React from "react";
import { Form } from "semantic-ui-react";
import "fomantic-ui-css/semantic.min.css";
import { items, mount } from "./model.jsx";

const options = items.map((text) => ({ text, value: text }));
mount(({ set }) => (
  <Form>
    <Form.Select label="Part" placeholder="Choose" options={options} onChange={(_, data) => set("Part")(data.value)} />
    <Form.Select label="Find" search options={options} onChange={(_, data) => set("Find")(data.value)} />
    <Form.Select label="Tags" multiple options={options} onChange={(_, data) => set("Tags")(data.value)} />
  </Form>
));
