"""The numbers that every 3DGS renderer shares, and that a splat file's look depends on."""

NEAR = 0.01  # splats closer to the camera are left out
BLUR = 0.3  # px², added to each projected variance
GUARD = 0.15  # share of the picture's size beyond its edge where the projection stops stretching splats
MIN_ALPHA = 1 / 255
MAX_ALPHA = 0.999
MIN_CLEAR = 1e-4  # transmittance at which a pixel is finished
