from pathlib import Path

import pytest

from annotator.formats.decoding import text_lines
from annotator.formats.inputs import InputFile


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["Q word无a,b;ca,b;c", "Q éé007word"])
def test_a_short_file_is_not_taken_for_another_encoding(text, encoding):
    line = f'{{"_id": "007", "text": "{text}"}}\n'
    assert list(text_lines(InputFile(Path("short.jsonl"), line.encode(encoding)))) == [line]
