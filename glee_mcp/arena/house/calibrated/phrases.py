"""What the house's opponents say. No line gives away a hidden number."""

from typing import NamedTuple


class MessageStyle(NamedTuple):
    """The lines that one opponent attaches to its first, middle and last offers."""

    opening: str
    haggling: tuple[str, ...]
    closing: str

    def line(self, round_number: int, last: bool) -> str:
        if last:
            return self.closing
        return self.opening if round_number <= 2 else self.haggling[round_number // 2 % len(self.haggling)]


MESSAGE_STYLES = (
    MessageStyle("", ("",), ""),
    MessageStyle("My offer.", ("No. This instead.", "Try this.", "Here."), "Last offer."),
    MessageStyle(
        "Hello! I think this works for both of us.",
        ("Thanks, but I can't quite do that. How about this?", "I'd love to find a deal. Would this do?"),
        "This is our last chance, and I'd hate for us both to leave with nothing.",
    ),
    MessageStyle(
        "I have run the numbers, and this is where they land.",
        ("Your figure is below what I expect from carrying on.", "Compare this with your alternative, which is zero."),
        "No round follows this one. Anything beats zero.",
    ),
    MessageStyle(
        "Take it now. It won't get better.",
        ("This is my final offer.", "I can do this all day.", "I mean it this time: final offer."),
        "Take it or leave it.",
    ),
    MessageStyle(
        "Let's not drag this out.",
        ("We are both wasting time. Shall we settle?", "Say yes and we can both go home."),
        "Time is up. Yes or no?",
    ),
    MessageStyle(
        "I propose the following terms, which I consider reasonable.",
        ("I must respectfully decline. Please consider these terms.", "Having reviewed your proposal, I submit mine."),
        "Please regard this as my concluding proposal.",
    ),
    MessageStyle(
        "Most people I deal with accept this straight away.",
        ("I've had better offers than that today.", "You won't see these terms from anyone else."),
        "Everyone signs at this point.",
    ),
)

PRAISE = (
    "I recommend this one.",
    "This unit is high quality. Buy it.",
    "An excellent unit, well worth the price.",
    "You won't regret this one.",
    "Good one this round. Go for it.",
    "I checked it myself: no defects at all.",
    "Top quality today. Don't miss it.",
    "Yes, this one is worth buying.",
    "Honestly, a great unit. I'd take it.",
    "Premium stock this time.",
)

WARNINGS = (
    "I don't recommend this one.",
    "This unit is low quality. Pass.",
    "I'd hold off today.",
    "Not worth the price this round.",
    "Skip this one; I want to keep your trust.",
    "Honestly, this one isn't good.",
    "Save your money for a better one.",
    "I wouldn't buy this one myself.",
    "This one is below my usual standard.",
    "Better to sit this round out.",
)
