"""The ways in which PBS refuses a request."""

MESSAGES = {
    15002: "Undefined attribute ",
    15003: "",
    15004: "Invalid request",
    15007: "Unauthorized Request ",
    15008: "Access from host not allowed, or unknown host",
    15014: "Illegal attribute or resource value",
    15018: "Unknown queue",
    15025: "Queue already exists",
    15027: "Cannot delete busy object",
    15028: "",
    15030: "Cannot enable queue, incomplete definition",
    15035: "Unknown resource",
    15055: "Duplicate entry in list ",
    15062: "Unknown node ",
    15064: "Server has no node list",
    15100: "Resource is not of type string or array_of_strings",
    15124: "Formula contains invalid keyword",
    15141: "Cannot mix old and new style queue/run limit enforcement types",
    15146: "Cannot change AOE of a vnode while it is provisioning",
    15147: "Cannot change the state of a vnode while it is provisioning",
    15149: "Current AOE does not match with resources_available.aoe",
}
HOOK_ERROR = 15136


class Refused(Exception):
    def __init__(self, code: int, message: str | None = None) -> None:
        self.code = code
        self.message = MESSAGES[code] if message is None else message
        super().__init__(self.message)


def hook_error(message: str) -> Refused:
    return Refused(HOOK_ERROR, message)
