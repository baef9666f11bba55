"""The numbers that Prometheus collects. A label is a fixed word, never a chat, person or cat."""

from enum import StrEnum

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

PAGE = "page"
SECONDS_TO_ANSWER = 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300


class Outcome(StrEnum):
    ANSWERED = "answered"
    BUSY = "busy"
    FAILED = "failed"
    DROPPED = "dropped"
    WITHDRAWN = "withdrawn"


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.platforms: dict[str, bool] = {}
        self._platform_up = Gauge(
            "whichcat_platform_up",
            "Whether messages from this platform reach the bot",
            ["platform"],
            registry=self.registry,
        )
        self.waiting = Gauge(
            "whichcat_messages_waiting",
            "Messages stored and not yet answered, in all processes together",
            registry=self.registry,
        )
        self._messages = Counter(
            "whichcat_messages",
            "Messages by what became of them. An album that was answered counts once",
            ["platform", "outcome"],
            registry=self.registry,
        )
        self._answer_time = Histogram(
            "whichcat_answer_seconds",
            "From a message's arrival to the end of its answer",
            ["platform"],
            registry=self.registry,
            buckets=SECONDS_TO_ANSWER,
        )

    def count(self, account: str | None, outcome: Outcome, seconds: float | None = None) -> None:
        platform = account.partition(":")[0] if account else PAGE
        self._messages.labels(platform, outcome).inc()
        if seconds is not None:
            self._answer_time.labels(platform).observe(seconds)

    def set_platform(self, platform: str, is_up: bool) -> None:
        self.platforms[platform] = is_up
        self._platform_up.labels(platform).set(is_up)
