import numpy as np
import pytest
from splatpick.core.errors import InputError
from splatpick.core.events import silent
from splatpick.models import model_folder
from splatpick.search.settings import SIGLIP
from splatpick.search.text import open_clip_text, text_encoder


def test_the_numpy_tower_matches_open_clip():
    fast, reference = text_encoder(SIGLIP, silent), open_clip_text(model_folder(SIGLIP, silent))
    for text in "a photo of a green apple", "Cheez-It_box,  RED!", "バナナ":
        np.testing.assert_allclose(fast(text), reference(text), atol=1e-5)
    for encoder in fast, reference:
        with pytest.raises(InputError, match="longer"):
            encoder("very " * 70)
