import bz2
import gzip
import lzma

import pytest

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import json_lines, numbered_lines, replacing

WESTERN = ["The café heats water to 100 °C.", "A naïve model isn’t wrong – it is simple."]
CHINESE = ["植物通过光合作用制造有机物，并且释放氧气。", "地球绕着太阳公转，一周的时间是一年。"]


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [(WESTERN, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")] + [(CHINESE, "gb18030")],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(tmp_path, lines, encoding, line_end):
    path = tmp_path / "saved.txt"
    path.write_bytes((line_end.join(lines) + line_end).encode(encoding))
    assert list(numbered_lines(path)) == list(enumerate(lines, 1))


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compressed_files_are_read_and_cut_ones_are_named(tmp_path, suffix, module):
    path = tmp_path / f"rows.jsonl{suffix}"
    path.write_bytes(module.compress(b'{"a": 1}\n\n{"a": 2}\n'))
    assert list(json_lines(path)) == [(1, {"a": 1}), (3, {"a": 2})]
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(UserError, match=r"rows.* cannot be read"):
        list(json_lines(path))


@pytest.mark.parametrize("line", ["Area?,πr²,2πr,A", "Which?,H₂O,CO₂,A", "Cost?,£5,€5,A"])
def test_short_utf8_is_never_taken_for_something_else(tmp_path, line):
    (tmp_path / "short.csv").write_text(line, "utf-8")
    assert list(numbered_lines(tmp_path / "short.csv")) == [(1, line)]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
