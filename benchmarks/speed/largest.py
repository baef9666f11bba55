"""The largest photo of each format that a busy server with 512 MiB takes."""

from PIL import Image

from tests.photos import encoded, opened

MEGAPIXEL = 10**6


def largest_photos(photo: bytes) -> dict[str, bytes]:
    def of(megapixels: float, mode: str = "RGB") -> Image.Image:
        small = opened(photo).convert(mode)
        growth = (megapixels * MEGAPIXEL / small.width / small.height) ** 0.5
        size = [int(side * growth) // 2 * 2 for side in small.size]
        return small.resize(size, Image.Resampling.NEAREST)

    full = of(50)
    return {
        "JPEG, 210 megapixels": encoded(of(210)),
        "Progressive JPEG, 50 megapixels": encoded(full, progressive=True),
        "Transparent PNG, 50 megapixels": encoded(of(50, "RGBA"), "PNG", compress_level=1),
        "WebP, 50 megapixels": encoded(full, "WEBP", method=0),
        "TIFF, 50 megapixels": encoded(full, "TIFF", compression="tiff_adobe_deflate"),
        "GIF, 50 megapixels": encoded(of(50, "P"), "GIF"),
        "BMP, 50 MB": encoded(of(16.6), "BMP"),
        "AVIF, 17 megapixels": encoded(of(17), "AVIF", speed=10),
        "HEIC, 36 megapixels": encoded(of(36), "HEIF", quality=40),
    }
