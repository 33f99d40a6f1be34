// A long page of prose, which is only read and scrolled.
