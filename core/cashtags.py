"""Finding `$TICKER` in text."""

import re

# Every repeat is bounded, so no text makes this slow.
CASHTAG = re.compile(
    r"""
    (?:(?<![A-Za-z0-9$])|(?<=\$[A-Z]{2})|(?<=\$[A-Z]{3})|(?<=\$[A-Z]{4}))  # Not A$AP, but $AMD$NVDA.
    \$(?:
        (?:[A-Za-z][A-Za-z0-9]{0,11}|\d[A-Z]{3,8})[.-][Xx]   # Crypto: BTC.X, 1INCH.X
      | (?:[A-Za-z]{1,4}|\d[A-Za-z]|[A-Za-z]\d[A-Za-z])_[Ff] # Futures: ES_F, 6E_F
      | \d{3,6}\.(?:HK|T|KS|TW|SS|SZ)                        # Numbered listings: 0700.HK
      | [A-Za-z][A-Za-z0-9]{0,9}
        (?:[.-][A-CU]|[.-][a-c](?![ ][a-z])|(?<=\$brk)[.-][ab]|\.[D-HJ-Z]|\.WS)?   # Share class: BRK.B
        (?:\.(?:CA|TO|CN|NE|AX|DE|PA|AS|MI|SW|HK|NS|BO|NSE|BSE|IN))?               # Exchange: SHOP.TO
    )
    (?![A-Za-z0-9À-ÖØ-öø-ɏ])
    """,
    re.VERBOSE | re.ASCII,
)
# A link may hold a dollar sign, which is no cashtag.
LINK = re.compile(r"""(?:[Hh]ttps?://|HTTPS?://|\bwww\.)[!#-;=?-~]+(?<![.,;:!?)\]'])""")
_LINK_OR_CASHTAG = re.compile(f"(?-x:{LINK.pattern})|(?P<cashtag>{CASHTAG.pattern})", CASHTAG.flags)


def symbol_of(cashtag: str) -> str:
    """One spelling for each ticker: `$brk-b` and `BRK.B` are both `BRK.B`."""
    return re.sub(r"-(?=[A-Z]$)", ".", cashtag.strip().removeprefix("$").upper())


def find_symbols(text: str) -> list[str]:
    """The symbols of a text's cashtags, each once, in order."""
    cashtags = (match["cashtag"] for match in _LINK_OR_CASHTAG.finditer(text))
    return list(dict.fromkeys(symbol_of(cashtag) for cashtag in cashtags if cashtag))
