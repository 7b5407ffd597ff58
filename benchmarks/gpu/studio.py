"""A made-up capture, ray-traced on the GPU: two dozen patterned things on a table in a room."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from scipy.spatial.transform import Rotation
from splatpick.core.cameras import Camera
from torch import Tensor
from torch.nn.functional import normalize

POINTS = 250  # that each photo adds to the solve
WAVES = 36  # in each surface's pattern


class Studio:
    """Boxes and balls. The first box is the room, seen from inside."""

    def __init__(self, device: torch.device, width: int = 1152, height: int = 864) -> None:
        self.device, self.width, self.height, random = device, width, height, np.random.default_rng(0)
        places = np.mgrid[-0.75:0.76:0.3, -0.45:0.46:0.3].reshape(2, -1).T + random.uniform(-0.03, 0.03, (24, 2))
        sizes = random.uniform(0.04, 0.1, (24, 3))
        boxes = [[0, 0, 0.7, 3.5, 3, 1.5], [0, 0, -0.03, 1, 0.7, 0.03]]
        boxes += [[x, y, -0.43, 0.04, 0.04, 0.37] for x in (-0.9, 0.9) for y in (-0.6, 0.6)]
        boxes += [[*place, size[2], *size] for place, size in zip(places[::2], sizes[::2])]
        balls = [[*place, size[0], size[0]] for place, size in zip(places[1::2], sizes[1::2])]
        count = len(boxes) + len(balls)
        waves = random.normal(size=(WAVES, 3)) * np.geomspace(3, 160, WAVES)[:, None]
        arrays = boxes, balls, waves, random.uniform(0.25, 0.9, (count, 3)), random.normal(0, 0.12, (count, WAVES, 3))
        self.boxes, self.balls, self.waves, self.tints, self.patterns = map(self._tensor, arrays)

    def camera(self, seed: int) -> Camera:
        angle, distance, height, x, y = np.random.default_rng(seed).uniform(
            [0, 1.2, 0.4, -0.4, -0.3], [6.28, 2, 1.1, 0.4, 0.3]
        )
        position = np.array([distance * np.cos(angle), distance * np.sin(angle), height])
        return Camera.looking_at(position, np.array([x, y, 0]), np.eye(3)[2], self.width, self.height, self.width)

    def photograph(self, camera: Camera) -> tuple[Tensor, Tensor, Tensor]:
        """Each pixel's colour (H, W, 3), solid (H, W) and position (H * W, 3)."""
        rows, columns = (torch.arange(size, device=self.device) + 0.5 for size in (camera.height, camera.width))
        y, x = torch.meshgrid((rows - camera.cy) / camera.fy, (columns - camera.cx) / camera.fx, indexing="ij")
        rays = normalize(torch.stack([x, y, torch.ones_like(x)], 2).view(-1, 3) @ self._tensor(camera.rotation))
        eye = self._tensor(camera.position)
        distances, solids = self._distances(eye[None], rays).min(1)
        points = eye + distances[:, None] * rays

        boxes, balls = (
            self.boxes[solids.clamp(max=len(self.boxes) - 1)],
            self.balls[(solids - len(self.boxes)).clamp(min=0)],
        )
        on_box = ((points - boxes[:, :3]) / boxes[:, 3:]) ** 201 * torch.where(solids == 0, -1, 1)[:, None]
        normals = normalize(torch.where(solids[:, None] < len(self.boxes), on_box, points - balls[:, :3]))
        to_lamp = normalize(self._tensor([1, -0.7, 2]) - points)
        lit = self._distances(points + 1e-3 * normals, to_lamp)[:, 1:].isinf().all(1, keepdim=True)
        shade = 0.55 + 0.45 * lit * (normals * to_lamp).sum(1, keepdim=True).clamp(min=0)
        gloss = 0.2 * lit * (normals * normalize(to_lamp - rays)).sum(1, keepdim=True).clamp(min=0) ** 60
        pattern = ((3 * (points @ self.waves.T).sin()).tanh()[:, :, None] * self.patterns[solids]).sum(1)
        colours = self.tints[solids] * (1 + 0.4 * pattern.mean(1, keepdim=True) + 0.15 * pattern) * shade + gloss
        return colours.clamp(0, 1).view(*x.shape, 3), solids.view(x.shape), points

    def _distances(self, origins: Tensor, rays: Tensor) -> Tensor:
        """(rays, solids), infinite for a miss."""
        centres, reach = (self.boxes[:, :3] - origins[:, None]) / rays[:, None], self.boxes[:, 3:] / rays[:, None].abs()
        enter, leave = (centres - reach).amax(2), (centres + reach).amin(2)
        boxes = torch.where((enter > 0) & (enter < leave), enter, torch.inf)
        boxes[:, 0] = leave[:, 0]
        offsets = self.balls[:, :3] - origins[:, None]
        along = (offsets * rays[:, None]).sum(2)
        balls = along - (along**2 - offsets.square().sum(2) + self.balls[:, 3] ** 2).sqrt()
        return torch.cat([boxes, torch.where(balls > 0, balls, torch.inf)], 1)

    def _tensor(self, values: object) -> Tensor:
        return torch.tensor(np.array(values), dtype=torch.float32, device=self.device)

    def write(self, folder: Path, count: int) -> None:
        """JPEG photos and their COLMAP model."""
        model = folder / "sparse" / "0"
        model.mkdir(parents=True)
        (folder / "images").mkdir()
        poses, points, random = [], [], np.random.default_rng(0)
        with ThreadPoolExecutor() as pool:
            for index in range(count):
                camera = self.camera(index)
                colours, _, positions = self.photograph(camera)
                pixels = (colours * 255 + 0.5).byte().cpu().numpy()
                pool.submit(Image.fromarray(pixels).save, folder / "images" / f"{index:04}.jpg", quality=95)
                pose = *Rotation.from_matrix(camera.rotation).as_quat(scalar_first=True), *camera.viewmat[:3, 3]
                poses.append(f"{index + 1} {' '.join(map(str, pose))} 1 {index:04}.jpg\n\n")
                picked = random.choice(len(positions), POINTS)
                points += zip(positions[picked].tolist(), pixels.reshape(-1, 3)[picked].tolist())
        (model / "cameras.txt").write_text(
            f"1 SIMPLE_PINHOLE {self.width} {self.height} {camera.fx} {camera.cx} {camera.cy}\n"
        )
        (model / "images.txt").write_text("".join(poses))
        lines = (" ".join(map(str, [number, *place, *colour, 0.5])) for number, (place, colour) in enumerate(points, 1))
        (model / "points3D.txt").write_text("\n".join(lines) + "\n")
