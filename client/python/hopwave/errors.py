"""What a failed call raises: one class for each gRPC status that Hopwave uses."""

from typing import ClassVar

import grpc


class Error(Exception):
    """A failed call. Its message names the cause."""

    code: ClassVar[grpc.StatusCode] = grpc.StatusCode.UNKNOWN


class InvalidArgument(Error, ValueError):
    """An argument was refused, by this package or by the server."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class NotFound(Error, LookupError):
    """There is no such graph, feature matrix, vertex set, vertex, edge type or file."""

    code = grpc.StatusCode.NOT_FOUND


class FailedPrecondition(Error):
    """The call is sound, but the client or the server is in no state to take it."""

    code = grpc.StatusCode.FAILED_PRECONDITION


class Unauthenticated(Error, PermissionError):
    """The server needs a token or a client certificate, and the call had none that it knows."""

    code = grpc.StatusCode.UNAUTHENTICATED


class PermissionDenied(Error, PermissionError):
    """The call would change something, and the token or certificate is read-only."""

    code = grpc.StatusCode.PERMISSION_DENIED


class ResourceExhausted(Error):
    """The work does not fit in the server's memory or on its disk, or the server is overloaded."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class DeadlineExceeded(Error, TimeoutError):
    """The call outlasted its timeout."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class Cancelled(Error):
    """The call was cut off, as by closing its client."""

    code = grpc.StatusCode.CANCELLED


class Unavailable(Error, ConnectionError):
    """The server cannot be started or reached, is stopping, or has lost a device."""

    code = grpc.StatusCode.UNAVAILABLE


class Unimplemented(Error):
    """The server does not offer the call: it is an older Hopwave, or not Hopwave."""

    code = grpc.StatusCode.UNIMPLEMENTED


class Internal(Error):
    """A fault in Hopwave."""

    code = grpc.StatusCode.INTERNAL


BY_STATUS = {error.code: error for error in Error.__subclasses__()}
