"""Makes a clean photo hard, in the ways that people's photos are."""

from collections.abc import Callable

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from core.images.photos import to_jpeg
from models.heads import Box

DISTANT_HEAD = 60
BLUR_IN_HEAD_WIDTHS = 0.015

Harden = Callable[[Image.Image, Box], bytes]


def hard_kinds(room: Image.Image) -> dict[str, Harden]:
    """`room` is a photo without a head, in which a distant cat is placed."""

    def distant(photo: Image.Image, head: Box) -> bytes:
        scene = ImageOps.fit(room, (1280, 960))
        small = ImageOps.scale(photo, DISTANT_HEAD / head.width)
        scene.paste(small, ((scene.width - small.width) // 2, (scene.height - small.height) // 2))
        return to_jpeg(scene)

    def turned(degrees: int) -> Harden:
        return lambda photo, _: to_jpeg(
            photo.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        )

    return {
        "Sideways": turned(90),
        "Upside down": turned(180),
        "Tilted by 40 degrees": turned(40),
        "30% brightness": lambda photo, _: to_jpeg(ImageEnhance.Brightness(photo).enhance(0.3)),
        "Blurred": lambda photo, head: to_jpeg(
            photo.filter(ImageFilter.GaussianBlur(BLUR_IN_HEAD_WIDTHS * head.width))
        ),
        "Head of 60 px in 1280 px": distant,
        "Recompressed": lambda photo, _: to_jpeg(ImageOps.contain(photo, (1280, 1280)), quality=70),
    }


def side_by_side(left: Image.Image, right: Image.Image) -> tuple[bytes, float]:
    """The joined photo, and where across it the two meet."""
    left, right = (ImageOps.scale(photo, 720 / photo.height) for photo in (left, right))
    joined = Image.new("RGB", (left.width + right.width, 720))
    joined.paste(left)
    joined.paste(right, (left.width, 0))
    return to_jpeg(joined), left.width / joined.width
