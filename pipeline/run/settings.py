"""What a run keeps for good, and how to tell a user what they have changed."""

from dataclasses import asdict
from typing import Any

import msgspec

from moodgraph.pipeline.readers import ReadOptions


class Settings(msgspec.Struct, kw_only=True):
    """All that changes results."""

    model: str  # Its fingerprint, which covers the symbols.
    reading: ReadOptions
    symbols: str | None = None  # The fingerprint of the symbol list and its linker.
    llm: dict[str, Any] | None = None  # `LlmOptions.identity`


def explain_changes(before: Settings, now: Settings) -> str:
    """What differs and what to do about it, or nothing."""
    changes = _changes(asdict(before.reading), asdict(now.reading))
    advice = "Use the same ones, or choose a new folder."
    if before.symbols != now.symbols:
        both = before.symbols and now.symbols
        changes.insert(0, "--symbols was another list" if both else _symbols_change(now))
    elif before.model != now.model:
        changes.insert(0, f"the model was {before.model} and is now {now.model}")
        advice += (
            " If an earlier release began it with its bundled model,"
            " give --model the core/bundled folder of that release. The changelog says how to get it."
        )

    asked_before, asked_now = (dict(each.llm or {"extractor": "bundled"}) for each in (before, now))
    if asked_before["extractor"] != asked_now["extractor"]:
        asked_now = {"extractor": asked_now["extractor"]}  # The rest follows from it.
    elif asked_before.pop("extraction_version", None) != asked_now.pop("extraction_version", None):
        changes.append("this release asks the LLM in another way")
        advice = "Finish it with the release that began it, or choose a new folder."
    elif asked_before.get("program") != asked_now.get("program"):
        advice += " The default program may change, so finish a run with the release that began it."
    changes += _changes(asked_before, asked_now)
    return f"{'; '.join(changes)}. {advice}" if changes else ""


def _symbols_change(now: Settings) -> str:
    return f"--symbols was {'not given and now is' if now.symbols else 'given and now is not'}"


def _changes(before: dict[str, Any], now: dict[str, Any]) -> list[str]:
    return [
        f"--{name.replace('_', '-')} was {_shown(before.get(name))} and is now {_shown(value)}"
        for name, value in now.items()
        if before.get(name) != value
    ]


def _shown(option: object) -> str:
    if isinstance(option, bool):
        return "on" if option else "off"
    if option in (None, ()):
        return "not given"
    return ", ".join(map(repr, option)) if isinstance(option, tuple) else repr(option)
