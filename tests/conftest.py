import logging
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a new folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party corpora beside the clone."""
    folder = Path(__file__).parents[2] / "shared" / "corpora"
    if not folder.is_dir():
        pytest.skip("needs the third-party corpora in ../shared")
    return folder


@pytest.fixture(scope="session")
def manual():
    """Gives the text of a page, for tests that hold its tables to the product."""
    return lambda page: (Path(__file__).parents[1] / "docs" / page).read_text("utf-8")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The lexicons that tests compile stay out of the user's cache, and no test hears of the first run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(logging.getLogger("semclf.compiling"), "disabled", True)
        yield
