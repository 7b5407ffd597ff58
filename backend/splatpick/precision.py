"""Where, and in which number format, the pretrained models run."""

import torch


def model_device(device: str) -> torch.device:
    """Models use the GPU even when its renderer failed its check."""
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")


def model_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
