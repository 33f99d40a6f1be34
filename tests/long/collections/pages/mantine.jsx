import React from "react";
import { MantineProvider, Select, Slider, Text } from "@mantine/core";
import { DatePickerInput } from "@mantine/dates";
import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import { iso, items, mount } from "./model.jsx";

mount(({ model, set }) => (
  <MantineProvider>
    <Select label="Find" searchable data={items} onChange={set("Find")} />
    <DatePickerInput label="Day" onChange={(day) => set("Day")(iso(day))} />
    <Text>Volume</Text>
    <Slider value={model.Volume} onChange={set("Volume")} />
  </MantineProvider>
));
