import pytest
from sample_photos import write_orl


@pytest.fixture(scope="session")
def thirty_people(tmp_path_factory):
    """ORL's first 30 people with three photos each. The other ten stay unseen. Shared: do not change it."""
    return write_orl(tmp_path_factory.mktemp("thirty"), people=30, photos=3)
