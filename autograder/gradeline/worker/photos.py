"""Opens a student's picture file, which only a confined process may do."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gradeline.protocol.messages import MAX_PICTURE_SIDE


def file_pixels(content: bytes) -> NDArray[np.uint8] | None:
    """None for a file that is damaged, or of another kind."""
    from PIL import Image, ImageOps

    try:
        picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP"])
        picture.draft(None, (MAX_PICTURE_SIDE, MAX_PICTURE_SIDE))
        return on_paper(ImageOps.exif_transpose(picture))  # a phone saves its photos sideways
    except Exception:
        return None


def on_paper(picture: Any) -> NDArray[np.uint8]:
    from PIL import Image

    picture = picture.convert("RGBA")
    picture.thumbnail((MAX_PICTURE_SIDE, MAX_PICTURE_SIDE))
    paper = Image.new("RGBA", picture.size, "white")
    return np.asarray(Image.alpha_composite(paper, picture).convert("RGB"))
