"""Random changes of light, colour, sharpness and compression, as cameras and chat apps make."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter


def worn(picture: Image.Image, random: np.random.Generator, colour_cast: float) -> Image.Image:
    """`colour_cast` is the spread of each channel's gain, as a logarithm."""
    exposure = np.exp(random.normal(0, 0.2)) if random.random() > 0.1 else random.uniform(0.25, 0.6)
    warmth = random.normal(0, colour_cast) * np.array([1, 0, -1])
    gains = exposure * np.exp(warmth + random.normal(0, colour_cast / 3, 3))
    levels = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.2))
    haze = abs(random.normal(0, 0.05))
    curves = gains[:, None] * (haze + (1 - haze) * levels)
    picture = picture.point((curves.clip(0, 1) * 255).round().astype(int).ravel().tolist())
    picture = ImageEnhance.Color(picture).enhance(np.exp(random.normal(0, 0.2)))
    if random.random() < 0.2:
        picture = picture.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 1.8)))
    if random.random() < 0.25:
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=int(random.integers(30, 90)))
        picture = Image.open(file).convert("RGB")
    return picture
