// A form of Material UI's stock components, with controlled inputs.
import * as M from "@mui/material";
import React, { useState } from "react";
import { createRoot } from "react-dom/client";

function Form() {
  const [form, setForm] = useState({ name: "Ada", code: "", notes: "", size: "Small", city: null, volume: 30, tab: 0 });
  const set = (key, value) => setForm((old) => ({ ...old, [key]: value }));
  const bind = (key, clean = (text) => text) => ({ value: form[key], onChange: (e) => set(key, clean(e.target.value)) });
  window.form = form;
  return (
    <M.Stack direction="row" useFlexGap spacing={2} sx={{ flexWrap: "wrap", p: 1 }}>
      <M.TextField label="Name" {...bind("name")} helperText="As on your passport" />
      <M.TextField label="Code" {...bind("code", (text) => text.toUpperCase())} />
      <M.TextField label="Notes" multiline rows={2} {...bind("notes")} />
      <M.TextField label="Size" select {...bind("size")}>
        {["Small", "Medium", "Large"].map((size) => <M.MenuItem key={size} value={size}>{size}</M.MenuItem>)}
      </M.TextField>
      <M.Autocomplete
        options={["Bern", "Paris", "Parisville", "Rome"]} value={form.city} onChange={(_, city) => set("city", city)}
        sx={{ width: 220 }} renderInput={(params) => <M.TextField {...params} label="City" />}
      />
      <M.Slider aria-label="Volume" value={form.volume} onChange={(_, to) => set("volume", to)} sx={{ width: 200 }} />
      <M.FormControlLabel control={<M.Checkbox />} label="Gift wrap" />
      <M.FormControlLabel control={<M.Switch />} label="Newsletter" />
      <M.RadioGroup row defaultValue="Post">
        {["Post", "Courier"].map((way) => <M.FormControlLabel key={way} value={way} control={<M.Radio />} label={way} />)}
      </M.RadioGroup>
      <M.Rating name="stars" defaultValue={2} />
      <M.Tabs value={form.tab} onChange={(_, tab) => set("tab", tab)}>
        <M.Tab label="Billing" /><M.Tab label="Shipping" />
      </M.Tabs>
      <M.Typography>The {form.tab ? "parcel" : "invoice"} is <b>not</b> late, says <M.Link href="#x">the desk</M.Link>.</M.Typography>
      <M.Accordion>
        <M.AccordionSummary>Terms</M.AccordionSummary>
        <M.AccordionDetails>No refunds after <i>thirty</i> days.</M.AccordionDetails>
      </M.Accordion>
      <M.Chip label="Urgent" onClick={() => set("urgent", !form.urgent)} color={form.urgent ? "error" : "default"} />
      <M.Button onClick={() => set("asking", true)}>Review</M.Button>
      <M.Button onClick={(e) => set("menu", e.currentTarget)}>More</M.Button>
      <M.Button disabled>Archive</M.Button>
      <M.Menu open={!!form.menu} anchorEl={form.menu} onClose={() => set("menu", null)}>
        {["Rename", "Duplicate"].map((item) => <M.MenuItem key={item} onClick={() => set("menu", null)}>{item}</M.MenuItem>)}
      </M.Menu>
      <M.Dialog open={!!form.asking} onClose={() => set("asking", false)}>
        <M.DialogTitle>Keep this order?</M.DialogTitle>
        <M.DialogContent>It goes to {form.name || "nobody"}.</M.DialogContent>
        <M.DialogActions><M.Button onClick={() => set("asking", false)}>Keep</M.Button></M.DialogActions>
      </M.Dialog>
    </M.Stack>
  );
}

createRoot(document.getElementById("root")).render(<Form />);
