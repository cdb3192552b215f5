"""Adapting a hint about `ncu`'s flags to the version of `ncu` that wrote a report."""

import re

# The year and the release, such as (2025, 3). None stands for the newest.
NcuVersion = tuple[int, int] | None

# For each current spelling: the version that introduced it, and the spelling before that.
_RENAMED = {
    "--warp-sampling-": ((2024, 1), "--sampling-"),
    "`ncu ": ((2020, 1), "`nv-nsight-cu-cli "),
}
# For each flag or section that older versions lack: the version that added it, and its name in a
# sentence.
_ADDED = {
    "SpeedOfLight_RooflineChart": ((2020, 1), "The roofline"),
    "--replay-mode application": ((2020, 2), "Application replay"),
    "--import-source": ((2020, 3), "Importing source"),
    "--set roofline": ((2021, 3), "The roofline of the caches"),
    "--source-folders": ((2023, 1), "Importing source from other folders"),
    "PmSampling": ((2023, 3), "PM sampling"),
    "--pm-sampling-": ((2023, 3), "PM sampling"),
    # Older versions always behave as these flags ask, so a sentence about them is simply dropped.
    "--replay-mode kernel": ((2020, 2), None),
    "--import-sass": ((2025, 3), None),
}
_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z`])")


def _sentence_for(sentence: str, version: tuple[int, int]) -> str:
    for option, (since, ability) in _ADDED.items():
        if option in sentence and version < since:
            newer = f"ncu {since[0]}.{since[1]} or later"
            return (
                f"{ability} needs {newer}, and an older one wrote this report." if ability else ""
            )
    for today, (since, before) in _RENAMED.items():
        sentence = sentence.replace(today, before) if version < since else sentence
    return sentence


def hint_for(hint: str, version: NcuVersion) -> str:
    """Rewrites a hint for the newest `ncu` with the flags that `version` has.

    A sentence with a flag that the version lacks is replaced by one that says which version has it.
    So such a flag should stand in a sentence of its own.
    """
    if version is None:
        return hint
    sentences = (_sentence_for(each, version) for each in _BETWEEN_SENTENCES.split(hint))
    return " ".join(filter(None, sentences))
