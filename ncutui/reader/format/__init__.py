"""A report's bytes to records: storage, framing and protobuf messages."""
