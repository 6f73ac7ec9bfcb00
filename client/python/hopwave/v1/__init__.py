"""The API's messages, as protoc generates them from proto/hopwave/v1."""
