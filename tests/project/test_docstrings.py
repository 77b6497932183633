"""Every public function, class and method has a whole docstring, by numpydoc's validation."""

import builtins
import doctest
import inspect
import symtable

import pytest
from numpydoc import docscrape, validate

import subconf as sc

# Sections and their order, the summary, every parameter with its type and meaning, what is
# returned, and an example. The codes are explained in `numpydoc.validate.ERROR_MSGS`.
CHECKS = {
    *("GL06", "GL07", "GL08", "SS01", "SS03", "SS06", "EX01"),
    *("PR01", "PR02", "PR03", "PR04", "PR07", "PR10", "RT01", "RT03", "YD01"),
}
FOR_PROPERTIES = CHECKS - {"EX01", "RT01"}
RESULTS = {"Comparison", "Fit", "LookAlike", "MotifCounts", "Profiles", "Ranking"}


def is_ours(item):
    return getattr(item, "__module__", "").startswith("subconf.")


def public():
    """Each public object by its name, with the checks that apply to it."""
    found = {}
    for prefix, module in (("", sc), ("models.", sc.models), ("atoms.", sc.atoms)):
        for name in module.__all__:
            item = getattr(module, name)
            if inspect.ismodule(item):
                continue
            found[prefix + name] = item, CHECKS
            for owner in filter(is_ours, getattr(item, "__mro__", ())):
                for key, member in vars(owner).items():
                    if key.startswith("_"):
                        continue
                    if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
                        found.setdefault(f"{name}.{key}", (getattr(item, key), CHECKS))
                    elif isinstance(member, property):
                        found.setdefault(f"{name}.{key}", (member, FOR_PROPERTIES))
    return found


def faults(item, checks):
    errors = validate.validate(docscrape.get_doc_object(item))["errors"]
    return [f"{code}: {message}" for code, message in errors if code in checks]


PUBLIC = public()


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_is_whole(name):
    item, checks = PUBLIC[name]
    if inspect.isclass(item) and name in RESULTS:
        checks = checks - {"PR01"}  # Only subconf builds these, so their parameters are internal.
    assert faults(item, checks) == []


@pytest.mark.parametrize("name", [name for name, (item, _) in PUBLIC.items() if callable(item)])
def test_no_keywords_are_hidden(name):
    item = PUBLIC[name][0]
    if not (inspect.isclass(item) and issubclass(item, Exception)):
        kinds = [parameter.kind for parameter in inspect.signature(item).parameters.values()]
        assert inspect.Parameter.VAR_KEYWORD not in kinds


def undefined_names(docstring):
    """Doctests can use the names of their module, but a reader who pastes one cannot."""
    source = "".join(example.source for example in doctest.DocTestParser().get_examples(docstring))
    symbols = symtable.symtable(source, "example", "exec").get_symbols()
    return {symbol.get_name() for symbol in symbols if not symbol.is_local()} - set(dir(builtins))


def test_examples_import_what_they_use():
    assert undefined_names(">>> import math\n>>> print(math.pi, np.pi)") == {"np"}
    found = {name: undefined_names(inspect.getdoc(item)) for name, (item, _) in PUBLIC.items()}
    assert {name: missing for name, missing in found.items() if missing} == {}


def test_a_bare_docstring_is_caught():
    def bare(graph):
        """Count something."""
        return graph

    assert {fault[:4] for fault in faults(bare, CHECKS)} == {"PR01", "RT01", "EX01"}
