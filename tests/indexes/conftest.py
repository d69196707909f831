import pytest

from indexes.corpus.documents import find_documents
from indexes.corpus.passages import Passage


@pytest.fixture
def read(tmp_path):
    """The passages of a file, or of this content under this name. `read.left_out` then has what was reported."""

    def read(path, content=None):
        if content is not None:
            path = tmp_path / path
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        [document] = find_documents([path])
        found = list(document.passages())
        read.left_out = [item for item in found if not isinstance(item, Passage)]
        return [item for item in found if isinstance(item, Passage)]

    return read


@pytest.fixture
def text_of(read):
    return lambda *arguments: "\n".join(passage.text for passage in read(*arguments))
