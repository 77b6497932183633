import pytest

from subconf.cli import main


@pytest.fixture
def run(capfd):
    """Run the command line: its status, standard output and standard error."""

    def call(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        return stopped.value.code, *capfd.readouterr()

    return call
