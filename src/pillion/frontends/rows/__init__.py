"""Running a script once for each row of a table."""
