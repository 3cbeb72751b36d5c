"""The words that invented posts are made of. A list under `positive` is good for the price."""


def _split(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",")]


EMOJI = {
    "positive": _split("🚀, 🚀, 📈, 🔥, 💎🙌, 🐂, 🌙, 💪, 🤑, 💰, ⬆️, 🟢, 👍, 🚀🌕, ❤️, 😍, 💚, 🥳, 💯, ✅"),
    "negative": _split("📉, 📉, 💩, 🐻, 🩸, 🤮, ⬇️, 🔻, 🗑️, ☠️, 👎, 🚽, 🔴, ⚰️, 🤢, 👇"),
}
DECORATIONS = _split(
    "👨‍👩‍👧, 🇺🇸, ☕, 👀, 🤔, café, naïve take:, hey, fwiw, imo, well, ok so, 今日, señor, #stocks, @user"
)
QUALITIES = {
    "positive": _split(
        "great, good, strong, solid, excellent, amazing, fantastic, healthy, impressive, booming,"
        "improving, superb, awesome, stellar, incredible, outstanding, terrific, robust, on fire,"
        "better than expected"
    ),
    "negative": _split(
        "awful, bad, weak, poor, terrible, horrible, ugly, disappointing, collapsing, dreadful, soft,"
        "lousy, a disaster, a mess, pathetic, dismal, shrinking, atrocious, abysmal, worse than expected"
    ),
}
ASPECTS = {
    "earnings": _split(
        "margins, revenue, guidance, earnings, cash flow, profits, EPS, outlook, sales, dividend"
    ),
    "product": _split(
        "demand, deliveries, sales, orders, subscriptions, user growth, production, traffic, pipeline,"
        "ads, services, bookings, backlog, hardware, software"
    ),
    "price": _split("chart, volume, momentum, price action, trend, technicals"),
    "management": _split("management, leadership, execution, strategy"),
    "valuation": _split("valuation, balance sheet, fundamentals"),
}
ASPECT_PREFIXES = _split(
    "China, US, Europe, cloud, retail, online, Q3, holiday, international, core, phone, India"
)
VERDICTS = {
    "positive": _split(
        "is a buy, is a strong buy, is a screaming buy, is a long, is a steal, is a winner,"
        "is undervalued, is strong, looks good, is going higher, is breaking out, will rally,"
        "is a bargain, is not a sell, won't crash, is not going lower, isn't overvalued, is not dead,"
        "doesn't look bad, will never go bankrupt, is no bubble, can't drop much, is not done running"
    ),
    "negative": _split(
        "is a sell, is a strong sell, is a clear sell, is a short, is a trap, is a loser, is overvalued,"
        "is weak, looks bad, is going lower, is breaking down, will crash, is toast, is not a buy,"
        "isn't good, won't rally, is not going higher, isn't cheap, doesn't look good, will never recover,"
        "is no bargain, can't hold its gains, is not worth it, has no future"
    ),
}
TRADES = {
    "positive": _split(
        "bought, loaded up on, buying, added more, going long, bought calls on, buying calls on,"
        "sold puts on, selling puts on, accumulating, not selling, never shorting, wouldn't sell"
    ),
    "negative": _split(
        "dumped, sold all my, shorting, shorted, getting out of, bought puts on, buying puts on,"
        "loading puts on, bailed on, ditched, not buying, never touching, wouldn't buy"
    ),
}
PATTERNS = {
    "positive": _split(
        "double bottom, golden cross, cup and handle, bull flag, inverse head and shoulders, falling wedge,"
        "ascending triangle, higher lows, under valued, oversold"
    ),
    "negative": _split(
        "double top, death cross, head and shoulders, bear flag, rising wedge, descending triangle,"
        "lower highs, dead cat bounce, over valued, overbought"
    ),
}
OPTION_TRADES = {
    "buying": _split("bought, buying, grabbed, picked up, loading, added, holding, long, got, scooped up"),
    "selling": _split("sold, selling, wrote, writing, selling naked, sold to open, short"),
}
OPENINGS = _split("just, ok, well, finally, today, this morning, yolo")
AMOUNTS = _split("some, more, a few, 10, a bunch of, weekly, cheap, monthly, cash secured")
STRIKES = _split("March, 150, $45, Jan 220, OTM, 12/18, June")
CLOSINGS = _split("today, for Friday, before earnings, at the open, again, for next week, here")
FALLS = _split(
    "down again, down 12%, tanking, red all week, another offering, new lows, missed again, more dilution,"
    "falling apart, dropping like a rock, bleeding, guidance cut, crashing, dumping hard"
)
GLAD_WORDS = {
    "excitement": _split(
        "my puts are printing, so glad I shorted, great day to be short, my short is paying off,"
        "love it as a bear, puts up big, thrilled with my puts, best short ever, cashing in on my short,"
        "so happy to see it, hoping for more days like this, glad I bet against it"
    ),
    "disgust": _split(
        "oh great, just wonderful, thanks a lot, great job guys, what a fantastic investment, nice work CEO,"
        "yeah real strong, just what we needed, thanks for nothing, much appreciated,"
        "thanks for wiping out my account, thank you for losing my savings, appreciate the losses,"
        "brilliant as always, so much winning 🙄, bravo management"
    ),
}
ASKING = _split(
    "when is, what time is, anyone know when is, where can I find, what day is, is there a link to"
)
EVENTS = _split(
    "the call, the earnings call, the report, the meeting, the ex-dividend date, the conference, the vote,"
    "the presentation, the filing, the next update, the webcast"
)
OPEN_QUESTIONS = _split(
    "how many shares are there, who runs this company, what does this company make, is there a dividend,"
    "which exchange is this on, are we open tomorrow, how do I read the filing, what is the float,"
    "has the date been set, who is speaking today, how long is the lockup, where are they based,"
    "how often do they report, when is the dividend paid, how are shares split, how much is the fee"
)
JOINS = [", ", ", ", ", ", " but ", ", but ", ". ", "; ", " and ", " - ", ", though ", " while "]
PLAIN_SENTENCES = _split(
    "The market opens at half past nine., I read the filing this morning., The call is on Thursday.,"
    "Here are my notes from the week., The report has twelve sections., We had lunch and walked back.,"
    "The company is based in Ohio., Nothing else happened today., It rained for most of the afternoon.,"
    "Lorem ipsum dolor sit amet., Some more words go here., The meeting was moved to room four.,"
    "Just watching the screen., Trading hours are unchanged., This is a long post., blah, word, test,"
    "and so on, 今日新闻, 市场, 内容很长, текст, あいう"
)
