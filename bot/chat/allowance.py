"""The limit on one person's photos a minute in a chat."""

from collections import Counter, deque

from bot.chat.messages import Message
from core import limits
from core.errors import TooManyPhotosError

WINDOW_SECONDS = 60


class PhotoAllowance:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, tuple[str, str]]] = deque()
        self._spent: Counter[tuple[str, str]] = Counter()

    def spend(self, message: Message, now: float) -> None:
        while self._recent and self._recent[0][0] <= now - WINDOW_SECONDS:
            _, expired = self._recent.popleft()
            self._spent[expired] -= 1
            if not self._spent[expired]:
                del self._spent[expired]
        person = message.gallery, message.sender
        if self._spent[person] + len(message.photos) > limits.PHOTOS_A_MINUTE:
            raise TooManyPhotosError
        for _ in message.photos:
            self._recent.append((now, person))
            self._spent[person] += 1
