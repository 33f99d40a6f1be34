"""The ways in which a request ends without a value. After either, the document is as it was."""


class NotServed(Exception):
    """The API can't help with this window, so another route may."""


class Refusal(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
