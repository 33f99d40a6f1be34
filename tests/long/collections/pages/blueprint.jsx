import React from "react";
import { Button, FormGroup, MenuItem, Slider } from "@blueprintjs/core";
import { Select } from "@blueprintjs/select";
import "@blueprintjs/core/lib/css/blueprint.css";
import "@blueprintjs/select/lib/css/blueprint-select.css";
import { items, mount } from "./model.jsx";

const option = (item, { handleClick }) => <MenuItem key={item} text={item} roleStructure="listoption" onClick={handleClick} />;
mount(({ model, set }) => (
  <>
    <FormGroup label="Part">
      <Select items={items} itemPredicate={(query, item) => item.includes(query)} itemRenderer={option} onItemSelect={set("Part")}>
        <Button text={model.Part ?? "Choose"} />
      </Select>
    </FormGroup>
    <FormGroup label="Volume"><Slider max={100} labelStepSize={50} value={model.Volume} onChange={set("Volume")} /></FormGroup>
  </>
));
