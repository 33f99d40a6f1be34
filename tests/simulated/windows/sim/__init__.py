"""A simulated Windows, held to UI Automation's type library and to the behaviour that is documented.

It writes Windows' numbers out again rather than import the backend's, so that a wrong one shows.
"""
