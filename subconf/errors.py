"""What subconf raises and warns of."""

__all__ = ["SubconfError", "SubconfWarning"]


class SubconfError(ValueError):
    """The input cannot be used. The message names the cause."""


class SubconfWarning(UserWarning):
    """The call succeeded, with something that the caller should know."""
