import pytest

from syncd.core.formats.problems import Place, Unreadable
from syncd.core.formats.text import decode, decode_verbatim, encode_like

MARK = "\ufeff"
SAVED_AS = [
    ("", "utf-8"),
    ("", "utf-16-le"),
    ("", "utf-16-be"),
    (MARK, "utf-8"),
    (MARK, "utf-16-le"),
    (MARK, "utf-16-be"),
    (MARK, "utf-32-le"),
    (MARK, "utf-32-be"),
]


@pytest.mark.parametrize(("mark", "encoding"), SAVED_AS)
def test_decoding_verbatim_drops_only_the_byte_order_mark(mark, encoding):
    assert decode_verbatim(f"{mark}Café\r\n".encode(encoding)) == "Café\r\n"


@pytest.mark.parametrize(("mark", "encoding"), SAVED_AS)
def test_new_text_is_saved_as_the_original_was(mark, encoding):
    original = f"{mark}Café".encode(encoding)
    assert encode_like("Thé", original) == f"{mark}Thé".encode(encoding)


@pytest.mark.parametrize("mark", [b"", MARK.encode()])
def test_a_legacy_encoding_is_refused_at_its_first_odd_byte(mark):
    with pytest.raises(Unreadable) as caught:
        decode(mark + "a: 1\nb: Café\n".encode("cp1252"))
    problem = caught.value.problem
    assert problem.place == Place(line=2, column=7, end_column=8)
    assert problem.message == "byte 0xE9 is not valid UTF-8"
    assert problem.hint == "save the file as UTF-8"
