"""The process that talks to one LibreOffice.

`import uno` works only in the Python that LibreOffice was built for, so this package runs there. It may use the
standard library of Python 3.10 and its own modules, and nothing else of Pillion.
"""
