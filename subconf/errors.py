"""The exception that subconf raises, and the warning that it gives."""

__all__ = ["SubconfError", "SubconfWarning"]


class SubconfError(ValueError):
    """The input cannot be used, and the message names the cause. It is a `ValueError`.

    Examples
    --------
    >>> import subconf as sc
    >>> try:
    ...     sc.Microcanonical({"edge": [1, 1, 1]})
    ... except sc.SubconfError as error:
    ...     print(error)
    the degrees of 'edge' sum to 3, which is odd: each copy takes 2 of them
    """


class OutOfMemory(SubconfError):
    """The work does not fit in memory, which says nothing about whether the input is valid."""


class SubconfWarning(UserWarning):
    """The call succeeded, but dropped or assumed something that the caller should know of.

    Examples
    --------
    >>> import subconf as sc
    >>> import warnings
    >>> import networkx as nx
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     graph = sc.as_graph(nx.MultiGraph([(0, 1), (0, 1)]))
    >>> caught[0].category.__name__, str(caught[0].message)
    ('SubconfWarning', 'merged 1 repeated edge of the graph')
    """


def counted(number: float, noun: str, plural: str = "") -> str:
    """A number with its noun in the singular or the plural, such as "1 edge" or "2,000 edges"."""
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"
