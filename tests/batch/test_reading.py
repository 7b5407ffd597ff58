"""The file of jobs."""

import pytest
from splatpick.batch.reading import read_batch
from splatpick.core.errors import InputError
from splatpick.presets import DRAFT, STANDARD

JOBS = """\
preset = "draft"
texts = ["chair", "tasse à café"]

[[job]]
capture = "scans/küche"

[[job]]
capture = "garden.mp4"
name = "lawn"
preset = "standard"
texts = []
"""
A_JOB = '[[job]]\ncapture = "shots"\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "jobs.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_batch(tmp_path / "jobs.toml")

    return read


def test_jobs_take_the_defaults_and_paths_start_at_the_file(read, tmp_path):
    kitchen, lawn = read(JOBS).jobs
    assert (kitchen.source, kitchen.scene) == (tmp_path / "scans/küche", tmp_path / "jobs-output/küche/scene")
    assert (kitchen.preset, kitchen.texts) == (DRAFT, ["chair", "tasse à café"])
    assert (lawn.name, lawn.preset, lawn.texts) == ("lawn", STANDARD, [])


@pytest.mark.parametrize(
    "saved",
    [
        JOBS.replace("\n", "\r\n").encode("utf-8-sig"),
        JOBS.replace("\n", " \t\r").rstrip(),
        JOBS.replace('"scans/küche"', r"'scans\küche\'"),
    ],
)
def test_as_windows_and_editors_save_it(read, saved):
    assert read(saved) == read(JOBS)


def test_a_pattern_gives_a_job_for_each_capture(read, tmp_path):
    for name in "b.2024/video.mp4", "a [old]/video.mp4", "c.mov", "Thumbs.db", ".DS_Store", "jobs-output/a/video.mp4":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for pattern, names in {"*": ["a [old]", "b.2024", "c"], "*/video.mp4": ["a [old]", "b.2024"]}.items():
        assert [job.name for job in read(f'[[job]]\ncapture = "{pattern}"').jobs] == names
    assert [job.name for job in read('[[job]]\ncapture = "a [old]/*"').jobs] == ["video"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "lists no jobs"),
        ('[job]\ncapture = "a"', "double brackets"),
        ('[[jobs]]\ncapture = "a"', "no key `jobs`. Did you mean `job`"),
        (A_JOB + 'text = ["a"]', "job 1: there is no key `text`. Did you mean `texts`"),
        (A_JOB + 'output = "a"', "`output` belongs above the first"),
        (A_JOB + 'texts = "chair, lamp"', "must be a list"),
        (A_JOB + 'texts = [" "]', "text is empty"),
        (A_JOB + 'masks = "no"', "true or false"),
        (A_JOB + 'preset = "best"', "no preset 'best'"),
        (A_JOB + 'format = "obj"', "choose one of ply, spz"),
        (A_JOB + 'scene = "a"', "either a `capture`"),
        (A_JOB + 'name = "../up"', "cannot name a folder"),
        (A_JOB + 'name = "Summary.json"', "writes .* itself"),
        (A_JOB + '[[job]]\ncapture = "old/Shots.mp4"', "would both write to"),
        ('output = "shots/out"\n' + A_JOB, "never written to"),
        ('output = "."\n' + A_JOB, "lies in the output folder"),
        ('[[job]]\ncapture = "none/*"', "no capture matches"),
        ('[[job]]\ncapture = "shots\\new"', "single quotes"),
        ('[[job]]\ncapture = "C:\\Users\\me"', "line 2.*single quotes"),
        ("[[job]]\ncapture = “shots”", "line 2.*straight quotes"),
        (JOBS.encode("utf-16"), "not UTF-8"),
        (JOBS.encode("cp1252"), "not UTF-8"),
    ],
)
def test_mistakes_are_named(read, content, cause):
    with pytest.raises(InputError, match=rf"jobs\.toml.*{cause}"):
        read(content)
