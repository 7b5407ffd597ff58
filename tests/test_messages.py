import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from splatpick.core import messages
from splatpick.core.answers import Answer, Match
from splatpick.core.events import Notice, Preview, Progress
from splatpick.core.messages import Message, MessageError, VersionError, dump, parse

# Low surrogates stand for the undecodable bytes of a file name.
texts = st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("\n\r\u2028\udc80\udcff"))
matches = st.lists(st.builds(Match, st.integers(0), st.floats(0, 1)), max_size=4)
bodies = st.one_of(
    st.builds(messages.Build, texts, texts, st.none() | texts, texts),
    st.builds(messages.Find, texts, texts, texts),
    st.builds(messages.Fill, texts, texts, texts),
    st.builds(messages.Proxy, texts, texts, texts, st.booleans()),
    st.builds(messages.Track, texts, texts, texts, texts),
    st.builds(messages.Matte, texts, texts, texts, texts, texts, st.booleans(), st.none() | texts),
    st.builds(messages.Edited),
    st.builds(messages.Cancel),
    st.builds(messages.Ready, texts),
    st.builds(messages.Built, texts),
    st.builds(messages.Cancelled),
    st.builds(messages.Failure, texts, st.integers()),
    st.builds(Progress, texts, st.integers(), st.integers()),
    st.builds(Preview, texts),
    st.builds(Notice, texts, st.booleans()),
    st.builds(Answer, texts, matches, matches),
)
any_message = st.builds(Message, st.integers(0), bodies)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)


@seed(0)
@given(any_message)
def test_a_message_is_one_ascii_line_that_reads_back(message):
    line = dump(message)
    assert line.isascii() and line.splitlines(keepends=True) == [line] and line.endswith(b"\n")
    assert parse(line) == message


@seed(0)
@given(any_message, st.data())
def test_a_line_cut_short_is_refused(message, data):
    line = dump(message)
    with pytest.raises(MessageError):
        parse(line[: data.draw(st.integers(0, len(line) - 2))])


@seed(0)
@given(any_message, st.binary(max_size=4), st.data())
def test_changed_bytes_are_refused_or_read_as_a_message(message, noise, data):
    line = dump(message)
    at = data.draw(st.integers(0, len(line) - 1))
    with suppress(MessageError):
        read = parse(line[:at] + noise + line[at + data.draw(st.integers(0, 4)) :])
        assert dump(parse(dump(read))) == dump(read)


@seed(0)
@given(any_message, any_json, st.data())
def test_a_changed_field_is_refused_or_read_as_it_stands(message, value, data):
    fields = json.loads(dump(message))
    holder = data.draw(st.sampled_from([part for part in (fields, fields["body"]) if part]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = value
    with suppress(MessageError):
        read = json.loads(dump(parse(json.dumps(fields).encode())))
        assert (read["job"], read["type"]) == (fields["job"], fields["type"])
        assert all(item == fields["body"].get(name) for name, item in read["body"].items())


@pytest.mark.parametrize("line", [b"", b"\xff\xfe\xfd", b"[]", b"null", b"{}", b"[" * 500_000], ids=range(6))
def test_other_lines_are_refused(line):
    with pytest.raises(MessageError):
        parse(line)


def test_the_wire_format_is_that_of_its_version():
    line = b'{"version": 1, "job": 7, "type": "Find", "body": {"directory": "d", "build": "b", "text": "vase"}}\n'
    assert dump(Message(7, messages.Find("d", "b", "vase"))) == line


def test_numpy_scalars_pass_as_numbers():
    answer = Answer("vase", [Match(np.int64(3), np.float32(0.5))], [])
    assert parse(dump(Message(1, answer))).body == Answer("vase", [Match(3, 0.5)], [])


def test_a_refusal_names_the_job_if_it_can():
    with pytest.raises(MessageError, match="no type 'Dance'") as refusal:
        parse(b'{"version": 1, "job": 7, "type": "Dance", "body": {}}')
    assert refusal.value.job == 7


def test_another_version_is_told_apart():
    with pytest.raises(VersionError, match="same release"):
        parse(b'{"version": 2, "anything": "else"}')
