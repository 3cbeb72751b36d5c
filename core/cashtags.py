"""Finding `$TICKER` in text."""

import re

# A link may hold a dollar sign, so the two are found together. Neither backtracks more than once.
LINK_OR_CASHTAG = r"""
    (?P<link> (?:[Hh]ttps?://|HTTPS?://|\bwww\.) [!\#-;=?-~]+ (?<![.,;:!?)\]']) )
  | (?P<cashtag>
        \$ (?: (?<![A-Za-z0-9]\$)                                           # Not within a word: A$AP
             | (?<=[a-z0-9]\$) (?=[A-Z]{2})                                 # But: bought$AMD
             | (?<=\$\w\$) | (?<=\$\w{2}\$) | (?<=\$\w{3}\$) | (?<=\$\w{4}\$) | (?<=\$\w{5}\$)
             | (?<=\.[Xx]\$) )                                              # And: $AMD$NVDA
        (?: (?:[A-Za-z][A-Za-z0-9]{0,11}|[0-9][A-Z]{3,8}) [.-][Xx]          # Crypto: BTC.X, 1INCH.X
          | (?:[A-Za-z]{1,4}|[A-Za-z]?[0-9][A-Za-z]) _[Ff]                  # Futures: ES_F, 6E_F
          | [0-9]{3,6} \.(?:HK|T|KS|TW|SS|SZ)                               # Numbered listings: 0700.HK
          | [A-Za-z][A-Za-z0-9]{0,9}
            (?: [.-][A-CUbc] | \.[D-HJ-Z] | \.WS | (?<![A-Z])[.-]a )?  # Share class: BRK.B
            (?: \.(?:CA|TO|CN|NE|AX|DE|PA|AS|MI|SW|HK|NS|BO|NSE|BSE|IN) )?  # Exchange: SHOP.TO
        )
        (?![A-Za-z0-9À-ÖØ-öø-ɏ])
    )
"""
_LINK_OR_CASHTAG = re.compile(LINK_OR_CASHTAG, re.VERBOSE)
_CLASS_DASH = re.compile(r"-(?=[A-Z]$)")


def symbol_of(cashtag: str) -> str:
    """One spelling for each ticker: `$brk-b` and `BRK.B` are both `BRK.B`."""
    return _CLASS_DASH.sub(".", cashtag.strip().removeprefix("$").upper())


def find_symbols(text: str) -> list[str]:
    """The symbols of a text's cashtags, each once, in order."""
    cashtags = (match["cashtag"] for match in _LINK_OR_CASHTAG.finditer(text))
    return list(dict.fromkeys(symbol_of(cashtag) for cashtag in cashtags if cashtag))
