import React from "react";
import Select from "react-select";
import { mount, options } from "./model.jsx";

mount(({ set }) => (
  <>
    <label htmlFor="part">Part</label>
    <Select inputId="part" isSearchable={false} options={options} onChange={(one) => set("Part")(one.value)} />
    <label htmlFor="find">Find</label>
    <Select inputId="find" options={options} onChange={(one) => set("Find")(one.value)} />
  </>
));
