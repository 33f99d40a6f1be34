// A form of Ant Design's stock components. `model` is its React state.
import {
  Button, Checkbox, DatePicker, Dropdown, Flex, Form, Input, InputNumber, Modal, Radio, Select, Slider, Switch, Tabs, Tree,
} from "antd";
import React, { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

const START = {
  customer: "Ada Byron", remarks: "none so far", copies: 3, crew: "Joiners", stock: "Paper 10", deadline: "", pressure: 30,
  night: false, rush: false, sides: "One sided", tab: "Summary", expanded: [], region: "", asking: false, menu: false,
};
const PAPERS = Array.from({ length: 80 }, (_, place) => `Paper ${place + 10}`);
const options = (names) => names.map((name) => ({ value: name, label: name }));
const node = (title, ...children) => ({ key: title, title, children });
const REGIONS = [node("Highlands", node("Inverness")), node("Lowlands", node("Kelso"))];

function Order() {
  const [model, setModel] = useState(START);
  window.model = model;
  const set = (key) => (value) => setModel((old) => ({ ...old, [key]: value }));
  const bind = (key) => ({ id: key, value: model[key], onChange: set(key) });
  const bindText = (key) => ({ ...bind(key), onChange: (event) => set(key)(event.target.value) });
  const bindSelect = (key) => ({ ...bind(key), style: { width: 140 }, classNames: { popup: { root: `${key}-popup` } } });
  const item = (label, key, control) => <Form.Item label={label} htmlFor={key} colon={false}>{control}</Form.Item>;
  return (
    <Form component="div">
      <Flex wrap gap="0 24px" align="start">
        {item("Customer", "customer", <Input {...bindText("customer")} />)}
        {item("Remarks", "remarks", <Input.TextArea {...bindText("remarks")} />)}
        {item("Copies", "copies", <InputNumber min={1} max={99} {...bind("copies")} />)}
        {item("Crew", "crew", <Select options={options(["Joiners", "Masons", "Roofers", "Glaziers"])} {...bindSelect("crew")} />)}
        {item("Stock", "stock", <Select showSearch options={options(PAPERS)} {...bindSelect("stock")} />)}
        {item("Deadline", "deadline", <DatePicker id="deadline" onChange={(_, text) => set("deadline")(text)} />)}
        {item("Night shift", "night", <Switch {...bind("night")} />)}
        <Slider ariaLabelForHandle="Pressure" style={{ width: 200 }} {...bind("pressure")} />
        <Checkbox checked={model.rush} onChange={(event) => set("rush")(event.target.checked)}>Rush delivery</Checkbox>
        <Radio.Group options={["One sided", "Duplex"]} {...bindText("sides")} />
      </Flex>
      <Flex gap={12} align="start">
        <Button>Don't Publish</Button>
        <Button danger>Erase every draft</Button>
        <Button onClick={() => set("asking")(true)}>Review</Button>
        <Dropdown trigger={["click"]} onOpenChange={set("menu")} menu={{ items: [{ key: "copy", label: "Duplicate" }] }}>
          <Button aria-haspopup="menu">Actions</Button>
        </Dropdown>
        <Tree treeData={REGIONS} onExpand={set("expanded")} onSelect={([key]) => set("region")(key)} />
      </Flex>
      <Tabs onChange={set("tab")} items={["Summary", "Timeline"].map((key) => ({ key, label: key }))} />
      <Modal
        open={model.asking} closable={false} onCancel={() => set("asking")(false)}
        footer={<Button onClick={() => set("asking")(false)}>Understood</Button>}
      >
        Orders are final.
      </Modal>
    </Form>
  );
}

flushSync(() => createRoot(document.getElementById("root")).render(<Order />));
