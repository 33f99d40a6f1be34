// A form of Ant Design's stock components in a modal. `saved` has what its OK has submitted.
import { Button, DatePicker, Form, Input, InputNumber, Modal, Radio, Select, Switch } from "antd";
import React, { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

const options = (...names) => names.map((name) => ({ value: name, label: name }));

function Tasks() {
  const [isOpen, setOpen] = useState(false);
  const [form] = Form.useForm();
  const save = (values) => {
    window.saved = { ...values, due: values.due?.format("YYYY-MM-DD") };
    setOpen(false);
  };
  return (
    <>
      <Button onClick={() => setOpen(true)}>New task</Button>
      <Modal title="New task" open={isOpen} onOk={form.submit} onCancel={() => setOpen(false)}>
        <Form form={form} onFinish={save} labelCol={{ span: 6 }}>
          <Form.Item label="Title" name="title" rules={[{ required: true }]}><Input /></Form.Item>
          <Form.Item label="Hours" name="hours"><InputNumber /></Form.Item>
          <Form.Item label="Due" name="due"><DatePicker /></Form.Item>
          <Form.Item label="Crew" name="crew"><Select options={options("Joiners", "Masons", "Roofers")} /></Form.Item>
          <Form.Item label="Site" name="site"><Select showSearch options={options("Kelso", "Perth", "Wick")} /></Form.Item>
          <Form.Item label="Priority" name="priority"><Radio.Group options={["Low", "High"]} /></Form.Item>
          <Form.Item label="Night shift" name="night"><Switch /></Form.Item>
        </Form>
      </Modal>
    </>
  );
}

flushSync(() => createRoot(document.getElementById("root")).render(<Tasks />));
