"""Splits a reply that is too long for one message."""


def split_text(text: str, limit: int) -> list[str]:
    """Breaks between lines. No line of the bot's comes near a platform's limit."""
    parts: list[str] = []
    for line in text.split("\n"):
        if parts and utf16_length(joined := f"{parts[-1]}\n{line}") <= limit:
            parts[-1] = joined
        else:
            parts.append(line)
    return [part for part in parts if part.strip()]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
