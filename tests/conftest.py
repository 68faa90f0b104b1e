import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of other people's files that opt-in tests read."""
    folder = os.environ.get("POWERSTUDY_PUBLIC_DATA")
    if not folder:
        pytest.skip("set POWERSTUDY_PUBLIC_DATA to the folder of public test files")
    return Path(folder)
