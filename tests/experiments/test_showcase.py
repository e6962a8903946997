from PIL import Image

from experiments.games import NAMES
from tools.showcase import showcase


def test_each_game_gets_an_animation_small_enough_for_the_readme(tmp_path):
    showcase(tmp_path)
    for name in NAMES:
        assert (tmp_path / f"{name}.gif").stat().st_size < 1_000_000
        with Image.open(tmp_path / f"{name}.gif") as gif:
            assert gif.n_frames > 15
