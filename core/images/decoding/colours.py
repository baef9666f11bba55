"""From any mode and colour profile to 8-bit sRGB, which the networks were trained on."""

import io
from functools import lru_cache

from PIL import Image, ImageCms


def opaque(image: Image.Image) -> Image.Image:
    """As RGB, L or CMYK, with white behind what was transparent."""
    if image.mode.startswith("I"):
        # Converting would clip each 16-bit level above 255 to white.
        return image.convert("I").point(lambda level: level / 257).convert("L")
    if image.mode == "F":
        return image.point(lambda level: level * 255).convert("L")
    if image.has_transparency_data:
        white = Image.new("RGB", image.size, "white")
        white.paste(layer := image.convert("RGBA"), mask=layer)
        return white
    return image if image.mode in {"RGB", "L", "CMYK"} else image.convert("RGB")


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=4)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """A broken profile, or one for another mode, is ignored, as viewers ignore it."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
