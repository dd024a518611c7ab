"""A list's bytes as text. Nothing marks Windows-1252 off from other old encodings, so a doubtful word is refused."""

import codecs
import re

from facegraph.errors import InvalidInputError

_MARKED = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_VOWEL, _CONSONANT = "[aeiouéáíóúAEIOUÉ]", "[b-df-hj-np-tv-zB-DF-HJ-NP-TV-Z]"
# Letters that the Latin code pages share, and others in places where their rivals (ń, ă, ő, ř, č, ė) never stand.
_SURELY_WESTERN = re.compile(
    rf"""(?<=[^\W\d])[áéíóúäöüåôß] | [ÁÉÍÓÚÄÖÜÅØÇ](?=[A-Za-z]) | (?<=[A-Z])[ÁÉÍÓÚÄÖÜÅ]
    | (?<={_VOWEL})(?:ñ(?={_VOWEL})|ë) | (?<=[a-z])ç(?=[aouãõ]) | ã(?=[oe]) | õ(?=e)
    | (?<={_CONSONANT})ø(?={_CONSONANT}) | (?:(?<={_CONSONANT})(?<!r)|(?<={_VOWEL}r))è(?={_CONSONANT})
    | (?<=\b[ODd])\u2019(?=[A-Z]) | \xa0""",
    re.VERBOSE,
)
_FOREIGN_WORD = re.compile(r"(?<![A-Za-z\x80-\U0010ffff])[A-Za-z]*[^\0-\x7f][A-Za-z\x80-\U0010ffff]*")
_LOST_LETTERS = re.compile(r"\ufffd|\w\?+\w|(?:^|\s)\?[?a-z]")


def decoded(data: bytes, name: str, encoding: str | None = None) -> str:
    """A byte order mark decides, then `encoding`. Without either, UTF-8, or Windows-1252 where that is beyond doubt."""
    encoding = next((marked for mark, marked in _MARKED.items() if data.startswith(mark)), encoding)
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError as error:
        raise InvalidInputError(f'"{encoding}" is no known encoding. Try one like cp1250, mac_roman or gbk.') from error
    except UnicodeError as error:
        if encoding:
            raise InvalidInputError(
                f'{name}: is not text in the encoding {encoding}. Save it as "CSV UTF-8".'
            ) from error
        text = _surely_western(data.decode("cp1252", "replace"), name)
    if "\0" in text:
        raise InvalidInputError(f'{name}: is not text in a known encoding. Save it as "CSV UTF-8".')
    return text


def is_garbled(text: str) -> bool:
    """Whether an earlier save has lost letters, as in "Dvo?ák", or has read UTF-8 as Windows-1252."""
    try:
        return bool(_LOST_LETTERS.search(text)) or text.encode("cp1252").decode() != text
    except UnicodeError:
        return False


def _surely_western(text: str, name: str) -> str:
    for found in _FOREIGN_WORD.finditer(text):
        word = found[0]
        is_sign = len(word) == 1 and not word.isalpha()
        is_western = _SURELY_WESTERN.sub("", word).isascii() and not re.search(r"[^\0-\x7f]{3}", word)
        if not (is_sign or is_western) and "\0" not in text:
            line = len(text[: found.end()].splitlines())
            raise InvalidInputError(
                f'{name}, line {line}: the encoding is not UTF-8, and "{word[:40]}" may be misread. Save the list as '
                '"CSV UTF-8", or give --encoding: cp1252 if that is right, or else cp1250, cp1254, mac_roman, gbk...'
            )
    return text
