"""One module for each kind of control: the ways to operate it, and what must hold afterwards."""
