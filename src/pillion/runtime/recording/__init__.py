"""Turns what a person does in one app into the steps of a script."""
