"""A record as an animated GIF."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import GifImagePlugin, Image

from cardtable.core.files import PathLike, atomic_open
from cardtable.render.raster import paint
from cardtable.render.screen import Moment, as_picture
from cardtable.render.shapes import HEIGHT, WIDTH
from experiments.replay.telling import Excerpt
from experiments.terminal import progress_bar

MAX_STEPS = 10_000
_UNCHANGED = 255  # the transparent entry of the palette
_SAMPLES = 8  # frames from which the palette is chosen
_FRAME_MS, _LETTER_MS, _LAST_MS = 700, 14, 4000


def write_gif(excerpt: Excerpt, path: PathLike, seat: int | None = None) -> None:
    """A frame for each step that changed something, which lasts long enough to read."""
    excerpt.check_length(MAX_STEPS, "a GIF")
    moments = list(excerpt.moments(seat))
    shown = [moment for moment in moments if moment.news or moment in (moments[0], moments[-1])]
    with atomic_open(path) as file, progress_bar() as bar:
        for frame in bar.track(_encode(shown), total=len(shown), description="Drawing"):
            file.write(frame)
        file.write(b";")


def _encode(moments: Sequence[Moment]) -> Iterator[bytes]:
    """Frame by frame, each with only the pixels that changed. `Image.save` would hold them all."""
    palette, earlier = _palette(moments), None
    for moment in moments:
        frame = paint(as_picture(moment)).quantize(palette=palette, dither=Image.Dither.NONE)
        pixels = np.asarray(frame)
        if earlier is None:
            header = GifImagePlugin.getheader(frame, info={"loop": 0})[0]
        else:
            header, frame = [], Image.fromarray(np.where(pixels == earlier, _UNCHANGED, pixels))
        earlier = pixels
        reading = _FRAME_MS + _LETTER_MS * sum(map(len, moment.sentences))
        duration = max(reading, _LAST_MS) if moment is moments[-1] else reading
        data = GifImagePlugin.getdata(frame, duration=duration, transparency=_UNCHANGED, disposal=1)
        yield b"".join([*header, *data])


def _palette(moments: Sequence[Moment]) -> Image.Image:
    sheet = Image.new("RGB", (WIDTH, HEIGHT * _SAMPLES))
    for row, at in enumerate(np.linspace(0, len(moments) - 1, _SAMPLES, dtype=int)):
        sheet.paste(paint(as_picture(moments[at])), (0, HEIGHT * row))
    return sheet.quantize(_UNCHANGED, Image.Quantize.FASTOCTREE)
