"""What must hold for any sentence that ncutui shows, whatever figures and names went into it."""

import re

_CODE = re.compile(r"`[^`]*`")
_FIGURE = r"\d[\d,]*(?:\.\d+)?"
_SHARE_OF = re.compile(rf"(?<![\d.,])({_FIGURE})%? of ({_FIGURE})%")
_COUNTED = "block|byte|instruction|kernel|launch|line|register|result|row|sample|thread|warp"
_FAULTS = {
    name: re.compile(pattern)
    for name, pattern in {
        "lower case after a full stop": r"(?<!\be\.g)(?<!\bi\.e)(?<!\.\.)[.?!] +[a-z]\w*",
        "a doubled word": r"(?i)(?<![\w.-])([a-z]+) \1(?![\w-])",
        "a superlative that repeats its subject": r"(?i)\b(\w{3,}est)\b[^.:;]* is the \1\b",
        "a missing value": r"\bNone\b(?! of)|\b(nan|inf)\b|(?<!\w)\(\)|\{\w*\}| %",
        "a word that leads nowhere": r"\b(a|an|and|at|by|for|in|is|of|on|the|to) [.,;:)]",
        "stray punctuation": r"\w [.,;](?= |$)|[,;:] ?[.,;](?= |$)|\w\.\.(?= |$)",
        "an estimate of nothing": r"(~|\babout )0%|-0(\.0+)?%",
        "a plural of one": rf"(?<![\d.,])(?<!of )\b1 ({_COUNTED})e?s\b",
        "the wrong article before a vowel": r"\b[Aa] (?!uni|us[eu]|one)[aeiou][a-z]",
        "the wrong article before a consonant": r"\b[Aa]n [b-df-gj-np-tv-z][aeiou]",
    }.items()
}


def wording_faults(text):
    """Each fault with the words that show it. Code in backticks is not judged."""
    text = _CODE.sub("Code", text.replace("\u00a0", " "))
    found = [
        f"{name}: {match.group()!r}"
        for name, pattern in _FAULTS.items()
        for match in pattern.finditer(text)
    ]
    for match in _SHARE_OF.finditer(text):
        part, whole = (float(figure.replace(",", "")) for figure in match.groups())
        if part > whole:
            found.append(f"a part larger than its whole: {match.group()!r}")
    return found


def assert_well_worded(texts):
    faults = {text: found for text in texts if (found := wording_faults(text))}
    assert not faults, "\n".join(f"{text}\n    {found}" for text, found in faults.items())
