"""Random changes to a whole batch of portraits at once, so that a GPU can make them.

Pictures have their channels first and run from 0 to 1.
"""

from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from models.portraits import MARGIN, OUTSIDE_GREY

CROP = 1.15
WARMTH = (1, 0, -1)

Change = Callable[[Tensor], Tensor]


def as_input(pictures: Tensor) -> Tensor:
    return (pictures * 255).permute(0, 2, 3, 1)


def framed(portraits: Tensor, side: int, jitter: float = 0) -> Tensor:
    """The square that an embedder sees. A `jitter` of 1 is as rough as a detector's worse boxes."""
    count = len(portraits)
    points = _grid(portraits, side).expand(count, -1, -1, -1)
    if jitter:
        spread = jitter * _uniform(portraits, 0.3, 1.3)
        tilt = (0.13 * spread * _normal(portraits)).flatten()
        turn = torch.stack([tilt.cos(), -tilt.sin(), tilt.sin(), tilt.cos()], 1).view(-1, 1, 2, 2)
        mirror = _uniform(portraits, -1, 1).sign()
        points = torch.cat([points[..., :1] * mirror, points[..., 1:]], 3)
        warp = turn + 0.035 * spread * _normal(portraits, 1, 2, 2)
        points = points[..., :1] * warp[:, :, :1] + points[..., 1:] * warp[:, :, 1:]
        points = points * (0.1 * spread * _normal(portraits)).exp()
        points = points + 0.07 * spread * _normal(portraits, 1, 1, 2)
    return _sampled(portraits, points * CROP / MARGIN, "bicubic")


def invented(portraits: Tensor) -> Tensor:
    """Animals that don't exist, for the teacher to describe. Neighbouring rows may be mixed."""
    mask = (_field(portraits, 4) * _uniform(portraits, 0.5, 6)).sigmoid()
    is_mixed = _uniform(portraits, 0, 1) < 0.25
    portraits = portraits.lerp(portraits.roll(1, 0), mask * is_mixed)
    return _apply(portraits, {_reshaped: 0.5, _recoloured: 0.35, _dappled: 0.2})


def worn(views: Tensor, hardship: float) -> Tensor:
    """The same animals through other cameras. `hardship` scales the share of each hard case."""
    views = _apply(views, {_wide_angle: 0.15, _covered: 0.12 * hardship, _relit: 0.7})
    hard = {_shaded: 0.3, _meshed: 0.06, _cut_off: 0.08, _dim: 0.06, _hazy: 0.08, at_night: 0.22}
    hard |= {_blurred: 0.22, _small: 0.15, _grainy: 0.1}
    return _apply(views, {change: share * hardship for change, share in hard.items()})


