import React from "react";
import { DatePicker } from "rsuite";
import "rsuite/dist/rsuite.min.css";
import { iso, mount } from "./model.jsx";

mount(({ set }) => (
  <>
    <label id="day-label" htmlFor="day">Day</label>
    <DatePicker id="day" onChange={(day) => set("Day")(iso(day))} />
  </>
));
