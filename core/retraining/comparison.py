"""A new model's figures beside the shipped model's, on photos that training did not see."""

from dataclasses import dataclass

LOWER_IS_BETTER = {"named_wrong", "strangers_named", "cat_invented"}
# Within a point, two runs of the same training differ too.
NOISE = 0.01


@dataclass(frozen=True, slots=True)
class Comparison:
    measured_on: str
    new: dict[str, float]
    shipped: dict[str, float]
    export_error: float

    def gain(self, figure: str) -> float:
        change = self.new[figure] - self.shipped[figure]
        return -change if figure in LOWER_IS_BETTER else change

    @property
    def worse(self) -> list[str]:
        return [figure for figure in self.new if self.gain(figure) < -NOISE]

    @property
    def better(self) -> list[str]:
        return [figure for figure in self.new if self.gain(figure) > NOISE]
