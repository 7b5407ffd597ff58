import numpy as np
import pytest
import torch
from PIL import Image
from splatpick.core.errors import InputError
from splatpick.core.events import silent
from splatpick.group.prompts import outline_prompt
from splatpick.group.sam import load_segmenter

CPU = torch.device("cpu")


def mug_iou(segmenter, capture, truth):
    photo = Image.open(capture / "images/photo_01.jpg")
    mug = np.asarray(Image.open(truth / "masks/photo_01.png").resize(segmenter.grid(photo)[::-1], 0)) == 4
    points, kinds = outline_prompt(mug)
    masks = segmenter.decode(segmenter.encode(photo), points[None], kinds[None])[0][0] > 0
    return ((masks & mug).sum((1, 2)) / (masks | mug).sum((1, 2))).max()


def test_sam_2_outlines_the_mug(sample_capture, sample_truth):
    assert mug_iou(load_segmenter("facebook/sam2.1-hiera-tiny", 640, CPU, silent), sample_capture, sample_truth) > 0.9


@pytest.mark.slow
def test_sam_1_outlines_it_too_and_loads_from_a_checkpoint(sample_capture, sample_truth, tmp_path):
    torch.save(load_segmenter("facebook/sam-vit-base", 640, CPU, silent).model.state_dict(), tmp_path / "sam.pth")
    assert mug_iou(load_segmenter(str(tmp_path / "sam.pth"), 640, CPU, silent), sample_capture, sample_truth) > 0.9


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save({"weights": Trap()}, tmp_path / "sam.pth")
    with pytest.raises(InputError, match="not a segment-anything checkpoint"):
        load_segmenter(str(tmp_path / "sam.pth"), 640, CPU, silent)
    assert not (tmp_path / "ran").exists()


def test_all_of_the_model_moves_to_its_device(only_meta):
    segmenter = load_segmenter("facebook/sam2.1-hiera-tiny", 1024, torch.device("meta"), silent)
    pixels = torch.empty(1, 3, 768, 1024, device="meta", dtype=segmenter.dtype)
    points = torch.empty(7, 1, 2, device="meta")
    with only_meta, torch.inference_mode():
        logits, _ = segmenter._decode(segmenter._encode(pixels), points, points[..., 0].long())
    assert logits.shape == (7, 3, 192, 256)
