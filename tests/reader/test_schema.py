"""What we encode without protobuf's help."""

from hypothesis import example, given
from hypothesis import strategies as st

from ncutui.reader.format import schema


@given(st.integers(0, 1 << 22))
@example(127)
@example(128)
def test_a_bytes_field_is_encoded_as_protobuf_encodes_it(size):
    content = bytes(size)
    header = schema.bytes_field_header("Source", "binary", size)
    assert header + content == schema.new("Source", binary=content).SerializeToString()
