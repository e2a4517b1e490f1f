"""How a program that a hook runs can fail."""


class Failure(Exception):
    pass


class NoAnswer(Failure):
    """It may have done what it was asked, or not."""
