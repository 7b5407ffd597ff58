"""Where, and in which number format, the pretrained models run."""

import torch


def model_device(device: str) -> torch.device:
    """Models use an NVIDIA or Apple GPU, whichever renderer is chosen."""
    if device != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if device != "cpu" and torch.backends.mps.is_available() else "cpu")


def model_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    if device.type == "mps":
        return torch.float32
    has = torch.cpu.get_capabilities().get
    amd = has("sse4a")  # Intel's AVX-512 multiplies bfloat16 a third slower than float32
    return torch.bfloat16 if has("amx_bf16") or (amd and has("avx512_bf16")) else torch.float32


def prefers_int8(device: torch.device) -> bool:
    """Without AVX-512's instructions for them, torch multiplies integers in a plain loop."""
    slow = device.type == "cpu" and model_dtype(device) == torch.float32
    return slow and bool(torch.cpu.get_capabilities().get("avx512_vnni"))
