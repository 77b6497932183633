"""What the heading of a column says about it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from subconf.io.tables.text import keyword

NAME_HEADINGS = re.compile("(?:vertex|node)?(?:name|id|label|index)?")
BLOCK_HEADINGS = ("block", "community", "group", "class", "cluster", "partition", "module")
ROW_NUMBERS = re.compile(r"|Unnamed: 0|\.\.\.1|__index_level_\d+__")

# Each entry has words for the source of an arc, and the words for its target that go with them.
_ROLES = [
    (set(sources.split()), set(targets.split()))
    for sources, targets in [
        ("source src", "target tgt trg dst dest destination sink"),
        ("from", "to"),
        ("tail", "head"),
        ("origin orig", "destination dest"),
        ("sender sending", "receiver recipient receiving"),
        ("pre presynaptic presyn", "post postsynaptic postsyn"),
        ("regulator tf factor", "target regulated tg"),
        ("upstream", "downstream"),
        ("citing", "cited"),
        ("prey resource", "predator consumer"),
        ("winner dominant aggressor", "loser subordinate victim"),
        ("ego", "alter"),
        ("start", "end"),
    ]
]
_SOURCES, _TARGETS = (set[str]().union(*words) for words in zip(*_ROLES, strict=True))
# These words head the columns of undirected networks too, so they say nothing of direction.
_NEUTRAL = {"source", "src", "from", "tail", "origin", "orig", "ego", "start"}
_COUNTERS = {("1", "2"), ("a", "b"), ("u", "v"), ("i", "j")}
_TELLING = _SOURCES | _TARGETS | {word for pair in _COUNTERS for word in pair}
_NOUN = "node|vertex|gene|protein|neuron|cell|user|actor|person|interactor|id|name|label|index"
_NOUNS = re.compile(f"(?:{_NOUN}|pt|root|body|symbol|transcription|synaptic)*")
_GLUED = re.compile(f"({_NOUN})?({'|'.join(sorted(_SOURCES | _TARGETS))}|[abuvij])((?:{_NOUN})*)")
_WEIGHTS = re.compile(
    "w|n|nbr|.*(?:weight|count|score|strength|frequency|freq|value|synapses|visits)s?"
)
_NOT_WEIGHTS = re.compile(
    r"\b(?:t|p|q|pvalue|time|timestamp|date|year|month|week|day|start|end|id|key|index|type|kind|"
    r"class|group|label|layer|wave|pmid)\b"
)


@lru_cache(256)  # A table's headings are asked about several times.
def words_of(heading: str) -> tuple[str, ...]:
    """The words of a heading in lower case: "bodyId_pre" has body, id and pre."""
    bare = re.sub(r"^\d+\)", "", heading)  # RegulonDB numbers its headings.
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", bare)]
    glued = _GLUED.fullmatch(keyword(bare)) if len(words) == 1 else None
    return tuple(filter(None, glued.groups()) if glued else words)


def named_pairs(headings: Sequence[str], *, sure: bool = False) -> list[tuple[int, int]]:
    """The pairs of columns whose headings best name a source and a target.

    Two headings are a pair if one word tells them apart, as in ``pre_id`` and ``post_id``, or in
    ``protein1`` and ``protein2``. Bare words beat words with a noun such as "id", and those beat
    words with any other addition, which are left out if `sure` is set. More than one pair means
    that the headings leave a choice.
    """
    words = [list(words_of(heading)) for heading in headings]
    marked = [i for i, own in enumerate(words) if _TELLING.intersection(own)]
    ranks: dict[tuple[int, int], int] = {}
    for pair in combinations(marked[:64], 2):
        for i, j in (pair, pair[::-1]):
            if (rank := _rank(words[i], words[j], words)) is not None:
                ranks[i, j] = rank
    if not ranks and "gene" in (keys := list(map(keyword, headings))):
        factors = ("tf", "factor", "transcriptionfactor", "regulator")
        return [(i, keys.index("gene")) for i, key in enumerate(keys) if key in factors]
    best = min(ranks.values(), default=0)
    # An odd addition, as in "class1" and "class2", counts only in the leading columns.
    lead = sum(bool(ROW_NUMBERS.fullmatch(heading)) for heading in headings[:1])
    pairs = [pair for pair, rank in ranks.items() if rank == best]
    others = [heading for heading in headings[lead + 2 :] if not names_weight(heading)]
    leading = pairs and max(pairs[0]) == lead + 1 and (best == 3 or not others)
    return pairs if best < 3 or (not sure and (len(pairs) > 1 or leading)) else []


def _rank(first: list[str], second: list[str], everyone: list[list[str]]) -> int | None:
    """How surely two headings name a source and a target: 0 is surest, and None is not at all."""
    ranks = []
    for one, two in ((one, two) for one in first for two in second):
        rests = [
            "".join(word for word in own if word != role)
            for own, role in ((first, one), (second, two))
        ]
        nouns = all(map(_NOUNS.fullmatch, rests))
        if (one, two) in _COUNTERS and rests[0] == rests[1]:
            third = [{"1": "3", "a": "c"}.get(word, "") if word == one else word for word in first]
            if third not in everyone and (rests[0] or one != "1"):  # V1, V2, V3 only count columns.
                ranks.append(0 if nouns else 3)
        elif one in _SOURCES and two in _TARGETS and (nouns or rests[0] == rests[1]):
            usual = any(one in sources and two in targets for sources, targets in _ROLES)
            if one == "start" and not (nouns and rests[0]):  # These are often times.
                ranks.append(4)
            else:
                ranks.append(3 if not nouns else 2 if not usual else int(any(rests)))
    return min(ranks, default=None)


def names_arcs(source: str, target: str) -> bool:
    """Whether two headings give the ends unlike roles, as "pre" and "post" do."""
    roles = (_SOURCES - _NEUTRAL).intersection(words_of(source))
    return bool(roles and (_TARGETS | {"gene"}).intersection(words_of(target)))


def is_generic(word: str) -> bool:
    """Whether a word stands for any vertex or column, as in GENE1 or V1, and is no name."""
    return word in ("v", "x", "var", "col", "column") or bool(_NOUNS.fullmatch(word))


def hints_at_reversal(first: str, second: str) -> bool:
    """Whether the first of two headings sounds like a target's, or the second like a source's."""
    return bool(_TARGETS.intersection(words_of(first)) or _SOURCES.intersection(words_of(second)))


def names_weight(heading: str) -> bool:
    return bool(_WEIGHTS.fullmatch(keyword(heading))) and not rules_out_weight(heading)


def rules_out_weight(heading: str) -> bool:
    """Whether a heading names numbers that are no amounts, such as times or codes."""
    return bool(_NOT_WEIGHTS.search(" ".join(words_of(heading))))
