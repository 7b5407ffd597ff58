import numpy as np
import pycolmap
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from splatpick.capture.lenses import covering_camera, to_photo, undistort, undistorted_camera
from splatpick.core.cameras import Lens, View

WIDTH, HEIGHT = 160, 120
POSE = (0.0, -1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 2.0, 0.0, 0.0, 1.0, 3.0)
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
focal, cx, cy = st.floats(140, 250), st.floats(70, 90), st.floats(50, 70)
radial, slight = st.floats(-0.12, 0.25), st.floats(-0.01, 0.01)
lenses = st.one_of(
    st.builds(Lens, st.just(model), st.just(WIDTH), st.just(HEIGHT), st.tuples(*params))
    for model, params in {
        "PINHOLE": (focal, focal, cx, cy),
        "SIMPLE_RADIAL": (focal, cx, cy, radial),
        "OPENCV": (focal, focal, cx, cy, radial, slight, slight, slight),
        "OPENCV_FISHEYE": (focal, focal, cx, cy, radial, slight, slight, slight),
    }.items()
)
CIRCULAR_FISHEYE = Lens("OPENCV_FISHEYE", WIDTH, HEIGHT, (40, 40, 80, 60, 0, 0, 0, 0))


def view_of(lens, side=1000):
    return View("a.jpg", undistorted_camera(lens, POSE).within(side), lens)


def centres(width, height):
    return np.stack(np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5), axis=2)


def in_photo(camera, lens):
    """Where COLMAP puts each of the camera's pixels in the photo, (H, W, 2)."""
    slopes = (centres(camera.width, camera.height).reshape(-1, 2) - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    model = pycolmap.Camera(model=lens.model, width=lens.width, height=lens.height, params=lens.params)
    return model.img_from_cam(np.column_stack([slopes, np.ones(len(slopes))])).reshape(camera.height, camera.width, 2)


def pattern(pixels):
    """Steep enough that half a pixel is 10 levels."""
    return 128 + 100 * np.sin(pixels[..., [0, 1, 0]] / 5)


@seeded
@given(lenses, st.sampled_from([100, 1000]))
def test_undistorted_photo_shows_what_its_camera_sees(lens, side):
    view = view_of(lens, side)
    photo = Image.fromarray(pattern(centres(WIDTH, HEIGHT)).round().astype(np.uint8))
    error = np.asarray(undistort(photo, view)) - pattern(in_photo(view.camera, lens))
    assert np.abs(error)[2:-2, 2:-2].max() < 5
    assert max(error.shape[:2]) <= side


@seeded
@given(lenses)
@example(CIRCULAR_FISHEYE)
def test_undistorted_photo_has_no_border_and_keeps_most_of_the_photo(lens):
    pixels = in_photo(view_of(lens).camera, lens).reshape(-1, 2)
    assert (pixels >= 0).all() and (pixels <= (WIDTH, HEIGHT)).all()
    assert (np.ptp(pixels, axis=0) > (0.4 if lens is CIRCULAR_FISHEYE else 0.9) * np.array([WIDTH, HEIGHT])).all()


@seeded
@given(lenses)
def test_render_lands_on_the_photos_pixels(lens):
    view = view_of(lens, 50)
    camera = covering_camera(view)
    error = np.abs(to_photo(in_photo(camera, lens), view) - centres(WIDTH, HEIGHT))
    assert camera.pose == POSE
    assert error[2:-2, 2:-2].max() < 0.05
    assert error.max() < 0.75


def test_pinhole_render_is_not_resampled():
    view, image = view_of(Lens("PINHOLE", WIDTH, HEIGHT, (99, 98, 70, 65)), 50), np.ones((HEIGHT, WIDTH))
    np.testing.assert_array_equal(covering_camera(view).intrinsics, [[99, 0, 70], [0, 98, 65], [0, 0, 1]])
    assert to_photo(image, view) is image


def test_what_no_pinhole_can_see_is_empty():
    view = view_of(CIRCULAR_FISHEYE)
    camera = covering_camera(view)
    mask = to_photo(np.ones((camera.height, camera.width), np.float32), view)
    angles = np.degrees(np.linalg.norm(centres(WIDTH, HEIGHT) - (80, 60), axis=2) / 40)
    np.testing.assert_allclose(mask[angles < 70], 1)
    assert not mask[angles > 80].any()
    assert max(camera.width, camera.height) <= 2 * WIDTH