def at_night(views: Tensor) -> Tensor:
    """Infrared is closest to red, and its lamp is beside the lens."""
    weights = _uniform(views, 0, 1, channels=3) * _colour((3, 1.5, 0.5), views.device)
    grey = (views * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
    grey = grey ** _uniform(views, 0.5, 1.15) * (1 + 0.1 * _field(views, 2))
    grey = _blurred(grey * _uniform(views, 0.65, 1.15), widest=1.6)
    return _grainy(grey).expand(-1, 3, -1, -1)


def _apply(pictures: Tensor, shares: dict[Change, float]) -> Tensor:
    for change, share in shares.items():
        rows = torch.randperm(len(pictures), device=pictures.device)[: round(share * len(pictures))]
        if len(rows):
            pictures[rows] = change(pictures[rows]).clamp(0, 1)
    return pictures


def _reshaped(pictures: Tensor) -> Tensor:
    shifts = _field(pictures, 5, channels=2).permute(0, 2, 3, 1) * _uniform(pictures, 0.01, 0.06)
    return _sampled(pictures, _grid(pictures) + shifts, "bicubic")


def _recoloured(pictures: Tensor) -> Tensor:
    grey = pictures.mean(1, keepdim=True)
    pictures = grey + (pictures - grey) * (0.6 * _normal(pictures)).exp()
    # Fur runs from blue-grey to ginger, and white and black stay as they are.
    ginger = _colour(WARMTH, pictures.device) * grey * (1 - grey)
    pictures = pictures + ginger * (0.05 + 0.25 * _normal(pictures))
    return pictures.clamp(0, 1) ** (0.35 * _normal(pictures)).exp()


def _dappled(pictures: Tensor) -> Tensor:
    patches = (8 * (_field(pictures, 7) - _uniform(pictures, 0.3, 1.2))).sigmoid()
    white = pictures.mean(1, keepdim=True) ** 0.2
    return pictures.lerp(torch.where(_normal(pictures) > 0, white, 0.25 * pictures), patches)


def _wide_angle(views: Tensor) -> Tensor:
    """A head close to a feeder's lens bulges, and leans towards it."""
    points = _grid(views)
    bulge = _uniform(views, 0, 0.16) * (points.square().sum(3, keepdim=True) - 0.8)
    lean = (points * 0.1 * _normal(views, 1, 1, 2)).sum(3, keepdim=True)
    return _sampled(views, points * (1 + bulge + lean), "bilinear")


def _relit(views: Tensor) -> Tensor:
    # Coat colour tells cats apart, so it is disturbed no more than lamps and cameras do.
    warmth = 0.09 * _normal(views) * _colour(WARMTH, views.device)
    gains = (0.2 * _normal(views) + warmth + 0.03 * _normal(views, 3)).exp()
    views = gains * views ** (0.2 * _normal(views)).exp()
    grey = views.mean(1, keepdim=True)
    return grey + (views - grey) * (0.22 * _normal(views)).exp()


def _shaded(views: Tensor) -> Tensor:
    return views * (0.22 * _field(views, 3)).exp()


def _dim(views: Tensor) -> Tensor:
    return views * _uniform(views, 0.2, 0.6)


def _hazy(views: Tensor) -> Tensor:
    return views.lerp(_uniform(views, 0.5, 1), _uniform(views, 0.1, 0.35) * _field(views, 3).exp())


def _covered(views: Tensor) -> Tensor:
    """By a paw, a bowl or a blanket: an enlarged corner of another picture."""
    corner = views.shape[2] // 4
    thing = functional.interpolate(views.roll(1, 0)[..., -corner:, :corner], views.shape[2:])
    away = (_grid(views) - 0.7 * _normal(views, 1, 1, 2)).norm(dim=3)[:, None]
    edge = _uniform(views, 0.25, 0.7) + 0.1 * _field(views, 4)
    return views.lerp(thing, (40 * (edge - away)).sigmoid())


def _cut_off(views: Tensor) -> Tensor:
    """By the photo's edge."""
    is_outside = _along(views, _uniform(views, 0, 2 * torch.pi)) > _uniform(views, 0.4, 0.9)
    return torch.where(is_outside, _grey(views), views)


def _meshed(views: Tensor) -> Tensor:
    angle, thickness = _uniform(views, 0, torch.pi), _uniform(views, 0.012, 0.04)
    for direction in (angle, angle + torch.pi / 2):
        gap = _uniform(views, 0.2, 0.9)
        off_wire = ((_along(views, direction) + _normal(views)) % gap - gap / 2).abs()
        views = views.lerp(_uniform(views, 0, 0.9), (200 * (thickness - off_wire)).sigmoid())
    return views


def _blurred(views: Tensor, widest: float = 3.6) -> Tensor:
    """Out of focus, or shaken where the two directions differ."""
    count, channels, *size = views.shape
    offsets = torch.arange(-8, 9, device=views.device)
    width = _uniform(views, 0.3, widest)
    planes = views.reshape(1, -1, *size)
    for shape in ((1, -1), (-1, 1)):
        taps = (-0.5 * (offsets / (width * _uniform(views, 0.6, 1.2))).square()).softmax(3)
        taps = taps.repeat_interleave(channels, 0).view(count * channels, 1, *shape)
        padding = [side // 2 for side in taps.shape[:1:-1] for _ in range(2)]
        planes = functional.pad(planes, padding, "replicate")
        planes = functional.conv2d(planes, taps, groups=count * channels)
    return planes.view_as(views)


def _small(views: Tensor) -> Tensor:
    side = int(torch.randint(45, 130, ()))
    small = functional.interpolate(views, side, mode="bilinear", antialias=True)
    enlarged: Tensor = functional.interpolate(
        _grainy(small, 0.015), views.shape[2:], mode="bicubic"
    )
    return enlarged


def _grainy(views: Tensor, most: float = 0.035) -> Tensor:
    return views + torch.randn_like(views) * _uniform(views, 0, most)


def _sampled(pictures: Tensor, points: Tensor, mode: str) -> Tensor:
    grey = _grey(pictures)
    inside = functional.grid_sample(pictures - grey, points, mode, align_corners=False)
    return (inside + grey).clamp(0, 1)


def _grey(like: Tensor) -> Tensor:
    return _colour(OUTSIDE_GREY, like.device) / 255


@cache
def _colour(rgb: tuple[float, float, float], device: torch.device) -> Tensor:
    """Cached, since each copy to a GPU waits for all its work."""
    return torch.tensor(rgb, device=device).view(3, 1, 1)


def _grid(like: Tensor, side: int | None = None) -> Tensor:
    """Each pixel's place across and down, from -1 to 1."""
    steps = torch.linspace(-1, 1, 2 * (side or like.shape[2]) + 1, device=like.device)[1::2]
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), 2)[None]


def _along(like: Tensor, angle: Tensor) -> Tensor:
    across, down = _grid(like).unbind(3)
    return across * angle.cos() + down * angle.sin()


def _field(like: Tensor, cells: int, channels: int = 1) -> Tensor:
    """Smooth noise."""
    noise = _normal(like, channels, cells, cells)
    field: Tensor = functional.interpolate(noise, like.shape[2:], mode="bicubic")
    return field


def _normal(like: Tensor, channels: int = 1, rows: int = 1, columns: int = 1) -> Tensor:
    return torch.randn(len(like), channels, rows, columns, device=like.device)


def _uniform(like: Tensor, least: float, most: float, channels: int = 1) -> Tensor:
    return like.new_empty(len(like), channels, 1, 1).uniform_(least, most)
