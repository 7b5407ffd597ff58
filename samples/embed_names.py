"""Embed the everyday names that a search weighs its text against: `uv run samples/embed_names.py`.

They are the classes of COCO (Lin et al. 2014) and those of ImageNet (Deng et al. 2009) that are not animals, as
torchvision and open_clip list them.
"""

import numpy as np
from open_clip import IMAGENET_CLASSNAMES
from splatpick.core.events import silent
from splatpick.search.priors import NAMES
from splatpick.search.settings import SIGLIP
from splatpick.search.text import text_encoder
from splatpick.search.wording import caption
from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

ANIMALS = 398  # ImageNet's first classes


def main() -> None:
    coco = [name for name in FasterRCNN_ResNet50_FPN_Weights.DEFAULT.meta["categories"][1:] if name != "N/A"]
    encode = text_encoder(SIGLIP, silent)
    np.save(NAMES, np.array([encode(caption(name)) for name in [*coco, *IMAGENET_CLASSNAMES[ANIMALS:]]], np.float16))


if __name__ == "__main__":
    main()
