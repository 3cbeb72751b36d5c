"""The closed sets of labels. Their order is that of a stored model's outputs, so it never changes."""

EMOTIONS = (
    "ambiguous",
    "amusement",
    "anger",
    "anxiety",
    "belief",
    "confusion",
    "depression",
    "disgust",
    "excitement",
    "optimism",
    "panic",
    "surprise",
    "neutral",
)
# EmTract's seven emotions, and ours within each.
EMOTION_GROUPS = {
    "neutral": ("neutral", "ambiguous"),
    "happy": ("amusement", "belief", "excitement", "optimism"),
    "sad": ("depression",),
    "anger": ("anger",),
    "disgust": ("disgust",),
    "surprise": ("surprise", "confusion"),
    "fear": ("anxiety", "panic"),
}
STANCES = ("bullish", "bearish", "none")
KINDS = ("talk", "news", "promo")

POLARITIES = ("positive", "negative", "neutral")
INTENSITIES = ("weak", "average", "strong")
CATEGORIES = (
    "price",
    "valuation",
    "earnings",
    "product",
    "management",
    "position",
    "analyst",
    "macro",
    "legal",
    "corporate",
    "traders",
    "general",
)
# What an expression points at.
SLOTS = ("target", "aspect", "holder", "qualifier", "reason")
ROLES = ("expression", *SLOTS)


def one_of(names: tuple[str, ...], label: str) -> str:
    if label not in names:
        raise ValueError(f"{label!r} is not one of {', '.join(names)}")
    return label
