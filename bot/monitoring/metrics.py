"""The numbers that Prometheus collects. A label is a fixed word, never a chat, person or cat."""

from prometheus_client import CollectorRegistry, Gauge, ProcessCollector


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

    def set_platform(self, platform: str, is_up: bool) -> None:
        self.platforms[platform] = is_up
        self._platform_up.labels(platform).set(is_up)
