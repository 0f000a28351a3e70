"""Phrases that the families' explanations share."""


def a_chance(chance: float) -> str:
    if 0.01 <= chance <= 0.99:
        return f"a chance of about {chance:.0%}"
    return "a chance of under 1%" if chance < 0.5 else "a chance of over 99%"
